"""Which scorecards are one agent, and what it is called."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from arcledger.formats.about import About, flat_settings, is_incidental, is_incidental_tag
from arcledger.formats.names import Folder, game_of
from arcledger.project.params import API_SOURCE, PLACEHOLDER
from arcledger.runtime.filenames import ARCHIVE
from arcledger.runtime.personal import public_name
from arcledger.validate.identity.endings import Resumptions
from arcledger.validate.identity.files import shared_depth
from arcledger.validate.identity.groups import group_of
from arcledger.validate.identity.passes import Scorecard
from arcledger.validate.identity.plays import Play
from arcledger.validate.identity.statements import Statement

_COMMON_TAGS = {"agent", "human"}
_TOOLKITS_TAGS = {*_COMMON_TAGS, "wrapper"}  # Online, a card gets these unasked.
_MOST_SETTINGS_NAMED = 3
_LONGEST_VALUE = 100


class Agent(NamedTuple):
    name: str
    family: str
    is_pick: bool = False  # Every play on this scorecard counts on another.


type _Values = frozenset[tuple[str, str]]
type _Facts = dict[str, _Values | None]  # For each respect in which scorecards can differ. None is unknown.


def name_agents(
    statements: Mapping[Scorecard, Statement], resumptions: Resumptions, game_ids: Collection[str]
) -> dict[Scorecard, Agent]:
    """`statements` has the scorecards in order of precedence."""
    games = {*game_ids, *map(game_of, game_ids)}

    def named(scorecards: Collection[Scorecard]) -> dict[Scorecard, Agent]:
        lasts = {each: resumptions.last_of(each) for each in scorecards}
        agents = _agents({last: statements[last] for last in lasts.values()}, games)
        return {each: agents[last] for each, last in lasts.items()}

    # What the user set apart keeps its own plays, whatever lies elsewhere.
    pools = {each: each.label or each.folder[0] for each in statements}
    homes: dict[tuple[Play, str], Scorecard] = {}
    for each, pool in pools.items():
        for play in each.plays:
            homes.setdefault((play, pool), each)
    agents = named(statements)
    players = {agents[home].name for home in homes.values()}
    if copies := {each for each in statements if agents[each].name not in players}:
        agents = named([each for each in statements if each not in copies])  # Copies must not lengthen any name.

    counted: set[tuple[Play, str]] = set()
    for each in (each for each in statements if each not in copies):
        own = {(play, agents[each].name) for play in each.plays}
        agents[each] = agents[each]._replace(is_pick=own <= counted)
        counted |= own
    for each in copies:
        agents[each] = agents[homes[next(iter(each.plays)), pools[each]]]._replace(is_pick=True)
    return {each: agents[each] for each in statements}


def _agents(statements: Mapping[Scorecard, Statement], games: Collection[str]) -> dict[Scorecard, Agent]:
    """A group or a name that the user gave pools all that it covers. Any other family is divided by what differs."""
    families = {each: _family(each, said.about) for each, said in statements.items()}
    names = {each: given or family for each, (family, given) in families.items()}
    groups = {each: group_of(each) for each in statements}
    given_names = {given for each, (_, given) in families.items() if not groups[each]}
    parents = _parents(list(statements), games)

    kin: dict[str, dict[Scorecard, _Facts]] = defaultdict(dict)
    for each, family in names.items():
        if family not in given_names and not groups[each]:
            kin[family][each] = _facts(each, statements[each], games, parents.get(each, ()))
    for family, members in kin.items():
        for marks, group in _told_apart(members, list(next(iter(members.values())))):
            names |= dict.fromkeys(group, f"{family} ({', '.join(marks)})" if marks else family)
    taken = set(groups.values())
    names |= {each: f"{name} (ungrouped)" for each, name in names.items() if name in taken and not groups[each]}
    return {each: Agent(names[each], families[each][0]) for each in statements}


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


def _facts(scorecard: Scorecard, said: Statement, games: Collection[str], parent: Folder) -> _Facts:
    """A folder that declares its agent is known by what it declares alone, wherever it lies."""
    is_declared = bool(said.declared.agent)
    about = said.declared if is_declared else said.about
    tags = {*about.tags, *said.own_tags} - _TOOLKITS_TAGS if is_declared else set(about.tags)
    settings = flat_settings(about.config)
    stated: dict[str, Mapping[str, str | None]] = {
        "model": {"": about.model},
        "commit": {"": about.code or ("dirty" if about.is_dirty else None)},
        "changes": {"changes" if about.commit else "code": about.changes},
        "tags": {tag: "" for tag in tags if not is_incidental_tag(tag, games)},
        "settings": {key: value for key, value in settings.items() if not is_incidental(key, value)},
        "source": {"": about.source_url},
    }
    writers = [file.writer.name for files in scorecard.plays.values() for file in files if file.writer]
    shown: dict[str, Mapping[str, str | None]] = {
        "run": {"/": "/".join(scorecard.folder) if scorecard.kind == "duck" else None},
        "parent": {"/": "/".join(parent) or None},
        "writer": {"": "duck" if scorecard.kind == "duck" else min(writers, default=None)},
    }

    def values(respect: str) -> _Values | None:
        if respect in shown and is_declared:
            return frozenset()
        found = frozenset((key, value) for key, value in (stated | shown)[respect].items() if value is not None)
        return found if found or (respect in stated and said.has_card) else None

    return {respect: values(respect) for respect in ("run", *stated, "parent", "writer")}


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
    respect, *others = respects
    groups: dict[_Values | None, dict[Scorecard, _Facts]] = defaultdict(dict)
    for each, facts in members.items():
        groups[facts[respect]][each] = facts
    shown = [values for values in groups if values is not None]
    if len(shown) < 2:
        yield from _told_apart(members, others)
        return
    words = _words_for(shown, "plain" if respect in {"tags", "settings", "run", "parent"} else f"no {respect}")
    for values, group in groups.items():
        for marks, scorecards in _told_apart(group, others):
            yield [f"unknown {respect}" if values is None else words[values], *marks], scorecards


def _words_for(shown: list[_Values], nothing: str) -> dict[_Values, str]:
    """What each has that not all have, as briefly as keeps them apart. A folder loses the start that all share."""
    common = frozenset.intersection(*shown)
    start = shared_depth(*(dict(facts).get("/", "").split("/")[:-1] for facts in shown if facts))

    def word(key: str, value: str) -> str:
        if key == "/":
            return "/".join(value.split("/")[start:])
        text = public_name(key, value)
        if len(text) > _LONGEST_VALUE:  # Such as a prompt.
            text = f"{' '.join(text.split())[: _LONGEST_VALUE // 4]}#{_short_hash(text)}"
        return "=".join(filter(None, (key, text)))

    words = {facts: [word(*fact) for fact in sorted(facts - common)] or [nothing] for facts in shown}
    lengths = range(_MOST_SETTINGS_NAMED, max(map(len, words.values())))
    most = next((n for n in lengths if len({tuple(each[:n]) for each in words.values()}) == len(words)), None)
    texts = {facts: " ".join(each[:most]) for facts, each in words.items()}
    # Two that differ must not get one name, as the tag `plain` and no tag would.
    namesakes = Counter(texts.values())
    return {
        facts: f"{text}#{_short_hash(repr(sorted(facts)))}" if namesakes[text] > 1 else text
        for facts, text in texts.items()
    }


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:6]
