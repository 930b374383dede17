"""Writing each counted action, with the boards before and after it, as Parquet."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from arcledger.analysis.boards import HOW_TO_RESTORE, boards_in
from arcledger.formats.frames import GRID_CELLS
from arcledger.formats.inputs import Input, Opener
from arcledger.runtime.advising import how_to_set
from arcledger.runtime.database import Connection, fetch, limit_memory
from arcledger.runtime.errors import LedgerError, UsageError
from arcledger.runtime.personal import public_text
from arcledger.runtime.terminal import count_of, progress
from arcledger.runtime.writing import MARK, replacing
from arcledger.sources.origin import Origin
from arcledger.tables.built import originals_of
from arcledger_schemas.tables import TABLES

_TABLES = ("recordings", "steps", "runs", "reconciliation")
_GROUP_ROWS = 512  # A row group is 4 MB of boards here, and a reader holds one at a time.
_WRITTEN_BY = b"written_by"
_REASONS = {
    "no frame": f"without frames. {HOW_TO_RESTORE}",
    "lost action": "that the writer logged without saying which action it was. Nothing can restore that.",
    "no opening": "with no board before, as the recording lacks its opening RESET.",
    "gap": "right after a line that is missing.",
    "short level": "on levels where the official card counts more actions than the recording has.",
}
# A correlated query looks a name up in `steps` first, and then in `runs`.
_CHOSEN_STEPS = """
    SELECT chosen.* FROM runs, LATERAL (
        SELECT steps.recording_hash, steps.line FROM steps
        WHERE steps.recording_hash = runs.recording_hash AND steps.run = runs.run AND ({condition}\n)
    ) AS chosen
"""
_LINES = "SELECT before_line, line FROM pairs WHERE recording_hash = ? AND left_out IS NULL ORDER BY line"
_FIELDS = """
    SELECT recording_hash, run, line, agent, game_id, level, action, x, y, effect, steps.state, thought
    FROM (FROM steps WHERE recording_hash = $1) AS steps
    SEMI JOIN (FROM pairs WHERE recording_hash = $1 AND left_out IS NULL) USING (line)
    JOIN runs USING (recording_hash, run)
    ORDER BY line
"""
_WITHOUT_STEPS = """
    SELECT
        count(*) FILTER (status = 'rejected') AS rejected,
        count(*) FILTER (status <> 'rejected') AS without_outcomes,
        (SELECT count(*) FROM runs WHERE NOT is_recorded AND actions > 0) AS unrecorded
    FROM recordings
    ANTI JOIN (FROM runs WHERE is_recorded) USING (recording_hash)
    WHERE copy_of IS NULL AND part_of IS NULL
"""


class Export(NamedTuple):
    transitions: int
    recordings: int
    notes: list[str]  # What was left out, and why.


def tables_for(condition: str | None) -> list[str]:
    """A condition may look into any other table with a subquery."""
    return [name for name in TABLES if name in _TABLES or name in (condition or "").lower()]


def is_export(file: Path) -> bool:
    try:
        with file.open("rb") as stream:
            about = pq.read_metadata(stream)
    except (pa.ArrowException, OSError):
        return False
    return bool((about.metadata or {}).get(_WRITTEN_BY) == MARK.encode())


def export_transitions(tables: Connection, origin: Origin, output: Path, condition: str | None = None) -> Export:
    """Writes nothing if there is no transition. `condition` is SQL on the columns of `steps` and `runs`."""
    limit_memory(tables)
    _choose_steps(tables, "true" if condition is None else condition)
    tables.execute(f"CREATE OR REPLACE TEMP TABLE pairs AS {Path(__file__).with_suffix('.sql').read_text('utf-8')}")
    query = "SELECT recording_hash, count(*) FROM pairs WHERE left_out IS NULL GROUP BY ALL"
    counts = dict(tables.execute(query).fetchall())
    if counts:
        originals = {sha256: item for sha256, item in originals_of(tables, origin, counts).items() if sha256 in counts}
        with replacing(output, output.parent) as draft:
            _write(_batches(tables, originals), draft)
    return Export(sum(counts.values()), len(counts), _left_out(tables))


def _choose_steps(tables: Connection, condition: str) -> None:
    try:
        duckdb.SQLExpression(condition)  # Refuses anything but one whole expression.
        tables.execute(f"CREATE OR REPLACE TEMP TABLE chosen_steps AS {_CHOSEN_STEPS.format(condition=condition)}")
    except (duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError) as error:
        reason = str(error).partition("\n\nLINE")[0]
        hint = '--where is a condition on the columns of steps and runs, such as "level <= runs.levels_completed".'
        raise UsageError(f"{reason}\n{hint}") from error


def _batches(tables: Connection, originals: dict[str, Input]) -> Iterator[pa.RecordBatch]:
    with progress("Exporting", len(originals)) as advance, Opener() as opener:
        # A compressed tar can only be read forwards.
        for sha256, item in sorted(originals.items(), key=lambda each: (each[1].source, each[1].tar_span or ())):
            pairs = _board_pairs(item, opener, tables.execute(_LINES, [sha256]).fetchall())
            for batch in tables.sql(_FIELDS, params=[sha256]).to_arrow_reader(_GROUP_ROWS):
                before, after = zip(*islice(pairs, len(batch)), strict=True)
                yield _public(batch).append_column("before", _column(before)).append_column("after", _column(after))
            advance()


def _public(batch: pa.RecordBatch) -> pa.RecordBatch:
    for name in ("agent", "thought"):
        encoded = batch[name].dictionary_encode()
        texts = pa.array(map(public_text, encoded.dictionary.to_pylist()), batch[name].type)
        batch = batch.set_column(batch.schema.get_field_index(name), name, texts.take(encoded.indices))
    return batch


def _board_pairs(item: Input, opener: Opener, lines: list[tuple[int, int]]) -> Iterator[tuple[bytes, bytes]]:
    """Holds a board only until its pair is made. Sessions can be interleaved, so several may be waiting."""
    before_of = {line: before_line for before_line, line in lines}
    wanted, held = set(before_of.values()), {}
    for line, board in boards_in(item, opener):
        if line in wanted:
            held[line] = board
        if line in before_of:
            if before_of[line] not in held:
                break
            yield held.pop(before_of.pop(line)), board
    if before_of:
        raise LedgerError(f"{item.path} changed while it was read. Export it again when nothing writes to it.")


def _column(boards: tuple[bytes, ...]) -> pa.FixedSizeListArray:
    cells = b"".join(boards)
    values = pa.Array.from_buffers(pa.uint8(), len(cells), [None, pa.py_buffer(cells)])
    return pa.FixedSizeListArray.from_arrays(values, GRID_CELLS)


def _write(batches: Iterator[pa.RecordBatch], file: Path) -> None:
    first = next(batches)
    pending = pa.Table.from_batches([first])
    # pyarrow carries the schema's metadata into a copy, and not the file's. So a copy never passes for an export.
    schema = first.schema.with_metadata({"rows": "transitions"})
    with file.open("wb") as sink, pq.ParquetWriter(sink, schema, compression="zstd") as writer:
        writer.add_key_value_metadata({_WRITTEN_BY: MARK})
        for batch in batches:
            pending = pa.concat_tables([pending, pa.Table.from_batches([batch])])
            if len(pending) >= _GROUP_ROWS:
                writer.write_table(pending.slice(0, _GROUP_ROWS))
                pending = pending.slice(_GROUP_ROWS)
        if len(pending):
            writer.write_table(pending)


def _left_out(tables: Connection) -> list[str]:
    query = """SELECT left_out, count(*), count(DISTINCT recording_hash) FROM pairs
        WHERE left_out IS NOT NULL GROUP BY ALL ORDER BY 2 DESC, 1"""
    notes = [
        f"Left out, in {count_of(recordings, 'recording')}: {count_of(actions, 'action')} {_REASONS[reason]}"
        for reason, actions, recordings in tables.execute(query).fetchall()
    ]
    (whole,) = fetch(tables, _WITHOUT_STEPS)
    if whole["rejected"]:
        notes.append(f"Left out: {count_of(whole['rejected'], 'rejected recording')}. `arcledger check` says why.")
    if whole["without_outcomes"]:
        lists = count_of(whole["without_outcomes"], "recording")
        notes.append(f"Left out: {lists} of actions only. To play them, {how_to_set('replay')}.")
    if whole["unrecorded"]:
        notes.append(f"Left out: {count_of(whole['unrecorded'], 'play')} known only from a card.")
    return notes
