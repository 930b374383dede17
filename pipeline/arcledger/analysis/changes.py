"""What moved between two builds of the tables."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from arcledger.runtime.database import DAMAGE, Row, fetch, open_database, parquet
from arcledger.runtime.errors import LedgerError
from arcledger.runtime.terminal import count_of
from arcledger.tables.built import REBUILD

COLUMNS = ("change", "subject", "agent", "game_id", "old", "new", "cause", "old_score", "new_score")
COMPARED = ("games", "baselines", "recordings", "runs", "game_scores", "scorecard_scores", "agent_scores")
_OF_AN_AGENT = {"added": "plays added", "removed": "plays removed"}
_BASELINES = {
    "same version hash": "a new baseline under the same version",
    "new version": "another baseline than the version before",
    "other list chosen": "another of its baselines in use",
}
# Tables that an earlier release built lack these columns.
_NEWER_COLUMNS = """UNION ALL BY NAME
    SELECT NULL::DOUBLE AS budget, NULL::INTEGER AS unrecorded_runs, NULL::TEXT AS mapping_hash WHERE false"""


class UnreadableTablesError(LedgerError):
    """One of the two builds lacks a table, or has it damaged."""


def find_changes(old: Path, new: Path, scratch: Path) -> list[Row]:
    return _ask(old, new, scratch, "changes.sql")


def scores_before_and_after(old: Path, new: Path, scratch: Path, changes: list[Row]) -> list[Row]:
    """A row for each agent, with the causes of the `changes` to its games."""
    agents, causes = _ask(old, new, scratch, "agent_changes.sql"), defaultdict[str, set[str]](set)
    for row in changes:
        if row["change"] == "game score":
            causes[row["agent"]] |= {_OF_AN_AGENT.get(cause, cause) for cause in row["cause"].split(", ")}
        elif row["change"] == "superseded":
            causes[row["agent"]].add("its version was superseded")
    return [agent | {"cause": agent["cause"] or ", ".join(sorted(causes[agent["agent"]])) or None} for agent in agents]


def as_change(agent: Row) -> Row:
    old, new = (None if agent[when] is None else f"{agent[when]:.3f}" for when in ("before", "after"))
    values = (
        "agent score",
        agent["agent"],
        agent["agent"],
        None,
        old,
        new,
        agent["cause"],
        agent["before"],
        agent["after"],
    )
    return dict(zip(COLUMNS, values, strict=True))


def _ask(old: Path, new: Path, scratch: Path, query: str) -> list[Row]:
    try:
        with open_database(scratch / "changes-spill") as connection:
            for side, folder in {"old": old, "new": new}.items():
                for table in COMPARED:
                    newer = _NEWER_COLUMNS if table.endswith(("_scores", "runs")) else ""
                    rows = f"FROM {parquet([folder / f'{table}.parquet'])} {newer}"
                    connection.execute(f"CREATE VIEW {side}_{table} AS {rows}")
            return fetch(connection, Path(__file__).with_name(query).read_text("utf-8"))
    except DAMAGE as error:
        raise UnreadableTablesError(f"a table cannot be read ({error}). {REBUILD}") from error


def describe_games(changes: list[Row]) -> Iterator[str]:
    """A sentence for each game that arrived or got a new version, and for each baseline that moved."""
    for row in changes:
        if row["change"] == "new game":
            yield f"{row['game_id']} is a new game."
        elif row["change"] == "new version":
            yield f"{row['new']} replaces {row['old']}."
        elif row["change"] == "baseline":
            pairs = enumerate(zip_longest((row["old"] or "").split(), (row["new"] or "").split(), fillvalue="none"), 1)
            moves = ", ".join(f"level {level} {old}→{new}" for level, (old, new) in pairs if old != new)
            yield f"{row['game_id']} has {_BASELINES[row['cause']]}: {moves}."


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
        done = {
            f"moved {count_of(versions, 'game')} to a new version": versions,
            f"changed {count_of(same_hash, 'baseline')} under the same hash": same_hash,
        }
        sentences.append(f"The pulled metadata {' and '.join(words for words, count in done.items() if count)}.")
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
    has_others = causes["scorecard score", "added"] or causes["scorecard score", "removed"]
    unmoved = "No other scorecard moved." if has_others else "No score moved."
    sentences.append(scores if games or totals else unmoved)
    if any("mapping" in row["cause"] for row in changes):
        sentences.append("A mapping was edited.")
    if unrecorded := sum(row["unrecorded_runs"] or 0 for row in changes):
        sentences.append(f"The new totals take {count_of(unrecorded, 'run')} from cards alone.")
    if budget := next((row["budget"] for row in changes if row["budget"]), None):
        sentences.append(f"The new scores are under a budget of {budget:g} times the baseline.")
    return " ".join(sentences)
