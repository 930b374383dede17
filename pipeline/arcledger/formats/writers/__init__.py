"""The programs that write recordings. To add one, describe it as a `Writer` and list it here."""

from functools import cache

from arcledger.formats.names import Style
from arcledger.formats.writers import common, duck
from arcledger.formats.writers.base import Traits, Writer

# The first to claim a file has it.
WRITERS: tuple[Writer, ...] = (
    duck.WRITER,
    common.ACTIONS_ONLY,
    common.AGENTS_2025,
    common.BENCHMARKING,
    common.TOOLKIT,
    common.AGENTS_2026,
    common.SERVER,
    common.MAPPING,
)


@cache
def recognise(traits: Traits, style: Style) -> Writer:
    return next(writer for writer in WRITERS if writer.wrote(traits, style))


def writer_called(name: str) -> Writer | None:
    return next((writer for writer in WRITERS if writer.name == name), None)
