"""Where a recording that the engine wrote goes, what it may replace, and the mark that it inherits."""

import itertools
import re
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

from arcledger.formats.inputs import Input, Opener
from arcledger.replay.judgements import Judgement
from arcledger.runtime.errors import UsageError
from arcledger.runtime.writing import publish, refuse_foreign_file

_FRAME = b',"frame":'  # The last field of each line that the engine writes.


class OutputNames:
    """The toolkit's layout. Each scorecard keeps a folder of its own, or passes would merge into their best of N."""

    def __init__(self, output: Path, scorecard_ids: Iterable[str], inputs: Iterable[Input]) -> None:
        if output.is_file():
            raise UsageError(f"{output} is a file. --output names the folder to write into.")
        self._taken = {Path(item.file).resolve() for item in inputs}
        self._lock = threading.Lock()
        self._folders: dict[str, Path] = {}
        used = set()
        for scorecard_id in sorted(set(scorecard_ids)):
            name = "/".join(_safe(part) for part in scorecard_id.split("/") if part) or "_"
            name = next(each for each in _numbered(name, "-") if each.casefold() not in used)
            used.add(name.casefold())
            self._folders[scorecard_id] = output / name

    def take(self, scorecard_id: str, judgement: Judgement) -> Path:
        """A name that overwrites neither an input nor another result."""
        game_id, guid = _safe(judgement.fits_game_id or ""), _safe(judgement.guid or "")
        names = (self._folders[scorecard_id] / f"{start}-{guid}.jsonl" for start in _numbered(game_id, "-restored"))
        with self._lock:
            target = next(name for name in names if name.resolve() not in self._taken)
            self._taken.add(target.resolve())
        return target


def publish_recording(draft: Path, target: Path, *, force: bool) -> None:
    refuse_foreign_file(target, lambda file: _is_derived(file) or _is_restored_again(file, draft), force=force)
    publish(draft, target)


def _is_derived(file: Path) -> bool:
    with file.open("rb") as lines, suppress(msgspec.DecodeError, UnicodeError):
        return "from" in msgspec.json.decode(lines.readline(), type=_Marked).derived
    return False


def _is_restored_again(file: Path, draft: Path) -> bool:
    """A restored recording has the toolkit's fields and no mark, so it is known by being the start of the new one."""
    with file.open("rb") as old, draft.open("rb") as new:
        # A game's animations can differ from one replay to the next.
        return all(line.rsplit(_FRAME, 1)[0] == new.readline().rsplit(_FRAME, 1)[0] for line in old)


def _safe(text: str) -> str:
    return re.sub(r"[^\w-]", "_", text)[:100]


def _numbered(name: str, separator: str) -> Iterable[str]:
    return (f"{name}{separator}{number}" if number else name for number in itertools.count())


class _Marked(msgspec.Struct):
    derived: dict[str, object]


def mark_in(item: Input) -> bytes | None:
    """The JSON that marks a file as derived."""
    with Opener() as opener:
        for _, block in opener.jsonl(item):
            for line in block.splitlines():
                with suppress(msgspec.DecodeError, UnicodeError):
                    return msgspec.json.encode(msgspec.json.decode(line, type=_Marked).derived)
    return None
