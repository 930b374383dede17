"""What moved between two builds of the tables."""

from collections import Counter
from pathlib import Path

from arcledger.runtime.database import DAMAGE, Row, fetch, open_database, parquet
from arcledger.runtime.errors import LedgerError
from arcledger.runtime.terminal import count_of
from arcledger.tables.built import REBUILD

COLUMNS = ("change", "subject", "agent", "game_id", "old", "new", "cause", "old_score", "new_score")
COMPARED = ("games", "baselines", "recordings", "runs", "game_scores", "scorecard_scores")
# Tables that an earlier release built lack these columns.
_NEWER_COLUMNS = """UNION ALL BY NAME
    SELECT NULL::DOUBLE AS budget, NULL::INTEGER AS unrecorded_runs, NULL::TEXT AS mapping_hash WHERE false"""


class UnreadableTablesError(LedgerError):
    """One of the two builds lacks a table, or has it damaged."""


def find_changes(old: Path, new: Path, scratch: Path) -> list[Row]:
    try:
        with open_database(scratch / "changes-spill") as connection:
            for side, folder in {"old": old, "new": new}.items():
                for table in COMPARED:
                    newer = _NEWER_COLUMNS if table.endswith(("_scores", "runs")) else ""
                    rows = f"FROM {parquet([folder / f'{table}.parquet'])} {newer}"
                    connection.execute(f"CREATE VIEW {side}_{table} AS {rows}")
            return fetch(connection, Path(__file__).with_suffix(".sql").read_text("utf-8"))
    except DAMAGE as error:
        raise UnreadableTablesError(f"a table cannot be read ({error}). {REBUILD}") from error


def _cause_of(change: Row) -> str:
    """A total that gained or lost a game has moved."""
    is_total = change["change"] == "scorecard score"
    if is_total and None not in (change["old_score"], change["new_score"]):
        return "moved"
    return str(change["cause"]).replace(", mapping", "").removeprefix("mapping, ")


def describe_changes(changes: list[Row]) -> str:
    kinds = Counter(row["change"] for row in changes)
    causes = Counter((row["change"], _cause_of(row)) for row in changes)
    versions, same_hash = causes["new version", "pulled metadata"], causes["baseline", "same version hash"]
    sentences = []
    if versions or same_hash:
        sentences.append(
            f"The pulled metadata moved {count_of(versions, 'game')} to a new version "
            f"and changed {count_of(same_hash, 'baseline')} under the same hash."
        )
    counted = (
        (causes["new version", "current version"], "game", "got a new current version"),
        (kinds["new game"], "game", "arrived"),
        (causes["baseline", "other list chosen"], "game id", "got another active baseline"),
        (kinds["superseded"], "recording", "became superseded"),
        (kinds["agent"], "scorecard", "got another agent name"),
    )
    sentences += [f"{count_of(number, noun)} {verb}." for number, noun, verb in counted if number]
    for cause in ("added", "removed"):
        if number := causes["scorecard score", cause]:
            sentences.append(f"{count_of(number, 'scorecard')} {'was' if number == 1 else 'were'} {cause}.")
    games, totals = (
        kinds[kind] - causes[kind, "added"] - causes[kind, "removed"] for kind in ("game score", "scorecard score")
    )
    scores = f"{count_of(games, 'game score')} and {count_of(totals, 'total')} moved."
    unmoved = "No other score moved." if causes["scorecard score", "removed"] else "No score moved."
    sentences.append(scores if games or totals else unmoved)
    if any("mapping" in row["cause"] for row in changes):
        sentences.append("A mapping was edited.")
    if unrecorded := sum(row["unrecorded_runs"] or 0 for row in changes):
        sentences.append(f"The new totals take {count_of(unrecorded, 'run')} from cards alone.")
    if budget := next((row["budget"] for row in changes if row["budget"]), None):
        sentences.append(f"The new scores are under a budget of {budget:g} times the baseline.")
    return " ".join(sentences)
