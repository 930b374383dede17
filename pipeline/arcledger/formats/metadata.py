"""A game's `metadata.json`."""

import hashlib
from difflib import get_close_matches
from pathlib import PurePosixPath

import msgspec

from arcledger.formats.documents import Int, canonical_json, convert, line_of_key, parse_fields, refuse_other_formats
from arcledger.runtime.problems import FieldError, UnreadableError

# The toolkit rewrites these on every download, whether or not anything changed.
_VOLATILE_KEYS = ("date_downloaded", "local_dir")
_OWN_KEYS = {"game_id", "baseline_actions", "default_fps", "date_downloaded"}
_OPTIONAL_KEYS = ("baseline_actions", "class_name", "tags")


class GameMetadata(msgspec.Struct):
    game_id: str | None = None
    title: str | None = None
    tags: list[str] | None = None
    baseline_actions: list[Int] | None = None
    class_name: str | None = None
    date_downloaded: str | float | None = None


def read_metadata(text: bytes) -> GameMetadata:
    refuse_other_formats(text)
    document = parse_fields(text)
    try:
        # As lenient as the toolkit, which takes 22.0 or "22" for 22.
        return convert(document, GameMetadata, strict=False)
    except FieldError as error:
        raise UnreadableError(error.problem.code, error.problem.message, line_of_key(text, error.key)) from None


def misspelt_key(text: bytes) -> tuple[str | None, str | None]:
    """In sound metadata, a key that looks like an absent one, and that one."""
    keys = list(parse_fields(text))
    for meant in (key for key in _OPTIONAL_KEYS if key not in keys):
        for key in keys:
            if get_close_matches(key.lower(), {meant, meant.partition("_")[0]}, cutoff=0.8):
                return key, meant
    return None, None


def is_another_programs(text: bytes) -> bool:
    """Many programs call a file `metadata.json`. One that cannot be parsed may still be a game's."""
    try:
        document = parse_fields(text)
    except UnreadableError:
        return False
    return bool(document) and not (isinstance(document, dict) and document.keys() & _OWN_KEYS)


def stable_hash_of(text: bytes) -> str:
    """A hash that changes only when the metadata really does."""
    try:
        document = parse_fields(text)
        if isinstance(document, dict):
            text = canonical_json({key: document[key] for key in document if key not in _VOLATILE_KEYS}).encode()
    except UnreadableError:
        pass  # Unreadable metadata is told apart by its bytes.
    return hashlib.sha256(text).hexdigest()


def game_id_of_folder(path: str, game_id: str | None) -> str | None:
    """The game id that a `<game>/<version>/metadata.json` layout gives, if the file is in one."""
    game, _, version = (game_id or "").partition("-")
    folder = PurePosixPath(path).parent
    return f"{game}-{folder.name.removeprefix(f'{game}-')}" if version and folder.parent.name == game else None
