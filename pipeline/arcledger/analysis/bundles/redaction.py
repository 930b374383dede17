"""Taking keys, user names, local paths and the agent's thoughts out of what a bundle publishes."""

import hashlib
import io
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

import msgspec

from arcledger.read.cards import read_card
from arcledger.read.documents import canonical_json, parse_fields
from arcledger.read.inputs import Input, Opener
from arcledger.read.privacy import scrubbed, secrets_in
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

    def __init__(self, items: Iterable[Input], *, keeps_thoughts: bool) -> None:
        self._keeps_thoughts = keeps_thoughts
        self._secrets = {key} if (key := os.environ.get("ARC_API_KEY")) else set()
        with Opener() as opener:
            for item in items:
                # A key on one card may be quoted anywhere else.
                if item.kind != "recording":
                    self._secrets |= secrets_in(_parse_document(opener.document(item)))
                elif keeps_thoughts:
                    self._secrets |= secrets_in(list(_card_lines(item, opener)))

    def content(self, item: Input, opener: Opener) -> Iterator[bytes]:
        """Lines and cards that hold nothing to take out keep their bytes, and so their hashes."""
        if item.kind == "recording":
            for _, block in opener.jsonl(item):
                yield b"".join(map(self._line, io.BytesIO(block)))
            return
        document = _parse_document(text := opener.document(item))
        public = self._public(document, "", self._secrets, _LONGEST_LABEL)
        yield text if public == document else msgspec.json.format(msgspec.json.encode(public)) + b"\n"

    def _line(self, text: bytes) -> bytes:
        if text.isspace():
            return text
        ending = b"\n" * text.endswith(b"\n")
        try:
            line = _parse_around_grids(text)
        except CutOffError:
            return b'{"data": "%b%b' % (_marker(text).encode(), ending)
        except UnreadableError:
            return _marker(text).encode() + ending
        public = self._public(line, "", self._secrets | secrets_in(line) if self._keeps_thoughts else self._secrets, 0)
        return text if public == line else msgspec.json.encode(public) + ending

    def _public(self, value: Any, key: str, secrets: set[str], longest_text: int) -> Any:
        if key == "derived" and isinstance(value, dict) and "from" in value:
            return scrubbed({name: value[name] for name in ("from", "agent", "how") if name in value}, secrets)
        if key in _THOUGHT_KEYS and value:
            return scrubbed(value, secrets) if self._keeps_thoughts else _marker(canonical_json(value).encode())
        if isinstance(value, dict):
            names = ((name, _public_key(name)) for name in value)
            return {new: self._public(value[name], name, secrets, longest_text) for name, new in names if new}
        if isinstance(value, list):
            return [self._public(child, key, secrets, longest_text) for child in value]
        if not isinstance(value, str):
            return value
        if key in _NEEDED_KEYS and len(value) <= _LONGEST_LABEL:
            # Not against the secrets: a thought such as {"key": "ACTION1"} would blank the action itself.
            return scrubbed(value, set())
        return (
            scrubbed(value, secrets) if self._keeps_thoughts or len(value) <= longest_text else _marker(value.encode())
        )


def _marker(content: bytes) -> str:
    return f"withheld {hashlib.sha256(content).hexdigest()[:12]}"


@lru_cache(maxsize=1_024)
def _public_key(key: str) -> str | None:
    """None for a key whose value is private."""
    return str(scrubbed(key)) if scrubbed({key: None}) else None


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


def _card_lines(item: Input, opener: Opener) -> Iterator[Any]:
    for _, block in opener.jsonl(item):
        for text in io.BytesIO(block) if b'"cards"' in block else ():
            with suppress(UnreadableError):
                line = _parse_around_grids(text)
                if isinstance(line, dict) and read_card(line.get("data", line)) is not None:
                    yield line
