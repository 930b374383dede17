"""Which stores git's commits record."""

import hashlib
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from arcledger.project.programs import ask_git

# Parsing each commit's YAML would take a hundred times as long.
_INDEX_IN_LOCK = re.compile(rb"path: data/raw/index\.jsonl\s+hash: md5\s+md5: (\w+)\s+size: (\d+)")


class IndexId(NamedTuple):
    """A store's index at some moment, as `dvc.lock` knows it."""

    md5: str
    size: int


def committed_indexes(root: Path, tips: Iterable[str], without: Iterable[str] = ()) -> dict[IndexId, str]:
    """Those of the commits that lead to the tips, and not to the others. The newest is first, each with its commit."""
    revisions = "".join([*(f"{tip}\n" for tip in tips), *(f"^{tip}\n" for tip in without)]).encode()
    listing = ("rev-list", "--full-history", "--ignore-missing", "--stdin", "--", "dvc.lock")
    commits = (ask_git(root, *listing, given=revisions) or b"").decode().split() if revisions else []
    if not commits:
        return {}
    wanted = "".join(f"{commit}:./dvc.lock\n" for commit in commits).encode()
    locks = re.split(
        rb"(?m)^(?:[0-9a-f]+ blob \d+|\S+ missing)\n", ask_git(root, "cat-file", "--batch", given=wanted) or b""
    )
    found: dict[IndexId, str] = {}
    for commit, lock in zip(commits, locks[1:], strict=False):
        for md5, size in _INDEX_IN_LOCK.findall(lock):
            found.setdefault(IndexId(md5.decode(), int(size)), commit)
    return found


def tips_of(root: Path, *names: str) -> list[str]:
    return sorted(set((ask_git(root, "rev-parse", *names) or b"").decode().split()))


def beginnings_of(index: bytes, among: Collection[IndexId]) -> set[IndexId]:
    """Those with which this index begins."""
    digest, done, found = hashlib.md5(usedforsecurity=False), 0, set()
    for each in sorted(among, key=lambda each: each.size):
        digest.update(memoryview(index)[done : each.size])
        done = each.size
        if digest.hexdigest() == each.md5:
            found.add(each)
    return found
