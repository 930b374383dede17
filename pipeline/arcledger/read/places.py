"""The folder in which a file counts as lying."""

from functools import lru_cache

from arcledger.read.inputs import Input
from arcledger.read.names import is_uuid
from arcledger.runtime.filenames import ARCHIVE

type Folder = tuple[str, ...]  # Its source's name, and then the folders below that.


def folder_of(item: Input) -> Folder:
    """An archive is a folder, unless it only packs one file, or a folder of its own name."""
    if item.made and item.made.mapping_hash:
        return item.source, *filter(None, [item.made.scorecard])
    return _folder_at(item.source, tuple(item.path.removeprefix(item.prefix).split("/")[:-1]), item.is_alone)


@lru_cache(1)  # Files come a folder at a time.
def _folder_at(source: str, parts: tuple[str, ...], is_alone: bool) -> Folder:
    folders, was_archive = [source], False
    for part in parts:
        name = ARCHIVE.sub("", part)
        is_wrapping = name != part and is_alone and part == parts[-1] and not is_uuid(name)
        is_repeat = name == folders[-1] and (was_archive or name != part)
        folders += [name] * (not is_wrapping and not is_repeat)
        was_archive = name != part
    return tuple(folders)
