"""Duck's logs, which name neither their game nor their pass, and have no guid."""

import shutil
from dataclasses import replace

import pytest

from scripted import A, B, C, Play, write_json
from support import write_lines

THREE_PASSES = {"runs/p0": 20, "runs/p1": 45, "runs/p2": 80}


def three_passes(folder, has_cards=False):
    plays = {(number, game): Play(number + 1 + (game == B), game) for number in range(3) for game in (A, B)}
    for (number, _), play in plays.items() if has_cards else ():
        play.save_viewer_data(folder, number)
    return {key: play.save_with_thoughts(folder, key[0]) for key, play in plays.items()}


@pytest.mark.parametrize("name", ["{game}_p{n}", "{game}_p{n}_events (1)", "Copy of {game}_p{n}_events"])
def test_passes_stay_apart_when_logs_are_renamed(runs, result, name):
    for (number, game_id), log in three_passes(runs).items():
        log.rename(log.with_stem(name.format(game=game_id, n=number)))
    found = result()
    assert (found.scores, found.codes) == (THREE_PASSES, [])


def test_logs_that_lost_their_pass_are_no_best_of_n(runs, result):
    for (number, game), log in three_passes(runs).items():
        log.rename(log.with_stem(f"{game}_p0 ({number})"))
    assert result().scores == THREE_PASSES


def test_a_log_that_lost_its_whole_name_is_known_by_its_card(runs, result):
    for number, log in enumerate(three_passes(runs, has_cards=True).values()):
        if number % 3 == 0:
            log.rename(log.with_stem(str(number)))
    found = result()
    assert (found.scores, found.codes) == (THREE_PASSES, [])


@pytest.mark.parametrize("has_cards", [False, True])
def test_a_log_that_was_seen_while_it_grew_counts_once(runs, result, has_cards):
    play = Play(3)
    early = replace(play, levels=1, after=1)
    stale = early.save_with_thoughts(runs / "running")
    play.save_with_thoughts(runs / "done")
    if has_cards:
        early.save_viewer_data(runs / "running", final_score=None)
        play.save_viewer_data(runs / "done")
    found = result()
    assert (found.scores, found.codes, found.named("duplicate")) == ({"done": 60}, ["duplicate"], [stale])


def test_a_copy_cut_within_a_line_counts_once(runs, result):
    log = Play(3).save(runs, "duck")
    (runs / "half.jsonl").write_bytes(log.read_bytes()[:900])
    found = result()
    assert (found.scores, found.codes) == ({"runs": 60}, ["duplicate", "truncated-tail"])


def test_a_copy_of_a_run_with_missing_logs_scores_the_same(runs, result):
    three_passes(runs / "run", has_cards=True)[1, A].unlink()
    shutil.copytree(runs / "run", runs / "a")
    for log in (runs / "a").glob(f"{B}*events.jsonl"):
        log.unlink()
    assert result().means == {"duckling": 48.33}


def begin_alike(runs):
    """One agent gave up where the other went on."""
    play = Play(3)
    plays = {"v1": replace(play, levels=1, after=1), "v2": play}
    for folder, each in plays.items():
        each.save(runs / folder, "duck")
    return plays


def test_a_play_that_has_ended_is_not_the_start_of_another(runs, result):
    for folder, play in begin_alike(runs).items():
        play.save_viewer_data(runs / folder)
    found = result()
    assert (found.scores, found.codes) == ({"v1": 10, "v2": 60}, [])


def test_agents_that_the_user_named_are_two(runs, result):
    begin_alike(runs)
    assert result(agent="{folder}").scores_by_agent == {"v1": [10], "v2": [60]}


def test_agents_that_their_cards_name_are_two(runs, result):
    for folder, play in begin_alike(runs).items():
        play.save_viewer_data(runs / folder, agent_name=folder, final_score=None)
    assert result().scores_by_agent == {"v1": [10], "v2": [60]}


def test_plays_with_other_thoughts_are_two(runs, result):
    for folder, play in begin_alike(runs).items():
        lines = [line | {"analysis_step": 1} for line in play.lines("duck")]
        thought = {"type": "analysis", "action_num": 0, "analysis_step": 1, "transcript": f"The plan of {folder}"}
        write_lines(runs / folder / play.name("duck"), [lines[0], thought, *lines[1:]])
    assert result().scores == {"v1": 10, "v2": 60}


@pytest.mark.parametrize("kept", [4, 5, 8], ids=["within its first thought", "after it", "after its second"])
def test_a_log_cut_among_its_thoughts_is_still_a_copy(runs, result, kept):
    play = Play(3)
    lines = [line | {"analysis_step": (number + 1) // 2} for number, line in enumerate(play.lines("duck"))]
    for place, turn, text in (3, 1, "Look."), (4, 1, "Then click."), (7, 2, "Go on."):
        lines.insert(place, {"type": "analysis", "action_num": 2 * turn, "analysis_step": turn, "transcript": text})
    write_lines(runs / "done" / play.name("duck"), lines)
    write_lines(runs / "running" / play.name("duck"), lines[:kept])
    found = result()
    assert (found.scores, found.codes) == ({"done": 60}, ["duplicate"])


def test_a_short_play_is_its_own_where_the_folders_differ_in_other_games(runs, result):
    for folder in begin_alike(runs):
        for game_id in (B, C):
            Play(1, game_id).save(runs / folder, "duck")
    found = result()
    assert (found.scores, found.codes) == ({"v1": 10, "v2": pytest.approx(80 / 3)}, [])


def test_passes_that_crashed_alike_each_keep_their_zero(runs, result):
    crashed = Play(0, A, after=0)
    for number in range(2):
        for play in (crashed, Play(4, B)):
            play.save(runs, "duck", duck_pass=number)
            play.save_viewer_data(runs, number)
    assert result().scores == {"runs/p0": 50, "runs/p1": 50}


def test_a_missing_log_is_scored_from_its_viewer_data(runs, result):
    three_passes(runs, has_cards=True)[2, B].unlink()
    found = result()
    assert found.scores == THREE_PASSES
    assert [card["unrecorded_runs"] for card in found.scorecards] == [0, 0, 1]
    assert found.named("recording-missing") == [runs / f"{B}_p2_viewer_data.json"]
    assert found.scores_by_agent.keys() == {"duckling"}


@pytest.mark.parametrize("has_logs", [False, True])
def test_benchmark_json_is_a_card_for_every_pass(runs, result, has_logs):
    plays = [Play(number + 1 + (game == B), game) for number in range(3) for game in (A, B)]
    entries = [
        {"game_id": p.game_id, "levels_completed": p.levels, "actions_per_level": p.level_actions} for p in plays
    ]
    write_json(runs / "benchmark.json", {"solver_label": "duckling", "n_passes": 3, "game_runs": entries})
    for number, play in enumerate(plays if has_logs else ()):
        play.save(runs / "artifacts", "duck", duck_pass=number // 2)
        play.save_viewer_data(runs / "artifacts", number // 2)
    found = result()
    assert found.scores_by_agent == {"duckling": [20, 45, 80]}
    assert found.codes == (["recording-missing"] if not has_logs else [])
