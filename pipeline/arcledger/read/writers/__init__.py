"""The programs that write recordings. To add one, write a module like these and list it here."""

from functools import cache

from arcledger.read.names import Style
from arcledger.read.writers import actions_only, agents_2025, agents_2026, benchmarking, duck, mapping, server, toolkit
from arcledger.read.writers.base import Traits, Writer

# The first to claim a file has it.
WRITERS: tuple[Writer, ...] = (
    duck.WRITER,
    actions_only.WRITER,
    agents_2025.WRITER,
    benchmarking.WRITER,
    toolkit.WRITER,
    agents_2026.WRITER,
    server.WRITER,
    mapping.WRITER,
)


@cache
def recognise(traits: Traits, style: Style) -> Writer:
    return next(writer for writer in WRITERS if writer.wrote(traits, style))


def writer_called(name: str) -> Writer | None:
    return next((writer for writer in WRITERS if writer.name == name), None)
