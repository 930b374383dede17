"""Erasing originals for good. The index keeps their lines, and says that they are forgotten."""

import hashlib
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from posixpath import basename, dirname
from typing import NamedTuple

from msgspec.structs import replace

from arcledger.formats.inputs import Input, Opener
from arcledger.project.folders import Project
from arcledger.runtime.credentials import Tokens
from arcledger.runtime.errors import UsageError
from arcledger.runtime.memo import Memo
from arcledger.runtime.problems import UnreadableError
from arcledger.runtime.terminal import count_of, say
from arcledger.sameness.signs import files_of_plays, signs_of_log, signs_of_recording
from arcledger.sources.intake import take
from arcledger.sources.jobs import Part
from arcledger.sources.learning import tokens_in_sources
from arcledger.store.entries import Erasure, Forgotten, Place, StoredFile, originals_in
from arcledger.store.index import Store
from arcledger.store.selection import selected

_HASH = re.compile("[0-9a-f]{8,64}")
_BUILT = ("validated", "tables", "arc.duckdb", "report")

type _Signs = dict[str, tuple[str, ...]]  # By hash.


class Plan(NamedTuple):
    erasures: list[Erasure]
    erased: set[str]
    kept: list[StoredFile]  # Files elsewhere that have the same bytes, and keep them.
    blanked: set[str]  # Originals that give way to their own content without its credentials.
    tokens: Tokens


def plan_for(project: Project, store: Store, names: Iterable[str], mapped: Mapping[str, list[str]]) -> Plan:
    """What the names mean, with every other content of those paths and every other file of those plays.

    `mapped` has the hashes of the files of each play that a mapping gave, by its path.
    """
    originals, leaking, by_hash, entries = originals_in(store.history), set[str](), set[str](), list[StoredFile]()
    tokens = cache(partial(tokens_in_sources, project))
    for name in names:
        hashes = {each for each in originals if _HASH.fullmatch(name) and each.startswith(name)}
        if len(hashes) > 1:
            raise UsageError(f"{name} begins {len(hashes)} hashes. Give more of it.")
        hashed = [replace(store.input_of(originals[each]), known_tokens=tokens()) for each in hashes]
        if any(blanked_hash(item) not in {item.sha256, None} for item in hashed):
            leaking |= hashes
        elif hashes:
            by_hash |= hashes
        else:
            entries += _at_path(project, store, (name in mapped and name.rpartition("#")[0]) or name)
    signs, held = dict(_signs(project, store)), [entry for entry in store.files if entry.sha256 in originals]
    entries += [entry for entry in held if entry.sha256 in by_hash]
    entries += _other_parts(entries, held, mapped)
    copies = files_of_plays([signs[str(entry.sha256)] for entry in entries], signs)
    entries += [entry for entry in held if entry.sha256 in copies]
    places = {entry.place for entry in entries} | set(map(_viewer_data, entries))
    named = {str(entry.sha256) for entry in held if entry.place in places}
    # A log is known by how far its plays had come, which its last version says.
    logs = (entry for entry in store.latest.values() if entry.kind == "log" and entry.sha256 in named)
    ends = {
        str(log.sha256): found.ends
        for log in logs
        if log.place in places and (found := signs_of_log(store.input_of(log), store.project))
    }

    # Equal bytes do not make two files one, unless they prove a play. Settings may also come again later.
    doubtful, forgotten = {each for each in named - by_hash if not signs[each]}, Forgotten(store.history)
    kept = [e for e in store.latest.values() if e.sha256 in doubtful and e.place not in places and e not in forgotten]
    local = {entry.sha256 for entry in kept} | {each for each in doubtful if originals[each].kind == "config"}
    spared = {(entry.sha256, entry.place) for entry in kept}
    only_at = defaultdict[str, dict[Place, None]](dict)
    for entry in (each for each in held if each.sha256 in local and (each.sha256, each.place) not in spared):
        only_at[str(entry.sha256)][entry.place] = None
    erasures = [
        Erasure("", each, signs=ends.get(each, signs[each]), only_at=tuple(only_at[each])) for each in sorted(named)
    ]
    erased = named - {str(entry.sha256) for entry in kept}
    return Plan(erasures, erased, kept, leaking - erased, tokens() if leaking else frozenset())


def forget(project: Project, store: Store, plan: Plan) -> None:
    for old in [entry for entry in store.latest.values() if entry.sha256 in plan.blanked]:
        item = replace(store.input_of(old), sha256=None, known_tokens=plan.tokens, is_searched=False)
        (new,) = take([Part(0, item)], (store.root, store.scratch))
        store.append(
            [replace(old, sha256=new.sha256, bytes=new.bytes, crc32=new.crc32, stable_hash=new.stable_hash)],
            always=True,
        )
    store.append([*plan.erasures, *(Erasure("", each) for each in sorted(plan.blanked))])
    erase_built(project)
    keep_forgotten(project, store)


def keep_forgotten(project: Project, store: Store) -> None:
    """Erases what a pull or a merge brought back, and the caches of a clone that has only now learnt of it."""
    if forgotten := Forgotten(store.history):
        signs = _signs(project, store)
        returned = files_of_plays(forgotten.originals.values(), signs) | _logs_that_grew(store, forgotten)
        if store.append(Erasure("", each, signs=signs[each]) for each in sorted(returned)):
            say(f"Left out {count_of(len(returned), 'file')} of a play that was forgotten.")
    if gone := Forgotten(store.history).originals:
        store.originals.erase(gone)
    # Also where nothing is forgotten, as on an older branch, whose build fills the caches again.
    erased = Memo(project.state("forgotten.msgpack"), dict[str, tuple[str, ...]])
    if erased.known != gone:
        _remove(project.state("cache"))
        erased.save(gone)


def erase_built(project: Project) -> None:
    """A database keeps deleted rows in its bytes, so everything is built anew."""
    for name in _BUILT:
        _remove(project.data(name))


def blanked_hash(original: Input) -> str | None:
    """The hash that the original would have without its credentials. None if it cannot be read."""
    digest, item = hashlib.sha256(), replace(original, is_searched=False)
    with suppress(UnreadableError), Opener() as opener:
        if not item.is_read_by_lines:
            return hashlib.sha256(opener.document(item)).hexdigest()
        for _, block in opener.blocks(item):
            digest.update(opener.blanked(item, block))
        return digest.hexdigest()
    return None


def _other_parts(named: list[StoredFile], held: list[StoredFile], mapped: Mapping[str, list[str]]) -> list[StoredFile]:
    """The parts of a mapped play lie in one folder."""
    hashes, folders = {entry.sha256 for entry in named}, {(entry.source, dirname(entry.path)) for entry in named}
    parts = {each for files in mapped.values() if not hashes.isdisjoint(files) for each in files} - hashes
    return [entry for entry in held if entry.sha256 in parts and (entry.source, dirname(entry.path)) in folders]


def _logs_that_grew(store: Store, forgotten: Forgotten) -> set[str]:
    """Those that go on with all the plays of a forgotten log at their path."""
    ends = defaultdict(set)
    for log in (log for log in store.files if log.kind == "log" and forgotten.signs_of(log)):
        ends[log.source, log.path].add(forgotten.signs_of(log))
    later = (log for log in store.latest.values() if log.kind == "log" and log.sha256 and log not in forgotten)
    return {
        str(log.sha256)
        for log in later
        if (earlier := ends.get((log.source, log.path)))
        and (signs := signs_of_log(store.input_of(log), store.project))
        and any(map(signs.goes_on_from, earlier))
    }


def _at_path(project: Project, store: Store, name: str) -> list[StoredFile]:
    """`name` is a file or a folder, as it lies on disk or as the tables show it."""
    is_named, originals = _matcher(project, name), originals_in(store.history)
    files, inputs, _ = selected(store, project.params)
    shown = [file for file, item in zip(files, inputs, strict=True) if is_named(item)]
    for entries in (shown, filter(is_named, store.files)):  # A path that the tables show means that edition alone.
        if found := [entry for entry in entries if entry.sha256 in originals]:
            return found
    raise UsageError(f"the store holds nothing under {name}. Give a `path` or a `sha256` from the table `pulls`.")


def _matcher(project: Project, name: str) -> Callable[[StoredFile | Input], bool]:
    sources = {**project.params.environment_sources, **project.params.recordings}
    roots = {key: (project.root / Path(source.path).expanduser()).resolve() for key, source in sources.items()}
    starts = (f"{os.path.normpath(name)}/", f"{Path(name).resolve()}/")

    def is_named(entry: StoredFile | Input) -> bool:
        spellings = [entry.path, f"{entry.source}/{entry.path}"]
        if root := roots.get(entry.source):
            is_file = entry.path.partition("/")[0] == root.name and not root.is_dir()
            spellings.append(f"{root.parent if is_file else root}/{entry.path}")
        return any(f"{each}/".startswith(starts) for each in spellings)

    return is_named


def _viewer_data(entry: StoredFile) -> object:
    """The place of the card that Duck writes beside a log, which can repeat its thoughts."""
    name = re.sub(r"_events\..*", "_viewer_data.json", basename(entry.path))
    return entry.source, entry.source_key, f"{dirname(entry.path)}/{name}".removeprefix("/"), entry.edition


def _signs(project: Project, store: Store) -> _Signs:
    memo = Memo(project.state("signs.msgpack"), dict[str, tuple[str, ...]])
    signs = {
        sha256: memo.known.get(sha256)
        or (signs_of_recording(store.input_of(entry)) if entry.kind == "recording" else ())
        for sha256, entry in originals_in(store.history).items()
    }
    memo.save(signs)
    return signs


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
