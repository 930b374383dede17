"""History by scorecard. When a folder or a log comes to hold another evaluation, the first stays as an edition."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from msgspec.structs import replace

from arcledger.formats.names import is_uuid
from arcledger.runtime.filenames import EVALUATION, is_declaration
from arcledger.sameness.files import has_a_play
from arcledger.store.entries import StoredFile, edition_of, evaluation_folder
from arcledger.store.index import Store

type _Edition = dict[str, list[StoredFile]]  # What each of its paths has held, oldest first.


def in_editions(
    store: Store, history: Iterable[StoredFile], present: list[StoredFile], news: set[str]
) -> Iterator[StoredFile]:
    """The present files of each unit that has news, each with its edition. Their originals must be stored."""
    units: dict[str, list[StoredFile]] = {
        unit: [] for unit in sorted({each.unit for each in present if each.path in news})
    }
    editions: dict[str, dict[str | None, _Edition]] = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    for entry in present:
        units.get(entry.unit, []).append(entry)
    for entry in history:
        if entry.path and entry.unit in units:
            editions[entry.unit][entry.edition][entry.path].append(entry)
    for unit, files in units.items():
        yield from _placed(store, files, news, editions[unit], is_uuid(unit.rpartition("/")[2]))


def earlier_declarations(
    history: list[StoredFile], on_disk: Collection[str], fresh: Collection[StoredFile]
) -> Iterator[StoredFile]:
    """An `arcledger.json` that changes as new plays arrive is about those. Each evaluation below it that is no longer
    on disk keeps the earlier one, as a file of its own folder.
    """
    latest = {entry.path: entry for entry in history if entry.sha256}
    seen = {evaluation_folder(path) for path in on_disk}
    seen |= {entry.unit for entry in latest.values() if is_declaration(entry.path)}
    for new in sorted((each for each in fresh if is_declaration(each.path)), key=lambda each: -len(each.path)):
        start, old = new.path.removesuffix(EVALUATION), latest.get(new.path)
        has_new_plays = any(
            each.kind != "config" and each.path.startswith(start) and each.path not in latest for each in fresh
        )
        if old and old.identity != new.identity and has_new_plays:
            gone = {entry.unit: entry for entry in history if entry.kind in {"recording", "scorecard"} and entry.sha256}
            for folder, entry in gone.items():
                if folder.startswith(start) and folder not in seen:
                    seen.add(folder)
                    yield replace(old, path=f"{folder}/{EVALUATION}", edition=entry.edition)


def _fullest(store: Store, versions: Iterable[StoredFile]) -> StoredFile | None:
    largest_first = sorted(versions, key=lambda entry: -entry.bytes)
    return next((entry for entry in largest_first if has_a_play(store.input_of(entry), store.project)), None)


def _placed(
    store: Store, files: list[StoredFile], news: set[str], editions: dict[str | None, _Edition], is_named_by_id: bool
) -> Iterator[StoredFile]:
    """A file that an edition only took over from an earlier one is not its own, and may be overwritten later."""
    owners: dict[str | None, str | None] = {}
    for name, edition in editions.items():
        for entry in (entry for versions in edition.values() for entry in versions):
            owners.setdefault(entry.sha256, name)
    for name, edition in reversed(editions.items()):
        own = {
            path: _fullest(store, (each for each in edition[path] if owners[each.sha256] == name))
            for path in edition.keys() & news
        }
        displaced = [old for new in files if (old := own.get(new.path)) and store.are_two_plays(old, new)]
        if not displaced and (is_named_by_id or _only_declares(files) or _shares_a_file(files, edition)):
            yield from (replace(entry, edition=name) for entry in files)
            return
        yield from displaced
    name = edition_of(files)
    yield from (replace(entry, edition=name) for entry in files)


def _only_declares(files: list[StoredFile]) -> bool:
    """Anyone may say what a folder is, even where its plays are only in the store."""
    return all(is_declaration(entry.path) for entry in files)


def _shares_a_file(files: list[StoredFile], edition: _Edition) -> bool:
    """Settings that were left in an emptied folder do not tie a new evaluation to the old."""
    held = [versions[-1] for versions in edition.values() if versions[-1].exists]
    has_plays = all(any(entry.kind != "config" for entry in side) for side in (files, held))
    known = {key for entry in held if entry.kind != "config" or not has_plays for key in (entry.path, entry.sha256)}
    return any(entry.path in known or (entry.sha256 and entry.sha256 in known) for entry in files)
