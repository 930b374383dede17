"""What moved between two builds."""

import polars as pl

from arcledger.analysis.changes import COMPARED, describe_changes, find_changes
from support import UP, load, record, winning


def test_a_new_budget_is_the_cause_and_runs_from_cards_are_counted(tmp_path):
    (kept, lost), card = record(tmp_path / "plays", [UP], [UP] * 11 + winning(1), frames=False)
    (kept.parent / "scorecard.json").write_text(card.model_dump_json())
    lost.unlink()
    for side, budget in {"old": None, "new": 1.5}.items():
        (tmp_path / side).mkdir()
        tables = load(tmp_path / "plays", budget=budget)
        # The first release's tables had neither column.
        absent = pl.selectors.by_name(["budget", "unrecorded_runs"] if side == "old" else [], require_all=False)
        for name in COMPARED:
            tables.table(name).pl().drop(absent).write_parquet(tmp_path / side / f"{name}.parquet")
    changes = find_changes(tmp_path / "old", tmp_path / "new", tmp_path)
    assert [(row["old"], row["new"], row["cause"]) for row in changes] == [("2.500", "0.000", "budget")] * 2
    assert describe_changes(changes).endswith(
        "take 1 run from cards alone. The new scores are under a budget of 1.5 times the baseline."
    )
