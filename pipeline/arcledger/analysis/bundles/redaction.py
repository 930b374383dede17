"""Taking personal details and the agent's thoughts out of what a bundle publishes. The reader blanks credentials."""

import hashlib
import io
from collections.abc import Iterator
from typing import Any

import msgspec

from arcledger.formats.about import GIT_FILES, read_settings
from arcledger.formats.cards import card_in_text
from arcledger.formats.documents import canonical_json, parse_fields
from arcledger.formats.inputs import Input, Opener
from arcledger.runtime.credentials import BLANK
from arcledger.runtime.personal import is_personal, public_arguments, public_document, public_text
from arcledger.runtime.problems import CutOffError, UnreadableError

# The only texts that scoring and replay read. An agent can log anything, so the rest of a line is taken for thought.
_NEEDED_KEYS = {
    *("timestamp", "game_id", "guid", "state", "id", "available_actions"),
    *("card_id", "guids", "states"),  # A card line's.
    *("type", "action_name", "action_display"),  # Duck's.
}
_THOUGHT_KEYS = {"reasoning", "thought", "thoughts", "thinking", "transcript", "assistant", "viewer_steps", "history"}
_LONGEST_LABEL = 200  # On a card, a longer text is a prompt or a thought.
_UNUSUAL = (msgspec.DecodeError, UnicodeError, RecursionError)  # Such as NaN, or a byte-order mark.
_decode_object = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


class Redactor:
    """A withheld text becomes a short hash of itself, so that two passes that differed still do."""

    def __init__(self, *, keeps_thoughts: bool) -> None:
        self._keeps_thoughts = keeps_thoughts

    def content(self, item: Input, opener: Opener) -> Iterator[bytes]:
        """Lines and cards that hold nothing to take out keep their bytes, and so their hashes."""
        if item.kind == "recording":
            for _, block in opener.jsonl(item):
                yield b"".join(map(self._line, io.BytesIO(block)))
            return
        if any(name in item.path.rpartition("/")[2].lower() for name in GIT_FILES):
            about = read_settings(item.path, opener.document(item))
            commit = f"commit: {about.commit}\n" if about.commit else ""
            changes = (
                f"diff --git withheld {about.changes}\n" if about.changes else " DIRTY\n" if about.is_dirty else ""
            )
            yield (commit + changes).encode()
            return
        document = _parse_document(text := opener.document(item))
        public = self._public(document, "", _LONGEST_LABEL)
        yield text if public == document else msgspec.json.format(msgspec.json.encode(public)) + b"\n"

    def _line(self, text: bytes) -> bytes:
        if text.isspace():
            return text
        ending = b"\n" if text.endswith(b"\n") else b""
        try:
            line = _parse_around_grids(text)
        except CutOffError:
            return b'{"data": "%b%b' % (_marker(text).encode(), ending)
        except UnreadableError:
            return _marker(text).encode() + ending
        public = self._public(line, "", 0)
        return text if public == line else msgspec.json.encode(public) + ending

    def _public(self, value: Any, key: str, longest_text: int) -> Any:
        if key == "derived" and isinstance(value, dict) and "from" in value:
            return public_document({name: value[name] for name in ("from", "agent", "how") if name in value})
        if key in _THOUGHT_KEYS and value:
            return public_document(value) if self._keeps_thoughts else _marker(canonical_json(value).encode())
        if value and is_personal(key):
            return BLANK
        if isinstance(value, dict):
            return {public_text(name): self._public(child, name, longest_text) for name, child in value.items()}
        if isinstance(value, list):
            return [self._public(child, key, longest_text) for child in public_arguments(value)]
        if not isinstance(value, str):
            return value
        if (card := card_in_text(value)) is not None:
            return value if (public := self._public(card, "", longest_text)) == card else canonical_json(public)
        is_kept = self._keeps_thoughts or len(value) <= (_LONGEST_LABEL if key in _NEEDED_KEYS else longest_text)
        return public_text(value) if is_kept else _marker(value.encode())


def _marker(content: bytes) -> str:
    return f"withheld {hashlib.sha256(content).hexdigest()[:12]}"


def _parse_document(text: bytes) -> Any:
    """Duck's `benchmark.json` can hold more objects than the plain parser allows."""
    try:
        return msgspec.json.decode(text)
    except _UNUSUAL:
        return parse_fields(text)


def _parse_around_grids(text: bytes) -> Any:
    """Grids are nearly all of a line and hold only numbers, so they stay as they are written."""

    def opened(raw: bytes | msgspec.Raw) -> dict[str, Any]:
        return {key: field(key, value) for key, value in _decode_object(raw).items()}

    def field(key: str, raw: msgspec.Raw) -> Any:
        if key in {"frame", "board"} and b'"' not in bytes(raw):
            return raw
        return opened(raw) if key == "data" and memoryview(raw)[0] == ord("{") else msgspec.json.decode(raw)

    try:
        return opened(text)
    except _UNUSUAL:
        return parse_fields(text)
