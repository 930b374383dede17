"""Clones that download, edit, damage and merge metadata, beside a model of which baseline and version are in force."""

import json
import shutil
from pathlib import Path
from random import Random
from typing import NamedTuple

import pytest

from arcledger.store.entries import encode_index
from arcledger.store.union import union
from arcledger.tables.ledger import ledger_of
from arcledger.tables.preparing import prepared
from projects import QuickProject

PUBLIC, OWN = "ls20-9607627b", ("mine-v9", "mine-v10")
MARCH, APRIL = (21, 123, 39, 92, 54, 108, 109), (22, 123, 73, 84, 96, 192, 186)
LISTS = {PUBLIC: [MARCH, APRIL, (1, *APRIL[1:]), (2, *APRIL[1:])], **dict.fromkeys(OWN, ((9,), (5,), (7,)))}
# Two versions never share a day, as that tie is no part of the rules.
DAYS = {PUBLIC: [None, 5, 6, 7], OWN[0]: [None, 1, 3, 5], OWN[1]: [None, 2, 4, 6]}


class File(NamedTuple):
    game_id: str
    actions: tuple | None  # None if it is damaged.
    day: int | None = None

    def text(self):
        date = {"date_downloaded": f"2026-06-0{self.day}"} if self.day else {}
        text = json.dumps({"game_id": self.game_id, "baseline_actions": self.actions, **date})
        return text if self.actions is not None else text[:20]


class Model:
    """What a ledger has pulled: each time, path and file, which is None once it is gone."""

    def __init__(self):
        self.pulls, self.times, self.seen = [], set(), {}

    def there(self):
        return {path: file for _, path, file in self.pulls}

    def lists(self, game_id):
        return [file for _, _, file in self.pulls if file and file.game_id == game_id and file.actions]

    def pull(self, disk, clock, untouched):
        held, last = self.there(), {path: time for time, path, _ in self.pulls}
        # A file that only lay here does not undo what another clone has put in its place.
        behind = {p for p in untouched if held.get(p) and held[p][:2] != disk[p][:2] and last[p] not in self.times}
        # Nor is a file gone that only another clone had.
        foreign = (p for p in held.keys() - disk.keys() if held[p] and last[p] not in self.times)
        behind |= {p for p in foreign if self.seen.get(p, ())[:2] != held[p][:2]}
        self.seen = disk
        clock = (self.times.add(time) or time for time in clock)
        disk = {path: file for path, file in disk.items() if path not in behind}
        for path in sorted((disk.keys() | held.keys()) - behind):
            if (disk.get(path) or ())[:2] != (held.get(path) or ())[:2]:
                self.pulls.append((next(clock), path, disk.get(path)))
        for path, file in sorted(disk.items()):
            since_change = []
            for _, own, earlier in self.pulls:
                since_change = (
                    since_change if own != path else [*since_change, earlier] * (file[:2] == (earlier or ())[:2])
                )
            if file.actions and file not in since_change and len({f.actions for f in self.lists(file.game_id)}) > 1:
                self.pulls.append((next(clock), path, file))

    def merge(self, other):
        first = {}
        for pulls in (self.pulls, other.pulls):
            for place, (time, *change) in enumerate(pulls):
                key = (*change, [list(each[1:]) for each in pulls[:place]].count(change))
                first[key] = min(time, first.get(key, time))
        self.pulls = sorted((time, *key[:2]) for key, time in first.items())

    def baseline(self, game_id):
        lists = [file for file in self.lists(game_id) if file.actions != MARCH]
        newest = max((file.day or 0 for file in lists), default=0)
        level = [file.actions for file in lists if file.day in {None, newest}]
        there = [each for each in level if (game_id, each) in {file[:2] for file in self.there().values() if file}]
        return (there or level or [APRIL if game_id == PUBLIC else None])[-1]

    def current(self):
        files = [file for _, _, file in self.pulls if file and file.game_id in OWN and file.actions is not None]
        first = {file.game_id: file.day for file in sorted(filter(lambda f: f.day, files), key=lambda f: -f.day)}
        return max(first, key=first.get, default=None)


class Clone:
    def __init__(self, folder):
        self.games, self.disk, self.model = folder / "games", {}, Model()
        self.games.mkdir(parents=True)
        self.untouched = set()
        self.project = QuickProject.make(folder / "p", environments=["../games"])

    def write(self, disk):
        for path in self.disk.keys() - disk.keys():
            (self.games / path).unlink()
        self.untouched = {path for path in self.untouched if disk.get(path) == self.disk[path]}
        for path, file in disk.items() - self.disk.items():
            (self.games / path).parent.mkdir(parents=True, exist_ok=True)
            (self.games / path).write_text(file.text())
        self.disk = disk

    def merge(self, other):
        ours, theirs = self.project.store, other.project.store
        if theirs.index.exists():
            history = union(ours.history, theirs.history)
            shutil.copytree(theirs.root, ours.root, dirs_exist_ok=True)
            ours.index.write_bytes(encode_index(theirs.header, history))
            self.model.merge(other.model)


def step(chance, clone, others, commits):
    game_id = chance.choice([PUBLIC, *OWN])
    path = Path(chance.choice(["a", "a", "b"]), *game_id.split("-"), "metadata.json").as_posix()
    old, actions, day = clone.disk.get(path), chance.choice(LISTS[game_id]), chance.choice(DAYS[game_id])
    match chance.choice(["download"] * 3 + ["again", "edit", "damage", "delete", "commit", "revert", "merge", "merge"]):
        case "again" if old and old.actions:
            clone.write(clone.disk | {path: old._replace(day=day)})
        case "edit" if old:
            clone.write(clone.disk | {path: old._replace(actions=actions)})
        case "damage":
            clone.write(clone.disk | {path: File(game_id, chance.choice([None, ()]))})
        case "delete":
            clone.write({own: file for own, file in clone.disk.items() if own != path})
        case "commit":
            commits.append(clone.disk)
        case "revert":
            clone.write(chance.choice(commits))
        case "merge":
            clone.merge(chance.choice(others))
        case _:
            clone.write(clone.disk | {path: File(game_id, actions, day)})


@pytest.mark.sampled
@pytest.mark.parametrize("seed", range(2))
def test_the_baseline_and_version_in_force_are_the_models(tmp_path, seed):
    chance, clock, commits = Random(seed), iter(range(10**6)), [{}]
    clones = [Clone(tmp_path / name) for name in "abc"]
    for _ in range(45):
        clone = chance.choice(clones)
        for _ in range(chance.randint(1, 2)):
            step(chance, clone, [other for other in clones if other is not clone], commits)
        clone.project.pull()
        clone.model.pull(clone.disk, clock, clone.untouched)
        clone.untouched = set(clone.disk)
        with ledger_of(prepared(clone.project.origin)) as ledger:
            games = {game["game_id"]: game for game in ledger.frame("games").to_dicts()}
            history = ledger.frame("baseline_lists").sort("number").select("game_id", "baseline_actions").rows()
        for game_id in LISTS:
            expected = clone.model.baseline(game_id)
            assert games.get(game_id, {}).get("baseline_actions") == (expected and list(expected))
            assert dict(history).get(game_id) == (expected and list(expected))
        current = clone.model.current()
        standing = {each for each in OWN if each in games and not games[each]["is_superseded"]}
        assert standing == ({current} if current else games.keys() & OWN)
