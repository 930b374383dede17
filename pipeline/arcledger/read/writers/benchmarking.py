"""The benchmarking harness: as the 2026 agents, with token-usage lines between the steps."""

from arcledger.read.writers.base import Document, Writer

_NAME = "benchmarking"


def _is_usage(line: Document) -> bool:
    data = line.get("data")
    return isinstance(data, dict) and "total_tokens" in data and "action_input" not in data


WRITER = Writer(_NAME, lambda traits, _name: _NAME in traits.dialects, owns_line=_is_usage)
