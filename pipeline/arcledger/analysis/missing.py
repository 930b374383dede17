"""The games on which a candidate cannot be held against its reference."""

from collections import defaultdict
from typing import NamedTuple

from arcledger.analysis.sides import Side
from arcledger.formats.names import game_of
from arcledger.runtime.database import Connection, fetch
from arcledger.runtime.terminal import count_of
from arcledger.tables.totals import passes_of

# A recording that only lacks a baseline is also `rejected`, but it has runs and nothing is wrong with it.
_REJECTED = """
    SELECT source, path, game_id FROM recordings
    ANTI JOIN runs USING (source, path)
    WHERE list_contains(?, scorecard_id) AND status = 'rejected' AND copy_of IS NULL
    ORDER BY source, path
"""


class Missing(NamedTuple):
    name: str  # A game id, or the path of a recording whose game is unknown.
    reason: str


class Rejected(NamedTuple):
    source: str
    path: str
    game_id: str | None


class _Plays:
    """By game, whatever its version."""

    def __init__(self, tables: Connection, side: Side) -> None:
        self.passes: set[str] = set()
        self.game_ids: dict[str, set[str]] = defaultdict(set)
        self.scored_ids: dict[str, set[str]] = defaultdict(set)
        self.scored_passes: dict[str, set[str]] = defaultdict(set)
        for row in passes_of(tables, side.ids):
            self.passes.add(row["scorecard_id"])
            if game := game_of(row["game_id"]):
                self.game_ids[game].add(row["game_id"])
                if row["score"] is not None:
                    self.scored_ids[game].add(row["game_id"])
                    self.scored_passes[game].add(row["scorecard_id"])


def rejected_recordings(tables: Connection, side: Side) -> list[Rejected]:
    return [Rejected(**row) for row in fetch(tables, _REJECTED, side.ids)]


def missing_games(tables: Connection, reference: Side, candidate: Side) -> list[Missing]:
    a, b = _Plays(tables, reference), _Plays(tables, candidate)
    rejected: dict[str, list[str]] = defaultdict(list)
    for recording in rejected_recordings(tables, candidate):
        rejected[game_of(recording.game_id)].append(recording.path)

    def reason(game: str) -> str | None:
        if paths := rejected.get(game):
            others = f" and {len(paths) - 1:,} more" if len(paths) > 1 else ""
            return f"B had {count_of(len(paths), 'recording')} rejected ({paths[0]}{others})"
        if not b.game_ids[game]:
            return "B has no run of it"
        if not a.scored_ids[game]:
            return None
        if not b.scored_ids[game]:
            return "B's runs have no score"
        if not a.scored_ids[game] & b.scored_ids[game]:
            return f"B has a score only for {', '.join(sorted(b.scored_ids[game]))}"
        if a.scored_passes[game] == a.passes and (lacking := b.passes - b.scored_passes[game]):
            return f"every pass of A has it, and it is not in {len(lacking):,} of B's {len(b.passes):,}"
        return None

    missing = [
        Missing(", ".join(sorted(ids)), why) for game, ids in sorted(a.game_ids.items()) if (why := reason(game))
    ]
    return missing + [Missing(path, "B's recording was rejected, and its game is unknown") for path in rejected[""]]


def describe_missing(missing: list[Missing]) -> list[str]:
    """One sentence a reason."""
    names: dict[str, list[str]] = defaultdict(list)
    for each in missing:
        names[each.reason].append(each.name)
    return [f"Missing {', '.join(group)}: {reason}." for reason, group in names.items()]
