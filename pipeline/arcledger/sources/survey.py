"""Looking cheaply for what is new in the local sources."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from arcledger.project.folders import Project
from arcledger.project.params import Source
from arcledger.read.documents import storable
from arcledger.read.inputs import Input
from arcledger.read.jobs import plan_jobs
from arcledger.runtime.errors import UsageError
from arcledger.runtime.memo import Memo
from arcledger.runtime.terminal import count_of, say
from arcledger.runtime.workers import Compute, run_jobs
from arcledger.sources.discover import Wanted, inputs_in, walk
from arcledger.sources.intake import take
from arcledger.store.index import Entry, Store
from arcledger.store.selection import ENVIRONMENT_KINDS, exclusion

type _Stamp = tuple[int, int, int]


@dataclass
class Survey:
    """Compares the local sources with the store. A file is opened only if its size or times have changed."""

    project: Project
    store: Store
    damaged: set[str]
    changed: list[Input] = field(default_factory=list)
    spares: list[Input] = field(default_factory=list)  # Unchanged files whose stored original is damaged.

    def __post_init__(self) -> None:
        self._memo = Memo(self.project.state("seen.msgpack"), dict[str, tuple[_Stamp, dict[str, str]]])
        self._files: dict[str, tuple[_Stamp, str, list[str]]] = {}
        self._suspects: list[Input] = []
        self._present: dict[tuple[str, Wanted], set[str]] = {}
        params = self.project.params
        for folder in params.environments:
            self._look_at(folder, Source(folder), "environments")
        for name, source in params.recordings.items():
            if not source.is_url:
                self._look_at(name, source, "recordings")
        self._compare_suspects()

    def finish(self) -> None:
        """Call once the changes are in the store. Notes what is gone, and remembers what was seen."""
        for (name, wanted), present in self._present.items():
            self.store.append(self._departures(name, wanted, present))
        latest = self.store.latest
        self._memo.save(
            {
                key: (stamp, {path: latest[source, path].identity for path in paths})
                for key, (stamp, source, paths) in self._files.items()
            }
        )

    def _look_at(self, name: str, source: Source, wanted: Wanted) -> None:
        root = self.project.root / Path(source.path).expanduser()
        if not os.path.lexists(root):
            if not (stored := self._stored(name, wanted)):
                raise UsageError(f"params.yaml names {source.path} under `{wanted}`, and it does not exist.")
            kept = count_of(sum(bool(entry.sha256) for entry in stored), "stored file")
            say(f"{source.path} is not here, so the tables keep its {kept}.")
            return
        is_excluded = exclusion(source.exclude)
        present = self._present[name, wanted] = set()
        for found in walk(root, wanted, is_excluded):
            key = storable(f"{wanted} {name} {source.exclude} {found.file}")
            stamp, identities = self._memo.known.get(key, (None, {}))
            if stamp == found.stamp and all(self._is_stored(name, *each) for each in identities.items()):
                paths = list(identities)
            else:
                items = [item for item in inputs_in(found, name, wanted) if not is_excluded(item.path)]
                self._suspects += {item.path: item for item in items}.values()
                paths = [item.path for item in items]
            self._files[key] = found.stamp, name, paths
            present.update(paths)

    def _stored(self, name: str, wanted: Wanted) -> list[Entry]:
        entries = (entry for entry in self.store.latest.values() if entry.source == name)
        return [entry for entry in entries if (entry.kind in ENVIRONMENT_KINDS) == (wanted == "environments")]

    def _departures(self, name: str, wanted: Wanted, present: set[str]) -> Iterator[Entry]:
        """A file that is gone stays in the ledger, unless it only moved or was never readable."""
        stored = self._stored(name, wanted)
        if not stored:
            # Notes that the source exists, which tells a teammate's missing folder from a misspelt one.
            yield Entry("recording" if wanted == "recordings" else "metadata", name, "")
        here = {entry.sha256 for entry in stored if entry.path in present and entry.sha256}
        for entry in stored:
            if entry.path not in present and entry.problem:
                yield self._before_problem(entry)
            elif entry.path not in present and entry.sha256 in here and wanted == "recordings":
                yield Entry(entry.kind, name, entry.path)

    def _is_stored(self, source: str, path: str, identity: str) -> bool:
        entry = self.store.latest.get((source, path))
        if entry and entry.problem and entry.problem.code == "invalid-json":
            return False  # A failed read may succeed next time.
        return entry is not None and entry.identity == identity and entry.sha256 not in self.damaged

    def _before_problem(self, problem: Entry) -> Entry:
        """An unreadable file that is gone leaves its last readable content, if it had any."""
        place = problem.source, problem.path
        earlier = (
            entry for entry in reversed(self.store.history) if entry.sha256 and (entry.source, entry.path) == place
        )
        return next(earlier, Entry(problem.kind, *place))

    def _compare_suspects(self) -> None:
        known = [item for item in self._suspects if (item.source, item.path) in self.store.latest]
        entries: list[Entry] = []
        run_jobs(take, plan_jobs(known, 1), entries.extend, Compute(self.project.params.compute.workers), "Comparing")
        unchanged = {(entry.source, entry.path) for entry in entries if not self.store.is_news(entry)}
        for item in self._suspects:
            if (item.source, item.path) not in unchanged:
                self.changed.append(item)
            elif self.store.latest[item.source, item.path].sha256 in self.damaged:
                self.spares.append(item)
