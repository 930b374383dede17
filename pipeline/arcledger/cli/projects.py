"""The commands of a project: `init`, `merge`, `forget` and `serve`."""

import shlex
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from arcledger.cli import options
from arcledger.flows.prefect_server import prefect_server
from arcledger.project.folders import Project
from arcledger.project.pipeline_file import renew_stages, require_todays_stages
from arcledger.project.programs import dvc
from arcledger.project.scaffold import init_project
from arcledger.runtime.errors import LedgerError
from arcledger.runtime.terminal import count_of, say
from arcledger.sources import forgetting
from arcledger.sources.forgetting import erase_built, keep_forgotten
from arcledger.sources.gitignore import keep_clutter_out_of_dvc, keep_out_of_git
from arcledger.sources.integrity import require_whole_history
from arcledger.store import merging
from arcledger.store.entries import Forgotten
from arcledger.store.holding import Hold
from arcledger.store.index import Store
from arcledger.tables.built import files_of_mapped_plays

_REMAINING_COPIES = """\
Erased. Your own source files are as they were, and so is any report, bundle or export made elsewhere.
Copies remain in DVC's cache and remote, where old commits can reach them. To clear those, merge every teammate's
branch, commit, merge that into each branch that you keep, and then run:
  dvc push
  dvc gc --all-branches --all-tags --all-experiments           # the cache, in every clone
  dvc gc --all-branches --all-tags --all-experiments --cloud   # the remote, unless other projects share it
What goes: the tables of each commit that is no branch's tip and has no tag, with the plays that a stage wrote for that
commit alone, and the old versions of any other data that DVC tracks here. With --cloud, also the data of experiments
that this clone lacks, so run `dvc exp pull origin --all-commits` first.
What stays: every experiment and tag. One that is older than this keeps its copy until you remove it."""


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The ledger's folder, new or existing.")],
    recordings: Annotated[
        list[str] | None, typer.Option(metavar="PATH", help="A folder, file, archive or URL.")
    ] = None,
    environments: Annotated[list[str] | None, typer.Option(metavar="PATH", help="Metadata and game sources.")] = None,
    humans: Annotated[list[str] | None, typer.Option(metavar="PATH", help="Human plays.")] = None,
    mapping: options.Mapping = None,
    match: options.Match = None,
) -> None:
    """Make a ledger that is ready for `dvc repro`, in a new folder or in your git or DVC repository.

    It adds lines to .gitignore and .dvcignore, and changes no other file of yours. If a name that the ledger needs
    is taken, it goes into DIR/ledger.
    """
    root = init_project(folder, recordings or [], environments or [], humans or [], mapping, match)
    keep_out_of_git(Project(root.resolve()))
    keep_clutter_out_of_dvc(Project(root.resolve()))
    if root != folder:
        say(f"The ledger is in {root}, because you already use a name that it needs, such as dvc.yaml.")
    if not recordings and not humans:
        say(f"It pulls recordings from the folder {folder / 'recordings'}. Name any others in params.yaml.")
    go_there = "" if root.samefile(Path()) else f"cd {shlex.quote(str(root))} && "
    say(f"The ledger is ready. Next: {go_there}dvc repro")


def renew() -> None:
    """Bring arcledger's stages in dvc.yaml up to this release. Your own stages and `deps` stay."""
    renew_stages(Project.find(Path()))
    say("dvc.yaml has the stages of this release. Next: dvc repro")


def merge(
    revision: Annotated[
        str | None, typer.Argument(metavar="[REV]", help="A git revision. Default: the one that git is merging.")
    ] = None,
) -> None:
    """Unite this store with that of another commit, and settle dvc.lock and metrics.json. Run it after `git merge`."""
    project = Project.find(Path())
    with project.writing():
        merged = merging.merge(project, revision)
        keep_forgotten(project, store := Store(project))
        Hold(store).update()
        if Forgotten(store.history):  # What is built may be of either side.
            erase_built(project)
    for entry, is_ours in merged.contested:
        side = "yours" if is_ours else f"that of {merged.other}"
        say(f"Both sides changed {entry.path} in {entry.source}. Both are kept, and the later, {side}, counts.")
    say(f"Took {count_of(len(merged.gained), 'file')} from {merged.other}. Next: dvc repro, then commit and dvc push.")


def forget(
    names: Annotated[list[str], typer.Argument(metavar="HASH|PATH...", help="A stored file, or a folder of them.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Erase originals from the ledger for good, with all that was made from them."""
    require_todays_stages(project := Project.find(Path()), "pull")  # It builds the tables again.
    with project.writing():
        require_whole_history(project, store := Store(project))
        plan = forgetting.plan_for(project, store, names, files_of_mapped_plays(project))
        for hashes, fate in ((plan.erased, "erases {}"), (plan.blanked, "replaces {} by a copy without credentials")):
            files = {f"  {e.source}/{e.path}  {e.sha256:.12}" for e in store.files if e.sha256 in hashes}
            if files:
                say("\n".join([f"This {fate.format(count_of(len(hashes), 'original'))}, for good:", *sorted(files)]))
        for entry in plan.kept:
            where = f"{entry.source}/{entry.path}"
            say(
                f"{where} has the same bytes, and keeps them. To erase it too, name it, or its hash {entry.sha256:.12}."
            )
        if not yes and not _is_confirmed():
            raise LedgerError("nothing was erased. Answer `y`, or add --yes.")
        forgetting.forget(project, store, plan)
        Hold(store).update()
    say(_REMAINING_COPIES)
    dvc(project.root, "commit", "--force", "--quiet", "pull")
    dvc(project.root, "repro", "--downstream", "validate")
    say("The tables and the report are built again.")


def _is_confirmed() -> bool:
    with suppress(typer.Abort, OSError):
        return typer.confirm("Go on?", err=True)
    return False


def serve(
    cron: Annotated[str, typer.Option(help="When to run, in UTC.")] = "0 3 * * *",
    port: Annotated[int, typer.Option(help="The port of the local Prefect server, if you have none.")] = 4200,
) -> None:
    """Run `dvc repro` on a Prefect schedule, until stopped."""
    project = Project.find(Path())
    with prefect_server(project, port) as server:
        from arcledger.flows import schedule  # noqa: PLC0415 - Prefect reads its settings as it is imported

        schedule.serve(project, cron, server)
