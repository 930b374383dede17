import pytest

from arcledger.project.lockfile import Lockfile
from arcledger.runtime.errors import LedgerError


def test_each_stage_follows_the_side_that_changed_it():
    base = Lockfile(dict.fromkeys(("ours", "theirs", "both", "dropped"), "old"))
    ours = Lockfile(base.stages | {"ours": "new", "both": "ours", "added by us": "new"})
    theirs = Lockfile({"ours": "old", "theirs": "new", "both": "theirs", "added by them": "new"})
    assert ours.merged_with(theirs, base).stages == {
        "ours": "new",
        "theirs": "new",
        "both": "ours",
        "added by us": "new",
        "added by them": "new",
    }


def test_a_conflict_names_the_command_that_settles_it():
    with pytest.raises(LedgerError, match="arcledger merge"):
        Lockfile.parse(b"stages:\n<<<<<<< HEAD\n")
