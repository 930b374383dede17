"""Which scorecards are one agent, and what it is called. This is rule 5."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from itertools import chain
from typing import NamedTuple

from arcledger.formats.about import RUN_META, About, flat_settings, is_lasting, is_lasting_tag, merged
from arcledger.formats.names import Folder, game_of
from arcledger.project.params import API_SOURCE, PLACEHOLDER
from arcledger.runtime.filenames import ARCHIVE
from arcledger.runtime.personal import public_name
from arcledger.validate.identity.files import File, shared_depth
from arcledger.validate.identity.groups import group_of
from arcledger.validate.identity.passes import Scorecard
from arcledger.validate.identity.plays import Play

_COMMON_TAGS = {"agent", "human"}
_MOST_SETTINGS_NAMED = 3
_LONGEST_VALUE = 100


class Agent(NamedTuple):
    name: str
    family: str
    about: About  # Of this scorecard.
    is_pick: bool  # Every play on it counts on another scorecard.


type _Facts = dict[str, dict[str, str]]  # For each respect in which scorecards can differ, what this one shows of it.


def name_agents(scorecards: list[Scorecard], files: list[File], game_ids: Collection[str]) -> dict[Scorecard, Agent]:
    settings = defaultdict(list)
    for file in files:
        if file.item.kind == "config":
            settings[file.folder].append(file)
            if file.item.path.endswith(RUN_META):  # It lies in a folder of its own, beside its recording.
                settings[file.folder[:-1]].append(file)
    abouts = {each: _about(each, settings) for each in scorecards}
    homes: dict[tuple[Play, str], Scorecard] = {}
    for each in scorecards:
        pool = _pool(each)
        for play in each.plays:
            homes.setdefault((play, pool), each)

    # A Duck run keeps all of its passes, even one whose plays another run has too.
    own = set(homes.values())
    runs = {each.folder for each in own if each.kind == "duck"}
    counting = [each for each in scorecards if each in own or (each.kind == "duck" and each.folder in runs)]
    families = {each: _family(each, abouts[each]) for each in counting}
    names = {each: given or family for each, (family, given) in families.items()}
    groups = {each: group_of(each) for each in counting}
    given = {given for each, (_, given) in families.items() if not groups[each]}
    games = {*game_ids, *map(game_of, game_ids)}
    parents = _parents(counting, games)
    kin: dict[str, dict[Scorecard, _Facts]] = defaultdict(dict)
    for each, family in names.items():
        if family not in given and not groups[each]:
            kin[family][each] = _facts(each, abouts[each], games, parents.get(each, ()))
    for family, members in kin.items():
        for marks, group in _told_apart(members, list(next(iter(members.values())))):
            names |= dict.fromkeys(group, f"{family} ({', '.join(marks)})" if marks else family)
    taken = set(groups.values())
    names |= {each: f"{name} (ungrouped)" for each, name in names.items() if name in taken and not groups[each]}

    def agent_of(each: Scorecard) -> Agent:
        home = each if each in families else homes[next(iter(each.plays)), _pool(each)]
        return Agent(names[home], families[home][0], abouts[each], home is not each)

    return {each: agent_of(each) for each in scorecards}


def _pool(scorecard: Scorecard) -> str:
    """What the user set apart keeps its own plays, whatever lies elsewhere."""
    return scorecard.label or scorecard.folder[0]


def _about(scorecard: Scorecard, settings: dict[Folder, list[File]]) -> About:
    own = {card for each in (scorecard, *scorecard.copies) for card in each.cards}
    claims = [
        claim
        for play in scorecard.plays
        for claim in play.claims
        if claim.card in own or (not own and _is_beside(claim.card.file, scorecard))
    ]
    runs = sorted((claim.runs[0][1] for claim in claims), key=lambda run: run.events is None)
    folders = dict.fromkeys(file.folder for file in scorecard.files)
    configs = (_said_of(scorecard, file) for folder in folders for file in settings.get(folder, ()))
    return merged([*(file.player for file in scorecard.files), *(run.about for run in runs), *chain(*configs)])


def _said_of(scorecard: Scorecard, config: File) -> list[About]:
    """The benchmarking harness describes each game, and names it as its recording's name begins."""
    if not config.item.path.endswith(RUN_META):
        return config.abouts
    names = [file.item.path.rpartition("/")[2] for file in scorecard.files]
    is_beside = any(file.folder == config.folder for file in scorecard.files)
    own = (about for about in config.abouts if is_beside or any(name.startswith(f"{about.agent}.") for name in names))
    return [About(model=about.model, commit=about.commit, is_dirty=about.is_dirty) for about in own]


def _is_beside(file: File, scorecard: Scorecard) -> bool:
    return file.folder == scorecard.folder or any(file.folder == copy.folder for copy in scorecard.copies)


def _family(scorecard: Scorecard, about: About) -> tuple[str, str | None]:
    """The name that its agent shares with others, and the agent's own name if that was given."""
    files = [*scorecard.files, *(file for play in scorecard.plays for file in play.files)]
    derived = files[0].contents.derived
    label = scorecard.label or ""
    given = PLACEHOLDER.sub(lambda found: _filled(found[1], about), label) or (derived.agent if derived else None)
    # What a label takes from the code and its settings is what tells a family's agents apart.
    stem = PLACEHOLDER.sub(lambda found: _filled("tags", about) if found[1] == "tags" else "", label).strip(
        " -_@=:,./()"
    )
    source, downloaded = files[0].item.source, about.model or ",".join(t for t in about.tags if t not in _COMMON_TAGS)
    in_names = min((file.name.agent for file in files if file.name.agent), default=None)
    is_download = any(file.item.source == API_SOURCE for file in files)
    chosen = stem if PLACEHOLDER.search(label) else given
    family = chosen or about.agent or (is_download and downloaded) or in_names or source
    mark = f" ({derived.how})" if derived else ""
    return family.removesuffix(mark) + mark, given and given.removesuffix(mark) + mark


def _filled(placeholder: str, about: About) -> str:
    if placeholder == "tags":
        return ",".join(about.tags) or "untagged"
    key = placeholder.removeprefix("config.").removeprefix("opaque.")
    named = {"commit": about.code, "model": about.model}
    return named.get(placeholder, flat_settings(about.config).get(key)) or "unknown"


def _facts(scorecard: Scorecard, about: About, games: Collection[str], parent: Folder) -> _Facts:
    """A respect that its files do not show is empty."""
    writers = [file.writer.name for files in scorecard.plays.values() for file in files if file.writer]
    writer = "duck" if scorecard.kind == "duck" else min(writers, default=None)
    tags = sorted({tag for tag in about.tags if is_lasting_tag(tag, games)})
    return {
        "run": {"/": "/".join(scorecard.folder)} if scorecard.kind == "duck" else {},
        "model": {"": about.model} if about.model else {},
        "commit": {"": about.code} if about.code else {},
        "changes": {"changes": about.changes} if about.changes else {},
        "tags": dict.fromkeys(tags, ""),
        "settings": {key: value for key, value in flat_settings(about.config).items() if is_lasting(key, value, games)},
        "source": {"": about.source_url} if about.source_url else {},
        "parent": {"/": "/".join(parent)} if parent else {},
        "writer": {"": writer} if writer else {},
    }


def _parents(scorecards: list[Scorecard], games: Collection[str]) -> dict[Scorecard, Folder]:
    """The folder that holds each scorecard's own. An archive of one scorecard that lies among others is one of them."""
    parents, packed_in = {}, {}
    for each in (each for each in scorecards if each.kind in {"card", "id"} and each.folder[0] != API_SOURCE):
        file = next((file for file in each.files if file.folder_name == each.name), None)
        parents[each] = parent = tuple(part for part in (file or each).folder[:-1] if part not in games)
        parts = (file or each.files[0]).item.path_of_file.split("/")
        names = {ARCHIVE.sub("", part) for part in parts if ARCHIVE.search(part)}
        if depth := next((number for number, part in enumerate(parent) if number and part in names), None):
            packed_in[each] = parent[: depth + 1]
    held, plain = Counter(packed_in.values()), {parents[each] for each in parents.keys() - packed_in.keys()}
    return parents | {
        each: archive[:-1] for each, archive in packed_in.items() if held[archive] == 1 and archive[:-1] in plain
    }


def _told_apart(members: dict[Scorecard, _Facts], respects: list[str]) -> Iterator[tuple[list[str], list[Scorecard]]]:
    """Divides them in each respect in which some are shown to differ. Each group comes with the words for that."""
    if not respects:
        yield [], list(members)
        return
    groups: dict[frozenset[tuple[str, str]], dict[Scorecard, _Facts]] = defaultdict(dict)
    for each, facts in members.items():
        groups[frozenset(facts[respects[0]].items())][each] = facts
    shown = [facts for facts in groups if facts]
    if len(shown) < 2:
        yield from _told_apart(members, respects[1:])
        return
    words = _words_for(shown)
    for key, group in groups.items():
        for marks, scorecards in _told_apart(group, respects[1:]):
            yield [words.get(key, f"unknown {respects[0]}"), *marks], scorecards


def _words_for(shown: list[frozenset[tuple[str, str]]]) -> dict[frozenset[tuple[str, str]], str]:
    """What each has that not all have, as briefly as keeps them apart. A folder loses the start that all share."""
    common = frozenset.intersection(*shown)
    start = shared_depth(*(dict(facts).get("/", "").split("/")[:-1] for facts in shown))

    def word(key: str, value: str) -> str:
        if key == "/":
            return "/".join(value.split("/")[start:])
        text = public_name(key, value)
        if len(text) > _LONGEST_VALUE:  # Such as a prompt.
            text = f"{' '.join(text.split())[: _LONGEST_VALUE // 4]}#{hashlib.sha256(text.encode()).hexdigest()[:6]}"
        return "=".join(filter(None, (key, text)))

    words = {facts: [word(*fact) for fact in sorted(facts - common)] or ["plain"] for facts in shown}
    lengths = range(_MOST_SETTINGS_NAMED, max(map(len, words.values())))
    most = next((n for n in lengths if len({tuple(each[:n]) for each in words.values()}) == len(words)), None)
    return {facts: " ".join(each[:most]) for facts, each in words.items()}
