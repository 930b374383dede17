"""Whatever people do to their files, each total stays the same or a finding names the file."""

import bz2
import gzip
import lzma
import os
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

import pytest

from scripted import Play, Result, card_of, new_id, write_games, write_json
from writers import WRITERS

SEEDS = range(int(os.environ.get("HANDLING_SEEDS", "4")))
TEAMS = [(writer, has_cards) for writer in WRITERS for has_cards in (False, True)]
TEAMS.remove(("actions-only", True))
PACKERS = {".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress}
COPY_MARKS = [" (1)", " copy", " - Copy", " 2"]


@dataclass
class Team:
    """One agent's evaluations, in a source and on games of its own."""

    root: Path
    chance: Random
    recordings: list[Path] = field(default_factory=list)
    story: list[str] = field(default_factory=list)
    displaced: set[Path] = field(default_factory=set)  # The files that lost what their name or folder said.

    def play(self, writer, has_cards, game_ids):
        for number in range(self.chance.randint(1, 3)):
            plays = [self.new_play(game_id) for game_id in game_ids]
            card = card_of(plays, card_id=new_id(self.chance))
            home = {"toolkit": card["card_id"], "duck": "run/artifacts"}.get(writer, f"run{number}")
            for play in plays:
                self.recordings.append(play.save(self.root / home, writer, agent=self.root.name, duck_pass=number))
                if has_cards and writer == "duck":
                    play.save_viewer_data(self.root / home, number, agent_name=self.root.name)
            if has_cards and writer != "duck":
                write_json(self.root / home / "scorecard.json", card)

    def new_play(self, game_id):
        levels, pace, route = self.chance.randint(0, 4), self.chance.randint(4, 7), self.chance.randrange(10**6)
        return Play(levels, game_id, pace, guid=new_id(self.chance), route=route)

    def handle(self, ways):
        for way in self.chance.choices(ways, k=self.chance.randint(1, 7)):
            file = self.chance.choice(self.recordings)
            if file.suffix == ".jsonl" and file.exists() and (target := way(self, file)):
                self.story.append(f"{way.__name__}: {file.relative_to(self.root)} -> {target.relative_to(self.root)}")

    def free(self, *targets):
        target = self.chance.choice(targets)
        target.parent.mkdir(parents=True, exist_ok=True)
        return None if any(target.parent.glob(f"{target.name}*")) else target

    def place_for_a_copy(self, file):
        marked = file.with_stem(file.stem + self.chance.choice(COPY_MARKS))
        return self.free(marked, file.with_name(f"{new_id(self.chance)[:5]}.jsonl"), self.root / "backup" / file.name)

    def follow(self, file, target):
        self.recordings = [target if each == file else each for each in self.recordings]
        self.displaced = {target if each == file else each for each in self.displaced}
        return target

    def copy(self, file):
        return (target := self.place_for_a_copy(file)) and shutil.copy(file, target)

    def copy_with_other_line_ends(self, file):
        if target := self.place_for_a_copy(file):
            target.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
        return target

    def copy_in_part(self, file):
        content = file.read_bytes()
        if target := self.place_for_a_copy(file):
            target.write_bytes(content[: self.chance.randint(1, len(content))])
        return target

    def grow(self, file):
        """A look at the file while it was written has stayed behind."""
        lines = file.read_bytes().splitlines(keepends=True)
        if target := self.free(self.root / "running" / file.name):
            target.write_bytes(b"".join(lines[: self.chance.randint(1, len(lines))]))
        return target

    def copy_folder(self, file):
        target = self.free(self.root / "old" / file.parent.name, file.parent.with_name(f"{file.parent.name} copy"))
        return target and file.parent != self.root and shutil.copytree(file.parent, target)

    def compress(self, file):
        suffix = self.chance.choice(list(PACKERS))
        target = file.with_name(file.name + self.chance.choice(["", "", *COPY_MARKS]) + suffix)
        target.write_bytes(PACKERS[suffix](file.read_bytes()))
        file.unlink()
        return self.follow(file, target)

    def archive_folder(self, file):
        folder, (form, suffix) = file.parent, self.chance.choice([("zip", ".zip"), ("gztar", ".tar.gz")])
        if any(
            each.is_dir() or each.suffixes[-2:] == [".tar", ".gz"] or each.suffix == ".zip" for each in folder.iterdir()
        ):
            return None
        if not (target := self.free(folder.with_name(folder.name + suffix))):
            return None
        inside = self.chance.choice(["", folder.name])
        shutil.make_archive(str(folder), form, folder.parent if inside else folder, inside or ".")
        for each in [each for each in self.recordings if each.parent == folder]:
            self.follow(each, target / inside / each.name)
        shutil.rmtree(folder)
        return target

    def mark_name(self, file):
        stem = self.chance.choice([file.stem + self.chance.choice(COPY_MARKS), file.stem.removesuffix("_events")])
        return (target := self.free(file.with_stem(stem))) and self.follow(file, file.rename(target))

    def split(self, file):
        """Only a guid can join the parts again."""
        lines = file.read_bytes().splitlines(keepends=True)
        if len(lines) < 4 or b'"guid"' not in lines[0] or file in self.displaced:
            return None
        if target := self.free(file.with_stem(f"{file.stem} 2")):
            middle = self.chance.randint(2, len(lines) - 2)
            file.write_bytes(b"".join(lines[:middle]))
            target.write_bytes(b"".join(lines[middle:]))
        return target

    def rename(self, file):
        stem = self.chance.choice([new_id(self.chance)[:5], re.sub(r"[._].*", "", file.name), f"best {file.stem}"])
        return self.displace(file, self.free(file.with_stem(stem)))

    def move(self, file):
        folders = [self.root, self.root / "picked", *(each.parent for each in self.recordings if each.exists())]
        return self.displace(file, self.free(*(folder / file.name for folder in folders)))

    def cut(self, file):
        """The only copy was taken while the file was still growing, in the middle of a line."""
        content = file.read_bytes()
        file.write_bytes(content[: self.chance.randint(3, len(content))].rstrip(b"}\n"))
        self.displaced.add(file)
        return file

    def displace(self, file, target):
        if target:
            self.displaced.add(file)
            self.follow(file, file.rename(target))
        return target


HARMLESS = [
    Team.copy,
    Team.copy_with_other_line_ends,
    Team.copy_in_part,
    Team.grow,
    Team.copy_folder,
    Team.compress,
    Team.archive_folder,
    Team.mark_name,
    Team.split,
]
LOSSY = [Team.rename, Team.move, Team.move, Team.cut]


def totals_of(team, result):
    """Each scorecard with a score, by agent. A team's games are its own."""
    if team.root.name.startswith("actions-only"):  # It has no scores, but its plays can be counted twice.
        return sorted(result.used_files.filter(source=team.root.name, is_card=False)["steps"])
    ids = {run["scorecard_id"] for run in result.runs if run["source"] == team.root.name}
    cards = [card for card in result.scorecards if card["scorecard_id"] in ids and card["score"] is not None]
    return sorted((card["agent"], round(card["score"], 9), card["games"], card["unrecorded_runs"]) for card in cards)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_total_stays_the_same_or_a_finding_names_the_file(tmp_path, seed):
    chance, games, teams = Random(seed), tmp_path / "games", {}
    for number, (kind, ways) in enumerate((kind, ways) for kind in TEAMS for ways in (HARMLESS, HARMLESS + LOSSY * 2)):
        team = Team(tmp_path / f"{kind[0]}-{number}", chance)
        game_ids = [f"g{number:02}{letter}-v1" for letter in "abcd"[: chance.randint(2, 4)]]
        write_games(games, game_ids)
        team.play(*kind, game_ids)
        teams[team.root] = team, ways
    before = Result(*teams, games=games)
    assert set(before.codes) == {"needs-replay"}

    for team, ways in teams.values():
        team.handle(ways)
    after = Result(*teams, games=games)
    named = {Path(finding["path"]) for finding in after.findings if finding["code"] != "needs-replay"}
    silent = [
        "\n".join(map(str, [team.root, totals_of(team, before), totals_of(team, after), *team.story]))
        for team, _ in teams.values()
        if totals_of(team, after) != totals_of(team, before) and not named & team.displaced
    ]
    assert not silent, "\n\n".join(silent)
