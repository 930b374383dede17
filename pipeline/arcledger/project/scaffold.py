"""Making a new project, without changing any file that is there."""

import json
import logging
import os
from collections.abc import Sequence
from pathlib import Path
from string import Template
from urllib.parse import urlsplit

import msgspec
from msgspec.structs import replace

from arcledger.project.folders import OUTPUTS, SUBFOLDER, Project, is_project
from arcledger.project.params import API_SOURCE, Source, read_mapping
from arcledger.project.pipeline_file import TEMPLATES
from arcledger.project.programs import ask_git, git
from arcledger.project.toolkit_folders import default_environments
from arcledger.runtime.errors import LedgerError, UsageError
from arcledger.runtime.filenames import ARCHIVE

_PLOT = "arcledger-trend.json"
# DVC adds to data/.gitignore, and would refuse outputs inside a data/ that it tracks as a whole.
_NEEDED = ("dvc.yaml", "dvc.lock", "params.yaml", "data/.gitignore", "data.dvc", *OUTPUTS)


def init_project(
    folder: Path,
    recordings: Sequence[str],
    environments: Sequence[str],
    humans: Sequence[str],
    mapping: Path | None,
    match: str | None,
) -> Path:
    """Returns the project's root. With nothing named, the sources are the toolkit's usual folders in `folder`."""
    root = _free_root(folder)
    if (mapping is None) != (match is None):
        raise UsageError("--mapping and --match go together, as in --mapping logs.sql --match '*.json'.")
    if mapping:
        read_mapping(Path(), str(mapping))
    for path in (*recordings, *environments, *humans):
        if not Source(path).is_url and not Path(path).exists():
            raise UsageError(f"{path} does not exist. Give a folder, a file, an archive or a URL.")
    root.mkdir(parents=True, exist_ok=True)
    if not recordings and not humans:
        (folder / "recordings").mkdir(exist_ok=True)
        recordings = [str(folder / "recordings")]
    environments = environments or [str(games) for games in default_environments(folder)]

    _start_git(folder)
    repository = _start_dvc(Project(root.resolve()))
    sources: dict[str, Source] = {}
    for path, is_human in [*((path, False) for path in recordings), *((path, True) for path in humans)]:
        name = "humans" if is_human else _name_of(path)
        while name in sources or name == API_SOURCE:
            name += "-2"
        sources[name] = Source(_from_root(path, root, repository), human=is_human)
        if mapping and not is_human:
            sources[name] = replace(sources[name], mapping=_from_root(str(mapping), root, repository), match=match)

    (root / "dvc.yaml").write_bytes((TEMPLATES / "stages.yaml").read_bytes())
    _ignore_outputs(root / "data")
    _add_plot_template(Project(root.resolve()))
    params = Template((TEMPLATES / "params.template").read_text("utf-8")).substitute(
        environments=_yaml([_from_root(path, root, repository) for path in environments]),
        recordings="\n".join(f"  {_yaml(name)}: {_yaml(source)}" for name, source in sources.items()),
    )
    (root / "params.yaml").write_text(params, "utf-8")
    return root


def _free_root(folder: Path) -> Path:
    for root in (folder, folder / SUBFOLDER):
        if is_project(root):
            raise UsageError(f"{root / 'params.yaml'} exists already. Edit it, or choose another folder.")
        taken = [root / name for name in _NEEDED if os.path.lexists(root / name)]
        taken += [path for path in (root / "data",) if path.is_symlink() or path.is_file()]
        if not taken:
            return root
    raise UsageError(f"{taken[0]} exists already, and a ledger needs that name. Choose another folder.")


def _start_git(folder: Path) -> None:
    """A folder that its repository ignores could never be committed there, so it gets a repository of its own."""
    below_top = ask_git(folder, "rev-parse", "--show-prefix")
    if below_top is None or (below_top.strip() and ask_git(folder, "check-ignore", ".")):
        git(folder, "init", "--quiet")


def _start_dvc(project: Project) -> Path:
    """Returns the top of the git repository."""
    folders = project.folders_to_repository
    is_users_own = any((folder / ".dvc").is_dir() for folder in folders)
    # In this process, which spares three starts of DVC. Its library reports nothing, unlike its command line.
    from dvc.config import Config  # noqa: PLC0415
    from dvc.exceptions import DvcException  # noqa: PLC0415
    from dvc.repo import Repo  # noqa: PLC0415

    logging.getLogger("dvc").setLevel(logging.CRITICAL)
    try:
        if not is_users_own:
            Repo.init(str(project.root), subdir=len(folders) > 1).close()
        with Config(str(project.dvc_root / ".dvc")).edit("local" if is_users_own else "repo") as settings:
            settings["core"].update(analytics="false", check_update="false")
    except DvcException as error:
        raise LedgerError(f"DVC could not be set up in {project.root}: {error}") from error
    return folders[-1]


def _ignore_outputs(data: Path) -> None:
    """DVC would do so only after a stage ends well, and a first pull that fails has already filled the store."""
    data.mkdir(exist_ok=True)
    names = sorted(name.removeprefix("data") for name in OUTPUTS if name.startswith("data/"))
    (data / ".gitignore").write_text("".join(f"{name}\n" for name in names))


def _add_plot_template(project: Project) -> None:
    """In .dvc/plots, DVC finds it from any folder of the repository."""
    plots = project.dvc_root / ".dvc/plots"
    if not os.path.lexists(plots / _PLOT):
        plots.mkdir(exist_ok=True)
        (plots / _PLOT).write_bytes((TEMPLATES / _PLOT).read_bytes())


def _yaml(value: object) -> str:
    """JSON is YAML, and quotes whatever a path may hold."""
    return json.dumps(msgspec.to_builtins(value), ensure_ascii=False)


def _name_of(path: str) -> str:
    place = Path(urlsplit(path).path if Source(path).is_url else os.path.abspath(path))  # noqa: PTH100
    return ARCHIVE.sub("", place.name) or "recordings"


def _from_root(path: str, root: Path, repository: Path) -> str:
    """A path is written as relative if it was given so or lies in the repository, so that it holds in every clone."""
    if Source(path).is_url or (Path(path).is_absolute() and not Path(path).resolve().is_relative_to(repository)):
        return path
    return Path(os.path.relpath(Path(path).resolve(), root.resolve())).as_posix()
