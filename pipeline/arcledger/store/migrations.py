"""All that is done for what earlier releases stored. Their lines decode as today's, and lack only later fields."""

from collections.abc import Callable, Iterable
from pathlib import Path

from msgspec.structs import replace

from arcledger.formats.inputs import archive_ending
from arcledger.formats.kinds import ENVIRONMENT_KINDS
from arcledger.project.folders import Project
from arcledger.project.lockfile import Lockfile
from arcledger.store.entries import (
    FORMAT,
    Entry,
    Header,
    StoredFile,
    decode_index,
    edition_of,
    files_among,
    key_of_source,
    without_outputs,
)
from arcledger.store.originals import Originals
from arcledger.store.union import lacking_in


def upgraded_header(lockfile: Lockfile) -> Header:
    """A new first line changes the index's hash, so it notes the one that dvc.lock has."""
    return Header(FORMAT, lockfile.index.md5 if lockfile.index else None)


def upgraded_history(
    stored_format: int,
    history: list[Entry],
    lockfile: Lockfile,
    project: Project,
    clone: str | None = None,
) -> list[Entry]:
    """Format 1 had no times and no clones. Nor did it say where a local source pointed, which its lock does."""
    if stored_format > 1:
        return history
    locked = lockfile.stages.get("validate", {}).get("params", {}).get("params.yaml", {}).get("recordings") or {}
    keys = {name: key_of_source(source.path) for name, source in project.params.recordings.items()}
    keys |= {str(name): key_of_source(source["path"]) for name, source in locked.items()}
    upgraded: list[Entry] = []
    for position, file in enumerate(files_among(history), 1):
        key = None if file.kind in ENVIRONMENT_KINDS else file.source_key or keys.get(file.source)
        upgraded.append(replace(file, position=position, clone=clone, source_key=key))
    return upgraded


def as_committed(stored_format: int, history: list[Entry]) -> list[Entry]:
    """Format 1 does not say which clone pulled what, and a union must not depend on who makes it."""
    return [replace(entry, clone=None) for entry in history] if stored_format == 1 else history


def in_todays_edition(file: StoredFile, was_output: Callable[[str], bool]) -> list[StoredFile] | None:
    """For a file under what is now a stage's output. None unless it must move so that the stage cannot displace it.

    Format 3 gave an output no edition, and the formats before it gave none to anything.
    """
    if file.edition is not None or was_output(file.path):
        return None
    return [file.gone(), replace(file, edition=edition_of([]))]


def unopened_archives(latest: Iterable[StoredFile], originals: Originals, source: str, url: str) -> list[StoredFile]:
    """Earlier releases knew an archive by its name, and stored one whose address had no ending as a recording."""
    place = source, key_of_source(url)
    wholes = (file for file in latest if file.place[:2] == place and "/" not in file.path)
    return [file for file in wholes if file.sha256 and archive_ending(originals.locate(file.sha256))]


def held_by_release_0_4(folder: Path, history: list[Entry], scratch: Path) -> list[Entry] | None:
    """Its hold had the whole index, and the originals that were pulled since the last commit. None if there is none."""
    if not (index := folder / "index.jsonl").exists():
        return None
    kept, (_, held) = Originals(folder, scratch), decode_index(index.read_bytes(), folder)
    pulled = files_among(without_outputs(lacking_in(history, held)))
    places = {file.place for file in pulled if file.sha256 and kept.has(file.sha256)}
    return [entry for entry in held if entry.place in places]
