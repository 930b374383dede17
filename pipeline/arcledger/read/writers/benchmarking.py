"""The benchmarking harness: as the 2026 agents, but its usage lines also give the conversation's length."""

from arcledger.read.step_shapes import Aside
from arcledger.read.writers.agents_2026 import read_usage
from arcledger.read.writers.base import Document, Writer

_NAME = "benchmarking"


def _read_line(line: Document) -> Aside | None:
    usage = read_usage(line)
    return usage if usage and "conversation_length" in line["data"] else None


WRITER = Writer(_NAME, lambda traits, _style: _NAME in traits.dialects, omits_opening_reset=True, read_line=_read_line)
