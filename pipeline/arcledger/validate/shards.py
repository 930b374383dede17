"""Recordings that have been read, kept by content so that none is read twice."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import polars as pl
from xxhash import xxh3_64_hexdigest

from arcledger.read.texts import Texts
from arcledger.runtime.memo import memorise, recall
from arcledger.runtime.writing import replacing
from arcledger.sameness.sessions import COMPARED
from arcledger.validate.buckets import LINES, digest_of, divide, files_of, row_group_for
from arcledger.validate.contents import Contents
from arcledger.validate.line_checks import Batch
from arcledger_schemas.validated import KeptLine, Stretch

_FOR_COMPARING = ("recording_hash", "line", "guid", "timestamp", "is_ignored", *COMPARED)
_LINES, _STRETCHES = KeptLine.polars_schema(), Stretch.polars_schema()
_BATCH = "batch"  # A shard that lasts only until its recordings are in their buckets, or the command ends.
_TEXT_BYTES_A_STEP = 250  # So much text weighs on memory as a step does.


class _Summary(msgspec.Struct):
    code: str  # The key of the code that did the reading.
    digests: list[str]  # Of the lines and the stretches.
    contents: list[Contents]


@dataclass(eq=False)
class _Shard:
    lines: Path
    stretches: Path
    contents: list[Contents]


class Shards:
    """Each is three files: the steps of some recordings, their stretches, and a summary of those recordings.

    The summary is written last and vouches for the others, so a broken shard is simply read again. New shards go into
    `folder`. Those in `others` are used where they are.
    """

    def __init__(self, folder: Path, code: str, others: Iterable[Path] = ()) -> None:
        self._folder, self._code = folder, code
        self._shard_of: dict[str, _Shard] = {}
        self.contents: dict[str, Contents] = {}
        self.joined: dict[tuple[str, ...], Contents] = {}
        self._sound: dict[str, Path] = {}
        for file in (file for each in (*others, folder) for file in sorted(each.glob(f"*{LINES}"))):
            if file.name not in self._sound and (shard := self._open(file)):
                self._remember(shard)

    def _open(self, file: Path) -> _Shard | None:
        lines, stretches, summary_file = files_of(file)
        if not (summary := recall(summary_file, _Summary)) or summary.code != self._code:
            return None
        is_sound = stretches.exists() and summary.digests == [digest_of(lines), digest_of(stretches)]
        return _Shard(lines, stretches, summary.contents) if is_sound else None

    def _remember(self, shard: _Shard) -> None:
        self._sound[shard.lines.name] = shard.lines
        for item in shard.contents:
            self.contents[str(item.sha256)], self._shard_of[str(item.sha256)] = item, shard
            if item.parts:
                self.joined[item.parts] = item

    def add(self, batch: Batch, texts: Texts) -> None:
        """Keeps the recordings that are new."""
        new = {
            item.sha256: file
            for file, item in batch.contents.items()
            if item.sha256 and (item.parts or not self._has(item))
        }
        hashes = pl.col("file").replace_strict(list(new.values()), list(new), default=None, return_dtype=pl.String)

        def by_hash(rows: pl.DataFrame) -> pl.DataFrame:
            return rows.with_columns(recording_hash=hashes).drop_nulls("recording_hash")

        if new:
            contents = [batch.contents[file] for file in new.values()]
            lines, stretches = by_hash(batch.lines), by_hash(batch.stretches)
            if len(contents) < sum(len(each.sessions) for each in contents):
                lines = lines.sort("file", "line")  # The sessions of one file come apart in a batch.
            lines = lines.select(_LINES.names()).rechunk()
            steps = texts.streamed(lines, row_group_for(stretches))
            self._write(_BATCH, contents, steps, stretches)

    def _has(self, item: Contents) -> bool:
        kept = self.contents.get(str(item.sha256))
        return kept is not None and kept.played_hash == item.played_hash

    def _write(self, prefix: str, contents: list[Contents], lines: pl.LazyFrame, stretches: pl.DataFrame) -> None:
        files = files_of(self._folder / self._name(prefix, contents))
        with replacing(files.lines, self._folder) as draft:
            packing: dict[str, Any] = {"compression": "lz4"} if prefix == _BATCH else {"compression_level": 1}
            lines.sink_parquet(draft, **packing, statistics=False, row_group_size=row_group_for(stretches))
        with replacing(files.stretches, self._folder) as draft:
            stretches.select(_STRETCHES.names()).rechunk().write_parquet(draft, compression_level=1)
        summary = _Summary(self._code, [digest_of(files.lines), digest_of(files.stretches)], contents)
        memorise(files.summary, summary)
        self._remember(_Shard(files.lines, files.stretches, contents))

    def _copy(self, prefix: str, hashes: list[str]) -> None:
        """Writes these recordings as a shard of their own. One alone may be of any size, and needs no sorting."""
        lines = self._scan(hashes, "lines", _LINES)
        stretches = self._scan(hashes, "stretches", _STRETCHES).sort("recording_hash", "first_line").collect()
        lines = lines.sort("recording_hash", "line").collect().rechunk().lazy() if len(hashes) > 1 else lines
        self._write(prefix, [self.contents[each] for each in hashes], lines, stretches)

    def _name(self, prefix: str, contents: list[Contents]) -> str:
        members = [(item.sha256, item.parts, item.played_hash) for item in contents]
        return f"{prefix}-{xxh3_64_hexdigest(msgspec.msgpack.encode((self._code, members)))}{LINES}"

    def _grouped(self, hashes: Iterable[str]) -> dict[_Shard, list[str]]:
        groups = defaultdict(list)
        for sha256 in hashes:
            groups[self._shard_of[sha256]].append(sha256)
        return groups

    def _divided(self, hashes: Iterable[str]) -> dict[str, list[str]]:
        found = self.contents
        return divide({each: found[each].steps + found[each].text_bytes // _TEXT_BYTES_A_STEP for each in hashes})

    def _scan(self, hashes: Iterable[str], kind: str, schema: pl.Schema) -> pl.LazyFrame:
        parts = [
            pl.scan_parquet(getattr(shard, kind), glob=False).filter(pl.col("recording_hash").is_in(group))
            for shard, group in self._grouped(hashes).items()
        ]
        return pl.concat(parts or [schema.to_frame().lazy()], parallel=False)

    def for_comparing(self, hashes: Collection[str]) -> pl.DataFrame:
        """As much of each step as tells a play's copies and parts from one another."""
        return self._scan(hashes, "lines", _LINES).select(_FOR_COMPARING).collect()

    def line_files(self, hashes: Collection[str]) -> list[Path]:
        """Files that together hold each of these recordings once."""
        for shard, group in self._grouped(hashes).items():
            if sum(item.sha256 in hashes for item in shard.contents) > len(group):
                for members in self._divided(group).values():
                    self._copy(_BATCH, members)
        return sorted(shard.lines for shard in self._grouped(hashes))

    def buckets(self, hashes: Iterable[str]) -> list[Path]:
        """Files that hold exactly these recordings, and whose names and bytes depend on nothing else.

        Each recording goes into a bucket by its hash, so a new one rewrites one bucket.
        """
        files = []
        for prefix, group in self._divided(hashes).items():
            if (name := self._name(prefix, [self.contents[sha256] for sha256 in group])) not in self._sound:
                self._copy(prefix, group)
            files.append(self._sound[name])
        return files
