"""Recording an evaluation so that its files state its agent, settings, commit and end."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from arcledger.project.agent_code import code_at
from arcledger.runtime.credentials import random_tokens, tokens_in_environment, without_credentials
from arcledger.runtime.errors import UsageError
from arcledger.runtime.filenames import EVALUATION
from arcledger.runtime.terminal import say
from arcledger.runtime.writing import replacing

type _Path = str | os.PathLike[str]


@contextmanager
def evaluation(
    arcade: Any,
    *,
    agent: str,
    settings: Mapping[str, Any] | None = None,
    code: _Path | Iterable[_Path] = (),
    tags: Iterable[str] | None = None,
) -> Iterator[str]:
    """Opens a scorecard on the toolkit's `Arcade`, and gives its id. However the block ends, its card is saved.

    `code` is the agent's file or folder, or several. By default it is the repository, less the ledger's own files.
    """
    if not isinstance(agent, str) or not agent.strip():
        raise UsageError('`agent` is the name of the agent, such as "explorer".')
    if not isinstance(settings or {}, Mapping):
        raise UsageError("`settings` is a dictionary. For parsed arguments, give `vars(arguments)`.")
    recordings, tokens = Path(arcade.recordings_dir).absolute(), tokens_in_environment()
    tokens |= random_tokens([str(arcade.arc_api_key or "").encode()])

    def blanked(document: object) -> bytes:
        return without_credentials(json.dumps(document, indent=2, default=_plain).encode(), "scorecard", tokens)

    opaque = json.loads(blanked(dict(settings or {})))  # They go to the server too.
    paths = [Path(code)] if isinstance(code, str | os.PathLike) else [Path(path) for path in code or ()]
    about = {
        "agent": agent,
        "model": opaque["model"] if isinstance(opaque.get("model"), str) else None,
        "opaque": opaque,
        **code_at(paths, [recordings, Path(arcade.environments_dir or recordings)])._asdict(),
        "open_at": datetime.now(UTC).isoformat(),
        "is_finished": False,
    }
    card_id = arcade.open_scorecard(tags=None if tags is None else list(tags), opaque=opaque)

    def save(name: str, document: object) -> None:
        with replacing(recordings / card_id / name, recordings / card_id) as draft:
            draft.write_bytes(blanked(document) + b"\n")

    save(EVALUATION, about)  # So that a build in the meantime, or after a kill, knows whose plays these are.
    try:
        yield card_id
        about["is_finished"] = True
    finally:
        save(EVALUATION, about)
        if card := _closed(arcade, card_id):
            save("scorecard.json", card | about)
            if about["is_finished"] and not card.get("environments"):
                say(
                    f"arcledger: {agent} played no game in this evaluation. Give `scorecard_id=` to each `arcade.make`."
                )
            elif about["is_finished"] and not any((recordings / card_id).glob("*.jsonl")):
                say(f"arcledger: only the card of {agent} was saved. Give `save_recording=True` to each `arcade.make`.")


def _closed(arcade: Any, card_id: str) -> dict[str, Any] | None:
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


def _plain(value: Any) -> Any:
    """Any other object's text could hold its address, which would make each pass another agent."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise UsageError(f"`settings` holds a {type(value).__name__}. Give numbers, texts, lists and dictionaries.")
