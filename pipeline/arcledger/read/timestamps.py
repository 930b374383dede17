"""Times in UTC, from ISO 8601 text or from a number since 1970."""

from contextlib import suppress
from datetime import datetime

import polars as pl

_USUAL_FORMAT = "%Y-%m-%dT%H:%M:%S.%6f+00:00"  # Of fixed width, which polars parses four times as fast.
_OTHER_FORMATS = ("%+", "%Y-%m-%dT%H:%M:%S%.f%#z", "%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%dT%H:%M", "%Y-%m-%d")


def parse_timestamps(texts: pl.Series) -> pl.Series:
    """Null where the text is no date. A time without a zone is taken as UTC."""

    def parse(texts: pl.Series, pattern: str) -> pl.Series:
        parsed = texts.str.to_datetime(pattern, time_unit="us", time_zone="UTC", strict=False, cache=False)
        return parsed.dt.replace_time_zone(None)

    parsed = parse(texts, _USUAL_FORMAT)
    for pattern in _OTHER_FORMATS:
        if parsed.null_count() > texts.null_count():
            parsed = parsed.fill_null(parse(texts.str.replace(" ", "T", literal=True), pattern))
    if parsed.null_count() > texts.null_count():
        parsed = parsed.fill_null(_from_epoch(texts.cast(pl.Float64, strict=False)))
    # Python has no year 0, so such a time could never be shown.
    return pl.select(pl.when(parsed.is_between(datetime.min, datetime.max)).then(parsed)).to_series()


def is_without_zone(text: str | None) -> bool:
    with suppress(ValueError):
        return datetime.fromisoformat(text or "").tzinfo is None
    return False


def _from_epoch(numbers: pl.Series) -> pl.Series:
    """Seconds, milliseconds, microseconds or nanoseconds: only one of them gives a time after 1973 and before 5138."""
    number = pl.lit(numbers)
    microseconds = pl.coalesce(
        pl.when(number.is_between(1e8 * unit, 1e11 * unit, "left")).then(number * (1e6 / unit))
        for unit in (1, 1e3, 1e6, 1e9)
    )
    return pl.select(microseconds.round().cast(pl.Int64, strict=False).cast(pl.Datetime("us"))).to_series()
