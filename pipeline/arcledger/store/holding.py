"""What a clone has pulled stays held, and is in each of its builds, until a commit on some branch has it.

The hold lies in git's own folder, where no checkout, stash, experiment or `dvc gc` reaches.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from locket import lock_file

from arcledger.project.history import committed_indexes, tips_of
from arcledger.project.lockfile import Lockfile, md5_of
from arcledger.runtime.writing import remove_all_but, replacing
from arcledger.store.entries import Entry, Place, originals_needed, without_outputs
from arcledger.store.index import Store
from arcledger.store.merging import take_in
from arcledger.store.migrations import held_by_release_0_4
from arcledger.store.originals import Originals
from arcledger.store.union import lacking_in, union

_LIST = "held.json"


class _Held(msgspec.Struct):
    entries: list[Entry] = []  # The whole history of each place.
    turns: list[tuple[Place, int]] = []  # When each place last changed.
    indexes: dict[str, int] = {}  # By its MD5, the last turn that each index has had since.
    tips: list[str] = []  # The branches, when their commits were last looked through.


class Hold:
    """An experiment's copy of the project shares the hold of the user's own."""

    def __init__(self, store: Store) -> None:
        self._store, self._home = store, store.project.workspace or store.project
        self._folder = self._home.memory(f"held-{self._home.name_in_repository}")
        self._is_possible = (self._home.folders_to_repository[-1] / ".git").exists()

    def lacking(self) -> list[Entry]:
        return self._lacking(self._read())

    def restore(self) -> list[Entry]:
        """Gives the store what it has lost, and returns that."""
        store = self._store
        with self._locked():
            self._adopt_earlier_hold()
            self._write(held := self._adding(self._read(), self._unrecorded()), with_index=False)
            if not (lacking := self._lacking(held)):
                return []
            kept = Originals(self._folder, store.scratch)
            for sha256 in originals_needed(lacking, store.history):
                if not store.originals.has(sha256) and kept.locate(sha256).content_hash() == sha256:
                    store.originals.put(sha256, kept.locate(sha256))
            # An original that was damaged here is then named as missing, and restored from its source if it can be.
            take_in(store, held.entries)
        return lacking

    def update(self) -> None:
        """Holds what was pulled since the store was opened, and lets go of what is committed or forgotten."""
        with self._locked():
            self._write(self._adding(self._read(), self._store.appended), with_index=True)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        self._folder.parent.mkdir(parents=True, exist_ok=True)
        with lock_file(self._folder.with_suffix(".lock")):
            yield

    def _lacking(self, held: _Held) -> list[Entry]:
        places = {place for place, _ in held.turns}
        return lacking_in([entry for entry in self._store.history if entry.place in places], held.entries)

    def _read(self) -> _Held:
        """Without what a branch has by now."""
        try:
            held = msgspec.json.decode((self._folder / _LIST).read_bytes(), type=_Held)
        except (OSError, msgspec.DecodeError):
            return _Held()
        if not held.turns or (tips := tips_of(self._home.root, "--branches", "--remotes")) == held.tips:
            return held
        committed = committed_indexes(self._home.root, tips, held.tips)
        last = max((held.indexes.get(index.md5, 0) for index in committed), default=0)
        turns = {place: turn for place, turn in held.turns if turn > last}
        indexes = {md5: turn for md5, turn in held.indexes.items() if turn > last}
        return _Held([entry for entry in held.entries if entry.place in turns], list(turns.items()), indexes, tips)

    def _adopt_earlier_hold(self) -> None:
        earlier, store = self._home.memory(f"uncommitted-{self._store.clone}"), self._store
        entries = None if self._folder.exists() else held_by_release_0_4(earlier, store.history, store.scratch)
        if entries is not None:
            earlier.rename(self._folder)
            held = _Held(entries, list({entry.place: 1 for entry in entries}.items()))
            self._write(self._adding(held, self._unrecorded()), with_index=False)

    def _unrecorded(self) -> list[Entry]:
        """What a pull that was killed, or one by an earlier release, left without a hold."""
        store, root = self._store, self._store.project.root
        is_first = not (self._folder / _LIST).exists()
        recorded = (Lockfile.committed(root) if is_first else Lockfile.read(root)).index
        start = store.text[: recorded.size] if recorded else b""
        if recorded and md5_of(start) != recorded.md5:
            return []
        return [entry for entry in store.history[max(0, start.count(b"\n") - 1) :] if entry.clone == store.clone]

    def _adding(self, held: _Held, pulled: list[Entry]) -> _Held:
        if not (places := {entry.place for entry in without_outputs(pulled)}):
            return held
        turn = 1 + max((turn for _, turn in held.turns), default=0)
        entries = union([entry for entry in self._store.history if entry.place in places], held.entries)
        tips = held.tips if held.turns else tips_of(self._home.root, "--branches", "--remotes")
        return _Held(entries, list((dict(held.turns) | dict.fromkeys(places, turn)).items()), held.indexes, tips)

    def _write(self, held: _Held, *, with_index: bool) -> None:
        """The originals are hard links where the disk has those, so they take no room."""
        store, file = self._store, self._folder / _LIST
        if with_index and held.turns and not self._lacking(held):
            held.indexes[md5_of(store.text)] = max(turn for _, turn in held.turns)
        text = msgspec.json.encode(held)
        if not self._is_possible or (file.exists() and file.read_bytes() == text):
            return
        kept, links = Originals(self._folder, store.scratch), {file}
        for sha256 in originals_needed(held.entries, store.history):
            if store.originals.has(sha256):
                original = Path(store.originals.locate(sha256).file)
                links.add(link := self._folder / original.relative_to(store.root))
                _link(original, link, self._folder)
            else:
                links.add(Path(kept.locate(sha256).file))
        with replacing(file, self._folder, durable=True) as draft:
            draft.write_bytes(text)
        remove_all_but(self._folder, links)


def _link(original: Path, link: Path, scratch: Path) -> None:
    if not link.exists():
        with replacing(link, scratch) as draft:
            try:
                os.link(original, draft)
            except OSError:
                shutil.copyfile(original, draft)
