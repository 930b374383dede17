"""ISO 8601 text to UTC."""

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
    # Python has no year 0, so such a time could never be shown.
    return pl.select(pl.when(parsed.is_between(datetime.min, datetime.max)).then(parsed)).to_series()
