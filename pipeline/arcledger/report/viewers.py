"""Writing the viewers that fit, and packing only those that the folder lacks.

A viewer is one page with its run's steps and grids inside. It holds no score, so a revised baseline leaves it alone.
Its first line names all that it was made from. The folder is thus its own cache, also for someone who only pulled it.
"""

import math
from base64 import b64encode
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import tee
from statistics import fmean

import msgspec
from jinja2 import Environment
from markupsafe import Markup
from xxhash import xxh3_64_hexdigest

from arcledger.report.addresses import page_of_run
from arcledger.report.folder import ReportFolder
from arcledger.report.packed_steps import pack_steps
from arcledger.report.viewer_choice import fit
from arcledger.runtime.caches import PIPELINE
from arcledger.runtime.terminal import progress
from arcledger.sources.origin import Origin
from arcledger.tables.database import Connection, Row

_MISFITS = "assets/misfits.json"  # The sizes of the runs that did not fit, so that they are not packed each time.
_BASE64 = 4 / 3
_FIRST_GUESS_BYTES = 100_000
_LISTING_BYTES = 24  # What a viewer adds to the list of viewers.


@dataclass
class Viewers:
    tables: Connection
    origin: Callable[[], Origin]
    folder: ReportFolder
    templates: Environment
    restore: bool

    def __post_init__(self) -> None:
        self.packed = 0
        self._sizes: dict[str, int] = {}
        self._written: set[str] = set()
        self._misfits: dict[str, int] = {}
        with suppress(msgspec.DecodeError):
            self._misfits = msgspec.json.decode(self.folder.read(_MISFITS) or b"", type=dict[str, int])

    def write(self, named: list[Row], others: Iterable[Row], room: float) -> list[str]:
        """Returns the ids of the runs that have a viewer. The result does not depend on what the folder held."""
        self._pack([run for run in named if self._key(run) not in self._written], math.inf)
        room -= sum(self._sizes[run["key"]] for run in named)
        while True:
            # A size is known only after packing, so each round packs what would fit at the mean size so far.
            guess = fmean(self._sizes.values() or [_FIRST_GUESS_BYTES])
            others, ranked = tee(others)
            chosen, misfits = fit(ranked, lambda run: self._sizes.get(self._key(run), guess) + _LISTING_BYTES, room)  # noqa: B023
            due = [run for run in chosen if run["key"] not in self._written]
            due += [run for run in misfits if run["key"] not in self._sizes]
            if not due:
                break
            self._pack(due, room)
        for run in (*named, *chosen):
            self.folder.keep(page_of_run(run["id"]), self._sizes[run["key"]])
        self.folder.write(_MISFITS, msgspec.json.encode({run["key"]: self._sizes[run["key"]] for run in misfits}))
        return sorted(run["id"] for run in (*named, *chosen))

    def _key(self, run: Row) -> str:
        """Names all that the run's viewer is made from. The first call also looks for that viewer in the folder."""
        if "key" not in run:
            run["restore"] = self.restore and run["lacks_grids"]
            made_from = [PIPELINE.key, self.templates.globals["has_people_page"], run]
            key = run["key"] = xxh3_64_hexdigest(msgspec.json.encode(made_from))
            # What a replay gives also depends on the games' sources, so it is never reused.
            if not run["restore"]:
                if size := self.folder.size_if_starts_with(page_of_run(run["id"]), _start_of_page(key)):
                    self._sizes[key] = size
                    self._written.add(key)
                elif key in self._misfits:
                    self._sizes[key] = self._misfits[key]
        return str(run["key"])

    def _pack(self, runs: list[Row], room: float) -> None:
        if not runs:
            return
        boards, failures = self._boards(runs)
        template = self.templates.get_template("run.html")
        with progress("Writing viewers", len(runs)) as advance:
            for run, steps in pack_steps(self.tables, runs, room / _BASE64):
                advance()
                if len(steps) > room / _BASE64:
                    self._sizes[run["key"]] = math.ceil(len(steps) * _BASE64)  # At least, and so it is a misfit.
                    continue
                page = template.render(
                    root="../",
                    run=run,
                    steps=Markup(b64encode(steps).decode()),
                    boards=Markup(b64encode(boards.pop(run["id"], b"")).decode()),
                    failure=failures.get(run["recording_hash"]),
                )
                self._sizes[run["key"]] = self.folder.draft(page_of_run(run["id"]), page.encode())
                self._written.add(run["key"])
        self.packed += len(runs)

    def _boards(self, runs: list[Row]) -> tuple[dict[str, bytes], dict[str, str]]:
        # The readers take longer to import than a rebuild takes, and most rebuilds read no recording.
        boards: dict[str, bytes] = {}
        failures: dict[str, str] = {}
        if lacking := [run for run in runs if run["restore"]]:
            from arcledger.report.restoring import restore_boards

            boards, failures = restore_boards(self.tables, self.origin(), lacking)
        if framed := [run for run in runs if run["has_frames"] and run["id"] not in boards]:
            from arcledger.report.packed_boards import pack_boards

            boards |= pack_boards(self.tables, self.origin(), framed)
        return boards, failures


def _start_of_page(key: str) -> bytes:
    return f"<!doctype html><!-- {key} -->".encode()
