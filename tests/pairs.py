"""Transitions, as a plain JSON loop reads them and as an export holds them."""

import json

import pyarrow.parquet as pq
from xopen import xopen


def plain_loop(file):
    """Line, action, click and boards of each counted action in a toolkit recording."""
    board = None
    with xopen(file) as lines:
        for number, line in enumerate(lines, 1):
            data = json.loads(line)["data"]
            if data["frame"]:
                before, board = board, bytes(cell for row in data["frame"][-1] for cell in row)
                if number > 1 and not data["full_reset"]:
                    click = data["action_input"]["data"] if data["action_input"]["id"] == "ACTION6" else {}
                    yield number, data["action_input"]["id"], click.get("x"), click.get("y"), before, board


def rows_of(file):
    for batch in pq.ParquetFile(file).iter_batches(256):
        boards = [batch[name].flatten().to_numpy().reshape(-1, 4096) for name in ("before", "after")]
        for row, before, after in zip(batch.drop_columns(["before", "after"]).to_pylist(), *boards, strict=True):
            yield row | {"before": before.tobytes(), "after": after.tobytes()}


def essence(rows):
    return [tuple(row[key] for key in ("line", "action", "x", "y", "before", "after")) for row in rows]
