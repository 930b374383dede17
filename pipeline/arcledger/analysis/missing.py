"""The games on which a candidate cannot be held against its reference."""

from collections import defaultdict
from typing import NamedTuple

from arcledger.analysis.results import Results
from arcledger.formats.names import game_of
from arcledger.runtime.database import Row
from arcledger.runtime.terminal import count_of


class Missing(NamedTuple):
    name: str  # A game id, or the path of a recording whose game is unknown.
    reason: str


def missing_games(reference: Results, candidate: Results) -> list[Missing]:
    a, b = _by_game(reference), _by_game(candidate)
    rejected: dict[str, list[str]] = defaultdict(list)
    for recording in candidate.rejected:
        rejected[game_of(recording.game_id)].append(recording.path)
    # Where A played its games unequally often, as to a plan, that is no sign of a lost play.
    due = max(map(len, b.values()), default=0) if len(set(map(len, a.values()))) == 1 else 0

    def reason(game: str) -> str | None:
        ours, theirs = a[game], b.get(game, [])
        if paths := rejected.get(game):
            others = f" and {len(paths) - 1:,} more" if len(paths) > 1 else ""
            return f"B had {count_of(len(paths), 'recording')} rejected ({paths[0]}{others})"
        if not theirs:
            return "B has no play of it"
        if interrupted := sum(row["is_interrupted"] for row in theirs):
            return f"B has {count_of(interrupted, 'interrupted play')} of it"
        if any(row["is_empty"] for row in theirs) and not all(row["is_empty"] for row in ours):
            return "B has an empty play of it, with no action"
        if _scored(ours) and not _scored(ours) & _scored(theirs):
            return (
                f"B has a score only for {', '.join(sorted(_scored(theirs)))}"
                if _scored(theirs)
                else "B has no score for it"
            )
        if unknown := sum(row["score"] is None for row in theirs if row["baseline_hash"]):
            return f"B has {count_of(unknown, 'play')} of it whose files cannot be read"
        if len(theirs) < due:
            return f"B played it in only {len(theirs):,} of its {due:,} passes"
        return None

    missing = [
        Missing(", ".join(sorted({row["game_id"] for row in a[game]})), why)
        for game in sorted(a)
        if (why := reason(game))
    ]
    strays = rejected[""] or [row["game"] for row in candidate.passes if not row["game_id"]]
    return missing + [Missing(path, "B's file was rejected, and its game is unknown") for path in strays]


def _by_game(side: Results) -> dict[str, list[Row]]:
    """Its passes of each game, whatever the version."""
    games = defaultdict(list)
    for row in (row for row in side.passes if row["game_id"]):
        games[row["game"]].append(row)
    return dict(games)


def _scored(passes: list[Row]) -> set[str]:
    return {row["game_id"] for row in passes if row["score"] is not None}


def describe_missing(missing: list[Missing]) -> list[str]:
    """One sentence a reason."""
    names: dict[str, list[str]] = defaultdict(list)
    for each in missing:
        names[each.reason].append(each.name)
    return [f"Missing {', '.join(group)}: {reason}." for reason, group in names.items()]
