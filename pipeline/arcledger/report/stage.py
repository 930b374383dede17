"""The `report` stage."""

from pathlib import Path

from arcledger.api import connect
from arcledger.errors import LedgerError
from arcledger.project import Project
from arcledger.pull.selection import selected
from arcledger.pull.store import Store
from arcledger.report.site import write_site
from arcledger.tables.database import fetch
from arcledger.tables.summary import summarise_project
from arcledger.terminal import count_of, printable, say


def run(project: Project) -> None:
    packed = write_project_site(project, project.data("report"))
    frames = f"Packed the frames of {count_of(packed, 'run')}" if packed else "No frames had to be packed"
    say(f"Wrote data/report. {frames}.\n")
    with connect(project.root) as tables:
        print(printable(summarise_project(tables, project.params)), end="\n\n")


def write_project_site(project: Project, output: Path, viewers: int | None = None) -> int:
    params = project.params
    store = Store(project.data("raw"), project.scratch)
    stored = {(entry.source, entry.path, entry.sha256): entry for entry in selected(store, params)}
    with connect(project.root) as tables:
        keys = [tuple(row.values()) for row in fetch(tables, "SELECT source, path, recording_hash FROM recordings")]
        if any(key not in stored for key in keys):
            raise LedgerError("the tables do not match data/raw and params.yaml. Run `dvc pull` or `dvc repro` first.")
        inputs = [store.as_input(stored[key]) for key in keys]
        most = params.report.viewers if viewers is None else viewers
        return write_site(tables, inputs, output, most, project.code_cache("frames"), params.compute)
