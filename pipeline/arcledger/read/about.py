"""What a card, a result file or a harness's settings say about an evaluation."""

from typing import Any

import msgspec

from arcledger.read.documents import canonical_json
from arcledger.read.privacy import scrubbed

_CONFIG_KEYS = ("model", "config", "opaque")
_START_KEYS = ("open_at", "generated_at", "start_time", "started_at")


class About(msgspec.Struct, frozen=True):
    agent: str | None = None
    model: str | None = None  # The name of the model's configuration, else of the model.
    tags: tuple[str, ...] = ()
    source_url: str | None = None
    opened_at: str | None = None
    config: str | None = None  # A JSON object.


def read_about(document: dict[str, Any], secrets: set[str], *, is_config: bool = False) -> About:
    """All of a settings file is kept as the configuration, and of a card only the keys that hold one."""

    def text(*keys: str) -> str | None:
        found = next((document[key] for key in keys if isinstance(document.get(key), str) and document[key]), None)
        return str(scrubbed(found, secrets)) if found else None

    tags = document.get("tags")
    config = document if is_config else {key: document[key] for key in _CONFIG_KEYS if document.get(key) is not None}
    return About(
        text("agent", "agent_name", "solver_label"),
        text("config", "model"),
        tuple(scrubbed(tag, secrets) for tag in tags if isinstance(tag, str)) if isinstance(tags, list) else (),
        text("source_url"),
        text(*_START_KEYS),
        canonical_json(scrubbed(config, secrets)) if config else None,
    )
