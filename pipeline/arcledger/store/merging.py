"""Uniting the workspace's store with that of another commit."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from arcledger.project.committed import Commit, UnavailableError
from arcledger.project.folders import Project
from arcledger.project.lockfile import Lockfile
from arcledger.project.params import CONFLICT
from arcledger.project.programs import ask_git, dvc, git
from arcledger.runtime.errors import LedgerError, UsageError
from arcledger.runtime.writing import replacing
from arcledger.store.index import (
    FORMAT,
    INDEX,
    Entry,
    Header,
    Store,
    decode_index,
    encode_index,
    from_format_1,
    originals_in,
)
from arcledger.store.originals import PACKS, Originals, object_name
from arcledger.store.union import contested, lacking_in, set_apart, union

_RAW = Path("data/raw")
_SETTLED = ("dvc.lock", "metrics.json")


@dataclass(frozen=True)
class Merge:
    other: str
    gained: list[Entry]
    contested: list[tuple[Entry, bool]]  # The entry that now counts at each such place, and whether it is ours.


def merge(project: Project, revision: str | None, hold_two_plays: Callable[[Store, Entry, Entry], bool]) -> Merge:
    """The store changes only once every original is at hand, and running it again changes nothing."""
    _ = project.params  # DVC cannot work until a conflict in params.yaml is settled.
    head = _commit(project, "HEAD")
    other = _commit(project, revision) if revision else _incoming(project) or head
    store = Store(project, head.lockfile)
    # Format 1 does not say which clone pulled what, and the union must not depend on who makes it.
    here = [replace(entry, clone=None) for entry in store.history] if store.stored_format == 1 else store.history
    histories = {commit: _history_of(commit) for commit in (head, other)}
    ours, theirs = union(here, histories[head]), histories[other]
    united = union(ours, theirs)
    if other is head and united == here and not _is_in_conflict(project.root / "dvc.lock"):
        raise UsageError("git is not merging, and data/raw lacks nothing. Run `git merge` first, or name a revision.")
    if not united:
        raise UsageError(f"neither this project nor {other.name} has pulled anything yet. Run `dvc repro`.")

    for commit, history in histories.items():
        _fetch_originals(commit, originals_in(history).keys() & originals_in(united), store)
    rivals = contested(ours, theirs)
    apart = [pair for pair in rivals if hold_two_plays(store, *pair)]
    united = union(united, [*united, *set_apart(apart, ours, theirs)])
    index = encode_index(Header(FORMAT), united)
    with replacing(store.index, project.scratch, durable=True) as draft:
        draft.write_bytes(index)
    _settle(project, head, other, index)

    known = {(entry.place, entry.identity) for entry in store.history}
    latest, kept = {entry.place: entry for entry in united}, originals_in(united)
    return Merge(
        other.name,
        [entry for entry in united if entry.sha256 in kept and (entry.place, entry.identity) not in known],
        [
            (latest[own.place], latest[own.place].identity == own.identity)
            for own, other in rivals
            if (own, other) not in apart
        ],
    )


def catch_up(store: Store, revision: str) -> list[Entry]:
    """Adds what the store of that commit has and this one lacks, and returns it. The index only grows."""
    commit = _commit(store.project, revision)
    lacking = lacking_in(store.history, _history_of(commit))
    _fetch_originals(
        commit, {e.sha256 for e in lacking if e.sha256} & originals_in(store.history + lacking).keys(), store
    )
    store.extend(lacking)
    return lacking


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


def _history_of(commit: Commit) -> list[Entry]:
    if "pull" not in commit.lockfile.stages:
        return []
    file = commit.project.scratch / f"{commit.sha}.jsonl"
    with _fetching(commit):
        commit.fetch({f"{_RAW}/{INDEX}": file})
    header, entries = decode_index(file.read_bytes(), f"the store of {commit.name}")
    return from_format_1(entries, commit.lockfile, commit.project.params.recordings) if header.format == 1 else entries


def _fetch_originals(commit: Commit, hashes: set[str], store: Store) -> None:
    if not (lacking := {each for each in hashes if not store.originals.has(each)}):
        return
    root = store.scratch / commit.sha
    with _fetching(commit):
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
