"""What moved between two builds of the tables."""

from collections import Counter
from pathlib import Path

from arcledger.runtime.terminal import count_of
from arcledger.tables.database import Row, fetch, open_database, parquet

COLUMNS = ("change", "subject", "agent", "game_id", "old", "new", "cause", "old_score", "new_score")
COMPARED = ("games", "baselines", "recordings", "runs", "game_scores", "scorecard_scores")


def find_changes(old: Path, new: Path, scratch: Path) -> list[Row]:
    with open_database(scratch / "changes-spill") as connection:
        for side, folder in {"old": old, "new": new}.items():
            for table in COMPARED:
                connection.execute(f"CREATE VIEW {side}_{table} AS FROM {parquet([folder / f'{table}.parquet'])}")
        return fetch(connection, Path(__file__).with_suffix(".sql").read_text("utf-8"))


def describe_changes(changes: list[Row]) -> str:
    kinds = Counter(row["change"] for row in changes)
    causes = Counter((row["change"], row["cause"]) for row in changes)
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
    scores = f"{count_of(kinds['game score'], 'game score')} and {count_of(kinds['scorecard score'], 'total')} moved."
    return " ".join([*sentences, scores if kinds["game score"] else "No score moved."])
