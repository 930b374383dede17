"""Writing the viewers that fit, and packing only those that the folder lacks.

A viewer is one page with its run's steps and grids inside. It holds no score, so a revised baseline leaves it alone.
"""

import math
from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean

import msgspec
from jinja2 import Environment
from markupsafe import Markup
from xxhash import xxh3_64_hexdigest

from arcledger.report.addresses import page_of_run
from arcledger.report.folder import LISTED_BYTES, ReportFolder
from arcledger.report.packed_boards import pack_boards, restore_boards
from arcledger.report.packed_steps import pack_steps
from arcledger.report.viewer_choice import fit
from arcledger.runtime.caches import PIPELINE
from arcledger.runtime.database import Connection, Row
from arcledger.runtime.terminal import progress
from arcledger.sources.origin import Origin

_BASE64 = 4 / 3
_FIRST_GUESS_BYTES = 100_000
_LISTING_BYTES = LISTED_BYTES + 24  # A viewer is also in the site's list of viewers.


@dataclass
class Viewers:
    tables: Connection
    origin: Callable[[], Origin]
    folder: ReportFolder
    templates: Environment
    restore: bool

    def __post_init__(self) -> None:
        self.packed = 0
        self._sizes: dict[str, int] = {}  # By the run's id.

    def write(self, named: list[Row], others: list[Row], room: float) -> list[str]:
        """Returns the ids of the runs that have a viewer. The result does not depend on what the folder held."""
        self._pack([run for run in named if not self._size_of(run)], math.inf)
        room -= sum(self._sizes[run["id"]] for run in named)
        while True:
            # A size is known only after packing, so each round packs what would fit at the mean size so far.
            guess = fmean(self._sizes.values() or [_FIRST_GUESS_BYTES])
            chosen, misfits = fit(others, lambda run: (self._size_of(run) or guess) + _LISTING_BYTES, room)  # noqa: B023
            if not (due := [run for run in (*chosen, *misfits) if run["id"] not in self._sizes]):
                break
            self._pack(due, room)
        viewed = sorted(run["id"] for run in (*named, *chosen))
        for run_id in viewed:
            self.folder.keep(page_of_run(run_id))
        return viewed

    def _size_of(self, run: Row) -> int | None:
        """None until its viewer is packed, or found in the folder."""
        if "restore" not in run:
            run["restore"] = self.restore and run["lacks_grids"]
            if (recipe := self._recipe(run)) and (size := self.folder.reuse(page_of_run(run["id"]), recipe)):
                self._sizes[run["id"]] = size
        return self._sizes.get(run["id"])

    def _recipe(self, run: Row) -> str:
        """All that the run's viewer is made from. A restored one has none, as it also depends on the games' sources."""
        made_from = [PIPELINE.key, self.templates.globals["has_people_page"], run]
        return "" if run["restore"] else xxh3_64_hexdigest(msgspec.json.encode(made_from))

    def _pack(self, runs: list[Row], room: float) -> None:
        if not runs:
            return
        boards, failures = self._boards(runs)
        template = self.templates.get_template("run.html")
        with progress("Writing viewers", len(runs)) as advance:
            for run, steps in pack_steps(self.tables, runs, room / _BASE64):
                advance()
                if len(steps) > room / _BASE64:
                    self._sizes[run["id"]] = math.ceil(len(steps) * _BASE64)  # At least, and so it is a misfit.
                    continue
                page = template.render(
                    root="../",
                    run=run,
                    steps=Markup(b64encode(steps).decode()),
                    boards=Markup(b64encode(boards.pop(run["id"], b"")).decode()),
                    failure=failures.get(run["recording_hash"]),
                )
                self._sizes[run["id"]] = self.folder.draft(page_of_run(run["id"]), page.encode(), self._recipe(run))
        self.packed += len(runs)

    def _boards(self, runs: list[Row]) -> tuple[dict[str, bytes], dict[str, str]]:
        boards: dict[str, bytes] = {}
        failures: dict[str, str] = {}
        if lacking := [run for run in runs if run["restore"]]:
            boards, failures = restore_boards(self.tables, self.origin(), lacking)
        if framed := [run for run in runs if run["has_frames"] and run["id"] not in boards]:
            boards |= pack_boards(self.tables, self.origin(), framed)
        return boards, failures
