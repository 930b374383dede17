import pytest

from arcledger.project.folders import Project
from arcledger.runtime.errors import UsageError
from projects import QuickProject


def test_the_users_own_pipeline_is_no_project_and_the_ledger_beside_it_is_found(tmp_path):
    for name in (".git", "src"):
        (tmp_path / name).mkdir()
    (tmp_path / "dvc.yaml").write_text("stages: {train: {cmd: python train.py}}")
    (tmp_path / "params.yaml").write_text("rate: 0.1")
    with pytest.raises(UsageError, match="no arcledger project"):
        Project.find(tmp_path)
    ledger = QuickProject.make(tmp_path / "ledger").root
    assert {Project.find(start).root for start in (tmp_path, tmp_path / "src", ledger / "data")} == {ledger}
