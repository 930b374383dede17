"""Projects whose stages run in this process, with no Prefect, which makes them quick."""

import atexit
import json
import shutil
import tarfile
import tempfile
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from unittest import mock

import yaml

from arcledger.project import folders
from arcledger.sources.stored import origin_of_project
from arcledger.store.index import Store
from relay import quick_path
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

    def dvc(self, *arguments, env=None, **options):
        """Real DVC, whose stages run in this process."""
        return self.run("dvc", *arguments, env=(env or {}) | {"PATH": quick_path()}, **options).output

    def repro(self, *arguments, **options):
        return self.dvc("repro", *arguments, **options)

    def build(self, *, tells=False):
        """Only if it `tells` does it work out what moved, which is a quarter of a small build."""
        self.pull()
        return self.build_from_store(tells=tells)

    def build_from_store(self, *, tells=False):
        with nullcontext() if tells else mock.patch("arcledger.stages.tables._tell_what_moved"):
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


def built_once(build):
    """`build` makes a ledger in a folder, and names its sources by relative paths. Each call gets a copy."""

    @cache
    def original():
        atexit.register(shutil.rmtree, folder := Path(tempfile.mkdtemp()))
        return folder, build(folder).root.relative_to(folder)

    def copy_into(folder):
        source, root = original()
        project = QuickProject(shutil.copytree(source, folder, symlinks=True, dirs_exist_ok=True) / root)
        assert project.pull() == "Nothing new to pull.\n"  # From now on this clone knows its files.
        return project

    return copy_into


@built_once
def scripted_project(folder):
    """Built from two scripted plays, with an empty source of people's plays."""
    write_games(folder / "games")
    Play(2, A).save(folder / "runs/first")
    Play(3, B).save(folder / "runs/first")
    (folder / "people").mkdir()
    sources = {"runs": {"path": "../runs"}, "people": {"path": "../people", "human": True}}
    project = QuickProject.make(folder / "p", environments=["../games"], recordings=sources)
    project.build()
    return project


def revise(folder, game_id, actions):
    (file,) = (each for each in folder.rglob("metadata.json") if json.loads(each.read_text())["game_id"] == game_id)
    with edited_json(file) as metadata:
        metadata["baseline_actions"][0] = actions
