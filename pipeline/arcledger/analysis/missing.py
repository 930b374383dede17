"""The games on which a candidate cannot be held against its reference."""

from collections import defaultdict
from typing import NamedTuple

from arcledger.analysis.results import Basis, Results
from arcledger.formats.names import game_of
from arcledger.runtime.database import Row
from arcledger.runtime.terminal import count_of


class Missing(NamedTuple):
    name: str  # A game id, or the path of a recording whose game is unknown.
    reason: str


class _Plays:
    """By game, whatever its version."""

    def __init__(self, side: Results) -> None:
        self.passes = {row["scorecard_id"] for row in side.passes}
        self.rows: dict[str, list[Row]] = defaultdict(list)
        self.scored: dict[str, set[Basis]] = defaultdict(set)
        for row in (row for row in side.passes if row["game_id"]):
            self.rows[game_of(row["game_id"])].append(row)
        for basis in side.games:
            self.scored[game_of(basis.game_id)].add(basis)

    def scored_passes(self, game: str) -> set[str]:
        return {row["scorecard_id"] for row in self.rows[game] if row["score"] is not None}


def missing_games(reference: Results, candidate: Results) -> list[Missing]:
    a, b = _Plays(reference), _Plays(candidate)
    rejected: dict[str, list[str]] = defaultdict(list)
    for recording in candidate.rejected:
        rejected[game_of(recording.game_id)].append(recording.path)

    def reason(game: str) -> str | None:
        if paths := rejected.get(game):
            others = f" and {len(paths) - 1:,} more" if len(paths) > 1 else ""
            return f"B had {count_of(len(paths), 'recording')} rejected ({paths[0]}{others})"
        if not b.rows[game]:
            return "B has no run of it"
        if any(row["is_playing"] for row in b.rows[game]):
            return "B is still playing it"
        if any(row["has_crashed"] for row in b.rows[game]):
            return "B crashed in it"
        if any(row["is_empty"] for row in b.rows[game]) and not all(row["is_empty"] for row in a.rows[game]):
            return "B has an empty play of it, with no action"
        if not a.scored[game]:
            return None
        if not b.scored[game]:
            return "B's runs have no score"
        if not a.scored[game] & b.scored[game]:
            theirs = {basis.game_id for basis in b.scored[game]}
            if theirs & {basis.game_id for basis in a.scored[game]}:
                return "B was scored against another baseline, or under other rules"
            return f"B has a score only for {', '.join(sorted(theirs))}"
        if a.scored_passes(game) == a.passes and (lacking := b.passes - b.scored_passes(game)):
            return f"every pass of A has it, and it is not in {len(lacking):,} of B's {len(b.passes):,}"
        return None

    missing = [
        Missing(", ".join(sorted({row["game_id"] for row in rows})), why)
        for game, rows in sorted(a.rows.items())
        if (why := reason(game))
    ]
    return missing + [Missing(path, "B's recording was rejected, and its game is unknown") for path in rejected[""]]


def describe_missing(missing: list[Missing]) -> list[str]:
    """One sentence a reason."""
    names: dict[str, list[str]] = defaultdict(list)
    for each in missing:
        names[each.reason].append(each.name)
    return [f"Missing {', '.join(group)}: {reason}." for reason, group in names.items()]
