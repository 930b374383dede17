"""Reading many recordings on many workers, and checking them here in batches."""

from functools import partial

import msgspec
import polars as pl

from arcledger.formats.inputs import CUT_OFF, Input
from arcledger.read.recordings import JobRows, PartNotes, read_job
from arcledger.read.texts import Pile, Texts
from arcledger.runtime.errors import LedgerError
from arcledger.runtime.problems import Problem
from arcledger.runtime.workers import run_jobs
from arcledger.sources.jobs import plan_jobs
from arcledger.sources.origin import Origin
from arcledger.validate.contents import Contents
from arcledger.validate.line_checks import Batch, check_batch
from arcledger.validate.shards import Shards

# A pandera call costs tens of milliseconds whatever its size.
_BATCH_ROWS = 200_000
_BATCH_BYTES = 32 * 2**20
_BATCH_JOBS = 64  # The pile of each is an open file.
# The last batch is checked when the workers have gone. That spares memory but uses one core, so it should be small.
_SHRINKING = 4
_FEWEST_JOBS = 8


def read_recordings(items: list[Input], shards: Shards, origin: Origin) -> tuple[list[Contents], int]:
    """The contents of each input, and how many had to be read because `shards` did not have them."""
    compute, scratch = origin.params.compute, origin.scratch
    missing = [item for item in items if not _kept(item, shards)]
    unread = list({_key(item): item for item in missing}.values())
    if all(item.sha256 for item in unread):
        unread.sort(key=lambda item: str(item.sha256))  # A batch then spans few buckets.
    jobs_left = len(jobs := plan_jobs(unread, compute))
    read: dict[object, Contents] = {}
    rows: list[pl.DataFrame] = []
    parts: list[PartNotes] = []
    piles: list[Pile] = []

    def check_pending() -> None:
        with Texts(piles) as texts:
            piles.clear()
            shards.add(checked(texts), texts)

    def checked(texts: Texts) -> Batch:
        steps = pl.concat(rows, rechunk=True)
        rows.clear()
        with pl.Config(engine_affinity="in-memory"):  # Streaming only adds overhead to a batch this small.
            batch = check_batch(steps, parts, texts)
        cuts = {part.number: part.cut for part in parts}
        parts.clear()
        for number, found in batch.contents.items():
            item = unread[number]
            _refuse_damage(item, found)
            found.parts = _stored_parts(item)
            if item.played_hash:
                found.sha256, found.played_hash = item.sha256, item.played_hash
            read[_key(item)] = _with_cut(found, cuts[number])
        return batch

    def consume(reading: JobRows) -> None:
        nonlocal jobs_left
        jobs_left -= 1
        rows.extend(reading.rows())
        parts.extend(reading.parts)
        piles.append(reading.pile)
        held = sum(each.estimated_size() for each in rows) + sum(2 * pile.size for pile in piles)
        held += sum(len(pack.cells) for part in parts for pack in part.boards)
        most_jobs = min(_BATCH_JOBS, max(_FEWEST_JOBS, _SHRINKING * jobs_left))
        is_full = sum(map(len, rows)) >= _BATCH_ROWS or held >= _BATCH_BYTES or len(piles) >= most_jobs
        if is_full and parts[-1].is_last_stripe and jobs_left:
            check_pending()

    scratch.mkdir(parents=True, exist_ok=True)
    work = partial(read_job, piles=None if compute.dask else scratch)
    run_jobs(work, jobs, consume, compute, "Reading")
    if parts:
        check_pending()
    contents = [read.get(_key(item)) or _kept(item, shards) for item in items]
    return [
        _with_cut(found, CUT_OFF if item.is_cut else None) for item, found in zip(items, contents, strict=True) if found
    ], len(unread)


def _stored_parts(item: Input) -> tuple[str, ...]:
    return tuple(str(part.sha256) for part in (item, *item.continued_in)) if item.continued_in else ()


def _key(item: Input) -> object:
    """Equal for inputs that are known to have the same content."""
    return (item.sha256, _stored_parts(item)) if item.sha256 else id(item)


def _kept(item: Input, shards: Shards) -> Contents | None:
    if not item.sha256:
        return None
    found = shards.joined.get(_stored_parts(item)) if item.continued_in else shards.contents.get(item.sha256)
    return found if found and found.played_hash == item.played_hash else None


def _with_cut(found: Contents, cut: Problem | None) -> Contents:
    """That a file was cut off belongs to the file, since the same content may be whole elsewhere."""
    if cut is None or not found.steps or any(problem.code == cut.code for problem in found.problems):
        return found
    return msgspec.structs.replace(found, problems=[*found.problems, msgspec.structs.replace(cut, line=found.lines)])


def _refuse_damage(item: Input, found: Contents) -> None:
    if item.sha256 and found.sha256 != (item.played_hash or item.sha256) and not item.continued_in:
        fix = "Delete .arcledger/cache" if item.written_out else "Restore it with `dvc checkout --force data/raw`"
        raise LedgerError(
            f"{item.file}, the stored original of {item.path}, cannot be read or does not match its hash. "
            f"{fix}. Dask workers need the ledger at the same path."
        )
