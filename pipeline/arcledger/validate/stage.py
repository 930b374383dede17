"""The `validate` stage."""

from arcledger.atomic import replacing
from arcledger.errors import LedgerError
from arcledger.project import Project
from arcledger.pull.selection import selected, sources_of
from arcledger.pull.store import Store
from arcledger.terminal import count_of, say
from arcledger.validate.validated import Validated, validate


def run(project: Project) -> None:
    params = project.params
    store = Store(project.data("raw"), project.scratch)
    items = [store.as_input(entry) for entry in selected(store, params)]
    validated = validate(items, sources_of(params), project.code_cache("lines"), params.compute)
    known = sum(item.kind == "recording" for item in items) - validated.recordings_read
    others = f"; {known:,} more needed no reading" if known else ""
    say(f"Read {count_of(validated.recordings_read, 'recording')}{others}.")
    if params.validate.replay:
        from arcledger.replay.verify import add_verdicts

        add_verdicts(validated, items, params, project.code_cache("replays"), project.scratch)
    _write(project, validated)


def _write(project: Project, validated: Validated) -> None:
    from arcledger.tables.ledger import Ledger
    from arcledger.tables.publish import write_parquet
    from arcledger.tables.summary import describe_finding

    params, folder = project.params, project.data("validated")
    ledger = Ledger(validated, params.score, params.validate.resets, project.scratch / "spill")
    if params.validate.strict and (errors := [row for row in ledger.rows("findings") if row["severity"] == "error"]):
        for finding in errors:
            say(describe_finding(finding, params))
        raise LedgerError(f"{count_of(len(errors), 'error')} found, and `validate.strict` is on.")
    for name, frame in validated.frames.items():
        with replacing(folder / f"{name}.parquet", project.scratch) as draft:
            frame.rechunk().write_parquet(draft)
    lines = "FROM in_lines SEMI JOIN in_files USING (recording_hash) ORDER BY recording_hash, line"
    write_parquet(ledger.connection, lines, folder / "lines.parquet", project.scratch)
