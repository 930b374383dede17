"""Making sure that the store in the workspace is the whole and undamaged one."""

import hashlib
import os
from pathlib import Path
from typing import Any

import msgspec
import yaml

from arcledger.project.folders import Project
from arcledger.read.inputs import Input
from arcledger.read.jobs import plan_jobs
from arcledger.runtime.errors import LedgerError
from arcledger.runtime.memo import Memo
from arcledger.runtime.workers import Compute, run_jobs
from arcledger.sources.intake import take
from arcledger.store.index import INDEX, Entry, Store, object_file


def refuse_forgotten_history(project: Project, store: Store) -> None:
    """The index only grows, so it must begin with the one that `dvc.lock` records."""
    lock = project.root / "dvc.lock"
    stages: dict[str, Any] = (yaml.safe_load(lock.read_bytes()) or {}).get("stages", {}) if lock.exists() else {}
    index = store.index.read_bytes() if store.index.exists() else b""
    locked = [dep for dep in stages.get("validate", {}).get("deps", []) if dep["path"] == f"data/raw/{INDEX}"]
    is_behind = any(
        hashlib.md5(index[: dep["size"]], usedforsecurity=False).hexdigest() != dep["md5"] for dep in locked
    )
    if is_behind or ("pull" in stages and not index):
        raise LedgerError(
            "data/raw lacks the history that dvc.lock records, and going on would replace that history. "
            "Run `dvc pull` first, or `dvc checkout` if there is no remote. To start a new history, delete dvc.lock."
        )


def damaged_originals(project: Project, store: Store) -> set[str]:
    """The hashes whose originals are missing or altered. Only files that changed on disk are hashed again."""
    memo = Memo(project.state("sound.msgpack"), dict[str, tuple[int, int, int]])
    sizes = {entry.sha256: entry.bytes for entry in store.history if entry.sha256}
    stamps = {}
    for sha256 in sizes:
        try:
            status = os.stat(object_file(store.root, sha256))  # noqa: PTH116 - pathlib is slow over thousands
        except FileNotFoundError:
            continue
        stamps[sha256] = status.st_size, status.st_mtime_ns, status.st_ino
    unchecked = [
        Input("recording", "", sha256, object_file(store.root, sha256), sizes[sha256], sha256=sha256)
        for sha256, stamp in stamps.items()
        if memo.known.get(sha256) != stamp
    ]
    found: list[Entry] = []
    local = Compute(project.params.compute.workers)
    run_jobs(take, plan_jobs(unchecked, 1), found.extend, local, "Checking the store")
    for entry in found:
        if entry.sha256 != entry.path:
            del stamps[entry.path]
    memo.save(stamps)
    return sizes.keys() - stamps.keys()


def restore_from(project: Project, store: Store, items: list[Input]) -> None:
    """Stores the inputs again over originals that are damaged. Each is replaced only by its own content."""
    rescue = project.scratch / "rescue"
    for job in plan_jobs(items, 1):
        for entry in take(job, (rescue, project.scratch)):
            known = store.latest[entry.source, entry.path]
            if entry.sha256 and msgspec.structs.replace(entry, origin=known.origin) == known:
                target = Path(object_file(store.root, entry.sha256))
                target.parent.mkdir(parents=True, exist_ok=True)
                if (rescued := Path(object_file(rescue, entry.sha256))).exists():
                    rescued.replace(target)
