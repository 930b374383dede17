"""Giving a version to each written-out play that names only its game."""

import dataclasses
from collections.abc import Callable

from msgspec.structs import replace

from arcledger.formats.inputs import Input
from arcledger.runtime.problems import Problem
from arcledger.sources.origin import Origin
from arcledger_schemas.codes import FindingCode

type Versions = Callable[[], dict[str, str]]


def with_versions(origin: Origin, versions: Versions) -> Origin:
    inputs, problems = [], list(origin.problems)
    for item in origin.inputs:
        game = item.written_out.game_id if item.written_out and item.written_out.duck_pass is None else None
        if item.written_out and game and "-" not in game and (game_id := versions().get(game, game)) != game:
            item = replace(item, written_out=replace(item.written_out, game_id=game_id))
            problems.append(assumed(item, game, f"the current {game_id} is taken"))
        inputs.append(item)
    return dataclasses.replace(origin, inputs=inputs, problems=problems)


def assumed(item: Input, game: str, outcome: str) -> tuple[Input, Problem]:
    return item, Problem(FindingCode.VERSION_ASSUMED, f"{game} has no version, expected a whole game id; {outcome}")
