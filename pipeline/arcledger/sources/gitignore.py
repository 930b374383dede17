"""The ignore files. Sources and `.env` stay out of git, since they can hold keys, and clutter stays out of DVC."""

import os
import re
from pathlib import Path, PurePosixPath

from arcledger.project.folders import CLUTTER, Project
from arcledger.project.params import Source
from arcledger.project.programs import ask_git
from arcledger.runtime.credentials import without_credentials
from arcledger.runtime.terminal import count_of, say
from arcledger.sources.discover import inputs_in, walk

_NO_KEY = "so that no API key is committed"
_RECORDING_ENDINGS = (".jsonl", ".jsonl.gz")
# A folder with one of these is more than a source, and DVC refuses its own files where git ignores them.
_CODE_ENDINGS = (".py", ".sql", ".ipynb", ".dvc", "dvc.yaml", "dvc.lock")


def keep_out_of_git(project: Project) -> None:
    """Appends to a `.gitignore` what git does not ignore yet. Whatever git tracks stays tracked."""
    folders = project.folders_to_repository
    top = folders[-1]
    if not (top / ".git").exists():
        return
    if not all(_is_ignored(top, folder / ".env") for folder in folders):
        _append(top, [".env"], _NO_KEY)
    for source in project.params.recordings.values():
        path = Path(os.path.realpath(project.root / Path(source.path).expanduser()))
        if source.is_url or not path.is_relative_to(top) or not path.exists() or _is_ignored(top, path):
            continue
        home = next(folder for folder in folders if path.is_relative_to(folder))
        whole = _pattern(path, home)
        if f"!{whole}" not in _lines(home / ".gitignore"):
            _append(
                home,
                _patterns_for(path, source, home, project) if path.is_dir() else [whole],
                "because recordings go to DVC and not to git",
            )
    for source in project.params.environment_sources.values():
        path = Path(os.path.realpath(project.root / Path(source.path).expanduser()))
        if path.is_relative_to(top) and path.is_dir():
            # Games may be the user's own work, so only a file that holds a credential is kept out.
            loose = (path / name for name in _listed(path, "--others", "--exclude-standard", "*metadata.json"))
            leaks = [
                f for f in loose if f.is_file() and (text := f.read_bytes()) != without_credentials(text, "metadata")
            ]
            _append(top, [_pattern(file, top) for file in leaks], _NO_KEY)


def keep_clutter_out_of_dvc(project: Project) -> None:
    """One such file in an output would block `dvc checkout`."""
    if (project.dvc_root / ".dvc").is_dir():
        _add_lines(project.dvc_root / ".dvcignore", list(CLUTTER))


def _patterns_for(source: Path, settings: Source, home: Path, project: Project) -> list[str]:
    """The whole folder if it is only a source, and otherwise its recordings and cards."""
    tracked, loose = _listed(source, "--cached"), _listed(source, "--others", "--exclude-standard")
    is_shared = (
        project.data("raw").is_relative_to(source)
        or any(not PurePosixPath(name).name.startswith(".") for name in tracked)
        or any(name.endswith(_CODE_ENDINGS) for name in loose)
    )
    if not is_shared:
        return [_pattern(source, home)]
    exposed = _inputs_among(source, loose, settings.match)
    if not exposed and any(name.endswith(_RECORDING_ENDINGS) for name in tracked):
        return []  # All of it was committed, so there is nothing to keep out.
    by_ending = [f"{_pattern(source, home).removesuffix('/')}/**/*{ending}" for ending in _RECORDING_ENDINGS]
    return by_ending + [_pattern(file, home) for file in exposed if not file.name.endswith(_RECORDING_ENDINGS)]


def _inputs_among(source: Path, names: list[str], match: str | None) -> list[Path]:
    reachable = {*names, *(str(folder) for name in names for folder in PurePosixPath(name).parents)}
    found = walk(source, "recordings", lambda path: path not in reachable, match)
    return [Path(each.file) for each in found if inputs_in(each, "", "recordings", match)]


def _listed(folder: Path, *options: str) -> list[str]:
    return [os.fsdecode(name) for name in (ask_git(folder, "ls-files", "-z", *options) or b"").split(b"\0") if name]


def _is_ignored(top: Path, path: Path) -> bool:
    return path != top and ask_git(top, "check-ignore", "--no-index", "--", f"./{path.relative_to(top)}") is not None


def _pattern(path: Path, home: Path) -> str:
    """Matches this path alone."""
    name = "/".join(path.relative_to(home).parts)
    return "/" + re.sub(r"[\r\n]", "?", re.sub(r"[\\*?\[]| $", r"\\\g<0>", name))


def _lines(file: Path) -> list[str]:
    return os.fsdecode(file.read_bytes()).splitlines() if file.exists() else []


def _append(folder: Path, patterns: list[str], reason: str) -> None:
    if added := _add_lines(file := folder / ".gitignore", patterns):
        more = f" and {count_of(len(added) - 1, 'more line')}" if len(added) > 1 else ""
        say(f"Added {added[0]}{more} to {os.path.relpath(file)}, {reason}.")


def _add_lines(file: Path, patterns: list[str]) -> list[str]:
    """Returns those that it lacked. A pattern that the user has negated is their choice."""
    present = {line.removeprefix("!") for line in _lines(file)}
    if lacking := [pattern for pattern in patterns if pattern not in present]:
        is_line_open = bool(present) and not file.read_bytes().endswith(b"\n")
        with file.open("ab") as stream:
            stream.write(os.fsencode(("\n" if is_line_open else "") + "".join(f"{pattern}\n" for pattern in lacking)))
    return lacking
