"""Random plays through the official toolkit, saved by each writer, whole and damaged."""

import json
import random

import pytest

from support import (
    GAMES,
    INTO_LAVA,
    NEW,
    RESET,
    UP,
    column,
    load_whole,
    random_play,
    read_lines,
    record,
    winning,
    write_lines,
)
from writers import WRITERS, as_writer

SCORED_WRITERS = ("server", "agents-2025", "agents-2026", "benchmarking", "duck")
PLAYED = "SELECT level_actions, resets, score FROM runs WHERE actions > 0 AND path = ? ORDER BY run"


# Duck always plays with level-only resets.
@pytest.mark.parametrize(
    ("writer", "level_only"),
    [(name, only) for name in SCORED_WRITERS for only in (True, False) if only or name != "duck"],
)
def test_each_writer_gives_the_official_counts(tmp_path, writer, level_only):
    chance, expected = random.Random(11), {}
    for number in range(8):

        def play(game):
            yield UP
            yield from random_play(chance, 120)(game)

        (file,), card = record(tmp_path / "toolkit", play, frames=number == 0, level_only=level_only)
        name = f"{NEW}_p0_events.jsonl" if writer == "duck" else "play.jsonl"
        saved = write_lines(tmp_path / "saved" / str(number) / name, as_writer(writer, read_lines(file), card))
        runs = card.environments[0].runs
        expected[str(saved)] = [
            (run.level_actions, run.resets, pytest.approx(run.score)) for run in runs if run.actions
        ]
    has_card = writer in {"server", "agents-2025"}
    tables = load_whole(
        tmp_path / "saved", resets="level-only" if level_only and not has_card and writer != "duck" else "auto"
    )
    assert column(tables, "SELECT DISTINCT writer FROM recordings") == [writer]
    assert set(column(tables, "SELECT code FROM findings")) <= (
        {"reset-ambiguous", "duplicate"} if not has_card else set()
    )
    for path, runs in expected.items():
        if not column(tables, "SELECT 1 FROM findings WHERE path = ? AND code = 'duplicate'", path):
            assert tables.execute(PLAYED, [path]).fetchall() == runs


JUNK = [None, True, -1, 10**30, 1.5, float("nan"), "", "x", "\ud800", [], [[]], [None], {}, {"a": 1}, 300, "RESET", 0]


def mutate_value(chance, value):
    if isinstance(value, dict | list) and value and chance.random() < 0.85:
        key = chance.choice(list(value)) if isinstance(value, dict) else chance.randrange(len(value))
        if chance.random() < 0.15:
            del value[key]
        else:
            value[key] = mutate_value(chance, value[key])
        return value
    return chance.choice(JUNK)


def mutate(chance, content):
    lines = content.splitlines(keepends=True)
    index = chance.choice([0, -1, chance.randrange(len(lines))])
    way = chance.random()
    if way < 0.7:
        lines[index] = json.dumps(mutate_value(chance, json.loads(lines[index]))).encode() + b"\n"
    elif way < 0.8:
        lines.insert(chance.randrange(len(lines)), lines.pop(index))
    else:
        at = chance.randrange(min(len(lines[index]), 500))
        lines[index] = (
            lines[index][:at] + chance.randbytes(chance.randrange(3)) + lines[index][at + chance.randrange(9) :]
        )
    return b"".join(lines)


@pytest.mark.sampled
@pytest.mark.parametrize("seed", range(3))
def test_mutated_files_always_give_rows_or_findings(tmp_path, seed):
    chance, folder = random.Random(seed), tmp_path / "mutants"
    (file,), card = record(tmp_path, [*winning(1), RESET, RESET, *INTO_LAVA, UP], frames=seed == 0)
    originals = [write_lines(tmp_path / name, as_writer(name, read_lines(file), card)).read_bytes() for name in WRITERS]
    metadata = json.dumps(json.loads(next(GAMES.rglob("metadata.json")).read_text())).encode()
    for number in range(100 if seed == 0 else 400):  # Damaged frames are slow to parse.
        home = folder / str(number)
        home.mkdir(parents=True)
        guid = read_lines(file)[0]["data"]["guid"].encode()
        (home / "play.jsonl").write_bytes(mutate(chance, chance.choice(originals).replace(guid, b"%d" % number)))
        if number % 2:
            text = card.model_dump_json().encode().replace(guid, b"%d" % (number - number % 3))
            (home / "scorecard.json").write_bytes(mutate(chance, text))
            (home / "metadata.json").write_bytes(mutate(chance, metadata.replace(b"gt01", b"gt02")))
    tables = load_whole(folder, environments=[GAMES, folder])
    silent = """SELECT path FROM recordings ANTI JOIN findings USING (path) ANTI JOIN runs USING (recording_hash)"""
    assert column(tables, silent) == []
    assert column(tables, "SELECT count(DISTINCT status) FROM recordings") == [3]
