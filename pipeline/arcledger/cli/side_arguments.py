"""Arguments that name a side: an agent, a scorecard, a source or a path."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from arcledger.analysis import sides
from arcledger.analysis.revisions import Revisions
from arcledger.analysis.sides import Side, scorecards_named
from arcledger.cli.options import Reading
from arcledger.project.folders import Project
from arcledger.runtime.database import Connection
from arcledger.runtime.errors import LedgerError, UsageError
from arcledger.sources.origin import Origin
from arcledger.tables.built import open_built, require_this_version


@contextmanager
def open_sides(
    reading: Reading,
    names: Sequence[str],
    paths: Sequence[Path] | None,
    table_names: Sequence[str],
    *,
    keeps_agents: bool = False,
    is_published: bool = False,
    takes_revisions: bool = False,
    must_be_built: bool = False,
) -> Iterator[tuple[Connection, Origin, list[Side]]]:
    """The tables and each name's side. Without `paths`, names that are all paths are read as one agent each.

    With `keeps_agents`, `--agent` or `--group`, a single path's files get their agents as they do in any other command.
    With `takes_revisions`, a name may be `NAME@REV`.
    """
    present = [name for name in names if not takes_revisions or os.path.exists(name) or not Revisions().split(name)]  # noqa: PTH110
    are_paths, is_labelled = not paths and bool(present) and names_are_paths(present), reading.agent or reading.group
    if are_paths:
        paths = [Path(name) for name in present]
        names = [str(Path(name)) if name in present else name for name in names]
        if is_labelled and len(names) > 1:
            option = "--agent" if reading.agent else "--group"
            raise UsageError(f"{option} has no use here, as each path is one side. To compare labels, add a PATH.")
    elif not paths and present:
        _require_project(present)
    is_all = are_paths and len(names) == 1 and (keeps_agents or bool(is_labelled))
    needed = list(dict.fromkeys([*sides.TABLES, *table_names]))
    opening = reading.tables(
        paths, needed, label_by_path=are_paths and not is_all, is_published=is_published, must_be_built=must_be_built
    )
    with opening as (tables, origin), Revisions(games=reading.games_in(origin)) as revisions:
        find = sides.all_as_side if is_all else revisions.side if takes_revisions else sides.find_side
        yield tables, origin, [find(tables, name) for name in names]


def _require_project(names: Sequence[str]) -> None:
    """Outside a project, a name that is no path is most likely a mistyped one."""
    try:
        Project.find(Path())
    except UsageError as error:
        lacking = next(name for name in names if not os.path.exists(name))  # noqa: PTH110 - "" must not mean "."
        raise UsageError(f"{lacking} does not exist as a path, and {error}") from error


def names_are_paths(names: Sequence[str]) -> bool:
    """An agent is often named after its folder, and then the ledger's agent is meant."""
    if not all(map(os.path.exists, names)):
        return False
    try:
        tables = open_built(Project.find(Path()))
    except LedgerError:
        return True
    with tables:
        require_this_version(tables)
        return not all(scorecards_named(tables, name) for name in names)
