"""Recordings that have been read, kept by content so that none is read twice."""

import hashlib
import io
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

import msgspec
import polars as pl
from xxhash import xxh3_64, xxh3_64_hexdigest

from arcledger.runtime.atomic import replacing
from arcledger.validate.buckets import divide
from arcledger.validate.contents import Contents
from arcledger.validate.lines import Batch
from arcledger_schemas.validated import KeptLine, Stretch

_LINES, _STRETCHES = KeptLine.polars_schema(), Stretch.polars_schema()


class _Summary(msgspec.Struct):
    code: str  # The key of the code that did the reading.
    lines_digest: str
    contents: list[Contents]
    stretches: bytes  # As Parquet.


@dataclass(eq=False)
class _Shard:
    lines: Path
    summary: _Summary

    @property
    def files(self) -> tuple[Path, Path]:
        return self.lines, self.lines.with_suffix(".summary")


class Shards:
    """Pairs of files: the steps of some recordings as Parquet, and a summary of those recordings.

    The summary is written last and vouches for the steps, so a broken pair is simply read again. New pairs go into
    `folder`. Those in `others` are used where they are.
    """

    def __init__(self, folder: Path, code: str, others: Iterable[Path] = ()) -> None:
        self._folder, self._code = folder, code
        self._shard_of: dict[str, _Shard] = {}
        self.contents: dict[str, Contents] = {}
        self.joined: dict[tuple[str, ...], Contents] = {}
        self._sound: set[Path] = set()
        for file in (file for each in (*others, folder) for file in sorted(each.glob("*.summary"))):
            if file.stem not in {lines.stem for lines in self._sound} and (shard := self._open(file)):
                self._remember(shard)

    def _open(self, file: Path) -> _Shard | None:
        try:
            shard = _Shard(file.with_suffix(".parquet"), msgspec.msgpack.decode(file.read_bytes(), type=_Summary))
            is_sound = shard.summary.code == self._code and digest_of(shard.lines) == shard.summary.lines_digest
        except (OSError, msgspec.DecodeError):
            return None
        return shard if is_sound else None

    def _remember(self, shard: _Shard) -> None:
        self._sound.add(shard.lines)
        for item in shard.summary.contents:
            self.contents[str(item.sha256)], self._shard_of[str(item.sha256)] = item, shard
            if item.parts:
                self.joined[item.parts] = item

    def add(self, batch: Batch) -> None:
        """Keeps the recordings that are new."""
        new = {
            item.sha256: file
            for file, item in batch.contents.items()
            if item.sha256 and (item.parts or item.sha256 not in self.contents)
        }
        hashes = pl.col("file").replace_strict(list(new.values()), list(new), default=None, return_dtype=pl.String)

        def by_hash(rows: pl.DataFrame) -> pl.DataFrame:
            return rows.with_columns(recording_hash=hashes).drop_nulls("recording_hash")

        if new:
            contents = [batch.contents[file] for file in new.values()]
            self._write("batch", contents, by_hash(batch.lines), by_hash(batch.stretches))

    def _write(self, prefix: str, contents: list[Contents], lines: pl.DataFrame, stretches: pl.DataFrame) -> None:
        target, packed = self._folder / f"{self._name(prefix, contents)}.parquet", io.BytesIO()
        with replacing(target, self._folder) as draft:
            lines.select(_LINES.names()).rechunk().write_parquet(
                draft, compression="zstd", compression_level=1, statistics=False
            )
        stretches.select(_STRETCHES.names()).rechunk().write_parquet(packed, statistics=False)
        shard = _Shard(target, _Summary(self._code, digest_of(target), contents, packed.getvalue()))
        with replacing(shard.files[1], self._folder) as draft:
            draft.write_bytes(msgspec.msgpack.encode(shard.summary, order="deterministic"))
        self._remember(shard)

    def _name(self, prefix: str, contents: list[Contents]) -> str:
        members = [(item.sha256, item.parts) for item in contents]
        return f"{prefix}-{xxh3_64_hexdigest(msgspec.msgpack.encode((self._code, members)))}"

    def _grouped(self, hashes: Iterable[str]) -> dict[_Shard, list[str]]:
        groups = defaultdict(list)
        for sha256 in hashes:
            groups[self._shard_of[sha256]].append(sha256)
        return groups

    def line_files(self, hashes: Iterable[str]) -> list[Path]:
        """Parquet files that together hold each of these recordings once."""
        groups = self._grouped(hashes)
        wanted = {sha256 for group in groups.values() for sha256 in group}
        for shard, group in groups.items():
            if sum(item.sha256 in wanted for item in shard.summary.contents) > len(group):
                self._write("batch", [self.contents[each] for each in group], self.lines(group), self.stretches(group))
        return sorted(shard.lines for shard in self._grouped(wanted))

    def lines(self, hashes: Collection[str], columns: Iterable[str] = _LINES) -> pl.DataFrame:
        names = list(columns)
        parts = [
            pl.scan_parquet(shard.lines, glob=False).filter(pl.col("recording_hash").is_in(group)).select(names)
            for shard, group in self._grouped(hashes).items()
        ]
        return pl.concat([_LINES.to_frame().lazy().select(names), *parts], parallel=False).collect()

    def stretches(self, hashes: Collection[str]) -> pl.DataFrame:
        parts = [
            pl.scan_parquet(shard.summary.stretches).filter(pl.col("recording_hash").is_in(group))
            for shard, group in self._grouped(hashes).items()
        ]
        return pl.concat([_STRETCHES.to_frame().lazy(), *parts]).collect()

    def publish(self, hashes: Iterable[str], target: Path) -> None:
        """Makes `target` hold exactly these recordings, in files whose names and bytes depend on nothing else.

        Each goes into a bucket by its hash, so a new recording rewrites one bucket. The folder keeps a copy.
        """
        buckets = divide({sha256: self.contents[sha256].steps for sha256 in hashes})
        kept = set()
        target.mkdir(parents=True, exist_ok=True)
        for prefix, group in buckets.items():
            contents = [self.contents[sha256] for sha256 in group]
            name = f"{self._name(prefix, contents)}.parquet"
            if not {self._folder / name, target / name} & self._sound:
                lines = self.lines(group).sort("recording_hash", "line")
                self._write(prefix, contents, lines, self.stretches(group).sort("recording_hash", "first_line"))
            is_published = target / name in self._sound
            have, lack = (target, self._folder) if is_published else (self._folder, target)
            for file in (name, name.replace(".parquet", ".summary")):
                kept.add(file)
                if not (is_published and (lack / file).exists()):
                    with replacing(lack / file, self._folder) as draft:
                        shutil.copyfile(have / file, draft)
        for path in (*self._folder.iterdir(), *target.iterdir()):
            if path.name not in kept:
                path.unlink()


def digest_of(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, xxh3_64).hexdigest()
