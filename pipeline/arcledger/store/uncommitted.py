"""A second hold on what was pulled since the last commit.

`dvc exp apply` takes that out of the workspace. DVC then remembers it only until the next `apply` or `gc`.
"""

import os
import shutil
from pathlib import Path

from arcledger.project.lockfile import Lockfile, md5_of
from arcledger.project.programs import ask_git
from arcledger.store.index import INDEX, Entry, Store, decode_index, encode_index, originals_in
from arcledger.store.originals import Originals
from arcledger.store.union import lacking_in

_PUT_ASIDE = "refs/exps/apply/stash"


def hold_uncommitted(store: Store) -> None:
    """The originals are hard links where the disk has those, so they take no room."""
    shutil.rmtree(folder := _folder(store), ignore_errors=True)
    if not store.index.exists() or not ask_git(store.project.root, "rev-parse", "--verify", "--quiet", "HEAD"):
        return  # There is no experiment without a commit.
    md5, size = Lockfile.committed(store.project.root).index or ("", 0)
    committed = store.index.read_bytes()[:size]
    entries = store.history[committed.count(b"\n") - 1 :] if md5_of(committed) == md5 else store.history
    hashes = originals_in(store.history).keys() & {entry.sha256 for entry in entries}
    folder.mkdir(parents=True)
    for file in {Path(store.originals.locate(each).file) for each in hashes if store.originals.has(each)}:
        (held := folder / file.relative_to(store.root)).parent.mkdir(parents=True, exist_ok=True)
        try:
            os.link(file, held)
        except OSError:
            shutil.copy(file, held)
    (folder / INDEX).write_bytes(encode_index(store.header, store.history))


def take_back_uncommitted(store: Store) -> list[Entry]:
    """After `dvc exp apply` on this commit, adds what the store has lost, and returns it."""
    folder = _folder(store)
    commits = (ask_git(store.project.root, "rev-parse", "HEAD", f"{_PUT_ASIDE}^") or b"").split()
    if not commits or commits[0] != commits[1] or not (folder / INDEX).exists():
        return []
    lacking = lacking_in(store.history, decode_index((folder / INDEX).read_bytes(), folder / INDEX)[1])
    held, wanted = Originals(folder, store.scratch), originals_in(store.history + lacking)
    for sha256 in wanted.keys() & {entry.sha256 for entry in lacking}:
        if held.has(sha256) and not store.originals.has(sha256):
            store.originals.put(sha256, held.locate(sha256))
    lacking = [entry for entry in lacking if entry.sha256 not in wanted or store.originals.has(str(entry.sha256))]
    if lacking:
        store.extend(lacking)
    return lacking


def _folder(store: Store) -> Path:
    """One repository can hold several projects."""
    return store.project.memory(f"uncommitted-{store.clone}")
