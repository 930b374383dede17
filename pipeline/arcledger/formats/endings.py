"""What each writer's words say of how a play ended."""

import re

CRASHED, LOST_MODEL = "crashed", "lost_model"

_DUCK_STATES = {
    **{name: name for name in ("won", "gave_up", "cancelled", CRASHED, "playing")},
    "not_started": "cancelled",
}
_DUCK_USUAL_NOTE = re.compile(r"tokens=\d+")
# A note that outweighs the state. The second is from a widely copied fork, which then says that the play gave up.
_DUCK_FAILURES = {
    re.compile(r"^error:"): CRASHED,
    re.compile(r"\banalyzer failed \d+ times consecutively"): LOST_MODEL,
}


def duck_ending(state: object, note: object) -> tuple[str | None, str | None]:
    """The ending, and the note if it is not the usual one."""
    text = note.strip() if isinstance(note, str) else ""
    failure = next((ending for words, ending in _DUCK_FAILURES.items() if words.search(text)), None)
    ending = _DUCK_STATES.get(str(state))
    return ending if ending == "won" else failure or ending, None if _DUCK_USUAL_NOTE.fullmatch(text) else text or None
