"""Where the written-out plays are kept, and the lines that they consist of."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from arcledger.formats.inputs import Input, zstd
from arcledger.formats.locations import Location
from arcledger.runtime.caches import PLAYING
from arcledger.runtime.memo import Memo
from arcledger.runtime.writing import draft_in, publish


class Action(NamedTuple):
    action: str
    x: float | None = None
    y: float | None = None
    state: str | None = None
    levels_completed: int | None = None
    thought: str | None = None
    total_tokens: float | None = None
    cost_usd: float | None = None
    timestamp: str | None = None
    output_tokens: int | None = None

    def line(self, game_id: str | None) -> bytes:
        """In the toolkit's shape. Usage is itemised, so that equal figures on two steps both count."""
        tokens = _stated(total_tokens=self.total_tokens, output_tokens=self.output_tokens)
        usage = {"usage": tokens, "cost": _stated(total_cost=self.cost_usd)}
        is_metered = self.total_tokens is not None or self.cost_usd is not None
        reasoning = _stated(thought=self.thought) | (usage if is_metered else {})
        sent = _stated(id=self.action, data=_stated(x=self.x, y=self.y), reasoning=reasoning or None)
        data = _stated(game_id=game_id, state=self.state, levels_completed=self.levels_completed, action_input=sent)
        return msgspec.json.encode(_stated(timestamp=self.timestamp, data=data)) + b"\n"


def _stated(**fields: object) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value is not None}


class Shelf:
    """A folder in the cache, whose files are named by their content."""

    def __init__(self, caches: Path, name: str = "written") -> None:
        self.folder = PLAYING.cache_in(caches) / name

    def put(self, content: Iterable[bytes]) -> tuple[str, int]:
        """Returns its hash and its size."""
        digest, size = hashlib.sha256(), 0
        with draft_in(self.folder) as draft:
            with zstd.open(draft, "wb", level=1) as packed:
                for chunk in content:
                    digest.update(chunk)
                    size += packed.write(chunk)
            publish(draft, Path(self.file(digest.hexdigest())))
        return digest.hexdigest(), size

    def file(self, sha256: str) -> str:
        return f"{self.folder}/{sha256}.zst"

    def has(self, sha256: str) -> bool:
        return Location(self.file(sha256)).content_hash() == sha256

    def _holds(self, item: Input) -> bool:
        """A project that was moved remembers files in its old place."""
        return item.file == self.file(str(item.sha256)) and self.has(str(item.sha256))

    def holding(self, item: Input, sha256: str, size: int) -> Input:
        """An input in the place of `item`, with content that is on the shelf."""
        file = self.file(sha256)
        return replace(
            item, file=file, size=size, sha256=sha256, member=None, tar_span=None, pack_span=None, is_cut=False
        )

    def recall(self, name: str, recipe: object) -> list[Input] | None:
        """What was last kept under this name, if the recipe was the same."""
        kept = self._memo(name).known.get(_key_of(recipe))
        return kept if kept is not None and all(item.problem or self._holds(item) for item in kept) else None

    def keep(self, name: str, recipe: object, plays: list[Input]) -> list[Input]:
        # What is on the shelf is blanked already, and the memo must hold no credential.
        kept = [replace(item, known_tokens=frozenset()) for item in plays]
        self._memo(name).save({_key_of(recipe): kept})
        return kept

    def _memo(self, name: str) -> Memo[dict[str, list[Input]]]:
        return Memo(self.folder / f"{_key_of(name)[:16]}.msgpack", dict[str, list[Input]])


def _key_of(value: object) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(value)).hexdigest()
