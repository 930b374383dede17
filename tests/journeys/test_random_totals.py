"""What holds for any evaluations, whatever is done to their files. `PROPERTY_SEEDS` asks for more seeds."""

import os
from random import Random

import pytest

from evaluations import HARMFUL, HARMLESS, WRITERS, Team
from scripted import GAME_IDS, Result, write_games

SEEDS = range(int(os.environ.get("PROPERTY_SEEDS", "2")))
pytestmark = [pytest.mark.sampled, pytest.mark.parametrize("seed", SEEDS)]
SLACK = 1e-9


@pytest.fixture
def teams(seed, tmp_path):
    chance = Random(seed)
    write_games(tmp_path / "games")
    return [Team(tmp_path / f"{writer}-{n}", chance, writer, list(GAME_IDS)) for writer in WRITERS for n in range(4)]


def scored(teams):
    """Each team is a source, and is told from the others by the name of its folder."""
    return Result(*(team.root for team in teams), games=teams[0].root.parent / "games")


def agents_of(team, result):
    names = {row["agent"] for row in result.recordings if row["source"] == team.root.name}
    return [(agent["mean_score"], agent["score_ceiling"]) for agent in result.agents if agent["agent"] in names]


def totals_of(team, result):
    ids = {row["scorecard_id"] for row in result.recordings if row["source"] == team.root.name}
    return sorted((c["games"], c["score"], c["score_ceiling"]) for c in result.scorecards if c["scorecard_id"] in ids)


def test_a_scorecards_total_is_the_same_alone_and_beside_other_files(teams):
    alone = {team: totals_of(team, scored([team])) for team in teams[::5]}
    for team in alone:  # Another source has picked some of its plays.
        pick = teams[teams.index(team) + 1].root / "picked"
        pick.mkdir()
        for file in team.chance.sample(team.recordings, len(team.recordings) // 2):
            (pick / file.name).write_bytes(file.read_bytes())
    together = scored(teams)
    assert {team: totals_of(team, together) for team in alone} == alone


def test_copying_renaming_packing_and_splitting_move_no_agents_score(teams):
    for team in teams:
        team.handle(HARMLESS, most=6)
    result = scored(teams)
    for team in teams:
        assert agents_of(team, result) == [pytest.approx((team.true_score,) * 2)], "\n".join(
            [team.root.name, *team.story]
        )


def test_damage_never_raises_a_score_and_the_truth_stays_in_the_range(teams):
    for team in teams:
        team.handle([Team.split, Team.copy], most=2)
        team.handle(HARMFUL, most=3)
    result = scored(teams)
    for team in teams:
        story = "\n".join([team.root.name, *team.story])
        assert len(agents := agents_of(team, result)) == 1, story
        assert (agents[0][0] or 0) - SLACK <= team.true_score <= agents[0][1] + SLACK, story
