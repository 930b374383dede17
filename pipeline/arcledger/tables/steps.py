"""Writing `steps`. It can outgrow memory, so it is a folder with a part for each bucket."""

import shutil
from pathlib import Path

import polars as pl
from xxhash import xxh3_64_hexdigest

from arcledger.runtime.caches import PIPELINE
from arcledger.runtime.writing import draft_in, publish
from arcledger.tables.ledger import Ledger, read_from
from arcledger.tables.models import check_rows, key_of, sql_types
from arcledger.validate.buckets import LINES, digest_of, files_of, row_group_for
from arcledger_schemas.tables import TABLES

FOLDER = "steps.parquet"

_ROW_GROUPS_CHECKED_AT_ONCE = 16
_FILLED_IN = ("output_tokens", "total_tokens")  # The lines have these columns, but the SQL adds to them.
# All that decides a recording's steps besides its lines. DuckDB gives a row a hash, and a sum of those has no order.
_MARKS = """
    SELECT recording_hash, sum(mark)::TEXT
    FROM (
        SELECT recording_hash, hash(attempts) AS mark FROM attempts
        UNION ALL SELECT recording_hash, hash(counted_plays) FROM counted_plays
        UNION ALL SELECT recording_hash, hash(history_tokens) FROM history_tokens
    )
    GROUP BY recording_hash
"""


def write_steps(ledger: Ledger, tables: Path, earlier: Path | None = None) -> None:
    """A part is copied from the `earlier` tables if it would come out the same.

    Its name ends in a hash of its bytes and of all that it was made from, so a stale or damaged one is never taken.
    """
    ledger.build("steps")
    (folder := tables / FOLDER).mkdir(parents=True)
    marks = dict(ledger.connection.execute(_MARKS).fetchall())
    for lines in ledger.validated.lines:
        stretches = pl.read_parquet(
            files_of(lines).stretches, columns=["recording_hash", "played", "text_bytes"], glob=False
        )
        if not (recordings := sorted(marks.keys() & set(stretches["recording_hash"].unique()))):
            continue
        recipe = repr([PIPELINE.key, *((each, marks[each]) for each in recordings)])
        candidates = (earlier / FOLDER).glob(f"{lines.name.removesuffix(LINES)}-*") if earlier else ()
        if same := next(
            (file for file in candidates if file.is_file() and file.name == _name(lines, recipe, file)), None
        ):
            shutil.copyfile(same, folder / same.name)
            continue
        with draft_in(folder) as draft:
            _write_part(ledger, lines, row_group_for(stretches), draft)
            publish(draft, folder / _name(lines, recipe, draft))
    if not any(folder.iterdir()):  # So that the folder reads as a table in any case.
        TABLES["steps"].polars_schema().to_frame().write_parquet(folder / "none.parquet")


def _name(lines: Path, recipe: str, part: Path) -> str:
    return f"{lines.name.removesuffix(LINES)}-{xxh3_64_hexdigest((recipe + digest_of(part)).encode())}.parquet"


def _write_part(ledger: Ledger, lines: Path, row_group: int, target: Path) -> None:
    """Most columns are copied from the lines, so that DuckDB need not hold a model's thoughts."""
    schema, key = TABLES["steps"].polars_schema(), key_of("steps")
    copied = pl.scan_parquet(lines, glob=False)
    at_hand = copied.collect_schema()
    others = [name for name, dtype in schema.items() if at_hand.get(name) != dtype or name in _FILLED_IN]
    with ledger.connection.cursor() as cursor:
        read_from(cursor, "in_lines", [lines])
        columns = ", ".join(f"{name}::{sql_types('steps')[name]} AS {name}" for name in key + others)
        decided = pl.DataFrame(cursor.sql(f"SELECT {columns} FROM steps"))
    rows = copied.drop(others, strict=False).join(decided.lazy(), on=key, maintain_order="left").select(schema.names())
    rows.sink_parquet(target, compression="zstd", compression_level=1, row_group_size=row_group)
    at_once = row_group * _ROW_GROUPS_CHECKED_AT_ONCE
    for start in range(0, len(decided), at_once):
        check_rows("steps", pl.scan_parquet(target, glob=False).slice(start, at_once).collect())
