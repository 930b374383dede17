"""Dividing a folder's plays into scorecards where no card or id does: by who played, and then by pass."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, count
from typing import NamedTuple

from arcledger.formats.names import Folder, game_of
from arcledger.validate.identity.files import File
from arcledger.validate.identity.plays import Card, Play
from arcledger.validate.identity.scorecards import Evidence, Scorecard

type Placed = dict[Play, list[File]]  # Each play, with its files in one folder.


class _Player(NamedTuple):
    """What a file shows of who played. Plays of different players were never one evaluation."""

    agent: str | None
    writer: str | None
    derived: str | None
    model: str | None
    commit: str | None
    group: str | None


def passes_in_folder(folder: Folder, name: str, placed: Placed) -> Iterator[Scorecard]:
    is_duck_run = any(file.is_of_duck_run for files in placed.values() for file in files)
    by_player = _by_player(placed)
    differs = [len(set(values)) > 1 for values in zip(*by_player, strict=True)]
    for player, plays in by_player.items():
        kind: Evidence = "duck" if is_duck_run and player.writer == "duck" else "folder"
        marks = tuple(value for value, is_telling in zip(player, differs, strict=True) if value and is_telling)
        passes = _by_pass(plays)
        unplaced = _of_unknown_order(plays) if len(passes) > 1 else set()
        for number, members in sorted(passes.items()):
            suffix = (*marks, f"p{number}") if len(passes) > 1 else marks
            yield Scorecard(kind, folder, name, suffix, {play: placed[play] for play in members}, unplaced=unplaced)


def _by_player(placed: Placed) -> dict[_Player, list[Play]]:
    shown = {play: _player_of(play, files) for play, files in placed.items()}
    # Each player that a readable file shows, with the styles of its files' names.
    styles: dict[_Player, set[str]] = defaultdict(set)
    for play, player in shown.items():
        if player.writer:
            styles[player].add(placed[play][0].name.style)
    by_player: dict[_Player, list[Play]] = defaultdict(list)
    for play, player in shown.items():
        possible = [player] if player.writer else _players_of_a_blank(player, placed[play][0].name.style, styles)
        for each in dict.fromkeys(_with_its_only_name(each, styles) for each in possible):
            by_player[each].append(play)
    return by_player


def _player_of(play: Play, files_here: list[File]) -> _Player:
    files, first = [*files_here, *play.files], files_here[0]
    agent = next((file.name.agent for file in files if file.name.agent), None)
    writers = [file.writer.name for file in files if file.writer]
    writers += [
        file.item.written_out.writer for file in files if file.item.written_out and file.is_card and file.is_sound
    ]
    writer = "duck" if play.duck_pass is not None else next(iter(writers), None)
    return _Player(agent, writer, first.derivation, first.player.model, first.player.commit, first.group)


def _players_of_a_blank(blank: _Player, style: str, styles: dict[_Player, set[str]]) -> list[_Player]:
    """A file that cannot be read is an unknown play of each agent in its folder that it may be of."""
    possible = [player for player in styles if _may_be(blank, player)]
    named_alike = [player for player in possible if style in styles[player]]
    one_for_each_agent = {each.agent: each for each in sorted(named_alike or possible, key=str, reverse=True)}
    return list(one_for_each_agent.values()) or [blank]


def _may_be(blank: _Player, other: _Player) -> bool:
    shown = (blank.agent, other.agent), (blank.model, other.model), (blank.commit, other.commit)
    return not other.derived and blank.group == other.group and all(ours in {None, theirs} for ours, theirs in shown)


def _with_its_only_name(player: _Player, players: Iterable[_Player]) -> _Player:
    """A file whose name gives no agent is of the only agent in its folder that is like it in all else."""
    if player.agent:
        return player
    named = [other for other in players if other.agent and other._replace(agent=None) == player]
    return named[0] if len(named) == 1 else player


def _by_pass(plays: list[Play]) -> dict[int, list[Play]]:
    """A play is in the pass that it states, or else in the first that lacks its game.

    The card on a recording's last line has no id, but the plays that it names together were one evaluation.
    """
    passes: dict[int, list[Play]] = defaultdict(list)
    taken: dict[str, set[int]] = defaultdict(set)
    free: dict[str, Iterator[int]] = defaultdict(count)
    companions: dict[tuple[Card, str], int] = {}
    for play in sorted(plays, key=_earliest_first):
        game, card = game_of(play.game_id), play.claim.card if play.claim and play.duck_pass is None else None
        number = companions.get((card, game)) if card else None
        if number is None:
            wanted = chain([play.duck_pass] if play.duck_pass is not None else [], free[game])
            number = next(each for each in wanted if each not in taken[game])
        if card:
            companions[card, game] = number
        taken[game].add(number)
        passes[number].append(play)
    return passes


def _earliest_first(play: Play) -> tuple[object, ...]:
    """Plays without a time go by their names, where 2 comes before 10."""
    names = [re.sub(r"\d+", lambda number: number[0].zfill(20), file.item.path) for file in play.places]
    return play.duck_pass is None, play.started_at is None, play.started_at, names


def _of_unknown_order(plays: list[Play]) -> set[Play]:
    """The plays of each game of which one has lost its time, or may be a play that has lost its game."""
    by_game: dict[str, list[Play]] = defaultdict(list)
    for play in plays:
        if play.duck_pass is None:
            by_game[game_of(play.game_id)].append(play)
    has_strays = bool(by_game.pop("", None))
    if len(by_game) < 2:  # With one game, any order gives the same passes.
        return set()
    most, unplaced = max(map(len, by_game.values())), set()
    for own in by_game.values():
        has_lost_a_time = len({play.started_at is None for play in own}) > 1
        if has_lost_a_time or (has_strays and len(own) < most):
            unplaced.update(own)
    return unplaced
