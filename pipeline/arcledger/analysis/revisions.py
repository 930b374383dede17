"""The tables of other git revisions, and of `dvc exp` experiments."""

import tempfile
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from arcledger.analysis import sides
from arcledger.analysis.changes.finding import COMPARED, Changes, changes_between
from arcledger.analysis.results import results_of
from arcledger.analysis.sides import Side, agents_in, all_as_side, find_side
from arcledger.project.committed import Commit, UnavailableError
from arcledger.project.folders import Project
from arcledger.runtime.database import Connection
from arcledger.runtime.errors import UsageError
from arcledger.runtime.terminal import say
from arcledger.tables.snapshots import (
    NOT_IN_EVERY_RELEASE,
    Snapshot,
    Terms,
    only_games,
    opened,
    read_snapshot,
    rescored,
)

_OF_SIDES = (*sides.TABLES, "level_scores", "agent_scores")


def changes_since(project: Project, revision: str, today: Snapshot, scratch: Path) -> Changes:
    return changes_between(_snapshot_at(Commit.find(project, revision), revision, COMPARED, scratch), today, scratch)


def _snapshot_at(commit: Commit | None, name: str, tables: Collection[str], folder: Path) -> Snapshot:
    """Takes them from DVC's cache, or from its remote if the cache lacks them."""
    if not commit or "tables" not in commit.lockfile.stages:
        raise UsageError(
            f"the tables of {name} are not available. Name an experiment, or a commit that has them in its dvc.lock."
        )
    try:
        files = {f"{table}.parquet" for table in tables}
        files -= {f"{table}.parquet" for table in NOT_IN_EVERY_RELEASE} - commit.files_in("data/tables")
        commit.fetch({f"data/tables/{file}": folder / file for file in files})
    except UnavailableError as error:
        raise UsageError(
            f"the tables of {name} are not available, because neither DVC's cache nor its remote has them all "
            f"({error}). They were never pushed, or are of one of the first releases, or `dvc gc` removed them: only "
            "`dvc gc --all-commits --all-experiments` keeps the tables of every commit and experiment."
        ) from error
    return read_snapshot(folder, tables)


class Revisions(ExitStack):
    """Sides from the history of the project in `folder`, scored as today's are. They last as long as the block."""

    def __init__(self, folder: Path = Path(), games: Collection[str] | None = None) -> None:
        """Each side is narrowed to the `games` that today's tables were narrowed to."""
        super().__init__()
        self._folder, self._games = folder, games
        self._opened: dict[str, Connection] = {}

    def split(self, name: str) -> tuple[str, Commit] | None:
        """The two parts of `NAME@REV`, if it is that. Either may have an `@` of its own."""
        with suppress(UsageError):
            for place in (place for place, mark in enumerate(name) if mark == "@"):
                if commit := Commit.find(Project.find(self._folder), name[place + 1 :]):
                    return name[:place], commit
        return None

    def side(self, tables: Connection, name: str, agents: list[Side] | None = None) -> Side:
        """Any side. What `tables` know by the whole name comes first."""
        if sides.scorecards_named(tables, name) or not (parts := self.split(name)):
            try:
                return find_side(tables, name, agents)
            except UsageError as error:
                if "@" not in name:
                    raise
                raise UsageError(f"{name.rpartition('@')[2]} is no git revision or experiment, and {error}") from error
        own, commit = parts
        past = self._tables_at(commit, tables)
        try:
            found = find_side(past, own) if own else all_as_side(past, name)
        except UsageError as error:
            raise UsageError(f"in the tables of {commit.name}, {error}") from error
        return replace(found, name=f"{found.name}@{commit.name}" if own else name)

    def rivals(self, tables: Connection, against: str | None, *, experiments: bool) -> tuple[list[Side], Side | None]:
        """The agents to rank, and the side that they are set against."""
        agents = self._with_experiments(tables) if experiments else agents_in(tables)
        return agents, None if against is None else self.side(tables, against, agents)

    def _with_experiments(self, tables: Connection) -> list[Side]:
        """The agents of the workspace and of the current commit's experiments. One that several hold stands once."""
        project, found = Project.find(self._folder), list[tuple[object, Side]]()
        if not (experiments := Commit.experiments(project, "HEAD")):
            say("The current commit has no experiment. `dvc exp run` makes one, and NAME@REV names any other.")
        for commit in experiments:
            try:
                found += [
                    (key, replace(a, name=f"{a.name}@{commit.name}")) for key, a in self._agents_at(commit, tables)
                ]
            except UsageError as error:
                say(f"Left out, because {error}")
        committed: set[object] = set()
        with suppress(UsageError):
            committed = {key for key, _ in self._agents_at(Commit.find(project, "HEAD"), tables)}
        holders, workspace = Counter(key for key, _ in found), dict(_keyed(agents_in(tables)))
        # What one experiment alone has played goes by its name, even when the workspace has it too.
        own = {key: agent for key, agent in found if holders[key] == 1 and key not in committed}
        return list((dict(reversed(found)) | workspace | own).values())

    def _agents_at(self, commit: Commit | None, today: Connection) -> Iterator[tuple[object, Side]]:
        return _keyed(agents_in(self._tables_at(commit, today))) if commit else iter(())

    def _tables_at(self, commit: Commit, today: Connection) -> Connection:
        if commit.sha in self._opened:
            return self._opened[commit.sha]
        folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="arcledger-")))
        past = rescored(_snapshot_at(commit, commit.name, _OF_SIDES, folder), Terms.in_force(today), folder)
        if self._games is not None:
            past = only_games(past, self._games)
        self._opened[commit.sha] = self.enter_context(opened(past, folder)).connection
        return self._opened[commit.sha]


def _keyed(agents: list[Side]) -> Iterator[tuple[object, Side]]:
    """Equal keys mean the same scorecards and plays, scored alike. A new neighbour may lengthen an agent's name."""
    for agent, results in zip(agents, results_of(agents), strict=True):
        plays = tuple(agent.ids), results.runs, len(results.passes)
        yield (agent.scorecards[0]["family"], plays, tuple(results.with_baseline)), agent
