"""The Duck harness: flat events with no timestamp, guid or game id."""

import re

from arcledger.read.writers.base import Document, Writer
from arcledger_schemas.domain import RESET

_NAME = "duck"
_CLICK = re.compile(r"MOUSE\(row=(-?\d{1,9}),\s*col=(-?\d{1,9})\)")


def _is_event(line: Document) -> bool:
    return line.get("type") in ("initial", "action", "analysis") and ("board" in line or "action_num" in line)


def _to_step(event: Document) -> Document | None:
    if event["type"] == "analysis":
        return None
    click = _CLICK.fullmatch(str(event.get("action_display")))
    action = {
        "id": RESET if event["type"] == "initial" else event.get("action_name"),
        "data": {"x": int(click[2]), "y": int(click[1])} if click else {},
    }
    frame = [event["board"]] if "board" in event else None
    return {"data": {"state": event.get("state"), "score": event.get("score"), "action_input": action, "frame": frame}}


WRITER = Writer(_NAME, lambda traits, _name: _NAME in traits.dialects, owns_line=_is_event, to_step=_to_step)
