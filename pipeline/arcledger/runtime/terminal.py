"""Messages and progress on standard error."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal

from rich.console import Console
from rich.progress import Progress

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` with control characters spelled out, so that a file's content cannot drive the terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def count_of(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@contextmanager
def progress(description: str, total: int) -> Iterator[Callable[[], None]]:
    """A function to call after each of `total` pieces of work. It draws a bar where a person is watching."""
    if total < 2 or not sys.stderr.isatty():
        yield lambda: None
        return
    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(description, total=total)
        yield lambda: bar.advance(task)


def passes(count: int) -> str:
    return f"{count:,} pass{'es' if count != 1 else ''}"


def points(amount: float) -> str:
    """With two decimals, unless those would show it as nothing."""
    return f"{amount:.2f}" if amount >= 0.005 else f"{Decimal(f'{amount:.1g}'):f}"


def signed(value: float) -> str:
    """A verdict rests on the sign of an interval's end, so one that is near zero keeps a digit."""
    return ("-" if value < 0 else "+") + points(abs(value)) if round(value, 6) else "+0.00"
