"""Trying each game's source with the engine, for its author."""

import dataclasses
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from posixpath import dirname
from typing import Any

from arcledger.formats.kinds import ENVIRONMENT_KINDS
from arcledger.replay.messages import Replay
from arcledger.replay.runner import Runner
from arcledger.replay.sources import game_sources
from arcledger.runtime.problems import Problem
from arcledger.runtime.terminal import count_of, progress, say
from arcledger.sources.origin import Origin
from arcledger.validate.game_checks import present_games
from arcledger.validate.metadata_checks import check_revisions
from arcledger_schemas.codes import FindingCode

_MOVES = 100


def with_games_tried(origin: Origin, paths: Sequence[Path]) -> Origin:
    """Adds the problems of the games that lie under these paths. This runs their Python."""
    roots, files = (
        [path.absolute() for path in paths],
        (item for item in origin.inputs if item.kind in ENVIRONMENT_KINDS),
    )
    inputs = [item for item in files if any(map(Path(item.file).absolute().is_relative_to, roots))]
    metadata, _ = check_revisions([item for item in inputs if item.kind == "metadata"])
    games, problems = list(present_games(inputs, metadata)), list(origin.problems)
    with closing(Runner(origin.scratch / "trial")) as runner, progress("Trying games", len(games)) as advance:
        for item, game in games:
            beside = [each for each in inputs if (each.source, dirname(each.path)) == (item.source, dirname(item.path))]
            if sources := [source for versions in game_sources(beside, metadata).values() for source in versions]:
                seconds = origin.params.validate.replay_timeout
                play = Replay(game["game_id"], sources[0].code, game["class_name"], [], "default", seconds, "")
                play.trial_moves = _MOVES
                problems += [(item, problem) for problem in _problems(runner, play, game)]
            else:
                problems.append((item, Problem(FindingCode.GAME_BROKEN, "no source was found beside it to load", 1)))
            advance()
    if games:
        say(f"Tried {count_of(len(games), 'game')}, twice each, with {_MOVES} random actions.")
    return dataclasses.replace(origin, problems=problems)


def _problems(runner: Runner, play: Replay, game: dict[str, Any]) -> Iterator[Problem]:
    first, counts = runner.run(play), len(game["baseline_actions"])
    if first.levels and counts and first.levels != counts:
        message = f"baseline_actions has {count_of(counts, 'count')}, expected {first.levels} as the game has levels"
        yield Problem(FindingCode.LEVEL_COUNT_MISMATCH, message, game["line"])
    if first.failure:
        moment = f"at action {first.line} of a random play" if first.line else "at the start"
        yield Problem(FindingCode.GAME_BROKEN, f"{moment}, {first.failure}", 1)
    elif (second := runner.run(play).boards) != first.boards:
        step = next(number for number, board in enumerate(first.boards) if second[number : number + 1] != [board])
        message = f"two plays with one seed differ after {count_of(step, 'action')}, expected the same boards"
        yield Problem(FindingCode.GAME_UNREPEATABLE, message, 1)
