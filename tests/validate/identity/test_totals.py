"""The rules of a total, each on the files that once gave a wrong total."""

import shutil
from dataclasses import replace

import pytest
from xopen import xopen

import arcledger
from arcledger.sameness import sessions
from scripted import A, B, C, D, Play, Result, benchmark_of, card_of, new_id, write_games, write_json
from support import cli, cli_rows, read_lines, write_lines

WON, LOST = 4, 0


def evaluation(folder, *levels, writer="toolkit"):
    plays = [Play(count, game_id) for count, game_id in zip(levels, (A, B, C, D), strict=False)]
    return [play.save(folder, writer) for play in plays]


def damage(file, line=2):
    lines = file.read_text().splitlines(keepends=True)
    lines[line - 1] = lines[line - 1][:30] + "\n"
    file.write_text("".join(lines))


@pytest.fixture
def options(games):
    return "--environments", games


@pytest.mark.sampled
@pytest.mark.parametrize("writer", ["toolkit", "server", "agents-2026", "duck"])
@pytest.mark.parametrize("harm", [damage, lambda file: file.write_text("")], ids=["a damaged line", "empty"])
def test_a_lost_game_that_cannot_be_read_still_counts(runs, result, options, writer, harm):
    *_, lost = [Play(levels, game, after=9).save(runs, writer) for levels, game in ((WON, A), (WON, B), (LOST, C))]
    harm(lost)
    found = result()
    assert found.ranges == [(66.67, 100)]
    assert [(card["games"], card["unscored_games"], card["score_ceiling"]) for card in found.scorecards] == [
        (3, 1, 100)
    ]
    assert "66.667 to 100.000 over 3 games" in cli("score", runs, *options, status=1).stderr


def test_explain_and_the_report_show_the_same_range(runs, options, tmp_path):
    damage(evaluation(runs, WON, 2, LOST)[2])
    parts = {row["scope"]: row["points"] for row in cli_rows("explain", runs, *options) if row["scope"] != "level"}
    assert parts == pytest.approx({"score": 130 / 3, "stalled": 10, "unreached": 40 / 3, "slow": 0, "unknown": 100 / 3})
    assert "scores 43.33 to 76.67 on 3 games" in cli("explain", runs, *options).stdout
    cli("report", runs, *options, "--output", tmp_path / "site")
    assert "43.33 to 76.67" in (tmp_path / "site/index.html").read_text()


def test_an_empty_file_that_names_no_game_may_have_been_any(runs, result):
    evaluation(runs, WON, 2, writer="server")
    (runs / f"{new_id()}.recording.jsonl").touch()
    found = result()
    # On its scorecard it is at worst a third game. For the agent it may be a second pass of the game that was won.
    assert (found.scores, found.ranges) == ({"runs": pytest.approx(130 / 3)}, [(40, 100)])


@pytest.mark.parametrize("writer", ["toolkit", "agents-2026"])
def test_a_card_has_the_counts_of_a_play_that_cannot_be_read(runs, result, writer):
    plays = [Play(WON, A), Play(2, B)]
    write_json(runs / "scorecard.json", card_of(plays))
    [play.save(runs, writer) for play in plays][1].write_text("")
    assert result().ranges == [(65, 65)]


def test_a_duck_log_without_its_first_84_lines(shared, tmp_path):
    (log,) = shared.glob("recordings/writers/duck/*_events.jsonl.zst")
    with xopen(log) as lines:
        (tmp_path / log.stem).write_text("".join(list(lines)[84:]))
    tables = arcledger.load(tmp_path)
    assert tables.sql("SELECT score FROM runs").fetchall() == [(None,)]
    # Level 3 is whole. The 57 lost actions were on levels 1 and 2, in unknown shares.
    assert tables.sql("SELECT score, score_ceiling FROM scorecard_scores").fetchall() == [
        pytest.approx((100 * 3 / 21, 100 * 6 / 21))
    ]


def test_action_numbers_count_a_gap_within_a_level(runs, result):
    play = Play(2, pace=8)
    lines = play.lines("duck")
    write_lines(runs / play.name("duck"), lines[:3] + lines[6:])
    found = result()
    assert ([run["level_actions"] for run in found.runs], found.ranges) == ([[8, 8, 2, 0]], [(7.5, 7.5)])


def test_a_play_that_lost_its_start_has_unknown_levels(runs, result):
    write_lines(runs / "2.jsonl", Play(3, pace=8).lines("agents-2026")[10:])
    found = result()
    assert (found.codes, found.ranges) == (["actions-lost"], [(7.5, round(11.5 + 20 * (4 / 5) ** 2 + 7.5, 2))])


def test_a_card_has_the_actions_that_a_recording_lacks(runs, result):
    play = Play(2, pace=8)
    write_lines(runs / play.name(), play.lines()[:2] + play.lines()[6:])
    write_json(runs / "scorecard.json", card_of([play]))
    assert result().ranges == [(7.5, 7.5)]


def test_what_a_cut_off_file_lost_is_in_the_ceiling(runs, result):
    (file,) = evaluation(runs, WON)
    file.write_text(file.read_text()[:-40])
    assert result().ranges == [(60, 100)]


def test_a_card_under_baselines_that_fit_ten_of_its_games_is_a_range_over_all(shared):
    (card,) = shared.glob("scorecards/*79e3e02c*")
    tables = arcledger.load(card, baselines="2026-03")
    games = tables.sql("SELECT score, score_ceiling FROM game_scores").fetchall()
    known = [score for score, _ in games if score is not None]
    assert (len(games), len(known)) == (25, 10)
    assert tables.sql("SELECT games, unscored_games, score, score_ceiling FROM scorecard_scores").fetchall() == [
        pytest.approx((25, 15, sum(known) / 25, sum(ceiling for _, ceiling in games) / 25))
    ]
    runs = tables.sql("SELECT levels_completed, len(level_actions) FROM runs WHERE score IS NULL").fetchall()
    caps = [100 * done * (done + 1) / (levels * (levels + 1)) for done, levels in runs]
    assert sorted(ceiling for score, ceiling in games if score is None) == pytest.approx(sorted(caps))


def test_of_two_files_that_part_ways_the_lower_is_the_score(runs, result):
    winner = Play(WON)
    write_lines(runs / "won.jsonl", winner.lines())
    write_lines(runs / "longer.jsonl", replace(winner, levels=1, after=40).lines())
    found = result()
    assert (found.ranges, found.codes) == ([(10, 100)], ["session-conflict"])


def test_four_evaluations_in_one_folder_are_four_passes(runs, result):
    for won in range(4):
        evaluation(runs, *(WON * (game == won) for game in range(4)))
    found = result()
    assert (found.scores, found.means, found.codes) == ({f"runs/p{n}": 25 for n in range(4)}, {"runs": 25}, [])


def test_the_gate_sees_the_passes_of_one_folder(tmp_path, options):
    evaluation(tmp_path / "reference", WON, WON)
    for levels in ((WON, LOST), (LOST, WON), (LOST, LOST)):
        evaluation(tmp_path / "candidate", *levels)
    done = cli("compare", tmp_path / "reference", tmp_path / "candidate", *options, "--max-drop", 5, status=1)
    assert "B lost 66.67 points" in done.stderr


def test_the_gate_does_not_pass_on_a_reference_that_is_only_a_range(tmp_path, options):
    evaluation(tmp_path / "reference", WON)
    damage(evaluation(tmp_path / "reference", WON)[0])
    evaluation(tmp_path / "candidate", 3)
    command = "compare", tmp_path / "reference", tmp_path / "candidate", *options, "--max-drop", 5
    assert "B may have lost up to 40.00 points" in cli(*command, status=1).stderr
    assert "passes, with a warning" in cli(*command, "--allow-missing").stderr


@pytest.mark.parametrize("inside", [".", "its folder"])
def test_evaluations_that_are_packed_one_by_one_are_their_mean(runs, tmp_path, result, inside):
    for levels in (1, 2, WON):
        evaluation(folder := tmp_path / "loose" / new_id(), levels)
        start = (folder, ".") if inside == "." else (folder.parent, folder.name)
        shutil.move(shutil.make_archive(str(runs / folder.name), "gztar", *start), runs / f"{folder.name}.tgz")
    found = result()
    assert (found.means, set(found.scores)) == ({"runs": 46.67}, {file.stem for file in runs.iterdir()})


def test_a_one_game_trial_is_one_more_pass_of_that_game(runs, tmp_path):
    game_ids = [f"g{number:03}-v1" for number in range(10)]
    for game_id in game_ids:
        Play(LOST, game_id).save(runs / "all")
    Play(WON, game_ids[0]).save(runs / "trial")
    assert Result(runs, games=write_games(tmp_path / "games", game_ids)).means == {"runs": 5}


def test_an_unfinished_pass_moves_only_the_games_that_it_has(runs, result):
    for _ in range(2):
        evaluation(runs / new_id(), WON, LOST, LOST, LOST)
    evaluation(runs / new_id(), WON)
    assert [(agent["mean_score"], agent["latest_score"]) for agent in result().agents] == [(25, 25)]


def test_a_pick_of_the_best_plays_moves_no_total(runs, result):
    monday, tuesday = evaluation(runs / "monday", WON, 1), evaluation(runs / "tuesday", 2, WON)
    before = result()
    (runs / "best").mkdir()
    for file in (monday[0], tuesday[1]):
        shutil.copy(file, runs / "best")
    after = result()
    assert (before.scores, before.means) == ({"monday": 55, "tuesday": 65}, {"runs": 60})
    assert (after.scores, after.agents) == (before.scores | {"best": 100}, before.agents)


@pytest.mark.parametrize("has_card", [False, True])
def test_a_candidate_that_copies_from_the_reference_takes_nothing_from_it(runs, result, options, has_card):
    plays = [Play(1, A), Play(2, B), Play(3, C)]
    files = [play.save(runs / "reference") for play in plays]
    if has_card:
        write_json(runs / "reference/scorecard.json", card_of(plays, card_id=None))
    Play(WON, A).save(runs / "candidate")
    for file in files[1:]:
        shutil.copy(file, runs / "candidate")
    expected = {"reference": pytest.approx(100 / 3), "candidate": pytest.approx(190 / 3)}
    assert result().scores == expected
    for sides in ((runs / "reference", runs / "candidate"), ("reference", "candidate", runs)):
        overall = cli_rows("compare", *sides, *options, "--max-drop", 0)[0]
        assert {"reference": overall["a"], "candidate": overall["b"]} == expected


def test_two_duck_runs_that_crash_alike_each_keep_their_zero(runs, result, options, tmp_path):
    for run in ("first", "second"):
        Play(LOST, A, after=0).save(runs / run / "artifacts", "duck")
        Play(WON, B).save_with_thoughts(runs / run / "artifacts")
    found = result()
    assert (found.scores, found.codes, len(found.runs)) == ({"first": 50, "second": 50}, ["empty-play"] * 2, 4)
    assert "3 of 3 recorded plays" in cli("report", runs, *options, "--output", tmp_path / "site").stderr


@pytest.mark.parametrize("save", [Play.save_with_thoughts, lambda play, *at: play.save(at[0], "duck", duck_pass=at[1])])
def test_the_equal_passes_of_a_deterministic_agent_are_two(runs, result, save):
    for play in (Play(WON, A), Play(2, B)):
        for number in range(2):
            save(play, runs / "artifacts", number)
    found = result()
    assert (found.scores, found.means, found.codes) == ({"runs/p0": 65, "runs/p1": 65}, {"runs": 65}, [])


@pytest.mark.parametrize("writer", ["toolkit", "agents-2026"])
def test_parts_that_repeat_the_same_actions_are_joined_by_time(runs, result, writer):
    lines = Play(1, pace=4, after=2_000).lines(writer)
    for number, line in enumerate(lines[writer == "toolkit" :]):
        action = 1 + number % 4
        line["data"]["action_input"] = {"id": f"ACTION{action}" if writer == "toolkit" else action, "data": {}}
    for start in range(0, len(lines), 200):
        write_lines(runs / f"part{start}.jsonl", lines[start : start + 200])
    found = result()
    assert [run["level_actions"] for run in found.runs] == [[4, 2_000, 0, 0]]
    assert (found.ranges, set(found.codes)) == ([(10, 10)], {"session-split"})


def test_each_part_is_compared_only_with_the_one_before_it(runs, result, monkeypatch):
    lines, calls, compare = Play(1, after=600).lines(), [], sessions._share_lines
    monkeypatch.setattr(sessions, "_share_lines", lambda *pair: calls.append(pair) or compare(*pair))
    for start in range(0, len(lines) - 2, 10):
        write_lines(runs / f"{start}.jsonl", lines[start : start + 12])
    assert [run["actions"] for run in result().runs] == [604]
    assert len(calls) == len(list(runs.iterdir())) - 1


def carded(folder, levels, **fields):
    (play := Play(levels)).save(home := folder / new_id())
    write_json(home / "scorecard.json", card_of([play], card_id=home.name, **fields))


@pytest.mark.parametrize(
    "stating",
    [
        lambda commit: {"opaque": {"git_commit": commit}},
        lambda commit: {"source_url": f"https://example.org/agent/tree/{commit}"},
    ],
)
def test_two_commits_under_the_same_tags_are_two_agents(runs, result, stating):
    for commit, levels in (("a1" * 20, 3), ("a1" * 20, 2), ("b2" * 20, 1)):
        carded(runs, levels, tags=["agent", "v2"], **stating(commit))
    found = result()
    assert found.means == {"runs (a1a1a1a)": 45, "runs (b2b2b2b)": 10}
    assert {agent["family"] for agent in found.agents} == {"runs"}
    assert result(agent="mine").means == {"mine": 33.33}


@pytest.mark.parametrize(
    ("first", "second", "names"),
    [
        ({"model": "small"}, {"model": "large"}, ["runs (small)", "runs (large)"]),
        ({"tags": ["agent", "a"]}, {"tags": ["b", "agent"]}, ["runs (a)", "runs (b)"]),
        ({"opaque": {"depth": 1, "k": 0}}, {"opaque": {"depth": 2, "k": 0}}, ["runs (depth=1)", "runs (depth=2)"]),
        (
            {"opaque": {"seed": 1, "run_at": "2026-06-01T09:00"}},
            {"opaque": {"seed": 2, "run_at": "2026-06-02T10:00"}},
            ["runs"],
        ),
        (
            {"opaque": {"seed": 1, "at": "2026-06-01T09:00"}},
            {"opaque": {"seed": 2, "at": "2026-06-02T10:00"}},
            ["runs (at=2026-06-01T09:00)", "runs (at=2026-06-02T10:00)"],
        ),
        ({"tags": ["agent", "seed=1", "aa01"]}, {"tags": ["agent", "seed=2"]}, ["runs"]),
        ({"tags": ["agent"], "model": "small"}, {}, ["runs (small)", "runs (no model)"]),
        (
            {"agent": "xai-grok-4-fast-reasoning"},
            {"agent": "xai-grok-4-fast-non-reasoning"},
            ["xai-grok-4-fast-reasoning", "xai-grok-4-fast-non-reasoning"],
        ),
        (
            {"tags": ["by-score"], "opaque": {"sort_key": "by-score"}},
            {"tags": ["by-depth"], "opaque": {"sort_key": "by-depth"}},
            ["runs (by-score)", "runs (by-depth)"],
        ),
    ],
)
def test_any_stated_difference_makes_another_agent(runs, result, first, second, names):
    carded(runs, 1, **first)
    carded(runs, 2, **second)
    assert result().means == dict(zip(names, [10, 30] if len(names) == 2 else [20], strict=True))


def test_scorecard_folders_under_different_parents_are_different_agents(runs, result):
    for parent, levels in (("v1/aa01", 1), ("v1/bb01", 2), ("v2", 3)):
        Play(levels).save(runs / parent / new_id())
    assert result().means == {"runs (v1)": 20, "runs (v2)": 60}


def test_each_of_28_duck_experiments_is_an_agent(runs, result):
    for number in range(28):
        home, plays = runs / f"exp{number:02}", [Play(number % 5, A), Play(1, B)]
        write_json(home / "benchmark.json", benchmark_of(plays))
        write_lines(home / f"{A}_p0_requests.jsonl", [{"event": "request"}])
        for play in plays[: number % 3]:
            play.save_with_thoughts(home / "artifacts")
    found = result()
    assert found.means == {f"duckling (exp{n:02})": ([0, 10, 30, 60, 100][n % 5] + 10) / 2 for n in range(28)}


@pytest.mark.parametrize("has_folders", [False, True])
def test_the_files_of_different_writers_are_apart(runs, result, has_folders):
    for writer, levels in {"toolkit": WON, "duck": 1, "server": 2}.items():
        evaluation(runs / (writer * has_folders), levels, levels, writer=writer)
    assert result().means == {"runs (toolkit)": 100, "runs (duck)": 10, "runs (server)": 30}


def test_ducks_renamed_games_are_scored_against_its_own_baselines(runs, result):
    for run, baseline in {"hard": [2, 2, 2, 2], "easy": [4, 4, 4, 4]}.items():
        plays = [Play(WON, f"{A}_0"), Play(LOST, f"{A}_1"), Play(2, f"{A}_2"), Play(WON, "k005")]
        document = benchmark_of(plays)
        document["game_runs"][-1]["base_actions_per_level"] = baseline
        write_json(runs / run / "benchmark.json", document)
        for play in plays[1:]:
            play.save_with_thoughts(runs / run / "artifacts")
    found = result()
    assert (found.scores, set(found.codes)) == ({"hard": 155 / 4, "easy": 230 / 4}, {"recording-missing"})
    assert found.means == {"duckling (hard)": 155 / 4, "duckling (easy)": 230 / 4}


def test_a_card_on_a_last_line_makes_one_evaluation_of_the_plays_that_it_names(runs, result):
    first, second = Play(1), Play(3)
    first.save(runs, "server")
    lines = second.lines("server")
    tally, earlier = lines[-1]["data"]["cards"][A], first.lines("server")[-1]["data"]["cards"][A]
    tally |= {key: earlier[key] + value for key, value in tally.items() if isinstance(value, list)}
    assert len(read_lines(write_lines(runs / second.name("server"), lines))) == len(lines)
    assert result().scores == {"runs": 60}


def test_an_archive_that_cannot_be_read_may_have_been_a_whole_pass(runs, result, options, tmp_path):
    for play in (Play(4, A), Play(2, B)):
        play.save(runs / "00000000-0000-4000-8000-000000000000")
    (runs / "second.zip").write_bytes(b"PK\x03\x04 and no more")
    assert result(agent="x").ranges == [(15, 100)]
    assert "15.000 to 100.000" in cli("bundle", runs, *options, "--output", tmp_path / "x.zip").output


def test_a_duck_run_keeps_a_pass_whose_plays_another_run_has_too(runs, result):
    shared = Play(4, A)
    for run, others in {"old": [(Play(1, B), 0)], "new": [(Play(2, B), 1)]}.items():
        for play, number in [(shared, 0), *others]:
            play.save_with_thoughts(runs / run / "artifacts", number)
    assert result().means == {"runs (old)": 55, "runs (new)": 65}
