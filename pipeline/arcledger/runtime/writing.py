"""Writing files so that a kill never leaves half of one, and so that an output replaces only what arcledger wrote."""

import os
import uuid
from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager
from pathlib import Path

from arcledger.runtime.errors import LedgerError, UsageError

DRAFT_PREFIX = ".draft-"


@contextmanager
def draft_in(scratch: Path) -> Iterator[Path]:
    """A fresh path that is removed afterwards, unless it was published."""
    scratch.mkdir(parents=True, exist_ok=True)
    draft = scratch / f"{DRAFT_PREFIX}{uuid.uuid4().hex}"
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def publish(draft: Path, target: Path, *, durable: bool = False) -> None:
    if durable:
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        draft.replace(target)
    except PermissionError as error:
        # Windows does not replace a file that another program holds open.
        raise LedgerError(f"{target} cannot be replaced. Close the program that has it open, and try again.") from error


@contextmanager
def replacing(target: Path, scratch: Path, *, durable: bool = False) -> Iterator[Path]:
    """A path to write, which becomes `target` if the block ends well. `scratch` must be on the same disk."""
    with draft_in(scratch) as draft:
        yield draft
        publish(draft, target, durable=durable)


MARK = "arcledger"


def refuse_foreign_file(output: Path, is_own: Callable[[Path], bool], *, force: bool) -> None:
    if not force and os.path.lexists(output) and not (output.is_file() and is_own(output)):
        raise UsageError(
            f"{output} exists, and is not a file as arcledger wrote it. "
            "Choose another --output, or add --force to replace it."
        )


def remove_all_but(folder: Path, kept: Set[Path]) -> None:
    """For a folder that belongs to a stage."""
    for path in sorted(folder.rglob("*"), reverse=True):
        if path.is_dir() and not path.is_symlink():
            if not any(path.iterdir()):
                path.rmdir()
        elif path not in kept:
            path.unlink()
