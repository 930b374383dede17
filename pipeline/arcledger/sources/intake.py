"""Taking inputs into the store."""

import hashlib
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from arcledger.formats.inputs import Input, Opener, whole_document, zstd
from arcledger.formats.locations import Location, crc32_of
from arcledger.formats.metadata import stable_hash_of
from arcledger.project.folders import Project
from arcledger.runtime.credentials import EDITION, without_credentials
from arcledger.runtime.problems import CutOffError, UnreadableError
from arcledger.runtime.workers import Compute, run_jobs
from arcledger.runtime.writing import draft_in, publish
from arcledger.sources.jobs import Part, plan_jobs
from arcledger.store.entries import FILE_TYPES, StoredFile
from arcledger.store.index import Store
from arcledger.store.originals import object_file


def take_all(items: list[Input], project: Project, store: Store | None, description: str) -> list[StoredFile]:
    """As `take`, on all of this machine's cores."""
    compute, entries = Compute(project.params.compute.workers), list[StoredFile]()
    work = partial(take, into=(store.root, store.scratch) if store else None)
    jobs = plan_jobs(items, compute, can_stripe=False)
    run_jobs(work, jobs, entries.extend, compute, description, more_follow=store is None)
    return entries


def take(job: list[Part], into: tuple[Path, Path] | None = None) -> list[StoredFile]:
    """Describes each input and, given a store's root and a scratch folder, stores its original."""
    with Opener() as opener:
        return [_take_one(part.item, opener, into) for part in job]


def _take_one(item: Input, opener: Opener, into: tuple[Path, Path] | None) -> StoredFile:
    digest, size, stable_hash = hashlib.sha256(), 0, None
    # Once a token is met that is known only from elsewhere, the hash that the file has for whoever does not know it.
    elsewhere = None
    is_cut = False
    with ExitStack() as cleanup:
        draft = cleanup.enter_context(draft_in(into[1])) if into else None
        try:
            with ExitStack() as writing:
                packed = writing.enter_context(zstd.open(draft, "wb")) if draft else None
                if packed:
                    packed.write(b"")  # Without a write, an empty original would not be a zstd file.
                blocks = opener.blocks(item)
                for _, block in blocks if item.is_read_by_lines else [(1, whole_document(blocks))]:
                    # What is stored is hashed as it is.
                    kept = block if item.sha256 else opener.blanked(item, block)
                    plain = kept if kept is block else without_credentials(block, item.kind)
                    if elsewhere or plain != kept:
                        (elsewhere := elsewhere or digest.copy()).update(plain)
                    stable_hash = (
                        stable_hash_of(plain)
                        if item.kind == "metadata"
                        else elsewhere.hexdigest()
                        if elsewhere
                        else None
                    )
                    digest.update(kept)
                    size += len(kept)
                    if packed:
                        packed.write(kept)
        except UnreadableError as error:
            if not (is_cut := isinstance(error, CutOffError) and size > 0):
                return FILE_TYPES[item.kind](item.source, item.path, problem=error.problem)
        crc32 = crc32_of(Location(str(draft))) if draft else None
        if into and draft and not (target := Path(object_file(into[0], digest.hexdigest()))).exists():
            publish(draft, target, durable=True)
    return FILE_TYPES[item.kind](
        item.source,
        item.path,
        digest.hexdigest(),
        size,
        stable_hash,
        is_cut=is_cut,
        crc32=crc32,
        blanking=None if item.sha256 else EDITION,
    )
