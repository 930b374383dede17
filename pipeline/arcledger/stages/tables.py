"""The `tables` stage."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import duckdb

from arcledger.analysis.changes import describe_changes, find_changes
from arcledger.project.folders import Project
from arcledger.runtime.atomic import publish, replacing
from arcledger.runtime.caches import PIPELINE
from arcledger.runtime.errors import LedgerError
from arcledger.runtime.terminal import count_of, say
from arcledger.tables.database import Row
from arcledger.tables.database_file import DatabaseFile
from arcledger.tables.finding_texts import describe_finding
from arcledger.tables.kept import KeptLedger
from arcledger.tables.metrics import metrics_of
from arcledger.tables.publish import write_project_tables
from arcledger.validate.shapes import shapes_kept_in
from arcledger.validate.validated import Validated


def run(project: Project) -> None:
    cache = PIPELINE.cache_in(project.state("cache"))
    if any(cache.iterdir()):
        with suppress(duckdb.Error):
            return _build(project, cache)
        # What was kept may have been damaged. A fault of any other kind shows again.
        project.clear_scratch()
        for file in cache.iterdir():
            file.unlink()
    return _build(project, cache)


def _build(project: Project, cache: Path) -> None:
    scratch, known = project.scratch, shapes_kept_in(cache)
    validated = Validated.open(project.data("validated"), known.handed_over)
    fresh, folder, target = scratch / "tables", project.data("tables"), project.data("arc.duckdb")
    # The database is built beside the old file and renamed, so that a reader who has that open is no obstacle.
    with (
        replacing(target, scratch) as draft,
        DatabaseFile(fresh, draft, scratch, known.published, cache) as database,
        ThreadPoolExecutor(1) as thread,
    ):
        with KeptLedger(validated, project.params, scratch, known.published, cache) as ledger:
            names, found = write_project_tables(ledger, project, fresh, folder, database.add)
            finished, changes = database.finish(), thread.submit(_changes, folder, fresh, scratch)
            metrics = metrics_of(ledger.connection)
        if found and project.params.validate.strict:
            say("\n".join(describe_finding(finding, project.params) for finding in found))
            raise LedgerError(f"your checks gave {count_of(len(found), 'finding')}, and `validate.strict` is on.")
        finished.result()
        if changes.result():
            say(f"Since the last build: {describe_changes(changes.result())} See `arcledger changes`.")
        _replace_files(fresh, folder, names)
        target.with_name(f"{target.name}.wal").unlink(missing_ok=True)
    with replacing(project.root / "metrics.json", scratch) as draft:
        draft.write_text(json.dumps(metrics, indent=2, sort_keys=True) + "\n")
    say(f"Built {len({name.partition('/')[0] for name in names})} tables in data/tables and data/arc.duckdb.")


def _changes(earlier: Path, fresh: Path, scratch: Path) -> list[Row]:
    """There may be no earlier build, or only part of one."""
    with suppress(duckdb.IOException, duckdb.BinderException, duckdb.InvalidInputException):
        return find_changes(earlier, fresh, scratch)
    return []


def _replace_files(fresh: Path, folder: Path, names: set[str]) -> None:
    for stale in {file for file in folder.rglob("*") if file.is_file()} - {folder / name for name in names}:
        stale.unlink()
    for name in sorted(name for name in names if (fresh / name).exists()):
        publish(fresh / name, folder / name)
