"""What holds for any mapped logs. `PROPERTY_SEEDS` asks for more seeds."""

import json
import os
from itertools import count
from random import Random

import pytest

from evaluations import HARMFUL, HARMLESS_TO_LOGS, MAPPINGS, MappedTeam, rows_of
from scripted import GAME_IDS, Result, write_games, write_json

SLACK = 1e-9
pytestmark = [pytest.mark.sampled, pytest.mark.parametrize("seed", range(int(os.environ.get("PROPERTY_SEEDS", "2"))))]


@pytest.fixture(params=MAPPINGS)
def teams(request, tmp_path, seed):
    chance = Random(seed)
    write_games(tmp_path / "games")
    (tmp_path / "logs.sql").write_text(MAPPINGS[request.param])
    return [MappedTeam(tmp_path / f"team-{number}", chance, request.param, list(GAME_IDS)) for number in range(8)]


def scored(teams):
    home = teams[0].root.parent
    return Result(*(team.root for team in teams), games=home / "games", mapping=home / "logs.sql", match="*.jsonl")


def ranges_of(result):
    return {
        agent["agent"]: (round(agent["mean_score"] or 0, 10), round(agent["score_ceiling"], 10))
        for agent in result.agents
    }


def totals_of(result):
    return sorted((card["agent"], card["games"], card["score"], card["score_ceiling"]) for card in result.scorecards)


def test_the_same_plays_give_the_same_totals_as_toolkit_files(teams, tmp_path):
    hours = count(1)
    for team in teams:
        is_heap = team.chance.random() < 0.5
        for file in team.recordings:
            file.unlink()
        for number, plays in enumerate(team.plays):
            folder = "heap" if is_heap else f"run{number}"
            for play in plays:
                play.route = next(hours)  # So that the passes follow one another in time.
                play.save(tmp_path / "toolkit" / team.root.name / folder)
            write_json(
                team.root / folder / f"{number}.jsonl", [row for play in plays for row in rows_of(play, team.writer)]
            )
    mapped, official = scored(teams), Result(*(tmp_path / "toolkit").iterdir(), games=tmp_path / "games")
    assert (totals_of(mapped), ranges_of(mapped)) == (totals_of(official), ranges_of(official))


def test_a_scorecards_total_is_the_same_alone_and_beside_other_files(teams):
    together = totals_of(scored(teams))
    for team in teams[:2]:
        assert totals_of(scored([team])) == [each for each in together if each[0] == team.root.name]


def test_copying_renaming_and_packing_move_no_agents_score(teams):
    for team in teams:
        team.handle(HARMLESS_TO_LOGS[team.writer], most=6)
    found = ranges_of(scored(teams))
    assert len(found) == len(teams)
    for team in teams:
        assert found[team.root.name] == pytest.approx((team.true_score,) * 2), "\n".join(team.story)


def test_damage_never_raises_a_score_and_the_truth_stays_in_the_range(teams):
    for team in teams:
        team.handle(HARMFUL, most=3)
    found = ranges_of(scored(teams))
    for team in teams:
        low, high = found[team.root.name]
        assert low - SLACK <= team.true_score <= high + SLACK, "\n".join(team.story)


@pytest.mark.parametrize("teams", ["actions"], indirect=True)
def test_dropping_rows_from_steps_that_count_from_1_never_raises_a_score(teams):
    for team in teams:
        for file in team.chance.sample(team.recordings, len(team.recordings) // 2 + 1):
            steps, (start, end) = json.loads(file.read_text()), sorted(team.chance.sample(range(7), 2))
            ways = steps[end:], steps[:start] + steps[end:], steps[::end], steps[:-end], team.chance.sample(steps, 5)
            write_json(file, team.chance.choice(ways))
    found = ranges_of(scored(teams))
    assert [team.root.name for team in teams if found[team.root.name][0] > team.true_score + SLACK] == []
    assert any(found[team.root.name][0] < team.true_score for team in teams)
