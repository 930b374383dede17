"""Looking cheaply for what is new in a local source."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property, partial
from itertools import chain
from pathlib import Path, PurePosixPath

import msgspec
from msgspec.structs import replace

from arcledger.formats.inputs import Input
from arcledger.formats.likeness import signs_of_excluded
from arcledger.formats.names import read_name
from arcledger.project.folders import OUTPUTS, Project
from arcledger.project.other_stages import outputs_of_other_stages
from arcledger.project.params import Source
from arcledger.runtime.caches import READING
from arcledger.runtime.credentials import Tokens
from arcledger.runtime.errors import UsageError
from arcledger.runtime.filenames import ARCHIVE, COMPRESSED
from arcledger.runtime.memo import Memo
from arcledger.runtime.terminal import count_of
from arcledger.runtime.workers import Compute, run_jobs
from arcledger.sources.discover import DiskFile, Wanted, inputs_in, may_hold_plays, walk
from arcledger.sources.downloads import disputed_revisions, is_another_download
from arcledger.sources.editions import earlier_declarations, in_editions
from arcledger.sources.intake import take
from arcledger.sources.jobs import plan_jobs
from arcledger.sources.learning import tokens_of_each, with_known_tokens
from arcledger.sources.outcome import PullOutcome
from arcledger.sources.stored import as_input
from arcledger.store.index import ENVIRONMENT_KINDS, OUTPUT, Entry, Store, edition_of, evaluation_folder, origin_of
from arcledger.store.selection import exclusion
from arcledger_schemas.codes import FindingCode


class _Sight(msgspec.Struct):
    """A source as this clone last saw it. Other clones may have seen other files under the same paths."""

    rules: str
    files: dict[str, tuple[tuple[int, int, int], list[str]]] = {}  # Each file's stamp, and the paths that it holds.
    identities: dict[str, str] = {}
    telling: set[str] = set()  # The files that name a credential.


class Survey:
    """Compares a source with the store. A file is opened only if its size or times have changed."""

    def __init__(
        self, project: Project, store: Store, name: str, wanted: Wanted, outputs_at: Callable[[str | None], list[Path]]
    ) -> None:
        self.name, self.wanted = name, wanted
        self.changed: list[Input] = []
        self.spares: list[Input] = []  # Unchanged files whose stored original is damaged.
        self._project, self._store, self._damaged = project, store, set[str]()
        self._compute = Compute(project.params.compute.workers)

        is_games, params = wanted == "environments", project.params
        self._source: Source = (params.environment_sources if is_games else params.recordings)[name]
        self._origin = None if is_games else origin_of(self._source.path)
        self._root = project.root / Path(self._source.path).expanduser()
        # An experiment's copy lacks all that git does not track, so it looks in the user's own folder too.
        homes = filter(None, (project, project.workspace))
        roots = dict.fromkeys(home.root / Path(self._source.path).expanduser() for home in homes)
        self._roots = list(filter(os.path.lexists, roots))
        self._is_excluded = exclusion(self._source.exclude)
        self._memo = self._memo_of(project)
        self._before = (self._memo_of(project.workspace) if project.workspace else self._memo).known.get("sight")
        # When the code that decides what a file holds changes, every file is looked at again.
        self._now = _Sight(f"{READING.key} {self._source.exclude} {self._source.match}")
        self._behind: list[str] = []
        self._excluded: list[Input] = []
        self._outputs_at = outputs_at
        self._opened: dict[str, list[Input]] = {}  # The inputs of each file that may have changed.
        self._telling: list[DiskFile] = []  # The unchanged files that name a credential.
        self._past: dict[str, list[Entry]] = defaultdict(list)  # The history of each path.
        self._downloaded_again: list[tuple[Input, Entry]] = []
        self._note(store.history)

    def look(self, damaged: set[str]) -> None:
        """Finds what has changed, and the spares for these originals."""
        self._damaged = damaged
        if self._roots:
            self._compare(list(self._suspects()))
        elif not self._stored():
            raise UsageError(f"params.yaml names {self._source.path} under `{self.wanted}`, and it does not exist.")

    def unpulled(self) -> list[str]:
        """The paths for which a pull would have news. This opens no recording, and changes nothing."""
        if not self._roots:
            return []
        if self.wanted == "environments":
            self.look(set())
            news: list[Input | Entry] = [*self.changed, *self._deciding_downloads(), *self._departures()]
            return [each.path for each in news if each.path]
        files = [found for found in self._files(self._own_outputs()) if not self._is_excluded(found.path)]
        paths = {found.path for found in files}
        outputs = [entry.path for entry in self._stored() if entry.edition == OUTPUT and entry.sha256]
        gone = [path for path in outputs if paths.isdisjoint((path, *map(str, PurePosixPath(path).parents)))]
        return [found.path for found in files if self._seems_new(found)] + gone

    def _seems_new(self, found: DiskFile) -> bool:
        if self._before and found.path in self._before.files:
            stamp, paths = self._before.files[found.path]
            if stamp == found.stamp:
                return not all(self._is_accounted_for(path, self._before.identities[path]) for path in paths)
            # It may be another program's file, which changes all the time.
            return bool(paths or self._inputs_in(found))
        # This clone has not pulled it, so there are only its name and size to go by.
        if ARCHIVE.search(found.path):
            return not any(path.startswith(found.path) for path, past in self._past.items() if past)
        if sizes := {entry.bytes for entry in self._past[found.path] if entry.sha256 or entry.problem}:
            return found.stamp[0] not in sizes and not COMPRESSED.search(found.path)
        return self._before is not None or may_hold_plays(found.path, self._source.match)

    def pull_downloads(self) -> PullOutcome:
        """Comes after every source is pulled, since any of them may have brought a second list."""
        entries = self._take(self._deciding_downloads(), (self._store.root, self._store.scratch), "Storing")
        return PullOutcome(self.name, self._store.append(entries, always=True) if entries else [])

    def _deciding_downloads(self) -> list[Input]:
        disputed = disputed_revisions(self._store) if self._downloaded_again else set()
        return [item for item, entry in self._downloaded_again if entry.revision in disputed]

    def tokens(self) -> Tokens:
        """The credentials that the source names. They may be written nowhere, so their files are read each time."""
        files = self._opened | {each.path: self._inputs_in(each) for each in self._telling}
        inputs = [(path, item) for path, items in files.items() for item in items]
        inputs = [(path, item) for path, item in inputs if item.kind != "recording" or not self._is_excluded(item.path)]
        found = tokens_of_each([item for _, item in inputs], self._compute)
        self._now.telling = {path for (path, _), tokens in zip(inputs, found, strict=True) if tokens}
        return frozenset(chain.from_iterable(filter(None, found)))

    def pull(self, tokens: Tokens) -> PullOutcome:
        """Stores what changed, notes what is gone, and remembers what was seen."""
        outcome, store = PullOutcome(self.name), self._store
        if not self._roots:
            kept = count_of(sum(bool(entry.sha256) for entry in self._stored()), "stored file")
            outcome.notes.append(f"{self._source.path} is not here, so the tables keep its {kept}.")
            return outcome
        entries = self._take(with_known_tokens(tokens, self.changed), (store.root, store.scratch), "Storing")
        self._now.identities |= {entry.path: entry.identity for entry in entries}
        self._note(store.append(self._with_editions(entries)))
        outcome.entries = entries + store.append(self._departures())
        store.append(self._withdrawals())
        self._memo.save({"sight": self._now})
        if self._behind:
            outcome.notes.append(
                f"Another clone has since changed or removed {count_of(len(self._behind), 'file')} that "
                f"{self._source.path} has here, such as {self._behind[0]}. The tables follow that clone."
            )
        return outcome

    def _with_editions(self, entries: list[Entry]) -> list[Entry]:
        fresh = {entry.path: entry for entry in entries if not self._is_versioned(entry.path)}
        versioned = [replace(entry, edition=OUTPUT) for entry in entries if entry.path not in fresh]
        if self.wanted == "environments" or not fresh:
            return [*versioned, *fresh.values()]
        # A file that another clone has moved on from stays as that clone left it.
        folders = set(map(evaluation_folder, fresh))
        near = (
            (path, identity) for path, identity in self._now.identities.items() if evaluation_folder(path) in folders
        )
        present = [fresh.get(path) or self._held(path, identity) for path, identity in near]
        history = list(filter(self._is_own, self._store.history))
        kept = earlier_declarations(history, self._now.identities, fresh.values())
        return [*versioned, *kept, *in_editions(self._store, history, list(filter(None, present)), set(fresh))]

    def _suspects(self) -> Iterator[Input]:
        """The inputs that may differ from the store."""
        before = self._before if self._before and self._before.rules == self._now.rules else _Sight("")
        is_output = self._own_outputs()
        # Excluded recordings are listed too, because a card must not bring their plays back.
        is_skipped = is_output if self.wanted == "recordings" else lambda path: is_output(path) or self._is_pruned(path)
        for found in self._files(is_skipped):
            stamp, paths = before.files.get(found.path, (None, []))
            if stamp == found.stamp and all(self._is_settled(path, before.identities[path]) for path in paths):
                self._now.identities.update((path, before.identities[path]) for path in paths)
                if found.path in before.telling:
                    self._telling.append(found)
                    self._now.telling.add(found.path)
            else:
                self._opened[found.path] = self._inputs_in(found)
                self._now.telling.add(found.path)  # Until `tokens` finds otherwise.
                items = {item.path: item for item in self._opened[found.path]}
                paths = [path for path in items if not self._is_excluded(path)]
                self._excluded += [item for path, item in items.items() if self._is_excluded(path)]
                yield from map(items.__getitem__, paths)
            self._now.files[found.path] = found.stamp, paths

    def _files(self, is_skipped: Callable[[str], bool]) -> Iterable[DiskFile]:
        files: dict[str, DiskFile] = {}
        for root in self._roots:
            for found in walk(root, self.wanted, is_skipped, self._source.match):
                if root == self._root or not self._is_versioned(found.path):
                    files.setdefault(found.path, found)
        return files.values()

    def _inputs_in(self, found: DiskFile) -> list[Input]:
        return inputs_in(found, self.name, self.wanted, self._source.match)

    def _memo_of(self, project: Project) -> Memo[dict[str, _Sight]]:
        key = origin_of(f"{project.root} {self.wanted} {self.name} {self._origin}")
        return Memo(project.memory(f"seen-{key}"), dict[str, _Sight])

    def _outputs(self, revision: str | None) -> tuple[str, ...]:
        """How the paths begin that other stages write."""
        return tuple(each and f"{each}/" for each in self._paths_below(self._outputs_at(revision)))

    @cached_property
    def _stage_outputs(self) -> tuple[str, ...]:
        return () if self.wanted == "environments" else self._outputs(None)

    def _is_pruned(self, path: str) -> bool:
        """The walk does not say whether a name is a folder, and to a pattern an archive is one."""
        return self._is_excluded(path) and self._is_excluded(f"{path}/")

    def _own_outputs(self) -> Callable[[str], bool]:
        """A source may hold the project itself, as `.` does."""
        return (set(self._paths_below(self._project.root / name for name in OUTPUTS)) - {""}).__contains__

    def _paths_below(self, paths: Iterable[Path]) -> list[str]:
        """Those that lie in the source, from its root. One that holds the whole source is the empty path."""
        root, resolved = self._root.resolve(), [path.resolve() for path in paths]
        inside = [path.relative_to(root).as_posix() for path in resolved if root in path.parents]
        return [*inside, ""] if any(map(root.is_relative_to, resolved)) else inside

    def _is_versioned(self, path: str) -> bool:
        """What another DVC stage writes has its history in DVC, so the tables follow it exactly."""
        return f"{path}/".startswith(self._stage_outputs)

    def _is_settled(self, path: str, identity: str) -> bool:
        """Whether a file that is known to hold `identity` can stay unopened."""
        if not (entry := self._held(path, identity)):
            return self._is_accounted_for(path, identity)
        if entry.kind == "metadata":  # Its identity leaves out the date.
            return False
        # A failed read may succeed next time.
        return not (entry.sha256 in self._damaged or (entry.problem and entry.problem.code == FindingCode.INVALID_JSON))

    def _is_accounted_for(self, path: str, identity: str, *, was_written: bool = False) -> bool:
        """A file that another clone has moved on from is no news, unless it was changed back here."""
        if self._held(path, identity):
            return True
        past = self._past[path]
        # Metadata that was saved anew is pulled, since the lists' own dates say which is the newer.
        if past and past[-1].kind == "metadata" and (was_written or not past[-1].sha256):
            return False
        has_changed_here = self._before is not None and self._before.identities.get(path) != identity
        if not past or has_changed_here or past[-1].clone == self._store.clone or self._is_versioned(path):
            return False
        is_behind = any(entry.identity == identity for entry in past)
        if is_behind and path not in self._behind:
            self._behind.append(path)
        return is_behind

    def _compare(self, suspects: list[Input]) -> None:
        hashed = self._take([item for item in suspects if self._past[item.path]], None, "Comparing")
        found = {entry.path: entry for entry in hashed}
        for item in suspects:
            if (entry := found.get(item.path)) and self._is_accounted_for(item.path, entry.identity, was_written=True):
                self._now.identities[item.path] = entry.identity
                if (self._held(item.path, entry.identity) or entry).sha256 in self._damaged:
                    self.spares.append(item)
                if item.kind == "metadata" and is_another_download(entry, self._past[item.path]):
                    self._downloaded_again.append((item, entry))
            else:
                self.changed.append(item)

    def _take(self, items: list[Input], into: tuple[Path, Path] | None, description: str) -> list[Entry]:
        entries: list[Entry] = []
        if items:
            jobs = plan_jobs(items, self._compute, can_stripe=False)
            run_jobs(partial(take, into=into), jobs, entries.extend, self._compute, description)
        return [replace(entry, origin=self._origin) for entry in entries]

    def _departures(self) -> Iterator[Entry]:
        """A recording that is gone stays in the tables, unless it only moved or a stage wrote it.

        A game's file becomes history.
        """
        committed_outputs = cache(partial(self._outputs, "HEAD"))
        stored, present = self._stored(), self._now.identities
        if not stored:
            # Notes that the source exists, which tells a teammate's missing folder from a misspelt one.
            yield Entry("recording" if self.wanted == "recordings" else "metadata", self.name, "", origin=self._origin)
        doubtful = [entry for entry in stored if entry.path not in present or self._is_versioned(entry.path)]
        here = {entry.sha256 for entry in stored if doubtful and present.get(entry.path) == entry.identity}
        for entry in (entry for entry in doubtful if entry.sha256 or entry.problem):
            gone = Entry(entry.kind, self.name, entry.path, origin=self._origin, edition=entry.edition)
            if self._is_versioned(entry.path):
                # Format 3 gave an output no edition, and the formats before it gave none to anything.
                if entry.edition is None and not f"{entry.path}/".startswith(committed_outputs()):
                    yield from (gone, replace(entry, edition=edition_of([])))
                elif entry.edition in {OUTPUT, None} and self._held(entry.path, present.get(entry.path)) is not entry:
                    yield gone
            elif not self._was_here(entry):
                continue
            elif self.wanted == "environments" or (entry.sha256 and entry.sha256 in here):
                yield gone
            elif entry.problem:
                # An unreadable file that is gone leaves its last readable content, if it had any.
                earlier = (each for each in reversed(self._past[entry.path]) if each.edition == entry.edition)
                yield next((each for each in earlier if each.sha256), gone)

    def _withdrawals(self) -> Iterator[Entry]:
        """Which plays the excluded recordings hold, whether they are on disk or only in the store."""
        if not self._source.exclude:
            return
        stored = [as_input(self._store, e) for e in self._stored() if e.sha256 and self._is_excluded(e.path)]
        noted = {e.path for e in self._store.latest.values() if e.kind == "withdrawn" and e.origin == self._origin}
        items = [item for item in stored if item.path not in noted] + self._excluded
        for item in (item for item in items if item.kind == "recording"):
            if (guids := signs_of_excluded(item)) or read_name(item.path).duck_pass:
                yield Entry("withdrawn", self.name, item.path, origin=self._origin, guids=guids)

    def _was_here(self, entry: Entry) -> bool:
        """A file that only a teammate has is not gone, and neither is one that was not looked for."""
        was_seen = self._before is not None and self._before.identities.get(entry.path) == entry.identity
        return (was_seen or entry.clone == self._store.clone) and not self._is_excluded(entry.path)

    def _held(self, path: str, identity: str | None) -> Entry | None:
        """The entry by which some edition holds this content at this path now."""
        for entry in reversed(self._past[path]):
            if entry.identity == identity and self._store.latest[entry.place] is entry:
                return entry
        return None

    def _is_own(self, entry: Entry) -> bool:
        is_games = entry.kind in ENVIRONMENT_KINDS
        is_here = entry.source == self.name and entry.origin == self._origin
        return is_here and is_games == (self._origin is None) and entry.kind != "withdrawn"

    def _stored(self) -> list[Entry]:
        return list(filter(self._is_own, self._store.latest.values()))

    def _note(self, entries: list[Entry]) -> None:
        for entry in filter(self._is_own, entries):
            self._past[entry.path].append(entry)


def surveys_of(project: Project, store: Store) -> list[Survey]:
    """One for each local source."""
    params, outputs_at = project.params, cache(partial(outputs_of_other_stages, project))
    local = [name for name, source in params.recordings.items() if not source.is_url]
    return [
        *(Survey(project, store, name, "environments", outputs_at) for name in params.environment_sources),
        *(Survey(project, store, name, "recordings", outputs_at) for name in local),
    ]
