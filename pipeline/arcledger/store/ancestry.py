"""A build's store includes the store of every commit in its history."""

from pathlib import Path

import msgspec

from arcledger.project.committed import Commit, UnavailableError
from arcledger.project.history import IndexId, committed_indexes, tips_of
from arcledger.project.lockfile import md5_of
from arcledger.runtime.errors import LedgerError
from arcledger.runtime.memo import memorise, recall
from arcledger.runtime.terminal import say
from arcledger.store.entries import Entry, originals_needed, without_outputs
from arcledger.store.index import Store
from arcledger.store.merging import fetch_originals, store_of, take_in
from arcledger.store.union import lacking_in


class _Checked(msgspec.Struct):
    """Where this clone last stopped, so that a long history costs no more than a short one."""

    head: list[str] = []
    index: IndexId = IndexId("", 0)
    unfetched: list[tuple[IndexId, str]] = []  # Those that are worth another try.


def commits_not_included(store: Store) -> dict[IndexId, str]:
    """Without those that a build has tried to fetch."""
    root, checked = store.project.root, _checked(store)
    if (head := tips_of(root, "HEAD")) == checked.head:
        return {}
    committed = committed_indexes(root, head, checked.head)
    included = store.includes(committed)
    return {index: commit for index, commit in committed.items() if index not in included}


def include_history(store: Store) -> list[Entry]:
    """Returns what the store gained."""
    gained, unfetched = list[Entry](), list[tuple[IndexId, str]]()
    doubtful, head = commits_not_included(store) | dict(_checked(store).unfetched), tips_of(store.project.root, "HEAD")
    while doubtful:
        index, sha = next(iter(doubtful.items()))
        commit, settled, is_lacking = Commit(store.project, sha[:12], sha), {index}, index.size > len(store.text)
        try:
            theirs = store_of(commit)
            history = without_outputs(theirs.history)
            if lacking := lacking_in(store.history, history):
                is_lacking = True
                fetch_originals(commit, originals_needed(lacking, store.history), store)
                take_in(store, history)
            gained += lacking
            settled |= theirs.includes(doubtful)
            store.note_included(settled - store.includes(settled))
        except UnavailableError as error:
            problem = f"the store of commit {commit.name} is in neither DVC's cache nor its remote ({error})"
            if is_lacking and sha in head:
                raise LedgerError(f"{problem}. Have whoever made it run `dvc push`, and run this again.") from error
            if is_lacking:
                say(f"The tables lack some files, because {problem}. Have whoever made it run `dvc push`.")
                unfetched.append((index, sha))
        doubtful = {each: commit for each, commit in doubtful.items() if each not in settled}
    if head:
        memorise(_memory(store), _Checked(head, IndexId(md5_of(text := store.text), len(text)), unfetched))
    return gained


def _checked(store: Store) -> _Checked:
    """It holds only as long as the store has lost nothing since."""
    checked = recall(_memory(store), _Checked)
    return checked if checked and store.includes([checked.index]) else _Checked()


def _memory(store: Store) -> Path:
    return store.project.memory(f"history-{store.project.name_in_repository}")
