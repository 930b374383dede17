"""Making a new project."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from string import Template
from urllib.parse import urlsplit

from arcledger.project.params import API_SOURCE, Source
from arcledger.runtime.errors import LedgerError, UsageError
from arcledger.runtime.filenames import ARCHIVE

# Not named dvc.yaml and params.yaml, which DVC would take for a second pipeline.
_TEMPLATES = Path(__file__).with_name("template")
_IGNORED = {".gitignore": ("/.arcledger/", ".env", "__pycache__/"), ".dvcignore": ("__pycache__",)}


def init_project(root: Path, recordings: Sequence[str], environments: Sequence[str], humans: Sequence[str]) -> None:
    """With no recordings named, the project gets an empty `recordings` folder to fill."""
    for name in ("params.yaml", "dvc.yaml"):
        if (root / name).exists():
            raise UsageError(f"{root / name} exists already. Edit it, or choose another folder.")
    for path in (*recordings, *environments, *humans):
        if not Source(path).is_url and not Path(path).exists():
            raise UsageError(f"{path} does not exist. Give a folder, a file, an archive or a URL.")
    root.mkdir(parents=True, exist_ok=True)
    if not recordings and not humans:
        (root / "recordings").mkdir(exist_ok=True)
        recordings = [str(root / "recordings")]

    sources: dict[str, dict[str, object]] = {}
    for path, is_human in [*((path, False) for path in recordings), *((path, True) for path in humans)]:
        name = "humans" if is_human else _name_of(path)
        while name in sources or name == API_SOURCE:
            name += "-2"
        sources[name] = {"path": _from_root(path, root), **({"human": True} if is_human else {})}

    if not (root / ".git").exists():
        _run(root, "git", "init", "--quiet")
    if not (root / ".dvc").exists():
        _run(root, sys.executable, "-m", "dvc", "init", "--quiet")
    for setting in ("core.analytics", "core.check_update"):
        _run(root, sys.executable, "-m", "dvc", "config", setting, "false")
    for name, patterns in _IGNORED.items():
        with (root / name).open("a", encoding="utf-8") as file:
            file.write("".join(f"\n{pattern}" for pattern in patterns) + "\n")
    (root / "dvc.yaml").write_bytes((_TEMPLATES / "stages.yaml").read_bytes())
    params = Template((_TEMPLATES / "params.template").read_text("utf-8")).substitute(
        environments=_yaml([_from_root(path, root) for path in environments]),
        recordings="\n".join(f"  {_yaml(name)}: {_yaml(source)}" for name, source in sources.items()),
    )
    (root / "params.yaml").write_text(params, "utf-8")


def _yaml(value: object) -> str:
    """JSON is YAML, and quotes whatever a path may hold."""
    return json.dumps(value, ensure_ascii=False)


def _name_of(path: str) -> str:
    place = Path(urlsplit(path).path if Source(path).is_url else os.path.abspath(path))  # noqa: PTH100
    return ARCHIVE.sub("", place.name) or "recordings"


def _from_root(path: str, root: Path) -> str:
    """A relative path stays relative, so that the project can move with its sources."""
    if Source(path).is_url or (Path(path).is_absolute() and not Path(path).is_relative_to(root.resolve())):
        return path
    return Path(os.path.relpath(Path(path).resolve(), root.resolve())).as_posix()


def _run(root: Path, *command: str) -> None:
    # DVC would report its first command before its settings exist.
    done = subprocess.run(
        command, cwd=root, env=os.environ | {"DVC_NO_ANALYTICS": "1"}, capture_output=True, text=True, check=False
    )
    if done.returncode:
        raise LedgerError(f"`{' '.join(command[-3:])}` failed in {root}: {done.stderr.strip()}")
