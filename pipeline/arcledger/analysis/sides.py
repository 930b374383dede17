"""Turning a name that the user typed into scorecards."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import partial
from itertools import groupby

from arcledger.analysis.names import short_names
from arcledger.formats.about import flat_settings, is_incidental
from arcledger.runtime.advising import how_to_set
from arcledger.runtime.database import Connection, Row, fetch
from arcledger.runtime.errors import UsageError
from arcledger.runtime.personal import is_personal, public_text
from arcledger.tables import totals

TABLES = ("recordings", "cards", *totals.TABLES)

_OF_SOURCE = """scorecard_id IN (
    SELECT scorecard_id FROM recordings WHERE source = $1 UNION SELECT scorecard_id FROM cards WHERE source = $1
)"""
_WHOLE_NAMES = ("agent = $1 AND NOT is_pick", "family = $1 AND NOT is_pick", "scorecard_id = $1", _OF_SOURCE)
_OF_COMMIT = (
    "length($1) >= 4 AND (starts_with(commit, $1) OR (starts_with($1, commit) AND $1 ~ '[0-9a-f]+')) AND NOT is_pick"
)
_MOST_NAMES = 5
VARYING = "varying"


@dataclass(frozen=True)
class Side:
    name: str
    scorecards: list[Row]  # Rows of `scorecard_scores`, in the order of their ids.
    tables: Connection  # Those of another git revision, if it is of one.

    @property
    def ids(self) -> list[str]:
        return [card["scorecard_id"] for card in self.scorecards]


def agents_in(tables: Connection) -> list[Side]:
    cards = fetch(tables, "FROM scorecard_scores WHERE NOT is_pick ORDER BY agent, scorecard_id")
    return [Side(agent, list(own), tables) for agent, own in groupby(cards, lambda card: card["agent"])]


def find_side(tables: Connection, name: str, agents: Sequence[Side] | None = None) -> Side:
    """`name` is the first that fits of an agent, a family, a scorecard id, a source, the start of a commit,
    `KEY=VALUE`, the short name or a part of the name of one of the `agents`, and the start of one scorecard's id.
    """
    if cards := scorecards_named(tables, name) or _of_commit(tables, name) or _with_setting(tables, name):
        return Side(name, cards, tables)
    agents = agents_in(tables) if agents is None else agents
    # A setting is whole, so that `rate=1` never stands for `rate=12`.
    part = re.compile(rf"(?<![\w.]){re.escape(name)}(?![\w.-])" if "=" in name else re.escape(name))
    fitting = [agent for agent in agents if name and part.search(agent.name)]
    short = short_names([agent.name for agent in agents]) if fitting[1:] else {}
    fitting = [agent for agent in fitting if short.get(agent.name) == name] or fitting
    if len(fitting) == 1:
        return fitting[0]
    if name and not fitting and len(cards := _scorecards(tables, "starts_with(scorecard_id, $1)", name)) == 1:
        return Side(name, cards, tables)
    if fitting:
        raise UsageError(f"{name} is in the names of {len(fitting):,} agents: {listed([a.name for a in fitting])}.")
    names = sorted((agent.name for agent in agents), key=partial(_likeness, name), reverse=True)
    which = "nearest agents" if len(names) > _MOST_NAMES else "agents"
    known = f"The {which} are: {', '.join(names[:_MOST_NAMES])}." if names else "There are no agents' recordings."
    if len(names) == 1:
        known += f" If each folder below it is an agent, {how_to_set('agent', repr('{folder}'))}."
    raise UsageError(f"{name} names no agent, source, commit, setting or single scorecard. {known}")


def listed(names: Sequence[str]) -> str:
    rest = f", and {len(names) - _MOST_NAMES:,} more" if len(names) > _MOST_NAMES else ""
    return ", ".join(names[:_MOST_NAMES]) + rest


def _likeness(typed: str, name: str) -> tuple[int, float]:
    matcher = SequenceMatcher(None, typed.lower(), name.lower())
    return sum(block.size**2 for block in matcher.get_matching_blocks()), matcher.ratio()


def _of_commit(tables: Connection, name: str) -> list[Row]:
    """What ran with uncommitted changes is not that commit, if anything else is."""
    cards = _scorecards(tables, _OF_COMMIT, name)
    is_one = len({card["commit"][:7] for card in cards}) == 1
    cards = [card for card in cards if not card["is_dirty"]] or cards if is_one else []
    if len({card["family"] for card in cards}) > 1:
        agents = listed(sorted({card["agent"] for card in cards}))
        raise UsageError(f"the commit {name} has agents of several families: {agents}. Name one of them.")
    return cards


def all_as_side(tables: Connection, name: str) -> Side:
    if not (cards := fetch(tables, "FROM scorecard_scores WHERE NOT is_pick ORDER BY scorecard_id")):
        raise UsageError(f"{name} holds no agent's recordings.")
    return Side(name, cards, tables)


def scorecards_named(tables: Connection, name: str) -> list[Row]:
    """The scorecards of the agent, family, scorecard or source that has exactly this name."""
    return next((cards for condition in _WHOLE_NAMES if (cards := _scorecards(tables, condition, name))), [])


def settings_of(card: Row) -> dict[str, str]:
    return flat_settings(card["config"]) | {key: card[key] for key in ("commit", "model") if card[key]}


def firm_settings(scorecards: list[Row]) -> dict[str, str | None]:
    """As they may be published. One that is unknown, or that changes from pass to pass anyway, is None."""
    each, found = [settings_of(card) for card in scorecards], dict.fromkeys(("commit", "model"))
    for key in {key for settings in each for key in settings if not is_personal(key.rpartition(".")[2])}:
        value, *others = {settings.get(key, "unset") for settings in each}
        if all(is_incidental(key, settings[key]) for settings in each if key in settings):
            found[key] = None
        else:
            found[key] = VARYING if others else public_text(value)
    return dict(sorted(found.items()))


def has_settings(scorecards: list[Row]) -> bool:
    """Only then is a setting that they do not name unset, and not unknown."""
    return any(card["config"] for card in scorecards)


def _with_setting(tables: Connection, name: str) -> list[Row]:
    key, is_setting, value = name.partition("=")
    key = key.removeprefix("config.").removeprefix("opaque.")
    cards = fetch(tables, "FROM scorecard_scores WHERE NOT is_pick ORDER BY scorecard_id") if is_setting else []
    return [card for card in cards if _is_same(settings_of(card).get(key), value)]


def _is_same(setting: str | None, value: str) -> bool:
    with suppress(TypeError, ValueError):
        return float(setting) == float(value)  # type: ignore[arg-type]
    return setting == value


def _scorecards(tables: Connection, condition: str, name: str) -> list[Row]:
    return fetch(tables, f"FROM scorecard_scores WHERE {condition} ORDER BY scorecard_id", name)
