"""Where a local source's files lie, and which of them a stage writes."""

import os
from collections.abc import Callable, Iterable
from functools import cache, cached_property, partial
from pathlib import Path

from arcledger.formats.inputs import Input
from arcledger.project.folders import OUTPUTS, Project
from arcledger.project.other_stages import outputs_of_other_stages
from arcledger.sources.discover import DiskFile, Wanted, inputs_in, walk
from arcledger.store.entries import key_of_source
from arcledger.store.selection import exclusion

type _OutputsAt = Callable[[str | None], list[Path]]  # Of the other stages, at a git revision or in the workspace.


class LocalSource:
    def __init__(self, project: Project, name: str, wanted: Wanted, outputs_at: _OutputsAt) -> None:
        self.project, self.name, self.wanted, self._outputs_at = project, name, wanted, outputs_at
        self.is_of_games = wanted == "environments"
        self.params = (project.params.environment_sources if self.is_of_games else project.params.recordings)[name]
        self.key = None if self.is_of_games else key_of_source(self.params.path)
        self.is_excluded = exclusion(self.params.exclude)
        self._root = project.root / Path(self.params.path).expanduser()
        # An experiment's copy lacks all that git does not track, so it looks in the user's own folder too.
        homes = filter(None, (project, project.workspace))
        roots = dict.fromkeys(home.root / Path(self.params.path).expanduser() for home in homes)
        self._roots = list(filter(os.path.lexists, roots))

    @property
    def exists(self) -> bool:
        return bool(self._roots)

    def files(self) -> Iterable[DiskFile]:
        """Excluded recordings are listed too, because a card must not bring their plays back."""
        # A source may hold the ledger itself, as `.` does.
        own_outputs = set(self._paths_below(self.project.root / name for name in OUTPUTS)) - {""}

        def is_skipped(path: str) -> bool:
            # The walk does not say whether a name is a folder, and to a pattern an archive is one.
            return path in own_outputs or (self.is_of_games and self.is_excluded(path) and self.is_excluded(f"{path}/"))

        files: dict[str, DiskFile] = {}
        for root in self._roots:
            for found in walk(root, self.wanted, is_skipped, self.params.match):
                if root == self._root or not self.is_output(found.path):
                    files.setdefault(found.path, found)
        return files.values()

    def inputs_in(self, found: DiskFile) -> list[Input]:
        return inputs_in(found, self.name, self.wanted, self.params.match)

    def is_output(self, path: str) -> bool:
        """What another DVC stage writes has its history in DVC, so the tables follow it exactly."""
        return f"{path}/".startswith(self._outputs)

    def was_output(self, path: str) -> bool:
        """As of the last commit."""
        return f"{path}/".startswith(self._committed_outputs)

    @cached_property
    def _outputs(self) -> tuple[str, ...]:
        return () if self.is_of_games else self._starts_of_outputs(None)

    @cached_property
    def _committed_outputs(self) -> tuple[str, ...]:
        return self._starts_of_outputs("HEAD")

    def _starts_of_outputs(self, revision: str | None) -> tuple[str, ...]:
        return tuple(each and f"{each}/" for each in self._paths_below(self._outputs_at(revision)))

    def _paths_below(self, paths: Iterable[Path]) -> list[str]:
        """Those that lie in the source, from its root. One that holds the whole source is the empty path."""
        root, resolved = self._root.resolve(), [path.resolve() for path in paths]
        inside = [path.relative_to(root).as_posix() for path in resolved if root in path.parents]
        return [*inside, ""] if any(map(root.is_relative_to, resolved)) else inside


def local_sources(project: Project) -> list[LocalSource]:
    params, outputs_at = project.params, cache(partial(outputs_of_other_stages, project))
    local = [name for name, source in params.recordings.items() if not source.is_url]
    return [
        *(LocalSource(project, name, "environments", outputs_at) for name in params.environment_sources),
        *(LocalSource(project, name, "recordings", outputs_at) for name in local),
    ]
