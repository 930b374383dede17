"""A project that went through random edits, beside a fresh one."""

import json
import random
import shutil

import pytest

from projects import QuickProject, copy_of_game
from standin import METADATA
from support import NEW, edited_json, record, winning

SLOW = [(1, {})] * 7  # As many wasted actions as the first level needs.


class Edits:
    """Random changes to a project's files and parameters.

    None leaves a recording only in the store, or two present baselines for one game id. Those are the documented ways
    in which history decides a score.
    """

    def __init__(self, folder, chance, recordings):
        self.folder, self.chance, self.unused = folder, chance, list(recordings)
        self.source, self.games = {"path": "../v1"}, "games"
        self.whole = {}
        copy_of_game(folder / "games")
        for name in ("v1", "v2"):
            (folder / name).mkdir()
            self.add(name)

    @property
    def params(self):
        return {"environments": [f"../{self.games}"], "recordings": {"plays": self.source}}

    def _some_file(self):
        return self.chance.choice(sorted(self.whole))

    def _new_place(self, root):
        file = root / self.chance.choice(["", "old", "new"]) / f"{self.chance.choice('ab')}{self.chance.random()}.jsonl"
        file.parent.mkdir(exist_ok=True)
        return file

    def _root_of(self, file):
        return self.folder / file.relative_to(self.folder).parts[0]

    def add(self, name=None):
        if self.unused:
            file = self._new_place(self.folder / (name or self.chance.choice(["v1", "v2"])))
            self.whole[file] = self.unused.pop()
            file.write_bytes(b"".join(self.whole[file].splitlines(keepends=True)[: self.chance.randint(3, 30)]))

    def grow(self):
        file = self._some_file()
        file.write_bytes(self.whole[file])

    def damage(self):
        self._some_file().write_bytes(b"damaged %r\n" % self.chance.random())

    def move(self):
        # The pull must see both ends of a move.
        if not self.source.get("exclude") and self._root_of(file := self._some_file()).name == self.source["path"][3:]:
            self.whole[file.rename(self._new_place(self._root_of(file)))] = self.whole.pop(file)

    def switch_path(self):
        self.source = self.source | {"path": self.chance.choice(["../v1", "../v2"])}

    def exclude(self):
        choices = [[], [], ["old"], ["old", "!a*"], ["*", "!*/", "!b*"], ["new/**", "!new/a*"]]
        self.source = self.source | {"exclude": self.chance.choice(choices)}

    def relabel(self):
        self.source = self.source | {"agent": self.chance.choice([None, "one", "{folder}"])}

    def revise(self):
        with edited_json(self.folder.joinpath(self.games, *NEW.split("-"), "metadata.json")) as metadata:
            metadata["baseline_actions"][0] = self.chance.randint(4, 7)

    def rename_games(self):
        self.games = (self.folder / self.games).rename(self.folder / f"games-{self.chance.random()}").name

    def stray_metadata(self, project):
        stray = self.folder / self.games / "metadata.json"
        stray.write_text(json.dumps(METADATA | {"baseline_actions": [1, 1, 1, self.chance.randint(1, 99)]}))
        project.pull()
        stray.unlink()

    def make_one(self, project):
        simple = [self.add, self.grow, self.damage, self.move, self.switch_path, self.exclude, self.relabel]
        other = [lambda: self.stray_metadata(project), lambda: shutil.rmtree(project.root / ".arcledger")]
        self.chance.choice([*simple, self.move, self.revise, self.rename_games, *other])()
        project.params(**self.params)
        project.pull()


@pytest.fixture(scope="module")
def recordings(tmp_path_factory):
    plays = [SLOW * (number % 2) + winning(1 + number % 4) for number in range(6)]
    return [file.read_bytes() for file in record(tmp_path_factory.mktemp("plays"), *plays, frames=False)[0]]


def edited_and_fresh(folder, seed, recordings):
    edits = Edits(folder, random.Random(seed), recordings)
    edited = QuickProject.make(folder / "edited", **edits.params)
    edited.pull()
    for number in range(16):
        edits.make_one(edited)
        if number == 8:
            yield edited
    fresh = QuickProject.make(folder / "fresh", **edits.params)
    fresh.pull()
    yield fresh


@pytest.mark.sampled
@pytest.mark.parametrize("seed", range(10))
def test_after_random_edits_a_project_selects_what_a_fresh_one_does(tmp_path, recordings, seed):
    projects = list(edited_and_fresh(tmp_path, seed, recordings))
    edited, fresh = (
        {(item.source, item.path, item.sha256) for item in project.origin.inputs if item.is_present}
        for project in projects
    )
    assert edited == fresh


@pytest.mark.sampled
@pytest.mark.parametrize("seed", [10, 11])
def test_after_random_edits_a_projects_tables_equal_a_fresh_ones(tmp_path, recordings, seed):
    steps = edited_and_fresh(tmp_path, seed, recordings)
    (edited := next(steps)).build()  # Half way, so that the caches have a past too.
    fresh = next(steps)
    history = {f"data/tables/{name}.parquet" for name in ("pulls", "metadata", "baselines", "baseline_changes")}
    # A score as played rests on the baseline of its day, which only the ledger with a past may have seen.
    as_played = "runs", "scorecard_plays", "game_scores", "scorecard_scores", "agent_scores"
    history |= {f"data/tables/{name}.parquet" for name in as_played}
    query = "SELECT COLUMNS(lambda name: NOT starts_with(name, 'played_')) FROM {}"
    tables = []
    for project in (edited, fresh):
        project.build()
        digests = {name: digest for name, digest in project.digests().items() if name not in history}
        tables.append(digests | {name: project.rows(query.format(name)) for name in as_played})
    assert fresh.rows("FROM recordings")
    assert tables[0] == tables[1]
