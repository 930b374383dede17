"""Names and figures in tables."""

import pytest

from arcledger.analysis.names import short_names
from arcledger.runtime.terminal import signed


@pytest.mark.parametrize(
    "expected",
    [
        {"bot (rate=1)": "rate=1", "bot (rate=2)": "rate=2", "base": "base"},
        {"duck (20260719_152400_v12-lean)": "v12-lean", "other (20260711_185043_study)": "study"},
        {"duck (20260719_152400_same)": "152400_same", "duck (20260719_160000_same)": "160000_same"},
        {"run-one": "one", "run-two": "two"},
        {"alone (rate=1)": "alone (rate=1)"},
    ],
)
def test_a_short_name_is_a_part_of_its_own_name_and_of_no_other(expected):
    assert short_names(list(expected)) == expected


def test_an_end_near_zero_keeps_its_sign():
    assert list(map(signed, (-0.00263, 0.004, -1e-12, 0, 1.234))) == ["-0.003", "+0.004", "+0.00", "+0.00", "+1.23"]
