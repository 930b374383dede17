"""One recording, step by step, for the commands that look inside it. It need not be valid."""

from dataclasses import dataclass
from pathlib import Path

from arcledger.read.inputs import Input
from arcledger.runtime.errors import UsageError
from arcledger.sources.origin import Origin
from arcledger.tables.database import Row, fetch
from arcledger.tables.findings import describe_finding
from arcledger.tables.ledger import Ledger


@dataclass
class Recording:
    item: Input
    game_id: str | None
    steps: list[Row]
    level_actions: list[int]  # Of its first run that went furthest.


def only_recording(ledger: Ledger, origin: Origin, path: Path) -> Recording:
    items = [item for item in origin.inputs if item.kind == "recording"]
    if len(items) != 1:
        raise UsageError(f"{path} holds {len(items)} recordings. Name the file of one.")
    (file,) = fetch(ledger.connection, "FROM in_files WHERE path = ?", items[0].path)
    if not file["steps"] or not file["is_whole"]:
        raise UsageError(
            "\n".join(describe_finding(row) for row in ledger.rows("findings") if row["path"] == file["path"])
        )
    ledger.build("runs")
    steps = fetch(
        ledger.connection, "SELECT in_lines.*, run FROM in_lines LEFT JOIN attempts USING (attempt) ORDER BY line"
    )
    furthest = fetch(ledger.connection, "FROM runs WHERE is_recorded ORDER BY levels_completed DESC, actions = 0, run")
    return Recording(items[0], file["game_id"], steps, furthest[0]["level_actions"] if furthest else [])
