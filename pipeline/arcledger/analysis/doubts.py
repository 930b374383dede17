"""What a reader must know before trusting a comparison. The command and the report both say exactly this."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from arcledger.analysis.missing import describe_missing, missing_games
from arcledger.analysis.results import Basis, Results
from arcledger.analysis.sides import listed, unfinished_among
from arcledger.runtime.terminal import count_of


def doubts_about(a: Results, b: Results) -> list[str]:
    shared, doubts = a.shared_with(b), []
    if lone := [side.name for side in (a, b) if side.pass_count(shared) == 1]:
        doubts.append(f"With one pass for {' and for '.join(lone)}, run-to-run noise is unknown.")
    if budget := a.scorecards[0]["budget"]:
        doubts.append(f"The scores are under a budget of {budget:g} times the baseline, so they are not official ones.")
    if common := len(a.runs & b.runs):
        doubts.append(f"Both sides hold {count_of(common, 'run')} that the other does, so they look more alike.")
    return [*doubts, *describe_missing(missing_games(a, b)), *doubts_of(a, shared, b), *doubts_of(b, shared, a)]


def doubts_of(side: Results, games: Sequence[Basis], other: Results) -> Iterator[str]:
    """What the side's figures on these games leave out, or take on trust."""
    name, rows = side.name, [row for basis in games for row in side.games[basis]]
    theirs = {basis.game_id for basis in other.games}  # One with another baseline there is named as missing.
    if own := [basis.game_id for basis in side.games if basis.game_id not in theirs]:
        yield f"Left out, as only {name} has a score for them: {', '.join(own)}."
    if games and (unknown := side.unknown(games)) > 1e-9:
        yield f"What is unknown counts 0, so {name} may have scored up to {points(unknown)} more."
    if unrecorded := sum(row["unrecorded_runs"] for row in rows):
        yield f"Taken from a card alone, with no recording: {count_of(unrecorded, 'run')} of {name}."
    if empty := sum(row["is_empty"] for row in rows):
        yield f"{name} has {count_of(empty, 'empty play')}, which may be a crash. Each counts 0."
    if interrupted := sum(row["is_interrupted"] for row in rows):
        yield f"{name} has {count_of(interrupted, 'interrupted play')}. Each counts as far as it got."
    if side.replaced:
        yield f"{name} was resumed, and {count_of(side.replaced, 'play')} of it gave way to a second try."
    if len(agents := sorted({card["agent"] for card in side.scorecards})) > 1:
        yield f"{name} pools {len(agents):,} agents: {listed(agents)}."
    if unfinished := unfinished_among(side.scorecards):
        yield f"{name} did not finish {count_of(unfinished, 'evaluation')}."
    if any(card["is_dirty"] for card in side.scorecards):
        yield f"{name} ran with uncommitted changes."


def points(amount: float) -> str:
    """With two decimals, unless those would show it as nothing."""
    return f"{amount:.2f}" if amount >= 0.005 else f"{Decimal(f'{amount:.1g}'):f}"


def passes(count: int) -> str:
    return f"{count:,} pass{'es' if count != 1 else ''}"
