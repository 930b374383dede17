"""Erasing originals for good. The index keeps their lines, and says that they are forgotten."""

import hashlib
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from posixpath import basename, dirname
from typing import NamedTuple

from msgspec.structs import replace

from arcledger.formats.inputs import Input, Opener
from arcledger.formats.likeness import RUNNING_SIGN, signs_of
from arcledger.project.folders import Project
from arcledger.runtime.credentials import Tokens
from arcledger.runtime.errors import UsageError
from arcledger.runtime.memo import Memo
from arcledger.runtime.problems import UnreadableError
from arcledger.runtime.terminal import count_of, say
from arcledger.sources.intake import take
from arcledger.sources.jobs import Part
from arcledger.sources.learning import tokens_in_sources
from arcledger.sources.stored import as_input, signs_of_stored_log
from arcledger.store.index import Entry, Forgotten, Place, Store, originals_in
from arcledger.store.selection import selected

_HASH = re.compile("[0-9a-f]{8,64}")
_BUILT = ("validated", "tables", "arc.duckdb", "report")

type _Signs = dict[str, tuple[str, ...]]  # By hash.


class Plan(NamedTuple):
    lines: list[Entry]  # Of the kind `forgotten`.
    erased: set[str]
    kept: list[Entry]  # Files elsewhere that have the same bytes, and keep them.
    blanked: set[str]  # Originals that give way to their own content without its credentials.
    tokens: Tokens


def plan_for(project: Project, store: Store, names: Iterable[str], mapped: Mapping[str, list[str]]) -> Plan:
    """What the names mean, with every other content of those paths and every other file of those plays.

    `mapped` has the hashes of the files of each play that a mapping gave, by its path.
    """
    originals, leaking, by_hash, entries = originals_in(store.history), set[str](), set[str](), list[Entry]()
    tokens = cache(partial(tokens_in_sources, project))
    for name in names:
        hashes = {each for each in originals if _HASH.fullmatch(name) and each.startswith(name)}
        if len(hashes) > 1:
            raise UsageError(f"{name} begins {len(hashes)} hashes. Give more of it.")
        hashed = [replace(as_input(store, originals[each]), known_tokens=tokens()) for each in hashes]
        if any(blanked_hash(item) not in {item.sha256, None} for item in hashed):
            leaking |= hashes
        elif hashes:
            by_hash |= hashes
        else:
            entries += _at_path(project, store, (name in mapped and name.rpartition("#")[0]) or name)
    signs, held = dict(_signs(project, store)), [entry for entry in store.history if entry.sha256 in originals]
    entries += [entry for entry in held if entry.sha256 in by_hash]
    entries += _other_parts(entries, held, mapped)
    copies = _of_the_plays([signs[str(entry.sha256)] for entry in entries], signs)
    entries += [entry for entry in held if entry.sha256 in copies]
    places = {entry.place for entry in entries} | set(map(_viewer_data, entries))
    named = {str(entry.sha256) for entry in held if entry.place in places}
    # A log is known by how far its plays had come, which its last version says.
    logs = (entry for entry in store.latest.values() if entry.kind == "log" and entry.sha256 in named)
    ends = {
        str(log.sha256): found.ends
        for log in logs
        if log.place in places and (found := signs_of_stored_log(store, log))
    }

    # Equal bytes do not make two files one, unless they prove a play. Settings may also come again later.
    doubtful, forgotten = {each for each in named - by_hash if not signs[each]}, Forgotten(store.history)
    kept = [e for e in store.latest.values() if e.sha256 in doubtful and e.place not in places and e not in forgotten]
    local = {entry.sha256 for entry in kept} | {each for each in doubtful if originals[each].kind == "config"}
    spared = {(entry.sha256, entry.place) for entry in kept}
    only_at = defaultdict[str, dict[Place, None]](dict)
    for entry in (each for each in held if each.sha256 in local and (each.sha256, each.place) not in spared):
        only_at[str(entry.sha256)][entry.place] = None
    lines = [_line(each, ends.get(each, signs[each]), tuple(only_at[each])) for each in sorted(named)]
    erased = named - {str(entry.sha256) for entry in kept}
    return Plan(lines, erased, kept, leaking - erased, tokens() if leaking else frozenset())


def forget(project: Project, store: Store, plan: Plan) -> None:
    for old in [entry for entry in store.latest.values() if entry.sha256 in plan.blanked]:
        item = replace(as_input(store, old), sha256=None, known_tokens=plan.tokens, is_searched=False)
        (new,) = take([Part(0, item)], (store.root, store.scratch))
        store.append(
            [replace(old, sha256=new.sha256, bytes=new.bytes, crc32=new.crc32, revision=new.revision)], always=True
        )
    store.append([*plan.lines, *map(_line, sorted(plan.blanked))])
    erase_built(project)
    keep_forgotten(project, store)


def keep_forgotten(project: Project, store: Store) -> None:
    """Erases what a pull or a merge brought back, and the caches of a clone that has only now learnt of it."""
    if any(entry.kind == "forgotten" for entry in store.history):
        forgotten, signs = Forgotten(store.history), _signs(project, store)
        returned = _of_the_plays(forgotten.originals.values(), signs) | _logs_that_grew(store, forgotten)
        if store.append(_line(each, signs[each]) for each in sorted(returned)):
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


def _other_parts(named: list[Entry], held: list[Entry], mapped: Mapping[str, list[str]]) -> list[Entry]:
    """The parts of a mapped play lie in one folder."""
    hashes, folders = {entry.sha256 for entry in named}, {(entry.source, dirname(entry.path)) for entry in named}
    parts = {each for files in mapped.values() if not hashes.isdisjoint(files) for each in files} - hashes
    return [entry for entry in held if entry.sha256 in parts and (entry.source, dirname(entry.path)) in folders]


def _of_the_plays(plays: Collection[tuple[str, ...]], files: _Signs) -> set[str]:
    """The files that share a guid with one of the plays, or are its start, or begin with the whole of it."""
    known = {sign for signs in plays for sign in signs}
    ends = known - {sign for signs in plays for sign in signs[:-1] if sign.startswith(RUNNING_SIGN)}
    return {each for each, signs in files.items() if signs and (signs[-1] in known or not ends.isdisjoint(signs))}


def _logs_that_grew(store: Store, forgotten: Forgotten) -> set[str]:
    """Those that go on with all the plays of a forgotten log at their path."""
    ends = defaultdict(set)
    for log in (log for log in store.history if log.kind == "log" and forgotten.signs_of(log)):
        ends[log.source, log.path].add(forgotten.signs_of(log))
    later = (log for log in store.latest.values() if log.kind == "log" and log.sha256 and log not in forgotten)
    return {
        str(log.sha256)
        for log in later
        if (earlier := ends.get((log.source, log.path)))
        and (signs := signs_of_stored_log(store, log))
        and any(map(signs.goes_on_from, earlier))
    }


def _line(sha256: str, signs: tuple[str, ...] = (), only_at: tuple[Place, ...] = ()) -> Entry:
    return Entry("forgotten", "", sha256, guids=signs, only_at=only_at)


def _at_path(project: Project, store: Store, name: str) -> list[Entry]:
    """`name` is a file or a folder, as it lies on disk or as the tables show it."""
    is_named, originals = _matcher(project, name), originals_in(store.history)
    shown = [
        replace(entry, path=earlier[0]) if earlier else entry
        for entry, _, earlier in selected(store, project.params)
        if is_named(entry)
    ]
    for entries in (shown, filter(is_named, store.history)):  # A path that the tables show means that edition alone.
        if found := [entry for entry in entries if entry.sha256 in originals]:
            return found
    raise UsageError(f"the store holds nothing under {name}. Give a `path` or a `sha256` from the table `pulls`.")


def _matcher(project: Project, name: str) -> Callable[[Entry], bool]:
    sources = {**project.params.environment_sources, **project.params.recordings}
    roots = {key: (project.root / Path(source.path).expanduser()).resolve() for key, source in sources.items()}
    starts = (f"{os.path.normpath(name)}/", f"{Path(name).resolve()}/")

    def is_named(entry: Entry) -> bool:
        spellings = [entry.path, f"{entry.source}/{entry.path}"]
        if root := roots.get(entry.source):
            is_file = entry.path.partition("/")[0] == root.name and not root.is_dir()
            spellings.append(f"{root.parent if is_file else root}/{entry.path}")
        return any(f"{each}/".startswith(starts) for each in spellings)

    return is_named


def _viewer_data(entry: Entry) -> object:
    """The place of the card that Duck writes beside a log, which can repeat its thoughts."""
    name = re.sub(r"_events\..*", "_viewer_data.json", basename(entry.path))
    return entry.source, entry.origin, f"{dirname(entry.path)}/{name}".removeprefix("/"), entry.edition


def _signs(project: Project, store: Store) -> _Signs:
    memo = Memo(project.state("signs.msgpack"), dict[str, tuple[str, ...]])
    signs = {
        sha256: memo.known.get(sha256) or (signs_of(as_input(store, entry)) if entry.kind == "recording" else ())
        for sha256, entry in originals_in(store.history).items()
    }
    memo.save(signs)
    return signs


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
