"""What `score` says about totals that are not whole, or not alike."""

import pytest

from support import GAMES, OLD, UP, cli, record, winning


def score(*arguments):
    return cli("score", *arguments, "--environments", GAMES)


@pytest.fixture(scope="module")
def agents(tmp_path_factory):
    folder = tmp_path_factory.mktemp("agents")
    record(folder / "new", winning(1), frames=False)
    record(folder / "newer", winning(2), frames=False)
    record(folder / "old", winning(4, OLD), game_id=OLD, frames=False)
    return folder


@pytest.mark.parametrize("by", ["agent", "scorecard", "game"])
def test_totals_over_different_games_are_not_shown_as_alike(agents, by):
    assert "different games" in score(agents / "new", agents / "old", "--by", by).stderr
    assert "different games" not in score(agents / "new", agents / "newer", "--by", by).stderr


@pytest.mark.parametrize("by", ["level", "run", "game", "scorecard", "tag", "agent"])
def test_a_run_without_a_recording_and_a_budget_are_stated(tmp_path, by):
    (kept, lost), card = record(tmp_path / "plays", [UP], winning(1), frames=False)
    (kept.parent / "scorecard.json").write_text(card.model_dump_json())
    lost.unlink()
    done = score(tmp_path / "plays", "--by", by, "--budget", 5)
    assert "1 unrecorded play, budget 5×" in (done.stdout if by in {"scorecard", "agent"} else done.stderr)
