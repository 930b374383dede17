"""Looking cheaply for what is new in a local source."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path

import msgspec
from msgspec.structs import replace

from arcledger.project.folders import OUTPUTS, Project
from arcledger.project.params import Source
from arcledger.read.inputs import Input
from arcledger.read.jobs import plan_jobs
from arcledger.runtime.caches import Job
from arcledger.runtime.errors import UsageError
from arcledger.runtime.filenames import ARCHIVE
from arcledger.runtime.memo import Memo
from arcledger.runtime.terminal import count_of
from arcledger.runtime.workers import Compute, run_jobs, worker_count
from arcledger.sources.discover import DiskFile, Wanted, inputs_in, walk
from arcledger.sources.intake import take
from arcledger.sources.outcome import Outcome
from arcledger.store.index import ENVIRONMENT_KINDS, Entry, Store, origin_of
from arcledger.store.selection import exclusion
from arcledger_schemas.codes import FindingCode

# This code decides what a file holds, so when it changes, every file is looked at again.
_INTAKE = Job(
    "intake", ("arcledger/read", *(f"arcledger/sources/{name}.py" for name in ("discover", "intake", "blanking"))), ()
)


class _Sight(msgspec.Struct):
    """A source as this clone last saw it. Other clones may have seen other files under the same paths."""

    rules: str
    files: dict[str, tuple[tuple[int, int, int], list[str]]] = {}  # Each file's stamp, and the paths that it holds.
    identities: dict[str, str] = {}


class Survey:
    """Compares a source with the store. A file is opened only if its size or times have changed."""

    def __init__(self, project: Project, store: Store, name: str, wanted: Wanted, damaged: set[str]) -> None:
        self.name, self.wanted = name, wanted
        self.changed: list[Input] = []
        self.spares: list[Input] = []  # Unchanged files whose stored original is damaged.
        self._project, self._store, self._damaged = project, store, damaged
        self._compute = Compute(project.params.compute.workers)

        is_games, params = wanted == "environments", project.params
        self._source: Source = (params.environment_sources if is_games else params.recordings)[name]
        self._origin = None if is_games else origin_of(self._source.path)
        self._root = project.root / Path(self._source.path).expanduser()
        self._is_excluded = exclusion(self._source.exclude)
        self._memo = Memo(project.state("seen") / origin_of(f"{wanted} {name} {self._origin}"), dict[str, _Sight])
        self._before = self._memo.known.get("sight")
        self._now = _Sight(f"{_INTAKE.key} {self._source.exclude}")
        self._behind: list[str] = []
        self._is_here = os.path.lexists(self._root)
        if self._is_here:
            self._compare(list(self._suspects()))
        elif not self._stored():
            raise UsageError(f"params.yaml names {self._source.path} under `{wanted}`, and it does not exist.")

    def pull(self) -> Outcome:
        """Stores what changed, notes what is gone, and remembers what was seen."""
        outcome, store = Outcome(self.name), self._store
        if not self._is_here:
            kept = count_of(sum(bool(entry.sha256) for entry in self._stored()), "stored file")
            outcome.notes.append(f"{self._source.path} is not here, so the tables keep its {kept}.")
            return outcome
        entries = self._take(self.changed, (store.root, store.scratch), "Storing")
        if displacing := [entry.path for entry in entries if self._displaces_a_teammates(entry)]:
            outcome.notes.append(
                f"{self._source.path} has other content here than another clone pulled for "
                f"{count_of(len(displacing), 'file')}, such as {displacing[0]}. The tables now use yours. "
                "If these are different plays, each of you must move them into a folder of your own."
            )
        outcome.entries = store.append(entries)
        self._now.identities |= {entry.path: entry.identity for entry in entries}
        outcome.entries += store.append(self._departures())
        self._memo.save({"sight": self._now})
        if self._behind:
            outcome.notes.append(
                f"Another clone has since changed or removed {count_of(len(self._behind), 'file')} that "
                f"{self._source.path} has here, such as {self._behind[0]}. The tables follow that clone."
            )
        return outcome

    def _suspects(self) -> Iterator[Input]:
        """The inputs that may differ from the store."""
        before = self._before if self._before and self._before.rules == self._now.rules else _Sight("")
        for found in self._files():
            stamp, paths = before.files.get(found.path, (None, []))
            if stamp == found.stamp and all(self._is_settled(path, before.identities[path]) for path in paths):
                self._now.identities.update((path, before.identities[path]) for path in paths)
            else:
                items = inputs_in(found, self.name, self.wanted)
                by_path = {item.path: item for item in items if not self._is_excluded(item.path)}
                paths = list(by_path)
                yield from by_path.values()
            self._now.files[found.path] = found.stamp, paths

    def _files(self) -> Iterator[DiskFile]:
        is_excluded, is_output = self._is_excluded, self._own_outputs()
        # The walk does not say whether a name is a folder, and to a pattern an archive is one.
        for found in walk(
            self._root, self.wanted, lambda path: is_output(path) or (is_excluded(path) and is_excluded(f"{path}/"))
        ):
            if not is_excluded(found.path) or ARCHIVE.search(found.path):
                yield found

    def _own_outputs(self) -> Callable[[str], bool]:
        """A source may hold the project itself, as `.` does."""
        root, project = self._root.resolve(), self._project.root.resolve()
        outputs = (project / name for name in OUTPUTS)
        return {output.relative_to(root).as_posix() for output in outputs if output.is_relative_to(root)}.__contains__

    def _is_settled(self, path: str, identity: str) -> bool:
        """Whether a file that is known to hold `identity` can stay unopened."""
        entry = self._latest(path)
        if (
            not entry
            or entry.sha256 in self._damaged
            or (entry.problem and entry.problem.code == FindingCode.INVALID_JSON)
        ):
            return False  # A failed read may succeed next time.
        return self._is_accounted_for(entry, identity)

    def _is_accounted_for(self, latest: Entry, identity: str) -> bool:
        """A file that another clone has moved on from is no news, unless it was changed back here."""
        if latest.identity == identity:
            return True
        has_changed_here = self._before is not None and self._before.identities.get(latest.path) != identity
        if has_changed_here or latest.clone == self._store.clone:
            return False
        is_behind = any(entry.identity == identity for entry in self._past[latest.path])
        self._behind += [latest.path] * (is_behind and latest.path not in self._behind)
        return is_behind

    def _displaces_a_teammates(self, entry: Entry) -> bool:
        """Whether it replaces a recording or card that this clone never had, which may be another play."""
        latest = self._latest(entry.path)
        is_other = latest and latest.sha256 and latest.sha256 != entry.sha256
        return bool(self.wanted == "recordings" and latest and is_other and not self._was_here(latest))

    def _compare(self, suspects: list[Input]) -> None:
        hashed = self._take([item for item in suspects if self._latest(item.path)], None, "Comparing")
        found = {entry.path: entry for entry in hashed}
        for item in suspects:
            entry, latest = found.get(item.path), self._latest(item.path)
            if entry and latest and self._is_accounted_for(latest, entry.identity):
                self._now.identities[item.path] = entry.identity
                self.spares += [item] * (entry.sha256 in self._damaged)
            else:
                self.changed.append(item)

    def _take(self, items: list[Input], into: tuple[Path, Path] | None, description: str) -> list[Entry]:
        entries: list[Entry] = []
        if items:
            jobs = plan_jobs(items, worker_count(self._compute), can_stripe=False)
            run_jobs(partial(take, into=into), jobs, entries.extend, self._compute, description)
        return [replace(entry, origin=self._origin) for entry in entries]

    def _departures(self) -> Iterator[Entry]:
        """A recording that is gone stays in the tables, unless it only moved. A game's file becomes history."""
        stored, present = self._stored(), self._now.identities
        if not stored:
            # Notes that the source exists, which tells a teammate's missing folder from a misspelt one.
            yield Entry("recording" if self.wanted == "recordings" else "metadata", self.name, "", origin=self._origin)
        here = {entry.sha256 for entry in stored if entry.path in present}
        for entry in stored:
            if entry.path in present or not (entry.sha256 or entry.problem) or not self._was_here(entry):
                continue
            gone = Entry(entry.kind, self.name, entry.path, origin=self._origin)
            if self.wanted == "environments" or (entry.sha256 and entry.sha256 in here):
                yield gone
            elif entry.problem:
                # An unreadable file that is gone leaves its last readable content, if it had any.
                yield next((each for each in reversed(self._past[entry.path]) if each.sha256), gone)

    def _was_here(self, entry: Entry) -> bool:
        """A file that only a teammate has is not gone, and neither is one that was not looked for."""
        was_seen = self._before is not None and self._before.identities.get(entry.path) == entry.identity
        return (was_seen or entry.clone == self._store.clone) and not self._is_excluded(entry.path)

    def _latest(self, path: str) -> Entry | None:
        return self._store.latest.get((self.name, self._origin, path))

    def _is_own(self, entry: Entry) -> bool:
        is_games = entry.kind in ENVIRONMENT_KINDS
        return entry.source == self.name and entry.origin == self._origin and is_games == (self._origin is None)

    def _stored(self) -> list[Entry]:
        return list(filter(self._is_own, self._store.latest.values()))

    @cached_property
    def _past(self) -> dict[str, list[Entry]]:
        past = defaultdict(list)
        for entry in filter(self._is_own, self._store.history):
            past[entry.path].append(entry)
        return past
