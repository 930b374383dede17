"""Numbers as the pages show them. Unknown is a dash, never 0."""

import math
from bisect import bisect_right
from collections.abc import Iterable

from arcledger.runtime import terminal
from arcledger.runtime.database import Row
from arcledger.tables.totals import as_range

_UNKNOWN = "–"
_SHADES_FROM = (3, 10, 25, 50, 75, 100)  # Most agents score little, so the low end has most of the shades.
_RATES_FROM = (0.1, 0.25, 0.4, 0.55, 0.75, 1)
_AXIS_ENDS = (1, 2, 3, 5, 10, 20, 30, 50, 100)
_DOTS_AN_AXIS = 100


def score(value: float | None) -> str:
    return _UNKNOWN if value is None else f"{value:.2f}"


def signed(value: float | None) -> str:
    return _UNKNOWN if value is None else terminal.signed(value)


def total(value: float | None, ceiling: float | None) -> str:
    return _UNKNOWN if value is None else as_range(value, ceiling)


def number(value: float | None) -> str:
    return _UNKNOWN if value is None else f"{value:,.0f}"


def rounded(value: float | None) -> str:
    """For a narrow column."""
    return number(value) if value is None or value < 1e6 else f"{value / 1e6:,.1f}M"


def share(value: float | None) -> str:
    return _UNKNOWN if value is None else "<1%" if 0 < value < 0.005 else f"{value:.0%}"


def dollars(value: float | None) -> str:
    return _UNKNOWN if value is None else f"${value:,.{2 if value >= 0.1 else 4}f}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return _UNKNOWN
    unit, length = next((pair for pair in (("h", 3600), ("min", 60)) if seconds >= 2 * pair[1]), ("s", 1))
    return f"{seconds / length:,.1f} {unit}"


def moment(row: Row) -> str:
    """When a scorecard or an agent started."""
    return (
        f"{row['started_at']:%Y-%m-%d %H:%M} {'local time' if row['is_local_time'] else 'UTC'}"
        if row["started_at"]
        else _UNKNOWN
    )


def shade(level_score: float) -> int:
    """0 for no points, up to 7 for the baseline or better."""
    return bisect_right(_SHADES_FROM, level_score) + 1 if level_score else 0


def rate_shade(rate: float) -> int:
    """From 1 for a few runs up to 7 for all."""
    return bisect_right(_RATES_FROM, rate) + 1


def axis_end(scores: Iterable[float | None]) -> int:
    highest = math.ceil(max(filter(None, scores), default=0))
    return next((end for end in _AXIS_ENDS if end >= highest), _AXIS_ENDS[-1])


def dots(rows: Iterable[Row], end: int) -> list[tuple[int, list[Row]]]:
    """The scored rows by their place on an axis, in percent. Those that would cover one another share a dot."""
    places: dict[int, list[Row]] = {}
    for row in rows:
        if row["score"] is not None:
            places.setdefault(round(_DOTS_AN_AXIS * row["score"] / end), []).append(row)
    return sorted(places.items())
