"""Thoughts and reasoning, set aside while their steps are checked.

One file can hold gigabytes of them. So a worker puts each on a pile on disk, its step goes on with a short key, and the
texts come back a few at a time when the steps are written. Equal texts have equal keys.
"""

import io
import uuid
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO

import msgspec
import polars as pl
from msgspec.structs import replace
from polars.io.plugins import register_io_source
from xxhash import xxh3_128_hexdigest

from arcledger.formats.step_shapes import Aside, Decoded
from arcledger.formats.thoughts import Thought, read_reasoning

BREAK = "\n\n"  # Between the thoughts that led to one step, and so between their keys.
_COLUMNS = ("reasoning", "thought", "final_thought")


class Pile(msgspec.Struct):
    """The texts of one job."""

    content: Path | bytes
    spans: dict[str, tuple[int, int]]  # Each key's offset and length.
    reasonings: dict[str, Thought]  # What each reasoning says, with a key for its thought.
    size: int


class Piler(ExitStack):
    """Without a folder, as on another machine, the pile is held in memory."""

    def __init__(self, folder: Path | None) -> None:
        super().__init__()
        self._file = folder and folder / f"texts-{uuid.uuid4().hex}"
        self._held = io.BytesIO()
        self._stream: IO[bytes] = self.enter_context(self._file.open("wb")) if self._file else self._held
        self._spans: dict[str, tuple[int, int]] = {}
        self._reasonings: dict[str, Thought] = {}

    def take_reasoning(self, decoded: Decoded) -> None:
        for action in [step.data.action_input for step in decoded.steps]:
            if action and (text := action.reasoning) is not None:
                key = action.reasoning = self._key_of(text)
                if key not in self._reasonings:
                    found = read_reasoning(text)
                    self._reasonings[key] = found._replace(thought=found.thought and self._key_of(found.thought))

    def take_thoughts(self, asides: list[tuple[int, Aside]]) -> list[tuple[int, Aside]]:
        def key(text: str | None) -> str | None:
            return text and self._key_of(text)

        return [(n, replace(each, thought=key(each.thought), tool_calls=key(each.tool_calls))) for n, each in asides]

    def pile(self) -> Pile:
        return Pile(self._file or self._held.getvalue(), self._spans, self._reasonings, self._stream.tell())

    def _key_of(self, text: str) -> str:
        content = text.encode()
        if (key := xxh3_128_hexdigest(content)) not in self._spans:
            self._spans[key] = self._stream.tell(), self._stream.write(content)
        return key


class Texts(ExitStack):
    """The piles of one batch, which are deleted when it ends."""

    def __init__(self, piles: list[Pile]) -> None:
        super().__init__()
        self.reasonings = {key: found for pile in piles for key, found in pile.reasonings.items()}
        self._places: dict[str, tuple[IO[bytes], int, int]] = {}
        for pile in piles:
            if isinstance(pile.content, Path):
                self.callback(pile.content.unlink)
            if pile.spans:
                stream = pile.content.open("rb") if isinstance(pile.content, Path) else io.BytesIO(pile.content)
                self._places |= {key: (stream, *span) for key, span in pile.spans.items()}
                self.enter_context(stream)

    def bytes_of(self, keys: pl.Series) -> pl.Series:
        distinct = keys.drop_nulls().unique()
        sizes = [sum(self._places[key][2] for key in each.split(BREAK)) for each in distinct]
        return keys.replace_strict(distinct, sizes, default=0, return_dtype=pl.Int64)

    def put_back(self, rows: pl.DataFrame) -> pl.DataFrame:
        keyed = (rows[name] for name in _COLUMNS if name in rows and rows[name].count())
        return rows.with_columns(map(self._texts_of, keyed))

    def streamed(self, rows: pl.DataFrame, at_once: int) -> pl.LazyFrame:
        """As `put_back`, for rows whose texts may not fit in memory together."""

        def slices(*_: object) -> Iterator[pl.DataFrame]:
            return map(self.put_back, rows.iter_slices(at_once))

        return register_io_source(slices, schema=rows.schema) if self._places else rows.lazy()

    def _texts_of(self, keys: pl.Series) -> pl.Series:
        # Fetched by index, so that the steps which one thought led to share it.
        index = {each: number for number, each in enumerate(keys.drop_nulls().unique(maintain_order=True))}
        texts = pl.Series(keys.name, [BREAK.join(map(self._text_of, each.split(BREAK))) for each in index], pl.String)
        return texts.gather(keys.replace_strict(index, default=None, return_dtype=pl.UInt32))

    def _text_of(self, key: str) -> str:
        stream, offset, length = self._places[key]
        stream.seek(offset)
        return stream.read(length).decode()
