"""Replaying many recordings at once."""

import hashlib
import itertools
import threading
import uuid
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from arcledger.formats.inputs import Input
from arcledger.formats.writers import duck
from arcledger.replay.judgements import Case, Judgement, Run, judge
from arcledger.replay.messages import Move
from arcledger.replay.outputs import OutputNames, mark_in, publish_recording
from arcledger.replay.runner import Runner
from arcledger.replay.sources import game_sources
from arcledger.runtime.caches import PLAYING
from arcledger.runtime.memo import memorise, recall
from arcledger.runtime.terminal import count_of, progress, say
from arcledger.runtime.workers import worker_count
from arcledger.runtime.writing import draft_in
from arcledger.sources.origin import Origin
from arcledger.validate.contents import UNREADABLE_CODES
from arcledger.validate.handed_rows import judgement_rows, problem_rows
from arcledger.validate.validated import Validated

type _File = dict[str, Any]


@dataclass
class Result:
    item: Input
    recording_hash: str | None
    game_id: str | None
    judgement: Judgement
    output: Path | None = None
    was_played: bool = False


@dataclass
class Replayer:
    validated: Validated
    origin: Origin
    cache: Path | None = None
    output: Path | None = None
    keeps_grids: bool = False
    files: pl.DataFrame | None = None  # Rows of `validated.files`, if not all are wanted.
    work: Callable[[Case, Run], Judgement] = judge
    still_holds: Callable[[Judgement], bool] = lambda _: True  # Asked of each judgement from the cache.
    force: bool = False  # Lets an output replace a file that arcledger did not write.
    preferred: Collection[str] = ()  # The game ids that come first among their game's versions.

    def __post_init__(self) -> None:
        self._sources = game_sources(self.origin.inputs, self.validated.metadata)
        for versions in self._sources.values():
            versions.sort(key=lambda source: source.game_id not in self.preferred)
        self._inputs = {(item.source, item.path): item for item in self.origin.inputs if item.kind == "recording"}
        self._runners: dict[int, Runner] = {}
        scorecards = self.validated.files.select(pl.coalesce("scorecard_id", "folder_name")).to_series()
        self._names = self.output and OutputNames(self.output, scorecards, self.origin.inputs)

    def replay_all(self) -> list[Result]:
        return sorted(self.results(), key=lambda result: (result.item.source, result.item.path))

    def results(self) -> Iterator[Result]:
        """In no fixed order. A play that is split over files is replayed whole, under its first part's name."""
        files = self.validated.files if self.files is None else self.files
        files = files.filter(~pl.col("is_card"), pl.col("part_of").is_null())
        waiting: dict[str, list[_File]] = {}
        for file in files.iter_rows(named=True):
            if judgement := self._obstacle(file) or self._cached(file):
                yield Result(
                    self._inputs[file["source"], file["path"]], file["recording_hash"], file["game_id"], judgement
                )
            else:
                waiting.setdefault(file["recording_hash"], []).append(file)
        workers = worker_count(self.origin.params.compute)
        pool = ThreadPoolExecutor(workers)
        try:
            with progress("Replaying", sum(map(len, waiting.values()))) as advance:
                for batch in self._batches(waiting):
                    # Grids are large, so no more are restored than the caller is about to take.
                    for group in itertools.batched(batch, workers) if self.keeps_grids else [tuple(batch)]:
                        for result in pool.map(lambda pair: self._replay(*pair), group):
                            yield result
                            advance()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            for runner in list(self._runners.values()):
                runner.close()

    def _obstacle(self, file: _File) -> Judgement | None:
        if not file["is_whole"]:
            faults = self.validated.problems.filter(
                pl.col("code").is_in(UNREADABLE_CODES), source=file["source"], path=file["path"]
            )
            fault = faults.row(0, named=True)
            return Judgement("not replayable", f"{fault['code']}: {fault['message']}", fault["line"])
        if file["has_lost_actions"]:
            return Judgement("not replayable", "its writer lost the actions")
        if file["game_id"] is None:
            return Judgement("not replayable", "neither its content nor its name gives a game id")
        return None

    def _batches(self, waiting: dict[str, list[_File]]) -> Iterator[list[tuple[_File, pl.DataFrame]]]:
        """One file of lines at a time, which bounds memory. The longest go first, so that all cores end together."""
        for shard in self.validated.lines if waiting else []:
            lines = pl.scan_parquet(shard, glob=False).filter(pl.col("recording_hash").is_in(list(waiting))).collect()
            recordings = sorted(lines.partition_by("recording_hash"), key=len, reverse=True)
            yield [(file, steps) for steps in recordings for file in waiting[steps["recording_hash"][0]]]

    def _replay(self, file: _File, steps: pl.DataFrame) -> Result:
        item = self._inputs[file["source"], file["path"]]
        runner = self._runners.setdefault(
            threading.get_ident(), Runner(self.origin.scratch / f"game-{uuid.uuid4().hex}")
        )
        moves = steps.sort("line").with_columns(
            pl.col("timestamp").dt.to_string("%Y-%m-%dT%H:%M:%S%.6f+00:00"),
            frame_hash=pl.when(pl.col("grids").is_not_null()).then(pl.col("frame_hash").fill_null("malformed")),
            # Some writers keep only each step's last grid.
            animation_hash=pl.when(pl.col("grids").max() > 1).then("animation_hash"),
            full_reset=pl.when(file["has_reset_flags"]).then("full_reset"),
            is_echo=False,
        )
        with draft_in(self.output or self.origin.scratch) as draft:
            case = Case(
                file["recording_hash"],
                file["game_id"],
                [Move(*row) for row in moves.select(Move.__struct_fields__).iter_rows()],
                file["has_outcomes"],
                self._sources[file["game_id"].partition("-")[0]],
                "level-only" if file["writer"] == duck.NAME else self.origin.params.validate.resets,
                self.origin.params.validate.replay_timeout,
                draft.resolve() if self.output else None,
                self.keeps_grids,
                mark_in(item) if self.output and file["derived_from"] else None,
            )
            result = Result(item, case.recording_hash, case.game_id, self.work(case, runner.run), was_played=True)
            if self._names and result.judgement.resets:
                result.output = self._names.take(file["scorecard_id"] or file["folder_name"], result.judgement)
                publish_recording(draft, result.output, force=self.force)
        if self.cache and not result.judgement.is_transient:
            memorise(self._cache_file(self.cache, file), result.judgement)
        return result

    def _cache_file(self, cache: Path, file: _File) -> Path:
        sources = self._sources[file["game_id"].partition("-")[0]]
        key = (
            file["recording_hash"],
            file["game_id"],
            file["writer"] == duck.NAME or self.origin.params.validate.resets,
            [(*s[:2], s.sha256) for s in sources],
        )
        return cache / hashlib.sha256(msgspec.json.encode(key)).hexdigest()

    def _cached(self, file: _File) -> Judgement | None:
        is_only_judged = self.work is judge and not self.output and not self.keeps_grids
        if is_only_judged and (known := self._inputs[file["source"], file["path"]].judgement):
            return msgspec.json.decode(known, type=Judgement)
        judgement = recall(self._cache_file(self.cache, file), Judgement) if self.cache else None
        return judgement if judgement and self.still_holds(judgement) else None


def restored_frames(validated: Validated, origin: Origin, hashes: Iterable[str]) -> Iterator[tuple[str, Judgement]]:
    """Each recording's hash and judgement, a few in memory at a time. This runs the games' Python.

    `judgement.grids` has all the grids of each line, one byte a cell. If it is empty, `judgement.message` says why.
    """
    files = validated.files.filter(pl.col("recording_hash").is_in(list(hashes)))
    files = files.sort(pl.col("game_id").is_null(), maintain_order=True).unique("recording_hash", keep="first")
    for result in Replayer(validated, origin, keeps_grids=True, files=files).results():
        yield str(result.recording_hash), result.judgement


def add_judgements(validated: Validated, origin: Origin) -> None:
    results = Replayer(validated, origin, PLAYING.cache_in(origin.caches)).replay_all()
    problems = problem_rows((result.item, result.judgement.problem) for result in results if result.judgement.problem)
    validated.tables["problems"] = pl.concat([validated.problems, problems])
    validated.tables["verified"] = judgement_rows((result.item, result.judgement) for result in results)
    played, verified = (
        sum(result.was_played for result in results),
        sum(r.judgement.status == "verified" for r in results),
    )
    if not all(result.item.judgement for result in results):
        say(f"Replayed {count_of(played, 'recording')}; {verified:,} of {len(results):,} are verified.")
