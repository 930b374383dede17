"""Uniting the workspace's store with that of another commit."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from arcledger.project.committed import Commit, UnavailableError
from arcledger.project.folders import Project
from arcledger.project.history import IndexId, committed_indexes
from arcledger.project.lockfile import Lockfile
from arcledger.project.params import CONFLICT
from arcledger.project.programs import ask_git, dvc, git
from arcledger.runtime.errors import LedgerError, UsageError
from arcledger.runtime.writing import replacing
from arcledger.store.entries import FORMAT, Entry, Header, StoredFile, decode_index, originals_in
from arcledger.store.index import INCLUDED, INDEX, Store, included_by
from arcledger.store.migrations import as_committed, upgraded_history
from arcledger.store.originals import PACKS, Originals, object_name
from arcledger.store.renumbering import require_lasting_names
from arcledger.store.union import contested, set_apart, union

_RAW = Path("data/raw")
_SETTLED = ("dvc.lock", "metrics.json")


class CommittedStore(NamedTuple):
    history: list[Entry]
    text: bytes = b""
    included: tuple[str, ...] = ()

    def includes(self, among: Collection[IndexId]) -> set[IndexId]:
        return included_by(self.text, self.included, among)


@dataclass(frozen=True)
class Merge:
    other: str
    gained: list[StoredFile]
    contested: list[tuple[StoredFile, bool]]  # The entry that now counts at each such place, and whether it is ours.


def merge(project: Project, revision: str | None) -> Merge:
    """The store changes only once every original is at hand, and running it again changes nothing."""
    _ = project.params  # DVC cannot work until a conflict in params.yaml is settled.
    head = _commit(project, "HEAD")
    other = _commit(project, revision) if revision else _incoming(project) or head
    store = Store(project, head.lockfile)
    here = as_committed(store.stored_format, store.history)
    stores = {}
    for commit in (head, other):
        with _fetching(commit):
            stores[commit] = store_of(commit)
    histories = {commit: each.history for commit, each in stores.items()}
    ours, theirs = union(here, histories[head]), histories[other]
    united = union(ours, theirs)
    if other is head and united == here and not _is_in_conflict(project.root / "dvc.lock"):
        raise UsageError("git is not merging, and data/raw lacks nothing. Run `git merge` first, or name a revision.")
    if not united:
        raise UsageError(f"neither this ledger nor {other.name} has pulled anything yet. Run `dvc repro`.")

    for commit, history in histories.items():
        with _fetching(commit):
            fetch_originals(commit, originals_in(history).keys() & originals_in(united), store)
    rivals = contested(ours, theirs)
    apart = [pair for pair in rivals if store.are_two_plays(*pair)]
    united = union(united, [*united, *set_apart(apart, ours, theirs)])
    require_lasting_names(project.params, united, yours=ours, theirs=theirs)
    known = {(entry.place, entry.identity) for entry in store.history}
    committed = committed_indexes(project.root, [head.sha, other.sha])
    included = store.includes(committed).union(*(each.includes(committed) for each in stores.values()))
    store.header = Header(FORMAT)
    store.rewrite(united)
    store.note_included(included - store.includes(included))
    _settle(project, head, other, store.text)
    latest, kept = store.latest, originals_in(united)
    return Merge(
        other.name,
        [entry for entry in store.files if entry.sha256 in kept and (entry.place, entry.identity) not in known],
        [
            (latest[own.place], latest[own.place].identity == own.identity)
            for own, other in rivals
            if (own, other) not in apart
        ],
    )


def take_in(store: Store, theirs: Sequence[Entry]) -> None:
    """Unites the store with entries whose originals it has already."""
    ours, root = store.history, store.project.root
    apart = [pair for pair in contested(ours, theirs) if store.are_two_plays(*pair)]
    united = union(ours, theirs)
    united = union(united, [*united, *set_apart(apart, ours, theirs)])
    require_lasting_names(store.project.params, united, yours=ours, theirs=theirs)
    if united[: len(ours)] != ours:  # The index will no longer begin with those that the locks record.
        locked = filter(None, [Lockfile.read(root).index])
        store.note_included(store.includes({*committed_indexes(root, ["HEAD"]), *locked}))
    store.rewrite(united)


def _commit(project: Project, name: str) -> Commit:
    if not (commit := Commit.find(project, name)):
        raise UsageError(f"git knows no commit {name}. Name a branch, a tag or a commit's hash.")
    return commit


def _incoming(project: Project) -> Commit | None:
    """The commit that git is taking in. The heads of a rebase can outlast it, so they count only in a conflict."""
    is_stopped = ask_git(project.root, "ls-files", "--unmerged", "dvc.lock")
    names = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD") if is_stopped else ("MERGE_HEAD",)
    return next(filter(None, (Commit.find(project, name) for name in names)), None)


def _is_in_conflict(file: Path) -> bool:
    return file.exists() and bool(CONFLICT.search(file.read_bytes()))


def store_of(commit: Commit) -> CommittedStore:
    if "pull" not in commit.lockfile.stages:
        return CommittedStore([])
    folder, names = commit.project.scratch / commit.sha, {INDEX, *(commit.files_in(_RAW.as_posix()) & {INCLUDED})}
    commit.fetch({f"{_RAW}/{name}": folder / name for name in names})
    header, entries = decode_index(index := (folder / INDEX).read_bytes(), f"the store of {commit.name}")
    entries = upgraded_history(header.format, entries, commit.lockfile, commit.project)
    included = (folder / INCLUDED).read_text().split() if INCLUDED in names else []
    return CommittedStore(entries, index, (*included, str(header.continues)))


def fetch_originals(commit: Commit, hashes: set[str], store: Store) -> None:
    if not (lacking := {each for each in hashes if not store.originals.has(each)}):
        return
    root = store.scratch / commit.sha
    names = commit.files_in(_RAW.as_posix())
    loose = names & {object_name(each) for each in lacking}
    commit.fetch({f"{_RAW}/{name}": root / name for name in loose})
    # One at a time, since a pack that is not needed may hold what was forgotten here, and be gone from the remote.
    for pack in sorted(name for name in names if name.startswith(f"{PACKS}/") and not (store.root / name).exists()):
        if all(map(Originals(root, store.scratch).has, lacking)):
            break
        with suppress(UnavailableError):
            commit.fetch({f"{_RAW}/{pack}": root / pack})
    theirs = Originals(root, store.scratch)
    if not all(map(theirs.has, lacking)):
        raise UnavailableError("an original is missing")
    for sha256 in lacking:
        if theirs.locate(sha256).content_hash() != sha256:
            file = _RAW / Path(theirs.locate(sha256).file).relative_to(root)
            raise LedgerError(
                f"{file} of {commit.name} does not match its hash, so nothing was merged. "
                "Its copy in DVC's cache or remote is damaged: delete that, and have it pushed again."
            )
    for sha256 in lacking:
        store.originals.put(sha256, theirs.locate(sha256))


@contextmanager
def _fetching(commit: Commit) -> Iterator[None]:
    try:
        yield
    except UnavailableError as error:
        raise LedgerError(
            f"the store of {commit.name} is not all in DVC's cache or remote ({error}), so nothing was merged. "
            "Have whoever made that commit run `dvc push`, and run this again."
        ) from error


def _settle(project: Project, head: Commit, other: Commit, index: bytes) -> None:
    """Leaves a dvc.lock that records the union, and a metrics.json for the next build to replace."""
    lock, metrics = (project.root / name for name in _SETTLED)
    if lock.exists() and not _is_in_conflict(lock):
        lockfile = Lockfile.read(project.root)
    else:
        fork = ask_git(project.root, "merge-base", head.sha, other.sha)
        base = _commit(project, fork.decode().strip()).lockfile if fork else Lockfile({})
        lockfile = head.lockfile.merged_with(other.lockfile, base)
    with replacing(lock, project.scratch) as draft:
        lockfile.expecting(index).write(draft)
    if _is_in_conflict(metrics):
        metrics.write_bytes(head.read(metrics.name) or b"{}\n")
    project.data("code.sha256").touch()  # DVC commits all the outputs of a stage or none.
    dvc(project.root, "commit", "--force", "--quiet", "pull")
    if unmerged := [name for name in _SETTLED if ask_git(project.root, "ls-files", "--unmerged", name)]:
        git(project.root, "add", "--", *unmerged)
