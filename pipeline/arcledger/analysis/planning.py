"""How often to play each game, so as to detect a difference with the fewest plays."""

from collections.abc import Sequence

from arcledger.analysis.answers import Answer
from arcledger.analysis.noise import NO_NOISE
from arcledger.analysis.ranking import rank
from arcledger.analysis.sides import Side
from arcledger.runtime.database import Row
from arcledger.runtime.errors import UsageError
from arcledger.runtime.terminal import count_of, passes
from arcledger.stats.power import POWER, game_variances, passes_to_detect, plays_to_detect

COLUMNS = ("game_id", "noise_share", "plays")


def plan(agents: Sequence[Side], against: Side | None, difference: float, seed: int = 0) -> Answer:
    """A row for each game, the noisiest first. Each is played at least once, so the score stays the official one."""
    if not (noise := rank(agents, against, detect=difference, seed=seed).noise):
        raise UsageError(f"{NO_NOISE} Play a second pass first.")
    variances, plays = game_variances(noise.sides), plays_to_detect(difference, noise.sides)
    rows: list[Row] = [
        {"game_id": basis.game_id, "noise_share": float(variance / (variances.sum() or 1)), "plays": count}
        for basis, variance, count in zip(noise.games, variances, plays, strict=True)
    ]
    even = passes_to_detect(difference, noise.sides)
    saved = even * len(plays) - sum(plays)
    return Answer(
        sorted(rows, key=lambda row: (-row["noise_share"], row["game_id"])),
        [
            f"To detect a difference of {difference:g} in score {POWER:.0%} of the time, "
            f"give each side these {count_of(sum(plays), 'play')}.",
            f"Whole passes would take {even * len(plays):,} ({passes(even)}), so this saves {saved:,}, "
            f"or {saved / (even * len(plays)):.0%}.",
            f"The noise goes by {noise.whose}.",
        ],
    )
