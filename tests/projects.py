"""Projects whose stages run in this process, with no Prefect, which makes them quick."""

import json
import shutil
import tarfile
from unittest import mock

import yaml

from arcledger.project import folders
from arcledger.sources.stored import origin_of_project
from arcledger.store.index import Store
from relay import relayed
from scripted import A, B, Play, write_games
from support import GAMES, NEW, ROOT, Project, cli, edited_json


class QuickProject(Project):
    @classmethod
    def make(cls, root, **params):
        root.mkdir(parents=True)
        shutil.copy(ROOT / "dvc.yaml", root)
        project = cls(root)
        project.params(**params)
        return project

    def params(self, **sections):
        """Replaces whole sections."""
        file = self.root / "params.yaml"
        before = yaml.safe_load(file.read_text()) if file.exists() else {"compute": {"workers": 1}}
        file.write_text(yaml.safe_dump(before | sections))

    def pull(self, status=0):
        with mock.patch("arcledger.stages.pull.reason_for_prefect", return_value=None):
            return cli("stage", "pull", cwd=self.root, status=status).stderr

    def dvc(self, *arguments, **options):
        """Real DVC. The stages get processes of their own only where they need other variables."""
        if self.env or "env" in options:
            return self.run("dvc", *arguments, **options).output
        with relayed() as path:
            return self.run("dvc", *arguments, env=path, **options).output

    def repro(self, *arguments, **options):
        return self.dvc("repro", *arguments, **options)

    def build(self):
        self.pull()
        return self.build_from_store()

    def build_from_store(self):
        return self.stage("validate") + self.stage("tables")

    def stage(self, name):
        return cli("stage", name, cwd=self.root).stderr

    @property
    def store(self):
        return Store(folders.Project(self.root))

    @property
    def origin(self):
        return origin_of_project(folders.Project(self.root))

    def paths(self, kind="recording"):
        return sorted(item.path for item in self.origin.inputs if item.kind == kind and item.is_present)


def copy_of_game(folder):
    """The demo game's newest version, in the toolkit's layout. Returns the version's folder."""
    return shutil.copytree(GAMES.joinpath(*NEW.split("-")), folder.joinpath(*NEW.split("-")))


RELEASED_FORMATS = (1, 2, 3, 4)


def released_project(folder, store_format=1, renews=True):
    """The ledger that an earlier release made, after the changelog's step for it. See fixtures/make_project.sh."""
    with tarfile.open(ROOT / f"tests/fixtures/format-{store_format}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    if renews and store_format < 3:
        cli("renew", cwd=folder / "project")
    return QuickProject(folder / "project")


def scripted_project(folder):
    """Built from two scripted plays, with an empty source of people's plays."""
    write_games(folder / "games")
    Play(2, A).save(folder / "runs/first")
    Play(3, B).save(folder / "runs/first")
    (folder / "people").mkdir()
    sources = {"runs": {"path": "../runs"}, "people": {"path": "../people", "human": True}}
    made = QuickProject.make(folder / "p", environments=["../games"], recordings=sources)
    made.build()
    return made


def revise(folder, game_id, actions):
    (file,) = (each for each in folder.rglob("metadata.json") if json.loads(each.read_text())["game_id"] == game_id)
    with edited_json(file) as metadata:
        metadata["baseline_actions"][0] = actions
