"""Which scorecards are one agent, and what it is called."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from arcledger.formats.about import About, flat_settings
from arcledger.formats.names import game_of
from arcledger.project.params import API_SOURCE, PLACEHOLDER
from arcledger.validate.identity.differences import COMMON_TAGS, Facts, facts_of, parents_of, told_apart
from arcledger.validate.identity.endings import Resumptions
from arcledger.validate.identity.groups import group_of
from arcledger.validate.identity.plays import Play
from arcledger.validate.identity.scorecards import Scorecard
from arcledger.validate.identity.statements import Statement


class Agent(NamedTuple):
    name: str
    family: str
    is_pick: bool = False  # Every play on this scorecard counts on another.


def name_agents(
    statements: Mapping[Scorecard, Statement], resumptions: Resumptions, game_ids: Collection[str]
) -> dict[Scorecard, Agent]:
    """`statements` has the scorecards in order of precedence."""
    games = {*game_ids, *map(game_of, game_ids)}

    def named(scorecards: Collection[Scorecard]) -> dict[Scorecard, Agent]:
        last_of = {each: resumptions.last_of(each) for each in scorecards}
        agents = _agents({last: statements[last] for last in last_of.values()}, games)
        return {each: agents[last] for each, last in last_of.items()}

    # A folder of nothing but copies is no agent, and must not lengthen the name of one.
    agents, homes = named(statements), _homes(statements)
    with_own_plays = {agents[home].name for home in homes.values()}
    originals = [each for each in statements if agents[each].name in with_own_plays]
    if len(originals) < len(statements):
        agents = named(originals)
    agents = _with_picks_marked(agents)
    for copy in statements.keys() - agents.keys():
        home = homes[next(iter(copy.plays)), _owner(copy)]
        agents[copy] = agents[home]._replace(is_pick=True)
    return {each: agents[each] for each in statements}


def _owner(scorecard: Scorecard) -> str:
    """What the user set apart, by a label or as a source, keeps its own plays whatever lies elsewhere."""
    return scorecard.label or scorecard.folder[0]


def _homes(scorecards: Iterable[Scorecard]) -> dict[tuple[Play, str], Scorecard]:
    """The first scorecard of each owner that holds each play."""
    homes: dict[tuple[Play, str], Scorecard] = {}
    for each in scorecards:
        owner = _owner(each)
        for play in each.plays:
            homes.setdefault((play, owner), each)
    return homes


def _with_picks_marked(agents: dict[Scorecard, Agent]) -> dict[Scorecard, Agent]:
    """A play counts once for an agent."""
    counted: set[tuple[Play, str]] = set()
    marked = {}
    for each, agent in agents.items():
        own = {(play, agent.name) for play in each.plays}
        marked[each] = agent._replace(is_pick=own <= counted)
        counted |= own
    return marked


def _agents(statements: Mapping[Scorecard, Statement], games: Collection[str]) -> dict[Scorecard, Agent]:
    """A group or a name that the user gave pools all that it covers. Any other family is divided by what differs."""
    given = {each: _given_name(each, said.about) for each, said in statements.items()}
    families = {each: _family(each, said.about) for each, said in statements.items()}
    groups = {each: group_of(each) for each in statements}
    names = {each: given[each] or families[each] for each in statements}
    ungrouped = [each for each in statements if not groups[each]]
    pooled, parents = {given[each] for each in ungrouped}, parents_of(list(statements), games)

    members: dict[str, dict[Scorecard, Facts]] = defaultdict(dict)
    for each in ungrouped:
        if names[each] not in pooled:
            members[names[each]][each] = facts_of(each, statements[each], games, parents.get(each, ()))
    for family, own in members.items():
        for words, scorecards in told_apart(own):
            names |= dict.fromkeys(scorecards, f"{family} ({', '.join(words)})" if words else family)

    names_of_groups = set(groups.values())
    for each in ungrouped:
        if names[each] in names_of_groups:
            names[each] += " (ungrouped)"
    return {each: Agent(names[each], families[each]) for each in statements}


def _given_name(scorecard: Scorecard, about: About) -> str | None:
    """By the user's label, or by the command that derived its plays."""
    derived = scorecard.files[0].contents.derived
    name = PLACEHOLDER.sub(lambda found: _filled(found[1], about), scorecard.label or "")
    name = name or (derived and derived.agent) or ""
    return _marked_if_derived(name, scorecard) if name else None


def _family(scorecard: Scorecard, about: About) -> str:
    """The first that gives a name, as under "Agents' names" in docs/reference/totals.md."""
    files, label = [*scorecard.files, *(file for play in scorecard.plays for file in play.files)], scorecard.label or ""
    if PLACEHOLDER.search(label):
        # What a label takes from the code and its settings is what tells a family's agents apart.
        stem = PLACEHOLDER.sub(lambda found: _filled("tags", about) if found[1] == "tags" else "", label)
        by_user: str | None = stem.strip(" -_@=:,./()")
    else:
        by_user = _given_name(scorecard, about)
    by_api = None
    if any(file.item.source == API_SOURCE for file in files):
        by_api = about.model or ",".join(tag for tag in about.tags if tag not in COMMON_TAGS)
    by_file_name = min((file.name.agent for file in files if file.name.agent), default=None)
    return _marked_if_derived(by_user or about.agent or by_api or by_file_name or files[0].item.source, scorecard)


def _marked_if_derived(name: str, scorecard: Scorecard) -> str:
    mark = f" ({how})" if (how := scorecard.files[0].derivation) else ""
    return name.removesuffix(mark) + mark


def _filled(placeholder: str, about: About) -> str:
    if placeholder == "tags":
        return ",".join(about.tags) or "untagged"
    key = placeholder.removeprefix("config.").removeprefix("opaque.")
    named = {"commit": about.code, "model": about.model}
    return named.get(placeholder, flat_settings(about.config).get(key)) or "unknown"
