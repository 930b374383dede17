import time
from contextlib import closing

import pytest

from arcledger.sources.http import RateLimit
from arcledger.sources.outcome import FetchError


def test_a_rate_limit_waits_briefly_or_defers_and_spans_runs(tmp_path, monkeypatch):
    waits, file = [], tmp_path / "rates"
    monkeypatch.setattr(time, "sleep", waits.append)
    monkeypatch.setattr(time, "time", lambda: 1000.0 + sum(waits))
    file.write_bytes(b"damaged" * 100)
    with closing(RateLimit(file, "requests", 60, 60)) as by_minute:
        for _ in range(60):
            by_minute.wait()
        assert waits == []
        by_minute.wait()
        assert sum(waits) == pytest.approx(60, abs=0.01)

    def next_run():
        with closing(RateLimit(file, "recordings", 12, 3600)) as by_hour:
            by_hour.wait()

    for _ in range(12):
        next_run()
    with pytest.raises(FetchError, match="60 minutes"):
        next_run()
