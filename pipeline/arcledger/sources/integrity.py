"""Making sure that the store in the workspace is the whole and undamaged one."""

import os
from pathlib import Path

from arcledger.project.folders import Project
from arcledger.project.lockfile import Lockfile, md5_of
from arcledger.read.inputs import Input
from arcledger.read.jobs import plan_jobs
from arcledger.runtime.atomic import publish
from arcledger.runtime.errors import LedgerError
from arcledger.runtime.memo import Memo
from arcledger.runtime.workers import Compute, run_jobs
from arcledger.sources.intake import take
from arcledger.store.index import Entry, Store, crc32_of, object_file, originals_in


def refuse_forgotten_history(project: Project, store: Store) -> None:
    """The index only grows, so it must begin with the one that `dvc.lock` records."""
    lockfile = Lockfile.read(project.root)
    index = store.index.read_bytes() if store.index.exists() else b""
    md5, size = lockfile.index or (md5_of(b""), 0)
    is_upgrade = store.continues == md5
    if (md5_of(index[:size]) != md5 and not is_upgrade) or ("pull" in lockfile.stages and not index):
        raise LedgerError(
            "data/raw lacks the history that dvc.lock records, and going on would replace that history. "
            "Run `dvc pull` first, or `dvc checkout` if there is no remote. To start a new history, delete dvc.lock."
        )


def damaged_originals(project: Project, store: Store) -> set[str]:
    """The hashes whose originals are missing or altered.

    A file is opened only if it changed on disk, and unpacked only if its checksum is not one that the index has.
    """
    memo = Memo(project.state("sound.msgpack"), dict[str, tuple[int, int, int]])
    sizes = {sha256: entry.bytes for sha256, entry in originals_in(store.history).items()}
    stamps = {}
    for sha256 in sizes:
        try:
            status = os.stat(object_file(store.root, sha256))  # noqa: PTH116 - pathlib is slow over thousands
        except FileNotFoundError:
            continue
        stamps[sha256] = status.st_size, status.st_mtime_ns, status.st_ino
    changed = {sha256 for sha256, stamp in stamps.items() if memo.known.get(sha256) != stamp}
    checksums = {(entry.sha256, entry.crc32) for entry in store.history if entry.sha256 in changed}
    unchecked = [
        Input("recording", "", sha256, object_file(store.root, sha256), sizes[sha256], sha256=sha256)
        for sha256 in sorted(changed)
        if (sha256, crc32_of(object_file(store.root, sha256))) not in checksums
    ]
    found: list[Entry] = []
    local = Compute(project.params.compute.workers)
    run_jobs(take, plan_jobs(unchecked, Compute(1)), found.extend, local, "Checking the store")
    for entry in found:
        if entry.sha256 != entry.path:
            del stamps[entry.path]
    memo.save(stamps)
    return sizes.keys() - stamps.keys()


def restore_from(store: Store, items: list[Input], damaged: set[str]) -> None:
    """Stores the inputs again over originals that are damaged. Each is replaced only by its own content."""
    rescue = store.scratch / "rescue"
    for job in plan_jobs(items, Compute(1)):
        for entry in take(job, (rescue, store.scratch)):
            if entry.sha256 in damaged and (rescued := Path(object_file(rescue, entry.sha256))).exists():
                publish(rescued, Path(object_file(store.root, entry.sha256)))
