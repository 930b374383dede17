"""What the user's own DVC stages write."""

from contextlib import nullcontext
from pathlib import Path

from arcledger.project.folders import Project
from arcledger.project.lockfile import Lockfile
from arcledger.project.programs import ask_git
from arcledger.runtime.errors import LedgerError


def outputs_of_other_stages(project: Project, revision: str | None = None) -> list[Path]:
    """Those that have been run, in any pipeline of the repository. Only DVC knows where a stage's paths start."""
    locks = ("--cached", "--others", "--exclude-standard", "--full-name", "--", ":(top,glob)**/dvc.lock")
    top = project.folders_to_repository[-1]
    others = {
        top / name for name in (ask_git(project.root, "ls-files", "-z", *locks) or b"").decode().split("\0") if name
    }
    if others <= {project.root / "dvc.lock"} and not Lockfile.read(project.root).has_other_stages:
        return []
    from dvc.repo import Repo  # noqa: PLC0415 - it takes a second to load, and most ledgers have no other stage

    outputs = []
    roots = {Project(lock.parent).dvc_root for lock in others | {project.root / "dvc.lock"}}
    for root in (root for root in sorted(roots) if (root / ".dvc").is_dir()):
        try:
            with Repo(str(root)) as repo, repo.switch(revision) if revision else nullcontext():
                stages = [stage for stage in repo.index.stages if stage.cmd and "arcledger stage" not in str(stage.cmd)]
                written = (out.fs_path for stage in stages for out in stage.outs if out.hash_info)
                outputs += [root / repo.fs.relpath(path, repo.root_dir) for path in written]
        except Exception as error:  # DVC has many classes for a fault in a pipeline.
            raise LedgerError(
                f"DVC cannot say what the stages in {root} write ({error}). Run `dvc stage list --all`."
            ) from error
    return outputs
