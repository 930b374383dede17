"""Keeping a project's `steps` up to date. It is the one table that is too large to build anew for every change."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import msgspec
import polars as pl
from xxhash import xxh3_64_hexdigest

from arcledger.runtime.atomic import replacing
from arcledger.runtime.memo import Memo
from arcledger.tables.database import parquet
from arcledger.tables.graph import lineage
from arcledger.tables.ledger import Ledger
from arcledger.tables.parquet import concatenate, row_group_for, write_steps, write_table
from arcledger.tables.publish import describe_table
from arcledger.validate.buckets import by_file
from arcledger.validate.shards import digest_of

_MEMO = "published.msgpack"
# Past this, joining the parts and building the other tables together would take over a gigabyte.
_MOST_STEPS_JOINED_ASIDE = 5_000_000

# For each recording, a hash of all that decides its rows besides its own lines.
type Marks = dict[str, int]


class _Published(msgspec.Struct):
    digest: str
    marks: Marks


class Steps:
    """The table in parts, one for each bucket of recordings. A part is built again only when its marks change."""

    def __init__(self, ledger: Ledger, cache: Path) -> None:
        self._ledger, self._cache = ledger, cache
        self._marks = _marks_of(ledger)
        self._published = Memo(cache / _MEMO, dict[str, _Published])
        self._stretches = ledger.validated.tables["stretches"]
        self._buckets = by_file(self._marks, ledger.validated.lines)
        self._parts = {
            bucket: cache / f"{_name_for({each: self._marks[each] for each in group})}.parquet"
            for bucket, group in self._buckets.items()
        }
        for stale in set(cache.iterdir()) - {*self._parts.values(), cache / _MEMO}:
            stale.unlink()

    def held_by(self, file: Path) -> Marks:
        """What the last build wrote into the file. Nothing, if a checkout or a person has changed it since."""
        last = self._published.known.get(file.name)
        return last.marks if last and file.exists() and digest_of(file) == last.digest else {}

    def note_published(self, file: Path) -> None:
        self._published.save(self._published.known | {file.name: _Published(digest_of(file), self._marks)})

    @contextmanager
    def updating_parquet(self, target: Path, scratch: Path) -> Iterator[None]:
        """The parts are joined on another core while the block runs, and the file is replaced after it."""
        if not self._marks:
            yield
            write_table(self._ledger, "steps", target, scratch)
        elif self.held_by(target) == self._marks:
            yield
        else:
            parts = [self._part(bucket) for bucket in self._parts]
            with replacing(target, scratch) as draft, ThreadPoolExecutor() as pool:
                joining = pool.submit(concatenate, parts, draft, row_group_for(self._stretches))
                if int(self._stretches["played"].sum()) > _MOST_STEPS_JOINED_ASIDE:
                    joining.result()
                yield
                joining.result()
            self.note_published(target)

    def update_table(self, held: Marks) -> None:
        """Brings `steps` of the attached database `published` from what it holds to what it should."""
        execute = self._ledger.connection.execute
        if not held:
            execute(f"CREATE TABLE published.steps AS {self._ledger.query('steps')} LIMIT 0")
            execute(describe_table("steps", "published"))
        if stale := [recording for recording, mark in held.items() if self._marks.get(recording) != mark]:
            execute("DELETE FROM published.steps WHERE recording_hash IN (SELECT unnest(?))", [stale])
        if fresh := [recording for recording, mark in self._marks.items() if held.get(recording) != mark]:
            rows = parquet([self._part(bucket) for bucket in by_file(fresh, self._ledger.validated.lines)])
            if held:
                execute(f"INSERT INTO published.steps FROM {rows} WHERE list_contains(?, recording_hash)", [fresh])
            else:
                execute(f"INSERT INTO published.steps FROM {rows}")

    def _part(self, bucket: Path) -> Path:
        if not (part := self._parts[bucket]).exists():
            with self._ledger.lines_from([bucket]):
                stretches = self._stretches.filter(pl.col("recording_hash").is_in(self._buckets[bucket]))
                write_steps(self._ledger, stretches, part, self._cache)
        return part


def _name_for(marks: Marks) -> str:
    return xxh3_64_hexdigest(repr(marks).encode())


def _marks_of(ledger: Ledger) -> Marks:
    ledger.build("steps")
    inputs = " UNION ALL ".join(
        f"SELECT recording_hash, hash(each) AS mark FROM {name} AS each"
        for name in lineage()["steps"]
        if name != "in_lines"
    )
    query = f"SELECT recording_hash, hash(list(mark ORDER BY mark)) FROM ({inputs}) GROUP BY ALL ORDER BY ALL"
    return dict(ledger.connection.execute(query).fetchall())
