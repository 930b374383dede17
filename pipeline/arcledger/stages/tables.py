"""The `tables` stage."""

import json
from contextlib import suppress
from pathlib import Path

import duckdb

from arcledger.analysis.changes import describe_changes, find_changes
from arcledger.project.folders import Project
from arcledger.runtime.atomic import publish, replacing
from arcledger.runtime.caches import PIPELINE
from arcledger.runtime.errors import LedgerError
from arcledger.runtime.terminal import count_of, say
from arcledger.tables.database_file import DatabaseFile
from arcledger.tables.finding_texts import describe_finding
from arcledger.tables.kept import KeptLedger
from arcledger.tables.metrics import metrics_of
from arcledger.tables.publish import write_project_tables
from arcledger.validate.validated import Validated


def run(project: Project) -> None:
    try:
        _build(project)
    except duckdb.Error:  # What was kept may have been damaged, and goes with the scratch folder.
        project.clear_scratch()
        _build(project)


def _build(project: Project) -> None:
    scratch, cache = project.scratch, PIPELINE.cache_in(project.state("cache"))
    fresh, folder, target = scratch / "tables", project.data("tables"), project.data("arc.duckdb")
    validated = Validated.open(project.data("validated"))
    # The database is built beside the old file and renamed, so that a reader who has that open is no obstacle.
    with replacing(target, scratch) as draft, DatabaseFile(fresh, draft, scratch) as database:
        with KeptLedger(validated, project.params, scratch, cache) as ledger:
            names, found = write_project_tables(ledger, project, fresh, folder, database.add)
            finished, metrics = database.finish(), metrics_of(ledger.connection)
        if found and project.params.validate.strict:
            say("\n".join(describe_finding(finding, project.params) for finding in found))
            raise LedgerError(f"your checks gave {count_of(len(found), 'finding')}, and `validate.strict` is on.")
        # There may be no earlier build, or only part of one.
        with suppress(duckdb.IOException, duckdb.BinderException, duckdb.InvalidInputException):
            if changes := find_changes(folder, fresh, scratch):
                say(f"Since the last build: {describe_changes(changes)} See `arcledger changes`.")
        finished.result()
        _replace_files(fresh, folder, names)
        target.with_name(f"{target.name}.wal").unlink(missing_ok=True)
    with replacing(project.root / "metrics.json", scratch) as draft:
        draft.write_text(json.dumps(metrics, indent=2, sort_keys=True) + "\n")
    say(f"Built {len({name.partition('/')[0] for name in names})} tables in data/tables and data/arc.duckdb.")


def _replace_files(fresh: Path, folder: Path, names: set[str]) -> None:
    for stale in {file for file in folder.rglob("*") if file.is_file()} - {folder / name for name in names}:
        stale.unlink()
    for name in sorted(name for name in names if (fresh / name).exists()):
        publish(fresh / name, folder / name)
