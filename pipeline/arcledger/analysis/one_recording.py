"""One recording, step by step, for the commands that look inside it. It need not be valid."""

from dataclasses import dataclass
from pathlib import Path

from arcledger.runtime.database import Row, fetch
from arcledger.runtime.errors import UsageError
from arcledger.runtime.filenames import ARCHIVE, is_of_file
from arcledger.tables.finding_texts import describe_finding
from arcledger.tables.ledger import Ledger

# A rejected file has no attempts, so none of its RESETs is known to begin a run.
_STEPS = """
    SELECT * REPLACE (coalesce(is_counted, true) AS is_counted) FROM counted_lines
    WHERE recording_hash = ? ORDER BY line
"""
_RUNS = """
    SELECT steps_run AS run, level_actions FROM runs WHERE is_recorded AND recording_hash = ? AND run = steps_run
    ORDER BY levels_completed DESC, actions = 0, run
"""


@dataclass
class Recording:
    path: str
    game_id: str | None
    steps: list[Row]
    runs: list[Row]  # The first that went furthest leads, unless one was asked for. A rejected file has none.


def holder_of(name: str) -> Path | None:
    """The file on disk that a path in the tables leads into: itself, an archive, or a file of several plays."""
    for path in (Path(name), Path(name.rpartition("#")[0] or name)):
        if path.exists():
            return path
        if archive := next((each for each in path.parents if ARCHIVE.search(each.name) and each.is_file()), None):
            return archive
    return None


def recording_at(ledger: Ledger, name: str, line: int | None = None, run: int | None = None) -> Recording:
    """The only recording that was read, or the one with this path. A line or a number chooses one of its runs."""
    files = fetch(ledger.connection, "FROM in_files WHERE NOT is_card")
    if not Path(name).exists():
        files = [file for file in files if is_of_file(file["path"], str(Path(name)))]
    if len(files) != 1:
        such_as = f", such as {files[0]['path']}" if files else ""
        raise UsageError(f"{name} holds {len(files) or 'no'} recordings. Name one{such_as}.")
    recording = _recording(ledger, files[0])
    if line is not None:
        if not (step := next((step for step in recording.steps if step["line"] == line), None)):
            raise UsageError(f"{name} has no step on line {line}. Its last is on line {recording.steps[-1]['line']}.")
        run = step["run"]
    if run is not None:
        recording.runs = [each for each in recording.runs if each["run"] == run]
    return recording


def _recording(ledger: Ledger, file: Row) -> Recording:
    if not file["steps"] or not file["is_whole"]:
        raise UsageError(
            "\n".join(describe_finding(row) for row in ledger.rows("findings") if row["path"] == file["path"])
        )
    ledger.build("runs")
    ledger.build("counted_lines")
    steps, runs = (fetch(ledger.connection, query, file["recording_hash"]) for query in (_STEPS, _RUNS))
    return Recording(file["path"], file["game_id"], steps, runs)
