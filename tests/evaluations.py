"""Random evaluations of scripted plays, and the things that people do to their files."""

import bz2
import gzip
import lzma
import shutil
from collections import defaultdict
from statistics import fmean

from mapped import query_of
from scripted import Play, benchmark_of, card_of, new_id, write_json

WRITERS = ("toolkit", "server", "agents-2025", "agents-2026", "benchmarking", "duck")
_PACKERS = {".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress}
_MARKS = (" (1)", " copy", " - Copy", "_final", ".old")


class Team:
    """One agent's evaluations, in a source of its own. They differ in their games and in their number of passes."""

    def __init__(self, root, chance, writer, game_ids):
        self.root, self.chance, self.writer = root, chance, writer
        self.plays = []  # Of each pass.
        self.recordings, self.story, self.passes = [], [], defaultdict(list)
        has_cards, is_heap = chance.random() < 0.4, chance.random() < 0.3
        everything = []
        for number in range(chance.randint(1, 3)):
            games = game_ids if writer == "duck" else chance.sample(game_ids, chance.randint(1, len(game_ids)))
            plays = [self._new_play(game_id) for game_id in games]
            card = card_of(plays, card_id=new_id(chance))
            home = root / ("heap" if is_heap else card["card_id"] if writer == "toolkit" else f"run{number}")
            for play in plays:
                self.passes[play.game_id].append(sum(range(play.levels + 1)) * 10 * (4 / play.pace) ** 2)
                if writer == "duck":
                    self.recordings.append(play.save_with_thoughts(root / "run/artifacts", number))
                else:
                    self.recordings.append(play.save(home, writer, agent=root.name))
            everything += plays
            self.plays.append(plays)
            if has_cards and writer != "duck":
                write_json(home / f"scorecard{number}.json", card)
        if has_cards and writer == "duck":
            write_json(root / "run/benchmark.json", benchmark_of(everything, solver_label=root.name))

    @property
    def true_score(self):
        return fmean(map(fmean, self.passes.values()))

    def _new_play(self, game_id):
        chance = self.chance
        levels, pace, route = chance.randint(0, 4), chance.randint(4, 7), chance.randrange(10**6)
        return Play(levels, game_id, pace, after=6, guid=new_id(chance), route=route)

    def handle(self, ways, most):
        for way in self.chance.choices(ways, k=self.chance.randint(1, most)):
            file = self.chance.choice(self.recordings)
            if file.suffix == ".jsonl" and file.exists() and (target := way(self, file)):
                self.story.append(f"{way.__name__}: {file.relative_to(self.root)} -> {target.relative_to(self.root)}")

    def _free(self, *targets):
        target = self.chance.choice(targets)
        target.parent.mkdir(parents=True, exist_ok=True)
        return None if any(target.parent.glob(f"{target.name}*")) else target

    def _marked(self, file):
        return file.with_stem(file.stem + self.chance.choice(_MARKS))

    def _follow(self, file, target):
        self.recordings = [target if each == file else each for each in self.recordings]
        return target

    def _place_for_a_copy(self, file):
        return self._free(self._marked(file), self.root / "best" / file.name, self.root / file.name)

    def copy(self, file):
        return (target := self._place_for_a_copy(file)) and shutil.copy(file, target)

    def copy_with_other_line_ends(self, file):
        if target := self._place_for_a_copy(file):
            target.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
        return target

    def copy_while_it_grew(self, file):
        lines = file.read_bytes().splitlines(keepends=True)
        if target := self._free(self.root / "running" / file.name):
            target.write_bytes(b"".join(lines[: self.chance.randint(min(2, len(lines)), len(lines))]))
        return target

    def copy_folder(self, file):
        folder = file.parent.parent if file.parent.name == "artifacts" else file.parent
        target = self._free(self.root / "backup" / folder.name, folder.with_name(f"{folder.name} copy"))
        return target and shutil.copytree(folder, target)

    def rename(self, file):
        """Only its name says which game and pass a Duck log is of."""
        names = [self._marked(file)] + ([file.with_stem(new_id(self.chance)[:5])] if self.writer != "duck" else [])
        return (target := self._free(*names)) and self._follow(file, file.rename(target))

    def compress(self, file):
        suffix = self.chance.choice(list(_PACKERS))
        (target := file.with_name(file.name + suffix)).write_bytes(_PACKERS[suffix](file.read_bytes()))
        file.unlink()
        return self._follow(file, target)

    def archive(self, file):
        folder, (form, suffix) = file.parent, self.chance.choice([("zip", ".zip"), ("gztar", ".tar.gz")])
        inside, target = self.chance.choice([".", folder.name]), folder.with_name(folder.name + suffix)
        shutil.make_archive(str(folder), form, folder if inside == "." else folder.parent, inside)
        shutil.rmtree(folder)
        return target

    def split(self, file):
        """Only a guid can join the parts again."""
        lines = file.read_bytes().splitlines(keepends=True)
        if len(lines) < 6 or self.writer == "duck" or not (target := self._free(file.with_stem(f"{file.stem} 2"))):
            return None
        middle = self.chance.randint(2, len(lines) - 3)
        file.write_bytes(b"".join(lines[:middle]))
        target.write_bytes(b"".join(lines[middle:]))
        self.recordings.append(target)
        return target

    def empty(self, file):
        file.write_bytes(b"")
        return file

    def damage_a_line(self, file):
        if lines := file.read_bytes().splitlines(keepends=True):
            number = self.chance.choice([0, -1, self.chance.randrange(len(lines))])
            lines[number] = self.chance.choice([lines[number][: self.chance.randint(1, 60)], b"\0\0 oops"]) + b"\n"
            file.write_bytes(b"".join(lines))
        return file


HARMLESS = [
    *(Team.copy, Team.copy_with_other_line_ends, Team.copy_while_it_grew, Team.copy_folder),
    *(Team.rename, Team.compress, Team.archive, Team.split),
]
HARMFUL = [Team.empty, Team.damage_a_line]


MAPPINGS = {
    "actions": query_of(
        "game TEXT, play TEXT, step INT, action TEXT, x INT, y INT, state TEXT, levels_completed INT, timestamp TEXT"
    ),
    "summaries": query_of("game TEXT, level_actions INT[], levels_completed INT"),
}


def rows_of(play, kind):
    if kind == "summaries":
        return [{"game": play.game_id, "level_actions": play.level_actions, "levels_completed": play.levels}]
    return [
        {"game": play.game_id, "play": play.guid, "step": step, "timestamp": line["timestamp"]}
        | {"action": line["data"]["action_input"]["id"], **line["data"]["action_input"]["data"]}
        | {name: line["data"][name] for name in ("state", "levels_completed")}
        for step, line in enumerate(play.lines()[1:], 1)
    ]


class MappedTeam(Team):
    """The same, in logs of its own: a file for each play, with the ending of a recording."""

    def __init__(self, root, chance, kind, game_ids):
        super().__init__(root, chance, "toolkit", game_ids)
        shutil.rmtree(root)
        self.writer = kind
        self.recordings = [
            write_json(root / f"run{number}" / f"{play.game_id}.jsonl", rows_of(play, kind))
            for number, plays in enumerate(self.plays)
            for play in plays
        ]


# Equal counts prove nothing, so the copy of a summary is a further play.
HARMLESS_TO_LOGS = {
    "actions": [Team.copy, Team.copy_with_other_line_ends, Team.copy_folder, Team.rename, Team.compress, Team.archive],
    "summaries": [Team.rename, Team.compress, Team.archive],
}
