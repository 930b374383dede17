"""Arguments that name a recording as `explain` prints it: by its path, perhaps with a line, or by a run's id."""

import dataclasses
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from posixpath import dirname
from typing import NamedTuple

from msgspec.structs import replace

from arcledger.analysis.one_recording import holder_of
from arcledger.cli.options import Reading
from arcledger.formats.kinds import ENVIRONMENT_KINDS
from arcledger.project.folders import Project
from arcledger.runtime.database import Connection, Row, fetch
from arcledger.runtime.errors import UsageError
from arcledger.sources.origin import Origin
from arcledger.tables.built import originals_of
from arcledger.tables.ledger import Ledger, ledger_of
from arcledger.tables.preparing import prepared

_RUN_ID = re.compile(r"([0-9a-f]{4,64})-(\d{1,9})")
_AT_LINE = re.compile(r"(.+):(\d{1,9})")
_BY_PATH = "SELECT DISTINCT recording_hash, NULL AS run FROM recordings WHERE path = ? AND recording_hash IS NOT NULL"
_BY_ID = """
    SELECT DISTINCT recording_hash, steps_run AS run FROM runs
    WHERE starts_with(recording_hash, ?) AND run = ? AND is_recorded
"""


class Named(NamedTuple):
    path: str
    line: int | None = None
    run: int | None = None


@contextmanager
def open_recordings(
    reading: Reading, names: Sequence[str], paths: Sequence[Path] | None = None, replay_timeout: int | None = None
) -> Iterator[tuple[Ledger, Origin, list[Named]]]:
    """A ledger of just these. Names that are not on disk are looked up in the `paths`, or else in the ledger."""
    named = [_without_line(name) for name in names]
    holders = [holder for each in named if (holder := holder_of(each.path))]
    if len(holders) == len(named):
        with reading.origin(holders, replay_timeout=replay_timeout) as origin:
            if not all(Path(each.path).exists() for each in named):
                starts = tuple(str(Path(each.path)) for each in named)
                inputs = [item for item in origin.inputs if item.kind != "recording" or item.path.startswith(starts)]
                origin = dataclasses.replace(origin, inputs=inputs)
            with ledger_of(origin, reading.games) as ledger:
                yield ledger, origin, named
        return
    if not paths:
        _require_project(next(each.path for each in named if not holder_of(each.path)))
    with (
        reading.tables(paths, ("recordings", "runs")) as (tables, whole),
        tempfile.TemporaryDirectory(prefix="arcledger-") as folder,
    ):
        rows, whole = [_look_up(tables, each.path) for each in named], prepared(whole)
        items = originals_of(tables, whole, [row["recording_hash"] for row in rows])
        found = [
            Named(items[row["recording_hash"]].path, each.line, row["run"])
            for each, row in zip(named, rows, strict=True)
        ]
        homes = {(item.source, dirname(item.path)) for item in items.values()}
        # A card may settle where a run begins, and a Duck log may know its game only by one.
        beside = [
            item
            for item in whole.inputs
            if item.kind in ENVIRONMENT_KINDS
            or (item.kind == "scorecard" and (item.source, dirname(item.path)) in homes)
        ]
        checks = replace(
            whole.params.validate, replay=False, replay_timeout=replay_timeout or whole.params.validate.replay_timeout
        )
        origin = dataclasses.replace(
            whole,
            inputs=[*beside, *(items[sha256] for sha256 in dict.fromkeys(row["recording_hash"] for row in rows))],
            params=replace(whole.params, validate=checks, groups={}),
            caches=Path(folder, "caches"),
            scratch=Path(folder),
        )
        with ledger_of(origin) as ledger:
            yield ledger, origin, found


def _without_line(name: str) -> Named:
    at_line = not Path(name).exists() and _AT_LINE.fullmatch(name)
    return Named(at_line[1], int(at_line[2])) if at_line else Named(name)


def _require_project(name: str) -> None:
    try:
        Project.find(Path())
    except UsageError as error:
        raise UsageError(f"{name} does not exist as a path, and {error}") from error


def _look_up(tables: Connection, name: str) -> Row:
    run_id = _RUN_ID.fullmatch(name)
    rows = fetch(tables, _BY_ID, run_id[1], int(run_id[2])) if run_id else fetch(tables, _BY_PATH, name)
    if len(rows) != 1:
        raise UsageError(
            f"{name} does not exist, and no single recorded play in the tables has that path or id. "
            "Give a path or an id as `arcledger explain` prints it, such as 5f3a9c0e12b7d846-1."
        )
    return rows[0]
