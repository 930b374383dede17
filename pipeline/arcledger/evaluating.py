"""Recording an evaluation so that its files state its agent, settings, commit and end."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import cache
from http import HTTPStatus
from pathlib import Path
from typing import Any

from locket import LockError, lock_file

from arcledger.project.agent_code import Code, running_code
from arcledger.runtime.credentials import random_tokens, tokens_in_environment, tokens_named_in, without_credentials
from arcledger.runtime.errors import UsageError
from arcledger.runtime.filenames import EVALUATION
from arcledger.runtime.terminal import say
from arcledger.runtime.token_marks import mark_of
from arcledger.runtime.writing import replacing

type _Path = str | os.PathLike[str]
type _Document = dict[str, Any]

_OPAQUE_BYTES = 16 * 1024  # What a server takes.
_RUNNING = ".running"  # Locked for as long as the block lasts.
_OF_ONE_AGENT = ("agent", "settings", "tags", *Code._fields)


@contextmanager
def evaluation(
    arcade: Any,
    *,
    agent: str,
    settings: Mapping[str, Any] | None = None,
    code: _Path | Iterable[_Path] = (),
    tags: Iterable[str] | None = None,
    note: str | None = None,
    resume: bool = False,
) -> Iterator[str]:
    """Opens a scorecard on the toolkit's `Arcade`, and gives its id. However the block ends, its card is saved.

    `code` is the agent's file or folder, or several. By default it is the repository, less the ledger's own files.
    With `resume`, this is one pass with the unfinished evaluations that have its agent, settings and code.
    """
    paths = [code] if isinstance(code, str | os.PathLike) else _listed(code)
    tags = None if tags is None else _listed(tags)
    _check(arcade, agent, settings, paths, tags, note, resume)
    recordings, tokens = Path(arcade.recordings_dir).absolute(), tokens_in_environment()
    tokens |= (arcades_key := random_tokens([str(arcade.arc_api_key or "").encode()]))

    def blanked(document: object) -> bytes:
        return without_credentials(json.dumps(document, indent=2).encode(), "scorecard", tokens)

    given = _as_json(settings or {})
    public = json.loads(blanked(given))  # They go to the server too.
    # A thought may repeat what is hidden here, and a mark lets a reader find it there.
    hidden = arcades_key | tokens_named_in(json.dumps(given).encode(), "scorecard")
    hidden |= {token for token in tokens if token in json.dumps(given).encode()}
    found = running_code(list(map(Path, paths)), [recordings, Path(arcade.environments_dir or recordings)])
    if found == Code():
        _say_once(
            "nothing identifies the agent's code, so all versions of it are one agent. Give its files as `code=`."
        )
    about: _Document = {
        "agent": agent,
        "model": public["model"] if isinstance(public.get("model"), str) and public["model"].strip() else None,
        "settings": public,
        **found._asdict(),
        "tags": tags or [],
        "note": note,
        "operation_mode": arcade.operation_mode.value,
        "open_at": datetime.now(UTC).isoformat(),
        "is_finished": False,
    }
    about["resumes"] = _unfinished_in(recordings, json.loads(blanked(about))) if resume else []
    card_id = _opened(arcade, tags, public)
    folder = recordings / card_id

    def save(name: str, document: object) -> None:
        with replacing(folder / name, folder) as draft:
            marks = {"hidden_credentials": sorted(map(mark_of, hidden))} if hidden and name == EVALUATION else {}
            draft.write_text(json.dumps(json.loads(blanked(document)) | marks, indent=2) + "\n")

    folder.mkdir(parents=True, exist_ok=True)
    try:
        with lock_file(folder / _RUNNING):
            save(EVALUATION, about)  # So that a build in the meantime, or after a kill, knows whose plays these are.
            yield card_id
            about["is_finished"] = True
            save(EVALUATION, about)
    finally:
        (folder / _RUNNING).unlink(missing_ok=True)
        if card := _closed(arcade, card_id):
            on_card = {key: about[key] for key in ("agent", "model", *Code._fields, "open_at", "is_finished")}
            save("scorecard.json", card | on_card | {"opaque": public})
            # A child process records its plays here, though this process's card knows nothing of them.
            if about["is_finished"] and not any(folder.glob("*.jsonl")):
                if card.get("environments"):
                    say(f"arcledger: only the card of {agent} was saved. Give `save_recording=True` to each `make`.")
                else:
                    say(f"arcledger: {agent} played no game in this pass. Give `scorecard_id=` to each `make`.")


def _listed(values: Any) -> list[Any]:
    """Anything that is no collection gives a list that the checks refuse."""
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [None] * bool(values)


def _check(
    arcade: Any, agent: Any, settings: Any, paths: list[Any], tags: list[Any] | None, note: Any, resume: Any
) -> None:
    rules = {
        "the first argument is the toolkit's `Arcade()`": hasattr(arcade, "open_scorecard")
        and not isinstance(arcade, type),
        '`agent` is the name of the agent, such as "explorer"': isinstance(agent, str) and agent.strip(),
        "`settings` is a dictionary. For parsed arguments, give `vars(arguments)`": isinstance(
            settings, Mapping | None
        ),
        "`code` is a path, or a list of paths": all(isinstance(path, str | os.PathLike) for path in paths),
        '`tags` is a list of texts, such as ["nightly"]': all(isinstance(tag, str) for tag in tags or ()),
        "`note` is a text": isinstance(note, str | None),
        "`resume` is True or False": isinstance(resume, bool),
    }
    for rule, holds in rules.items():
        if not holds:
            raise UsageError(f"{rule}.")


def _as_json(settings: Mapping[str, Any]) -> _Document:
    """A server takes only strict JSON, so an infinity becomes a text."""
    try:
        return dict(json.loads(json.dumps(dict(settings), default=_plain), parse_constant=str))
    except (TypeError, ValueError, RecursionError) as error:
        raise UsageError(f"`settings` cannot be written as JSON ({error}).") from None


def _plain(value: Any) -> Any:
    """Any other object's text could hold its address, which would make each pass another agent."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise UsageError(f"`settings` holds a {type(value).__name__}. Give numbers, texts, lists and dictionaries.")


@cache
def _say_once(message: str) -> None:
    say(f"arcledger: {message}")


def _unfinished_in(recordings: Path, about: _Document) -> list[str]:
    """Not one that another process still plays, nor one that a finished evaluation has resumed."""
    alike: dict[str, _Document] = {}
    for file in sorted(recordings.glob(f"*/{EVALUATION}")):
        with suppress(OSError, ValueError, AttributeError):
            other = json.loads(file.read_bytes())
            if all(other.get(key) == about[key] for key in _OF_ONE_AGENT) and any(file.parent.glob("*.jsonl*")):
                alike[file.parent.name] = other
    done = {name for other in alike.values() if other.get("is_finished") for name in other.get("resumes") or ()}
    stopped = [name for name, other in alike.items() if other.get("is_finished") is False and name not in done]
    return [name for name in stopped if not _is_running(recordings / name)]


def _is_running(folder: Path) -> bool:
    with suppress(LockError), lock_file(folder / _RUNNING, timeout=0):
        (folder / _RUNNING).unlink()
        return False
    return True


def _opened(arcade: Any, tags: list[str] | None, settings: _Document) -> str:
    """Settings that are too long for a server go there as their hash. The files keep them whole."""
    text = json.dumps(settings, separators=(",", ":")).encode()
    opaque = settings if len(text) <= _OPAQUE_BYTES else {"settings_sha256": hashlib.sha256(text).hexdigest()}
    try:
        return str(arcade.open_scorecard(tags=tags, opaque=opaque))
    except Exception as error:
        if getattr(getattr(error, "response", None), "status_code", None) == HTTPStatus.CONFLICT:
            raise UsageError(
                "a server in competition mode allows one scorecard, and it has one. Play every game in one block."
            ) from None
        raise


def _closed(arcade: Any, card_id: str) -> _Document | None:
    """A server that is gone must not hide the block's own error, nor fail plays that are safely recorded."""
    try:
        card = arcade.close_scorecard(card_id)
    except Exception as error:
        card, reason = None, f"it could not be closed ({type(error).__name__})"
    else:
        reason = "it was closed already"
    if card is None:
        say(f"arcledger: scorecard {card_id} has no card, because {reason}. Its recordings are scored without one.")
        return None
    return dict(card.model_dump(mode="json", exclude={"api_key"}))
