"""Turning a name that the user typed into scorecards."""

from contextlib import suppress
from dataclasses import dataclass

from arcledger.formats.about import flat_settings, is_lasting
from arcledger.runtime.database import Connection, Row, fetch
from arcledger.runtime.errors import UsageError
from arcledger.runtime.personal import is_personal, public_text
from arcledger.tables import totals

TABLES = ("recordings", "cards", "runs", *totals.TABLES)

_OF_SOURCE = """scorecard_id IN (
    SELECT scorecard_id FROM recordings WHERE source = $1 UNION SELECT scorecard_id FROM cards WHERE source = $1
)"""
_WHOLE_NAMES = ("agent = $1 AND NOT is_pick", "family = $1 AND NOT is_pick", "scorecard_id = $1", _OF_SOURCE)
_OF_COMMIT = "length($1) >= 4 AND (starts_with(commit, $1) OR starts_with($1, commit)) AND NOT is_pick"


@dataclass(frozen=True)
class Side:
    name: str
    scorecards: list[Row]  # Rows of `scorecard_scores`, in the order of their ids.

    @property
    def ids(self) -> list[str]:
        return [card["scorecard_id"] for card in self.scorecards]


def find_side(tables: Connection, name: str) -> Side:
    """`name` is the first that fits of an agent, a family, a scorecard id, a source, the start of a commit
    or of one id, and `KEY=VALUE`.
    """
    if cards := scorecards_named(tables, name):
        return Side(name, cards)
    if len({card["commit"][:7] for card in _scorecards(tables, _OF_COMMIT, name)}) == 1:
        return Side(name, _scorecards(tables, _OF_COMMIT, name))
    if len(cards := _scorecards(tables, "starts_with(scorecard_id, $1)", name)) == 1:
        return Side(name, cards)
    if cards := _with_setting(tables, name):
        return Side(name, cards)
    agents = [row["agent"] for row in fetch(tables, "SELECT DISTINCT agent FROM scorecard_scores ORDER BY 1")]
    known = f"The agents are: {', '.join(agents)}." if agents else "There are no agents' recordings."
    if len(fetch(tables, "SELECT DISTINCT family FROM scorecard_scores")) == 1:
        known += " If each folder below it is an agent, add --agent '{folder}'."
    raise UsageError(f"{name} names no agent, source, commit, setting or single scorecard. {known}")


def all_as_side(tables: Connection, name: str) -> Side:
    if not (cards := fetch(tables, "FROM scorecard_scores WHERE NOT is_pick ORDER BY scorecard_id")):
        raise UsageError(f"{name} holds no agent's recordings.")
    return Side(name, cards)


def scorecards_named(tables: Connection, name: str) -> list[Row]:
    """The scorecards of the agent, family, scorecard or source that has exactly this name."""
    return next((cards for condition in _WHOLE_NAMES if (cards := _scorecards(tables, condition, name))), [])


def settings_of(card: Row) -> dict[str, str]:
    return flat_settings(card["config"]) | {key: card[key] for key in ("commit", "model") if card[key]}


def firm_settings(scorecards: list[Row]) -> dict[str, str | None]:
    """As they may be published. One that varies among the scorecards, or from pass to pass, is None."""
    each, found = [settings_of(card) for card in scorecards], {}
    for key in {key for settings in each for key in settings if not is_personal(key.rpartition(".")[2])}:
        value, *others = {settings.get(key, "unset") for settings in each}
        is_firm = not others and is_lasting(key, value)
        found[key] = public_text(value) if is_firm else None
    return dict(sorted(found.items()))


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
