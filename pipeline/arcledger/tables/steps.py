"""Writing `steps`. It is too large to build anew for every change, so it is a folder with a part for each bucket."""

from pathlib import Path

import polars as pl
from xxhash import xxh3_64_hexdigest

from arcledger.runtime.atomic import draft_in, publish
from arcledger.runtime.caches import PIPELINE
from arcledger.tables.database import Connection
from arcledger.tables.graph import lineage
from arcledger.tables.ledger import read_from
from arcledger.validate.buckets import digest_of, files_of, row_group_for
from arcledger_schemas.tables import TABLES
from arcledger_schemas.validated import KeptLine

FOLDER = "steps.parquet"

_SCHEMA = TABLES["steps"].polars_schema()
_KEY = ["recording_hash", "line"]
# The SQL decides these. The others are copied from the lines, so that DuckDB need not hold a model's thoughts.
_DECIDED = [name for name, dtype in _SCHEMA.items() if KeptLine.polars_schema().get(name) != dtype]


def write_steps(cursor: Connection, buckets: dict[Path, list[str]], folder: Path, earlier: Path | None) -> set[str]:
    """Writes the parts that `earlier` lacks, and returns the names of all.

    A part's name ends in a hash of its bytes and of all that it was made from, so a stale or damaged one is never kept.
    """
    folder.mkdir(parents=True)
    marks, names = _marks_of(cursor), set()
    for number, (lines, members) in enumerate(buckets.items()):
        recipe = repr((PIPELINE.key, lines.name, [marks.get(each) for each in members])) if earlier else ""
        bucket = lines.name.partition("-")[0] if earlier else f"{number:06}"
        if earlier and (kept := [f for f in earlier.glob(f"{bucket}-*") if f.name == _name(bucket, recipe, f)]):
            names.add(kept[0].name)
        elif not marks.keys().isdisjoint(members):
            with draft_in(folder) as draft:
                _write_part(cursor, lines, draft)
                names.add(name := _name(bucket, recipe, draft))
                publish(draft, folder / name)
    _SCHEMA.to_frame().write_parquet(folder / "none.parquet")  # So that the folder reads as a table in any case.
    return names or {"none.parquet"}


def _name(bucket: str, recipe: str, part: Path) -> str:
    return f"{bucket}-{xxh3_64_hexdigest((recipe + digest_of(part)).encode())}.parquet"


def _write_part(cursor: Connection, lines: Path, target: Path) -> None:
    read_from(cursor, "in_lines", [lines])
    decided = pl.DataFrame(cursor.sql(f"SELECT {', '.join(_KEY + _DECIDED)} FROM steps"))
    copied = pl.scan_parquet(lines, glob=False).drop(_DECIDED, strict=False)
    rows = copied.join(decided.lazy(), on=_KEY, maintain_order="left").select(_SCHEMA.names()).cast(_SCHEMA)
    stretches = pl.read_parquet(files_of(lines).stretches, glob=False)
    rows.sink_parquet(target, compression="zstd", compression_level=1, row_group_size=row_group_for(stretches))


def _marks_of(cursor: Connection) -> dict[str, int]:
    """For each counted recording, a hash of all that decides its rows besides its own lines."""
    read = {*lineage()["steps"], *lineage()["counted_lines"]} - {"counted_lines", "in_lines"}
    inputs = " UNION ALL ".join(f"SELECT recording_hash, hash(each) AS mark FROM {name} AS each" for name in read)
    query = f"SELECT recording_hash, hash(list(mark ORDER BY mark)) FROM ({inputs}) GROUP BY ALL"
    return dict(cursor.execute(query).fetchall())
