"""What an earlier evaluation left in a folder that was used again."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from arcledger.formats.names import Folder
from arcledger.validate.identity.files import File


def without_leftovers(files: list[File]) -> list[File]:
    """If the later evaluation has a card, it keeps only those that the card lists, as that of a resumed one does."""
    folders = {file.folder for file in files if file.item.is_left_over}
    listed: dict[Folder, set[Hashable]] = defaultdict(set)
    for file in (file for file in files if file.folder in folders and not file.item.is_left_over):
        if file.is_official_card and file.is_sound and file.duck_pass is None:
            listed[file.folder].update(_plays_in(file))

    def is_of_the_earlier(file: File) -> bool:
        return file.item.is_left_over and file.folder in listed and listed[file.folder].isdisjoint(_plays_in(file))

    return [file for file in files if not is_of_the_earlier(file)] if listed else files


def _plays_in(file: File) -> Iterator[Hashable]:
    """Each by its guid, or else by its game, its pass and its counts."""
    for run in file.contents.cards:
        yield run.guid or (run.game_id, run.duck_pass, run.actions, run.levels_completed)
    for session in file.contents.sessions:
        yield session.guid or (file.game_id, file.duck_pass, session.actions, file.contents.most_levels)
