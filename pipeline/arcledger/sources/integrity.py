"""Making sure that the store in the workspace is the whole and undamaged one."""

import os
from collections import defaultdict
from contextlib import suppress

from arcledger.formats.inputs import Input
from arcledger.formats.locations import Location, crc32_of
from arcledger.project.folders import Project
from arcledger.project.lockfile import Lockfile
from arcledger.runtime.errors import LedgerError
from arcledger.runtime.memo import Memo
from arcledger.runtime.terminal import count_of, say
from arcledger.runtime.workers import Compute
from arcledger.sources.intake import take, take_all
from arcledger.sources.jobs import plan_jobs
from arcledger.store.ancestry import include_history
from arcledger.store.entries import Recording, files_among, originals_in
from arcledger.store.holding import Hold
from arcledger.store.index import Store
from arcledger.store.originals import object_file


def require_whole_history(project: Project, store: Store) -> None:
    """The workspace must have the store that `dvc.lock` records. That then gains what it was rolled back from."""
    lockfile = Lockfile.read(project.root)
    if (lockfile.index and not store.includes([lockfile.index])) or ("pull" in lockfile.stages and not store.text):
        raise LedgerError(
            "data/raw lacks the history that dvc.lock records, and going on would replace that history. "
            "Run `dvc pull` first, or `dvc checkout` if there is no remote."
        )
    regained = files_among(Hold(store).restore() + include_history(store))
    if files := sum(bool(entry.sha256) for entry in regained):
        say(f"Brought back {count_of(files, 'file')} that data/raw had held, and had lost by being rolled back.")


def damaged_originals(project: Project, store: Store) -> set[str]:
    """The hashes whose originals are missing or altered.

    A file is opened only if it changed on disk, and unpacked only if its checksum is not one that the index has.
    """
    memo = Memo(project.state("sound.msgpack"), dict[str, tuple[int, int, int]])
    originals = originals_in(store.history)
    hashes_in = defaultdict(list)
    for sha256 in originals:
        hashes_in[store.originals.locate(sha256).file].append(sha256)
    stamps = {}
    for file in hashes_in:
        with suppress(FileNotFoundError):
            status = os.stat(file)  # noqa: PTH116 - pathlib is slow over thousands
            stamps[file] = status.st_size, status.st_mtime_ns, status.st_ino
    changed = {sha256 for file, stamp in stamps.items() if memo.known.get(file) != stamp for sha256 in hashes_in[file]}
    checksums = {(entry.sha256, entry.crc32) for entry in store.files if entry.sha256 in changed}
    unchecked = [
        store.input_of(Recording(source="", path=sha256, sha256=sha256, bytes=originals[sha256].bytes))
        for sha256 in sorted(changed)
        if (sha256, crc32_of(store.originals.locate(sha256))) not in checksums
    ]
    found = take_all(unchecked, project, None, "Checking the store")
    altered = {entry.path for entry in found if entry.sha256 != entry.path}
    memo.save({file: stamp for file, stamp in stamps.items() if altered.isdisjoint(hashes_in[file])})
    return altered | {sha256 for file in hashes_in.keys() - stamps.keys() for sha256 in hashes_in[file]}


def restore_from(store: Store, items: list[Input], damaged: set[str]) -> None:
    """Stores the inputs again over originals that are damaged. Each is replaced only by its own content."""
    rescue = store.scratch / "rescue"
    taken = [entry for job in plan_jobs(items, Compute(1)) for entry in take(job, (rescue, store.scratch))]
    rescued = {str(entry.sha256) for entry in taken} & damaged
    store.originals.erase(rescued)
    for sha256 in rescued:
        store.originals.put(sha256, Location(object_file(rescue, sha256)))
