"""Writing a table as Parquet. The same rows in the same order give the same bytes."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import polars as pl

from arcledger.runtime.atomic import draft_in, replacing
from arcledger.tables.database import literal
from arcledger.tables.ledger import Ledger

# DuckDB sorts and writes 122,880 rows at a time, which would take gigabytes with a model's thoughts in them.
_ROW_GROUPS = (122_880, 16_384, 2_048)
_ROW_GROUP_TEXT_BYTES = 16 * 2**20
_SORTED_TEXT_BYTES = 96 * 2**20


def write_table(ledger: Ledger, table: str, target: Path, scratch: Path) -> None:
    if table == "steps":
        return write_steps(ledger, ledger.validated.tables["stretches"], target, scratch)
    with replacing(target, scratch) as draft:
        return _copy(ledger, ledger.query(table), draft, _ROW_GROUPS[0])


def write_steps(ledger: Ledger, stretches: pl.DataFrame, target: Path, scratch: Path) -> None:
    """`stretches` are those of the recordings that `steps` has. They tell how to slice it so that each sort fits."""
    slices = (
        stretches.group_by("recording_hash")
        .agg(pl.sum("text_bytes"))
        .sort("recording_hash")
        .group_by(pl.col("text_bytes").cum_sum() // _SORTED_TEXT_BYTES, maintain_order=True)
        .agg(low=pl.first("recording_hash"), high=pl.last("recording_hash"))
    )
    rows = row_group_for(stretches)
    with replacing(target, scratch) as draft, ExitStack() as drafts:
        if len(slices) <= 1:
            return _copy(ledger, ledger.query("steps"), draft, rows)
        pieces = [drafts.enter_context(draft_in(scratch)) for _ in range(len(slices))]
        for piece, (_, low, high) in zip(pieces, slices.iter_rows(), strict=True):
            _copy(ledger, ledger.query("steps", f"recording_hash BETWEEN '{low}' AND '{high}'"), piece, rows)
        return concatenate(pieces, draft, rows)


def row_group_for(stretches: pl.DataFrame) -> int:
    per_step = int(stretches["text_bytes"].sum()) / max(1, int(stretches["played"].sum()))
    return next((rows for rows in _ROW_GROUPS if rows * per_step <= _ROW_GROUP_TEXT_BYTES), _ROW_GROUPS[-1])


def concatenate(files: Sequence[Path], target: Path, row_group: int) -> None:
    """Polars copies rows in a third of the time that DuckDB takes."""
    rows = pl.scan_parquet(list(files), glob=False, hive_partitioning=False)
    rows.sink_parquet(target, compression="zstd", compression_level=1, row_group_size=row_group)


def _copy(ledger: Ledger, query: str, target: Path, row_group: int) -> None:
    options = f"FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE {row_group}"
    ledger.connection.execute(f"COPY ({query}) TO {literal(target)} ({options})")
