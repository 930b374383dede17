"""Finding the plain text, the tokens and the cost in an agent's `reasoning`, which may be any JSON."""

import json
from contextlib import suppress
from typing import Any, NamedTuple

from arcledger.formats.documents import storable

# In the order in which a model would have written them.
_TEXT_KEYS = (
    *("thinking", "thought", "thoughts", "reasoning", "reasoning_summary", "reason", "why", "rationale", "explanation"),
    *("output", "response", "response_preview", "content", "text", "message"),
)
_MOST_DEPTH = 3
_MOST_TOKENS = 10**12


class Thought(NamedTuple):
    thought: str | None
    input_tokens: int | None
    output_tokens: int | None
    total_tokens: int | None
    cost_usd: float | None
    is_itemised: bool  # It has `usage` and `cost` as objects, as the benchmarking harness writes them.
    is_metered: bool  # It has both in some form.


def read_reasoning(text: str) -> Thought:
    value = _unwrapped(json.loads(text))
    fields = value if isinstance(value, dict) else {}
    usage = fields["usage"] if isinstance(fields.get("usage"), dict) else fields
    sent = count_in(usage.get("input_tokens", usage.get("prompt_tokens")))
    written = count_in(usage.get("output_tokens", usage.get("completion_tokens")))
    total = count_in(usage.get("total_tokens"))
    if total is None and sent is not None and written is not None:
        total = sent + written
    cost = _cost_in(fields)
    is_metered = usage is not fields and "cost" in fields
    marks = is_metered and isinstance(fields["cost"], dict), is_metered
    return Thought(text_in(value), sent, written, total, _cost_in(usage) if cost is None else cost, *marks)


def amount_in(value: Any) -> float | None:
    return float(value) if type(value) in {int, float} and 0 <= value <= _MOST_TOKENS else None


def count_in(value: Any) -> int | None:
    return None if amount_in(value) is None else int(value)


def text_in(value: Any, depth: int = _MOST_DEPTH) -> str | None:
    """An object gives the text under its usual keys or, if it has none of them, each of its texts by name."""
    if isinstance(value, str):
        return storable(value.strip()) or None
    texts: list[str | None] = []
    if isinstance(value, list) and depth:
        texts = [text_in(item, depth - 1) for item in value]
    elif isinstance(value, dict) and depth:
        texts = [text_in(value[key], depth - 1) for key in _TEXT_KEYS if key in value]
        if not texts:
            named = [f"{key}: {item}" for key, item in value.items() if isinstance(item, str) and item]
            texts = [text_in("\n".join(named))]
    return "\n\n".join(dict.fromkeys(filter(None, texts))) or None


def _unwrapped(value: Any) -> Any:
    """The API keeps reasoning as JSON inside a string."""
    if isinstance(value, str) and value.lstrip().startswith(("{", '"')):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def _cost_in(fields: dict[str, Any]) -> float | None:
    cost: Any = fields.get("cost_usd", fields.get("cost"))
    if isinstance(cost, dict):
        cost = cost.get("total_cost")
    return amount_in(cost)
