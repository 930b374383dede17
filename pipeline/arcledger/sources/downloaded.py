"""What a source's URL gave. Its address need not say, so an archive is known by its content."""

from contextlib import suppress
from pathlib import Path

from arcledger.formats.inputs import as_finding, decompressed
from arcledger.project.params import Params
from arcledger.runtime.filenames import ARCHIVE
from arcledger.runtime.problems import UnreadableError
from arcledger.store.index import Entry, Store, origin_of
from arcledger.store.originals import Location
from arcledger.store.selection import pending_urls

_SIGNATURES = {".zip": (0, b"PK\x03\x04"), ".tar": (257, b"ustar")}


def name_for(file: Path, name: str) -> str:
    """`name`, with the ending of the archive that the file is, if it lacks that."""
    ending = _archive_ending(Location(str(file)))
    is_named_rightly = ARCHIVE.search(name) and name.lower().endswith(".zip") == (ending == ".zip")
    return name if is_named_rightly else name + ending


def urls_to_fetch(store: Store, params: Params) -> list[str]:
    pending = pending_urls(store, params)
    urls = (name for name, source in params.recordings.items() if source.is_url)
    return [name for name in urls if name in pending or unopened_archives(store, name, params.recordings[name].path)]


def unopened_archives(store: Store, source: str, url: str) -> list[Entry]:
    """The download, if it is an archive that was stored whole, as a recording."""
    place = source, origin_of(url)
    wholes = (entry for entry in store.latest.values() if entry.place[:2] == place and "/" not in entry.path)
    return [entry for entry in wholes if entry.sha256 and _archive_ending(store.originals.locate(entry.sha256))]


def _archive_ending(location: Location) -> str:
    with suppress(UnreadableError), as_finding(), location.open() as packed, decompressed(packed) as stream:
        start = stream.read(512)
        return next((ending for ending, (offset, sign) in _SIGNATURES.items() if start.startswith(sign, offset)), "")
    return ""
