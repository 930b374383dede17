"""History by scorecard. When a folder comes to hold another evaluation, the earlier one stays whole as an edition."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from arcledger.formats.likeness import hold_two_plays
from arcledger.formats.names import is_uuid
from arcledger.sources.stored import as_input
from arcledger.store.index import Entry, Store, edition_of, evaluation_folder

type _Edition = dict[str, list[Entry]]  # What each of its paths has held, oldest first.


def in_editions(store: Store, history: Iterable[Entry], present: list[Entry], news: set[str]) -> Iterator[Entry]:
    """The present files of each folder that has news, each with its edition. Their originals must be stored."""
    folders: dict[str, list[Entry]] = {evaluation_folder(path): [] for path in sorted(news)}
    editions: dict[str, dict[str | None, _Edition]] = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    # Only its mapping can tell what plays a log holds, so a log always replaces itself.
    for entry in (entry for entry in present if entry.kind != "log"):
        folders.get(evaluation_folder(entry.path), []).append(entry)
    for entry in history:
        if entry.path and entry.kind != "log" and (folder := evaluation_folder(entry.path)) in folders:
            editions[folder][entry.edition][entry.path].append(entry)
    for folder, files in folders.items():
        yield from _placed(store, files, news, editions[folder], is_uuid(folder.rpartition("/")[2]))


def are_two_plays(store: Store, old: Entry, new: Entry) -> bool:
    is_comparable = old.sha256 and new.sha256 and old.sha256 != new.sha256 and old.kind == new.kind != "log"
    is_of_plays = old.origin is not None  # The API names each play by its id, and games' files are no plays.
    return bool(is_comparable and is_of_plays and hold_two_plays(as_input(store, old), as_input(store, new)))


def _placed(
    store: Store, files: list[Entry], news: set[str], editions: dict[str | None, _Edition], is_named_by_id: bool
) -> Iterator[Entry]:
    """A file that an edition only took over from an earlier one is not its own, and may be overwritten later."""
    owners: dict[str | None, str | None] = {}
    for name, edition in editions.items():
        for entry in (entry for versions in edition.values() for entry in versions):
            owners.setdefault(entry.sha256, name)
    for name, edition in reversed(editions.items()):
        # A file that is written again passes through states that are too short to tell from the earlier play.
        own = {
            path: max((each for each in versions if owners[each.sha256] == name), key=_size, default=None)
            for path, versions in edition.items()
        }
        displaced = [
            old for new in files if new.path in news and (old := own.get(new.path)) and are_two_plays(store, old, new)
        ]
        if not displaced and (is_named_by_id or _shares_a_file(files, edition)):
            yield from (replace(entry, edition=name) for entry in files)
            return
        yield from displaced
    name = edition_of(files)
    yield from (replace(entry, edition=name) for entry in files)


def _size(entry: Entry) -> int:
    return entry.bytes


def _shares_a_file(files: list[Entry], edition: _Edition) -> bool:
    """Settings that were left in an emptied folder do not tie a new evaluation to the old."""
    held = [versions[-1] for versions in edition.values() if versions[-1].sha256 or versions[-1].problem]
    has_plays = all(any(entry.kind != "config" for entry in side) for side in (files, held))
    known = {key for entry in held if entry.kind != "config" or not has_plays for key in (entry.path, entry.sha256)}
    return any(entry.path in known or (entry.sha256 and entry.sha256 in known) for entry in files)
