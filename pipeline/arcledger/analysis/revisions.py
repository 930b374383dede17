"""The tables of an earlier git revision."""

from pathlib import Path

from dvc.api import DVCFileSystem
from dvc.exceptions import DvcException

from arcledger.analysis.changes import COMPARED, find_changes
from arcledger.project.folders import Project
from arcledger.runtime.errors import UsageError
from arcledger.tables.database import Row


def changes_since(project: Project, revision: str, scratch: Path) -> list[Row]:
    """Takes the old tables from DVC's cache, or from its remote if the cache lacks them."""
    if not (project.data("tables") / "games.parquet").exists():
        raise UsageError("there are no tables yet. Run `dvc repro`, or `dvc pull`.")
    try:
        old = DVCFileSystem(str(project.root), rev=revision)
        for table in COMPARED:
            (scratch / f"{table}.parquet").write_bytes(old.read_bytes(f"/data/tables/{table}.parquet"))
    except (DvcException, FileNotFoundError, KeyError) as error:
        raise UsageError(
            f"the tables of {revision} are not available ({error}). Name a commit that has dvc.lock, "
            "with its data in DVC's cache or remote."
        ) from error
    return find_changes(scratch, project.data("tables"), scratch)
