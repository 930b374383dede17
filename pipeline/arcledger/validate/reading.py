"""Reading many recordings on many workers, and checking them here in batches."""

import polars as pl

from arcledger.read.inputs import Input
from arcledger.read.jobs import plan_jobs
from arcledger.read.recordings import PartNotes, Reading, read_job
from arcledger.runtime.errors import LedgerError
from arcledger.runtime.workers import Compute, run_jobs, worker_count
from arcledger.validate.contents import Contents
from arcledger.validate.lines import check_batch
from arcledger.validate.shards import Shards

# A pandera call costs tens of milliseconds whatever its size.
_BATCH_ROWS = 200_000
_BATCH_BYTES = 64 * 2**20


def read_recordings(items: list[Input], shards: Shards, compute: Compute) -> tuple[list[Contents], int]:
    """The contents of each input, and how many had to be read because `shards` did not have them."""
    missing = (item for item in items if item.sha256 not in shards.contents)
    unread = list({item.sha256 or index: item for index, item in enumerate(missing)}.values())
    read: dict[int, Contents] = {}
    rows: list[pl.DataFrame] = []
    parts: list[PartNotes] = []

    def check_pending() -> None:
        batch = pl.concat(rows, rechunk=True)
        rows.clear()
        with pl.Config(engine_affinity="in-memory"):  # Streaming only adds overhead to a batch this small.
            contents, lines = check_batch(batch, parts)
        parts.clear()
        for number, found in contents.items():
            _refuse_damage(unread[number], found)
        shards.add(contents, lines)
        read.update(contents)

    def consume(reading: Reading) -> None:
        rows.append(reading.rows())
        parts.extend(reading.parts)
        is_full = sum(map(len, rows)) >= _BATCH_ROWS or sum(each.estimated_size() for each in rows) >= _BATCH_BYTES
        if is_full and parts[-1].is_last_stripe:
            check_pending()

    jobs = plan_jobs(unread, worker_count(compute))
    run_jobs(read_job, jobs, consume, compute, "Reading")
    if parts:
        check_pending()
    by_input = {id(item): read[number] for number, item in enumerate(unread)}
    return [by_input.get(id(item)) or shards.contents[str(item.sha256)] for item in items], len(unread)


def _refuse_damage(item: Input, found: Contents) -> None:
    if item.sha256 and found.sha256 != item.sha256:
        raise LedgerError(
            f"{item.file}, the stored original of {item.path}, cannot be read or does not match its hash. "
            "Restore it with `dvc checkout --force data/raw`. Dask workers need the project at the same path."
        )
