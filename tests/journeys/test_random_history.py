"""Whatever git and DVC are told, a build holds what the two rules of keeping give. This runs both for real.

For a longer trial, set ARCLEDGER_SEEDS to a range such as 0-20.
"""

import os
import shutil
from random import Random

import pytest

from projects import QuickProject
from scripted import Play, write_games
from support import cli, run

FIRST, LAST = map(int, os.environ.get("ARCLEDGER_SEEDS", "0-2").split("-"))
STEPS = 14


class Ledger:
    """A real ledger beside a model. A state is a set of facts: the plays that were pulled, and those forgotten."""

    def __init__(self, folder, chance):
        write_games(folder / "games")
        self.runs, self.chance = folder / "runs", chance
        self.runs.mkdir()
        cli("init", folder / "p", "--recordings", self.runs, "--environments", folder / "games")
        self.project = QuickProject(folder / "p")
        # The later stages add nothing that these rules concern.
        pipeline = self.project.root / "dvc.yaml"
        pipeline.write_text(pipeline.read_text().partition("  tables:")[0])
        self.disk, self.store, self.held, self.experiments, self.stashes = {}, set(), set(), {}, []
        self.project.pull()
        self.project.repro()
        self.git("checkout", "-b", "b0")
        self.project.commit()
        self.branch, self.tips, self.histories = "b0", {"b0": set()}, {"b0": set()}

    def git(self, *arguments):
        return run("git", *arguments, cwd=self.project.root).stdout

    def built(self):
        self.held -= set().union(*self.histories.values())
        self.store |= self.histories[self.branch] | self.held
        pulled = {("play", guid) for guid in self.disk} - self.store
        self.store |= pulled
        self.held |= pulled
        kept = {guid for kind, guid in self.store if kind == "play" and ("gone", guid) not in self.store}
        inputs = [item for item in self.project.origin.inputs if item.kind == "recording"]
        assert {item.path.partition("/")[0] for item in inputs} == kept
        assert all(self.project.store.originals.locate(item.sha256).content_hash() == item.sha256 for item in inputs)
        return kept

    def build(self):
        self.project.repro()
        return self.built()

    def pull(self):
        play = Play(1)
        self.disk[play.guid] = play.save(self.runs / play.guid)
        self.experiment() if self.chance.random() < 0.3 else self.build()
        if self.chance.random() < 0.8:
            shutil.rmtree(self.disk.pop(play.guid).parent)

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", "Build")
        self.tips[self.branch] = set(self.store)
        self.histories[self.branch] |= self.store

    def discard(self):
        self.git("checkout", "HEAD", "--", "dvc.lock")
        self.project.run("dvc", "checkout", "--force")
        self.store = set(self.tips[self.branch])

    def switch(self):
        self.git("checkout", "HEAD", "--", "dvc.lock")
        name = f"b{self.chance.randrange(3)}"
        if name not in self.tips:
            self.git("branch", name)
            self.tips[name], self.histories[name] = set(self.tips[self.branch]), set(self.histories[self.branch])
        self.git("checkout", name)
        self.branch = name
        self.discard()

    def stash(self):
        if "No local changes" not in self.git("stash"):
            self.stashes.append(set(self.store))
        self.discard()

    def unstash(self):
        if self.stashes:
            self.git("checkout", "stash", "--", "dvc.lock")
            self.git("stash", "drop")
            self.project.run("dvc", "checkout", "--force")
            self.store = self.stashes.pop()

    def experiment(self):
        name = f"e{len(self.experiments)}"
        (self.project.root / "trial.txt").write_text(name)
        self.git("add", "trial.txt")
        self.project.dvc("exp", "run", "--name", name)
        self.built()
        self.git("rm", "--force", "--ignore-unmatch", "trial.txt")
        self.experiments[name] = set(self.store)

    def apply(self):
        if self.experiments:
            name = self.chance.choice(sorted(self.experiments))
            self.project.dvc("exp", "apply", name)
            (self.project.root / "trial.txt").unlink(missing_ok=True)
            self.store = set(self.experiments[name])
            if self.chance.random() < 0.5:
                self.commit()

    def forget(self):
        if kept := self.build():
            guid = self.chance.choice(sorted(kept))
            cli("forget", guid, "--yes", cwd=self.project.root)
            self.store.add(("gone", guid))
            self.held.add(("gone", guid))
            if guid in self.disk:
                shutil.rmtree(self.disk.pop(guid).parent)


@pytest.mark.sampled
@pytest.mark.parametrize("seed", range(FIRST, LAST))
def test_a_build_holds_what_its_history_and_its_clone_have_pulled(tmp_path, seed):
    ledger = Ledger(tmp_path, chance := Random(seed))
    steps = {
        "pull": 5,
        "commit": 3,
        "discard": 2,
        "switch": 2,
        "stash": 1,
        "unstash": 1,
        "apply": 3,
        "forget": 1,
        "build": 1,
    }
    for step in ["pull", *chance.choices(list(steps), list(steps.values()), k=STEPS - 2), "build"]:
        print(step)
        getattr(ledger, step)()
