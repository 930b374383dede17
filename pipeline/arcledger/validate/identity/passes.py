"""Putting plays on scorecards. These are rules 2 and 3."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, count
from typing import Literal, NamedTuple

from arcledger.formats.names import Folder, game_of, is_uuid, stem_of
from arcledger.project.params import API_SOURCE
from arcledger.validate.identity.files import File, shared_depth
from arcledger.validate.identity.plays import Card, Play

# What shows that the plays were one evaluation, from the best evidence to none.
KINDS = ("card", "id", "duck", "folder")


@dataclass(eq=False)
class Scorecard:
    kind: Literal["card", "id", "duck", "folder"]
    folder: Folder
    name: str  # Its id, unless a scorecard in another folder has this name too.
    suffix: tuple[str, ...] = ()  # What tells it from the others in its folder.
    plays: dict[Play, list[File]] = field(default_factory=dict)  # Each with the files that put it here.
    cards: list[Card] = field(default_factory=list)
    copies: "list[Scorecard]" = field(default_factory=list)
    unplaced: set[Play] = field(default_factory=set)  # Those that may have been in another pass of its folder.

    @property
    def files(self) -> list[File]:
        """Its recordings and then its cards, with those of its copies."""
        own = chain(*self.plays.values(), (card.file for card in self.cards))
        return [*own, *(file for copy in self.copies for file in copy.files)]

    @property
    def place(self) -> object:
        """Where its agent's evaluations lie: the user's name for them, a Duck run, or the folder above."""
        return self.label or (self.folder if self.kind in {"duck", "folder"} else self.folder[:-1])

    @property
    def label(self) -> str | None:
        labelled = [file for file in self.files if file.label]
        return min(labelled, key=lambda file: not file.group).label if labelled else None


class _Player(NamedTuple):
    """What a file shows of who played. Plays of different players were never one evaluation."""

    agent: str | None
    writer: str | None
    derived: str | None
    model: str | None
    commit: str | None
    group: str | None


def place_plays(plays: list[Play]) -> list[Scorecard]:
    """The scorecards in order of precedence. A play that is on several counts on the first."""
    plays = [play for play in plays if not play.is_human]
    cards, declared = _official_cards(plays), _declared_scorecards(plays)
    taken = {(play, file) for card in cards + declared for play, files in card.plays.items() for file in files}
    folders: dict[Folder, dict[Play, list[File]]] = defaultdict(lambda: defaultdict(list))
    for play in plays:
        for file in play.places:
            if (play, file) not in taken:
                folders[file.folder][play].append(file)
    named = {card.name: card for card in cards}
    others = [scorecard for folder, own in folders.items() for scorecard in _scorecards_in(folder, own, named)]
    return _without_copies(_by_precedence(cards + declared + others))


def ids_of(scorecards: list[Scorecard]) -> dict[Scorecard, str]:
    folders = Counter(name for name, _ in {(each.name, each.folder) for each in scorecards})
    ids: dict[str, Scorecard] = {}
    for each in scorecards:
        path = each.folder if each.folder[-1] == each.name or len(each.folder) == 1 else (*each.folder, each.name)
        wanted = "/".join([*(path if folders[each.name] > 1 else [each.name]), *each.suffix])
        ids[next(id_ for id_ in chain([wanted], (f"{wanted}-{n}" for n in count(2))) if id_ not in ids)] = each
    return {scorecard: id_ for id_, scorecard in ids.items()}


def _official_cards(plays: list[Play]) -> list[Scorecard]:
    named: dict[Card, list[Play]] = defaultdict(list)
    card_ids: dict[Card, str | None] = {}
    for play in (play for play in plays if play.duck_pass is None):
        for card, ((_, run), *_) in play.claims:
            if run.card_id or card.file.is_official_card:
                named[card].append(play)
                card_ids[card] = run.card_id
    nameless = [card for card, card_id in card_ids.items() if not card_id]
    in_file = Counter(card.file for card in nameless)
    in_folder = Counter(file.folder for file in in_file)

    shares = _shared_cards(card_ids)
    scorecards: dict[object, Scorecard] = {}
    for card in sorted(named, key=lambda card: (card not in shares, len(card.file.folder), card.file.folder)):
        file, card_id = card.file, card_ids[card]
        suffix = [stem_of(file.item.path)] if in_folder[file.folder] > 1 else []
        if in_file[file] > 1:
            suffix.append(str((card.number or 0) + 1))
        new = Scorecard("card", file.folder, card_id or file.folder_name, () if card_id else tuple(suffix))
        key = card_id or card, file.label
        if card in shares:
            scorecard = scorecards.setdefault((*key, file.folder), new)
            scorecards.setdefault(key, scorecard)
        else:
            scorecard = scorecards.setdefault(key, new)
        scorecard.cards.append(card)
        # It takes the copy of each play that lies nearest. Any other stays on the scorecard of its own folder.
        held = Counter(folder for play in named[card] for folder in {each.folder for each in play.files})
        for play in named[card]:
            nearness = {
                each: (each.folder_name == card_id, shared_depth(each.folder, file.folder), held[each.folder])
                for each in play.files
            }
            own = scorecard.plays.setdefault(play, [])
            own += [each for each in nearness if nearness[each] == max(nearness.values()) and each not in own]
    return list(dict.fromkeys(scorecards.values()))


def _shared_cards(card_ids: dict[Card, str | None]) -> set[Card]:
    """Those whose folder also lies elsewhere, and here lies among evaluations that do not. Each copy counts."""
    foldered = [card for card, card_id in card_ids.items() if card.file.folder_name == card_id and not card.file.label]
    foldered = [card for card in foldered if card.file.item.source != API_SOURCE]
    parents: dict[str | None, set[Folder]] = defaultdict(set)
    for card in foldered:
        parents[card_ids[card]].add(card.file.folder[:-1])
    with_own = {parent for own in parents.values() if len(own) == 1 for parent in own}
    return {card for card in foldered if len(parents[card_ids[card]]) > 1 and card.file.folder[:-1] in with_own}


def _declared_scorecards(plays: list[Play]) -> list[Scorecard]:
    """Those that the plays themselves name. As with a card's id, the plays may lie in any folders of the source."""
    scorecards: dict[object, Scorecard] = {}
    for play in plays:
        for file in play.places:
            if name := file.scorecard:
                key = file.item.source, name, file.label, file.player
                scorecards.setdefault(key, Scorecard("id", file.folder, name)).plays.setdefault(play, []).append(file)
    return list(scorecards.values())


def _scorecards_in(folder: Folder, plays: dict[Play, list[File]], cards: dict[str, Scorecard]) -> Iterator[Scorecard]:
    files = list(chain(*plays.values()))
    name = files[0].folder_name
    if is_uuid(name):
        for how in dict.fromkeys(file.derivation for file in files):
            own = {play: held for play, held in plays.items() if held[0].derivation == how}
            if name in cards and not how and _fits(files[0], cards[name]):
                cards[name].plays |= {play: held for play, held in own.items() if not _is_on_a_card(play)}
            else:
                yield Scorecard("id", folder, name, (how,) if how else (), own)
        return
    is_duck_run = any(file.is_of_duck_run for file in files)
    groups = _by_player(plays)
    has_several = [len(set(values)) > 1 for values in zip(*groups, strict=True)]
    for player, played in groups.items():
        marks = [value for value, differs in zip(player, has_several, strict=True) if value and differs]
        passes = _by_pass(played)
        unplaced = _unplaced(played) if len(passes) > 1 else set()
        for number, members in sorted(passes.items()):
            kind: Literal["duck", "folder"] = "duck" if is_duck_run and player.writer == "duck" else "folder"
            suffix = (*marks, f"p{number}") if len(passes) > 1 else tuple(marks)
            yield Scorecard(kind, folder, name, suffix, {play: plays[play] for play in members}, unplaced=unplaced)


def _fits(file: File, card: Scorecard) -> bool:
    return file.label in {None, card.label} or bool(file.group and file.folder == card.folder)


def _is_on_a_card(play: Play) -> bool:
    return any(claim.card.file.is_official_card for claim in play.claims)


def _by_player(plays: dict[Play, list[File]]) -> dict[_Player, list[Play]]:
    """A file that lost its agent's name or its content is taken for one like its neighbours."""

    def shown(play: Play) -> _Player:
        files = [*plays[play], *play.files]
        agent = next((file.name.agent for file in files if file.name.agent), None)
        summarised = (file.item.made.writer for file in files if file.item.made and file.is_card and file.is_sound)
        writer = next(chain((file.writer.name for file in files if file.writer), summarised), None)
        writer, about = "duck" if play.duck_pass is not None else writer, files[0].player
        return _Player(agent, writer, files[0].derivation, about.model, about.commit, plays[play][0].group)

    players = {play: shown(play) for play in plays}
    styles = {(player, plays[play][0].name.style) for play, player in players.items() if player.writer}
    groups: dict[_Player, list[Play]] = defaultdict(list)
    for play, player in players.items():
        candidates: Iterable[_Player] = ()
        if not player.writer:
            alike = [each for each, style in styles if _may_be(player, each)]
            same_style = [each for each in alike if (each, plays[play][0].name.style) in styles]
            # Nothing says whose it was, so it is unknown to each agent that it may be of.
            candidates = {each.agent: each for each in sorted(same_style or alike, key=str, reverse=True)}.values()
        for each in candidates or [player]:
            namesakes = {other for other, _ in styles if other.agent and other[1:] == each[1:]}
            own = groups[namesakes.pop() if not each.agent and len(namesakes) == 1 else each]
            own += [] if play in own[-1:] else [play]
    return groups


def _may_be(player: _Player, other: _Player) -> bool:
    shown = (player.agent, other.agent), (player.model, other.model), (player.commit, other.commit)
    return not other.derived and player.group == other.group and all(ours in {None, theirs} for ours, theirs in shown)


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


def _unplaced(plays: list[Play]) -> set[Play]:
    """The plays of each game whose order is unknown, since one of them has lost its time, or may have lost its game."""
    games: dict[str, list[Play]] = defaultdict(list)
    for play in (play for play in plays if play.duck_pass is None):
        games[game_of(play.game_id)].append(play)
    has_strays, most = bool(games.pop("", None)), max(map(len, games.values()), default=0)
    return {
        play
        for own in games.values()
        if len({play.started_at is None for play in own}) > 1 or (has_strays and len(own) < most)
        for play in own
        if len(games) > 1
    }


def _by_precedence(scorecards: list[Scorecard]) -> list[Scorecard]:
    """After the evidence, what looks most like an evaluation and least like a pick, a heap or a backup."""
    holders = Counter(play for each in scorecards for play in each.plays)
    in_folder = Counter(each.folder for each in scorecards if each.kind == "folder")
    siblings = Counter(folder[:-1] for folder in {each.folder for each in scorecards})

    players = _places_with_own_plays(scorecards)

    def rank(each: Scorecard) -> tuple[object, ...]:
        own = sum(holders[play] == 1 for play in each.plays)
        place = in_folder[each.folder] > 1, -siblings[each.folder[:-1]], len("/".join(each.folder))
        return (
            KINDS.index(each.kind),
            each.place not in players,
            -own,
            -len(each.plays),
            *place,
            each.folder,
            each.name,
            each.suffix,
        )

    return sorted(scorecards, key=rank)


def _places_with_own_plays(scorecards: list[Scorecard]) -> set[object]:
    places: dict[object, set[object]] = defaultdict(set)
    for each in scorecards:
        place = each.place
        for play in each.plays:
            places[likeness(play)].add(place)
    return {place for own in places.values() if len(own) == 1 for place in own}


def _without_copies(scorecards: list[Scorecard]) -> list[Scorecard]:
    """A scorecard with the plays of an earlier one is that one, unless it is another agent's.

    It is so if the user gave the two different names, or if it lies among other plays that are only there.
    """
    players = _places_with_own_plays(scorecards)

    def is_copy(each: Scorecard, earlier: Scorecard) -> bool:
        is_apart = each.kind == earlier.kind != "folder" and each.place != earlier.place and each.place in players
        return not is_apart and (each.label is None or earlier.label in {None, each.label})

    alike: dict[object, list[Scorecard]] = defaultdict(list)
    kept = []
    for each in scorecards:
        earlier = alike[_fingerprint(each)]
        if original := next((one for one in earlier if is_copy(each, one)), None):
            original.copies.append(each)
        else:
            earlier.append(each)
            kept.append(each)
    return kept


def likeness(play: Play) -> object:
    """Equal for the same play, and for two that nothing tells apart."""
    if play.is_proven:
        return play
    counts = [(run.levels_completed, run.level_actions) for _, run in play.claim.runs] if play.claim else []
    return play.game_id, play.duck_pass, play.pieces[0].session.trace if play.pieces else repr(counts)


def _fingerprint(scorecard: Scorecard) -> object:
    """Equal actions and counts prove nothing, unless one of the plays or the time of the run does."""
    if any(play.is_proven for play in scorecard.plays):
        return frozenset(map(likeness, scorecard.plays)), True
    times = frozenset(about.opened_at for file in scorecard.files for about in file.abouts if about.opened_at)
    return (frozenset(map(likeness, scorecard.plays)), times) if times else frozenset(scorecard.plays)
