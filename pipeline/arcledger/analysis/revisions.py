"""The tables of an earlier git revision."""

from pathlib import Path

from arcledger.analysis.changes import COMPARED, find_changes
from arcledger.project.committed import Commit, UnavailableError
from arcledger.project.folders import Project
from arcledger.runtime.database import Row
from arcledger.runtime.errors import UsageError


def changes_since(project: Project, revision: str, scratch: Path) -> list[Row]:
    """Takes the old tables from DVC's cache, or from its remote if the cache lacks them."""
    if not (project.data("tables") / "games.parquet").exists():
        raise UsageError("there are no tables yet. Run `dvc repro`, or `dvc pull`.")
    if not (commit := Commit.find(project, revision)) or "tables" not in commit.lockfile.stages:
        raise UsageError(f"the tables of {revision} are not available. Name a commit that has them in its dvc.lock.")
    try:
        commit.fetch({f"data/tables/{table}.parquet": scratch / f"{table}.parquet" for table in COMPARED})
    except UnavailableError as error:
        raise UsageError(
            f"the tables of {revision} are not available, because neither DVC's cache nor its remote has them "
            f"({error}). They were never pushed, or `dvc gc` removed them: only `dvc gc --all-commits "
            "--all-experiments` keeps the tables of every commit and experiment."
        ) from error
    return find_changes(scratch, project.data("tables"), scratch)
