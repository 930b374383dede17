"""Writing `steps`. It is too large to build anew for every change, so it is a folder with a part for each bucket."""

from pathlib import Path
from typing import NamedTuple

import polars as pl
from xxhash import xxh3_64_hexdigest

from arcledger.runtime.atomic import draft_in, publish
from arcledger.runtime.caches import PIPELINE
from arcledger.tables.database import Connection
from arcledger.tables.graph import lineage
from arcledger.tables.ledger import Ledger, read_from
from arcledger.validate.buckets import digest_of, files_of, row_group_for
from arcledger.validate.shapes import Shape

FOLDER = "steps.parquet"

_KEY = ["recording_hash", "line"]


class Part(NamedTuple):
    lines: Path
    mark: int  # A hash of all that decides its rows besides those lines.


def plan_parts(ledger: Ledger) -> list[Part]:
    """One for each bucket that has a counted recording."""
    ledger.build("steps")
    inputs = sorted({*lineage()["steps"], *lineage()["counted_lines"]} - {"counted_lines", "in_lines"})
    query = f"""
        SELECT bucket, hash(sum(hash(recording_hash, mark)))
        FROM ({ledger.marks_of(inputs)})
        JOIN in_buckets USING (recording_hash)
        SEMI JOIN counted_plays USING (recording_hash)
        GROUP BY bucket
        ORDER BY bucket
    """
    files = list(ledger.validated.lines)
    return [Part(files[bucket], mark) for bucket, mark in ledger.connection.execute(query).fetchall()]


def write_steps(cursor: Connection, shape: Shape, parts: list[Part], tables: Path, earlier: Path | None) -> set[str]:
    """Writes the parts that the `earlier` tables lack, and returns the names of all.

    A part's name ends in a hash of its bytes and of all that it was made from, so a stale or damaged one is never kept.
    """
    (folder := tables / FOLDER).mkdir(parents=True)
    nulls = ", ".join(f'NULL::{sql_type} AS "{name}"' for name, sql_type in shape.types.items())
    no_rows, names = pl.DataFrame(cursor.sql(f"SELECT {nulls} LIMIT 0")), set()
    for number, (lines, mark) in enumerate(parts):
        recipe = repr((PIPELINE.key, lines.name, mark)) if earlier else ""
        bucket = lines.name.partition("-")[0] if earlier else f"{number:06}"
        candidates = (earlier / FOLDER).glob(f"{bucket}-*") if earlier else ()
        if not (name := next((file.name for file in candidates if file.name == _name(bucket, recipe, file)), None)):
            with draft_in(folder) as draft:
                _write_part(cursor, lines, no_rows.schema, draft)
                publish(draft, folder / (name := _name(bucket, recipe, draft)))
        names.add(name)
    no_rows.write_parquet(folder / "none.parquet")  # So that the folder reads as a table in any case.
    return names or {"none.parquet"}


def _name(bucket: str, recipe: str, part: Path) -> str:
    return f"{bucket}-{xxh3_64_hexdigest((recipe + digest_of(part)).encode())}.parquet"


def _write_part(cursor: Connection, lines: Path, schema: pl.Schema, target: Path) -> None:
    """Most columns are copied from the lines, so that DuckDB need not hold a model's thoughts."""
    read_from(cursor, "in_lines", [lines])
    copied = pl.scan_parquet(lines, glob=False)
    at_hand = copied.collect_schema()
    others = [name for name, dtype in schema.items() if at_hand.get(name) != dtype]
    decided = pl.DataFrame(cursor.sql(f"SELECT {', '.join(_KEY + others)} FROM steps")).lazy()
    rows = copied.drop(others, strict=False).join(decided, on=_KEY, maintain_order="left")
    rows = rows.select(schema.names()).cast(schema)
    group = row_group_for(pl.read_parquet(files_of(lines).stretches, columns=["played", "text_bytes"], glob=False))
    rows.sink_parquet(target, compression="zstd", compression_level=1, row_group_size=group)
