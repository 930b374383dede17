"""A logger that puts `reasoning` beside the action."""

import pytest

from arcledger.analysis.bundles.redaction import Redactor
from arcledger.formats.inputs import Opener
from arcledger.sources.discover import discover
from support import column, load, read_lines, record, winning, write_lines


def logged(tmp_path, thought, frames=False):
    (file,), _ = record(tmp_path, winning(1), frames=frames)
    lines = read_lines(file)
    for line in lines:
        line["data"]["reasoning"] = {"rationale": thought}
    lines[1]["data"]["action_input"]["reasoning"] = "Its own."
    return write_lines(file, lines)


@pytest.mark.parametrize("frames", [False, True])
def test_it_is_read_where_the_action_has_none(tmp_path, frames):
    thoughts = column(load(logged(tmp_path, "Try the gate.", frames)), "SELECT thought FROM steps ORDER BY line")
    assert thoughts == ["Try the gate.", "Its own.", *["Try the gate."] * 6]


def test_it_is_blanked_and_withheld_as_any_reasoning(tmp_path):
    secret = "sk-ant-api03-" + "Qx7Lm2Zp9Rt4Vb8N" * 6
    file = logged(tmp_path, f"Try the gate with {secret}")
    assert secret not in str(load(file).execute("SELECT thought, reasoning FROM steps").fetchall())
    with Opener() as opener:
        public = b"".join(Redactor(keeps_thoughts=False).content(discover(file, "", "recordings")[0], opener))
    assert b"Try the gate" not in public
