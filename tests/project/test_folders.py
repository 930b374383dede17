import fcntl

import pytest

from arcledger.project.folders import Project
from arcledger.runtime.errors import UsageError
from projects import QuickProject


def test_the_users_own_pipeline_is_no_project_and_the_ledger_beside_it_is_found(tmp_path):
    for name in (".git", "src"):
        (tmp_path / name).mkdir()
    (tmp_path / "dvc.yaml").write_text("stages: {train: {cmd: python train.py}}")
    (tmp_path / "params.yaml").write_text("rate: 0.1")
    with pytest.raises(UsageError, match="no ledger"):
        Project.find(tmp_path)
    ledger = QuickProject.make(tmp_path / "ledger").root
    assert {Project.find(start).root for start in (tmp_path, tmp_path / "src", ledger / "data")} == {ledger}


def test_a_writer_holds_the_lock_and_its_scratch_until_its_outermost_block_ends(tmp_path):
    project = Project(tmp_path)

    def is_locked():
        with project.state("stage.lock").open() as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False

    with pytest.raises(UsageError), project.writing():
        raise UsageError("stopped")
    assert not is_locked()
    with project.writing():
        (draft := project.scratch / "draft").touch()
        with Project(tmp_path).writing():
            assert draft.exists()
        assert (is_locked(), draft.exists()) == (True, True)
    assert (is_locked(), draft.exists()) == (False, False)
