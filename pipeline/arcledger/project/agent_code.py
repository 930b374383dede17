"""Which code an agent runs, apart from the ledger that may share its repository."""

import hashlib
import os
import sys
import sysconfig
from collections.abc import Iterator, Mapping, Sequence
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
    changes_hash: str | None = None  # Without git, of all the code.


_taken: dict[object, Code] = {}  # By what was asked for.


def running_code(paths: Sequence[Path], data: Sequence[Path]) -> Code:
    """A script runs the code that it began with, whatever is committed meanwhile. A notebook's can change."""
    named, script = tuple(path.resolve() for path in paths), _running_script()
    if lacking := [path for path in paths if not path.exists()]:
        raise UsageError(f"`code` names {lacking[0]}, which does not exist. Name the agent's file or folder.")
    key = named or script or Path.cwd()
    if _is_interactive() or key not in _taken:
        apart = [path.resolve() for path in data]
        _taken[key] = _in_git(named, script, apart) or _by_content(named, script, apart)
    return _taken[key]


def _is_interactive() -> bool:
    is_of_a_file = hasattr(sys.modules["__main__"], "__file__") or sys.argv[0] in {"-c", "-"}
    return not is_of_a_file or hasattr(sys, "ps1") or bool(sys.flags.interactive) or "ipykernel" in sys.modules


def _running_script() -> Path | None:
    """An installed program, such as a test runner or a launcher, is not the agent."""
    if (
        not (name := getattr(sys.modules["__main__"], "__file__", None))
        or not (script := Path(name).resolve()).is_file()
    ):
        return None
    installed = (Path(sysconfig.get_path(kind)).resolve() for kind in ("purelib", "scripts", "stdlib"))
    return None if any(map(script.is_relative_to, installed)) or "site-packages" in script.parts else script


def _by_content(named: Sequence[Path], script: Path | None, data: Sequence[Path]) -> Code:
    """Of the files that are named, or else of the Python beside the script."""
    roots = named or ([script.parent] if script else [])
    digests = [
        _digest(root if root.is_dir() else root.parent, _files_in(root, data, only_python=not named)) for root in roots
    ]
    return Code(changes_hash=_short_hash(" ".join(sorted(digests))) if roots else None)


def _files_in(root: Path, data: Sequence[Path], *, only_python: bool) -> dict[str, str]:
    """In the form that `_digest` takes. A folder without Python holds results, unless it is `src`."""
    found = [] if root.is_dir() else [root.name]
    for folder, folders, files in root.walk():
        own = [name for name in files if not name.startswith(".") and (name.endswith(".py") or not only_python)]
        is_other = folder != root and (folder in data or "pyvenv.cfg" in files)
        if is_other or (only_python and not own and folder.name != "src"):
            folders.clear()
            continue
        folders[:] = [name for name in folders if not name.startswith(".") and name != "__pycache__"]
        found += [(folder / name).relative_to(root).as_posix() for name in own]
    return dict.fromkeys(found, "")


def _in_git(named: Sequence[Path], script: Path | None, data: Sequence[Path]) -> Code | None:
    """Of the named paths, or else of the repository that holds the script. None if git does not know that code."""
    places = named or [script or Path.cwd()]
    start = places[0] if places[0].is_dir() else places[0].parent
    if not (found := ask_git(start, "rev-parse", "--show-toplevel")):
        return None
    top = Path(os.fsdecode(found.rstrip(b"\n"))).resolve()
    if ask_git(top, "check-ignore", "--", *(str(path) for path in places if path != top and path.is_relative_to(top))):
        return None
    if outside := [path for path in named if not path.is_relative_to(top)]:
        raise UsageError(
            f"`code` names {outside[0]}, which is not in the repository {top}. Name one repository's files."
        )
    others = {*data, *(path.resolve() for path in _ledgers_in(top))}
    # A source or a games' folder may be the whole repository, or hold the code that was named.
    apart = [p for p in others if p.is_relative_to(top) and not any(own.is_relative_to(p) for own in named or [top])]
    scope = [
        *(f":(literal){path.relative_to(top)}" for path in named or [top]),
        *(f":(exclude,literal){path.relative_to(top)}" for path in sorted(apart)),
        *(f":(exclude,glob){pattern}" for pattern in _OF_ANY_LEDGER),
    ]
    commit = (ask_git(top, "log", "-1", "--format=%H", "--", *scope) or b"").decode().strip()
    changes = _changes(top, scope, has_commit=bool(commit), counts_any_file=bool(named))
    return Code(commit or None, bool(changes), _digest(top, changes) if changes else None)


def _changes(top: Path, scope: Sequence[str], *, has_commit: bool = True, counts_any_file: bool) -> dict[str, str]:
    """The paths that are not as they were committed. A submodule comes with its own commit and changes."""
    listing = (
        ("diff", "--name-only", "--no-renames", "--ignore-submodules=none", "HEAD") if has_commit else ("ls-files",)
    )
    # Most new files in a whole repository are results and notes.
    new = _names(top, "ls-files", "--others", "--exclude-standard", "--", *scope)
    names = _names(top, *listing, "--", *scope) + [name for name in new if counts_any_file or name.endswith(".py")]
    changes = dict.fromkeys(names, "")
    for name in (name for name in names if (top / name / ".git").exists()):
        inner, head = (
            _changes(top / name, (), counts_any_file=counts_any_file),
            ask_git(top / name, "rev-parse", "HEAD"),
        )
        changes[name] = f"{head!r} {_digest(top / name, inner)}"
        if not inner and head == ask_git(top, "rev-parse", f"HEAD:{name}"):
            del changes[name]
    return changes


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


def _digest(top: Path, files: Mapping[str, str]) -> str:
    """Of each file's name and content, and of the text that comes with it."""
    digest = hashlib.sha256()
    for name, text in sorted(files.items()):
        digest.update(os.fsencode(name) + b"\0" + text.encode())
        if (top / name).is_file():
            with (top / name).open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()[:7]


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:7]
