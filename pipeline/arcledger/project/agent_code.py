"""Which commit an agent's code is, apart from the ledger that may share its repository."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from arcledger.project.folders import OUTPUTS, Project, is_project
from arcledger.project.programs import ask_git
from arcledger.runtime.errors import UsageError

_OF_ANY_LEDGER = ("**/.dvc/**", "**/.dvcignore", "**/.gitignore", "**/__pycache__/**")
_OF_A_PROJECT = ("dvc.yaml", "dvc.lock", "params.yaml", *OUTPUTS)


class Code(NamedTuple):
    commit: str | None = None
    is_dirty: bool | None = None
    changes_hash: str | None = None


def code_at(paths: Sequence[Path], data: Sequence[Path]) -> Code:
    """Of these paths, or of the current repository if there are none. The folders in `data` are never code."""
    if lacking := [path for path in paths if not path.exists()]:
        raise UsageError(f"`code` names {lacking[0]}, which does not exist. Name the agent's file or folder.")
    named = [path.resolve() for path in paths]
    start = next((path if path.is_dir() else path.parent for path in named), Path())
    if not (found := ask_git(start, "rev-parse", "--show-toplevel")):
        return Code()
    top = Path(os.fsdecode(found.rstrip(b"\n"))).resolve()
    if outside := [path for path in named if not path.is_relative_to(top)]:
        raise UsageError(
            f"`code` names {outside[0]}, which is not in the repository {top}. Name one repository's files."
        )
    others = {path.resolve() for path in (*data, *_ledgers_in(top))}
    # A source or a games' folder may be the whole repository, or hold the code that was named.
    apart = [p for p in others if p.is_relative_to(top) and not any(own.is_relative_to(p) for own in named or [top])]
    scope = [
        *(f":(literal){path.relative_to(top)}" for path in named or [top]),
        *(f":(exclude,literal){path.relative_to(top)}" for path in sorted(apart)),
        *(f":(exclude,glob){pattern}" for pattern in _OF_ANY_LEDGER),
    ]
    commit = (ask_git(top, "log", "-1", "--format=%H", "--", *scope) or b"").decode().strip()
    changed = (
        _names(top, "diff", "--name-only", "--no-renames", "HEAD", "--", *scope)
        if commit
        else _names(top, "ls-files", "--", *scope)
    )
    # Most new files in a whole repository are results and notes.
    new = _names(top, "ls-files", "--others", "--exclude-standard", "--", *scope)
    changed += [name for name in new if named or name.endswith(".py")]
    return Code(commit or None, bool(changed), _digest(top, changed) if changed else None)


def _ledgers_in(top: Path) -> Iterator[Path]:
    pipelines = _names(top, "ls-files", "--cached", "--others", "--exclude-standard", "--", ":(glob)**/dvc.yaml")
    for root in filter(is_project, ((top / name).parent for name in pipelines)):
        yield from (root / name for name in _OF_A_PROJECT)
        with suppress(UsageError):  # A mistake in the ledger must not stop an evaluation.
            params = Project(root).params
            sources = [*params.recordings.values(), *params.environment_sources.values()]
            names = [
                *(s.path for s in sources),
                *(s.mapping for s in sources),
                params.extend.tables,
                params.extend.checks,
            ]
            yield from (root / name for name in names if name)


def _names(top: Path, command: str, *arguments: str) -> list[str]:
    return [os.fsdecode(name) for name in (ask_git(top, command, "-z", *arguments) or b"").split(b"\0") if name]


def _digest(top: Path, names: list[str]) -> str:
    digest = hashlib.sha256()
    for name in sorted(set(names)):
        digest.update(os.fsencode(name) + b"\0")
        if (top / name).is_file():
            with (top / name).open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()[:7]
