"""Whatever a project kept from its earlier builds, it gives the bytes of a build from nothing."""

import random
import shutil

import pytest

from projects import QuickProject, revise, scripted_project
from scripted import A, B, Play, card_of, write_json

USES_THREADS = True


@pytest.fixture
def project(tmp_path):
    return scripted_project(tmp_path)


def from_nothing(project, folder):
    """What the same store gives with nothing kept."""
    shutil.rmtree(folder, ignore_errors=True)
    built = shutil.ignore_patterns(".arcledger", "validated", "tables", "arc.duckdb")
    fresh = QuickProject(shutil.copytree(project.root, folder, ignore=built))
    fresh.build_from_store()
    return fresh.digests("validated", "tables")


def test_after_each_random_change_the_bytes_are_those_of_a_build_from_nothing(project, tmp_path):
    chance, plays, source = random.Random(0), [], {"path": "../runs"}

    def play():
        return Play(chance.randint(0, 4), chance.choice([A, B]), pace=chance.randint(4, 9), after=chance.randint(0, 5))

    def add():
        plays.append(play())
        plays[-1].save(tmp_path / "runs/second", chance.choice(["toolkit", "server", "agents-2026"]))

    def set_source(**settings):
        source.update(settings)
        project.params(recordings={"runs": source, "people": {"path": "../people", "human": True}})

    changes = [
        add,
        lambda: play().save_with_thoughts(tmp_path / "runs/duck/artifacts", chance.randrange(9)),
        lambda: play().save(tmp_path / "people"),
        lambda: write_json(tmp_path / "runs/second/card.json", card_of(plays)),
        lambda: revise(tmp_path / "games", chance.choice([A, B]), chance.randint(2, 9)),
        lambda: project.params(score={"rules": chance.choice(["2026-03", "2026-01"]), "budget": 1.5}),
        lambda: project.params(validate={"resets": "level-only"}),
        lambda: set_source(agent="ann"),
        lambda: set_source(exclude=["first"]),
        lambda: chance.choice(sorted(tmp_path.glob("runs/second/*.jsonl"))).write_text("damaged\n"),
    ]
    add()
    for number, change in enumerate(chance.sample(changes, len(changes))):
        change()
        project.build()
        assert project.digests("validated", "tables") == from_nothing(project, tmp_path / "fresh"), number
