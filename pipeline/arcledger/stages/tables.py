"""The `tables` stage."""

import json
from contextlib import suppress
from pathlib import Path

import duckdb

from arcledger.analysis.changes import describe_changes, find_changes
from arcledger.project.folders import Project
from arcledger.runtime.atomic import publish, replacing
from arcledger.runtime.caches import PIPELINE
from arcledger.runtime.terminal import say
from arcledger.tables.ledger import Ledger
from arcledger.tables.metrics import metrics_of
from arcledger.tables.publish import load_tables, publishing, write_tables
from arcledger.tables.steps import Steps
from arcledger.validate.validated import Validated
from arcledger_schemas.tables import TABLES


def run(project: Project) -> None:
    params, scratch = project.params, project.scratch
    validated = Validated.open(project.data("validated"))
    ledger = Ledger(validated, params, scratch)
    fresh, folder = scratch / "tables", project.data("tables")
    steps = Steps(ledger, PIPELINE.cache_in(project.state("cache")))
    with steps.updating_parquet(folder / "steps.parquet", scratch):
        write_tables(ledger, fresh, scratch, [table for table in TABLES if table != "steps"], folder)
        _write_database(ledger, steps, fresh, project)
        with replacing(project.root / "metrics.json", scratch) as draft:
            draft.write_text(json.dumps(metrics_of(ledger.connection), indent=2, sort_keys=True) + "\n")
        # There may be no earlier build, or only part of one.
        with suppress(duckdb.IOException, duckdb.BinderException, duckdb.InvalidInputException):
            if changes := find_changes(folder, fresh, scratch):
                say(f"Since the last build: {describe_changes(changes)} See `arcledger changes`.")
    _replace_files(fresh, folder)
    say(f"Built {len(TABLES)} tables in data/tables and data/arc.duckdb.")


def _write_database(ledger: Ledger, steps: Steps, fresh: Path, project: Project) -> None:
    file = project.data("arc.duckdb")
    held = steps.held_by(file)
    with publishing(ledger, file, project.scratch, from_copy=bool(held)):
        load_tables(ledger.connection, fresh, "published")
        steps.update_table(held)
    steps.note_published(file)


def _replace_files(fresh: Path, folder: Path) -> None:
    kept = {folder / file.name for file in fresh.iterdir()}
    for target in sorted(kept):
        publish(fresh / target.name, target)
    for stale in set(folder.iterdir()) - kept - {folder / "steps.parquet"}:
        stale.unlink()
