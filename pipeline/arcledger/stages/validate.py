"""The `validate` stage."""

from arcledger.project.folders import Project
from arcledger.runtime.atomic import replacing
from arcledger.runtime.errors import LedgerError
from arcledger.runtime.terminal import count_of, say
from arcledger.sources.stored import origin_of_project
from arcledger.tables.findings import describe_finding
from arcledger.tables.ledger import Ledger
from arcledger.tables.publish import write_parquet
from arcledger.validate.origin import validate
from arcledger.validate.validated import Validated


def run(project: Project) -> None:
    origin = origin_of_project(project)
    validated = validate(origin)
    known = sum(item.kind == "recording" for item in origin.inputs) - validated.recordings_read
    others = f"; {known:,} more needed no reading" if known else ""
    say(f"Read {count_of(validated.recordings_read, 'recording')}{others}.")
    _write(project, validated)


def _write(project: Project, validated: Validated) -> None:
    params, folder = project.params, project.data("validated")
    ledger = Ledger(validated, params, project.scratch)
    if params.validate.strict and (errors := [row for row in ledger.rows("findings") if row["severity"] == "error"]):
        for finding in errors:
            say(describe_finding(finding, params))
        raise LedgerError(f"{count_of(len(errors), 'error')} found, and `validate.strict` is on.")
    for name, frame in validated.frames.items():
        with replacing(folder / f"{name}.parquet", project.scratch) as draft:
            frame.rechunk().write_parquet(draft)
    lines = "FROM in_lines SEMI JOIN in_files USING (recording_hash) ORDER BY recording_hash, line"
    write_parquet(ledger.connection, lines, folder / "lines.parquet", project.scratch)
