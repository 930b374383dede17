"""What moved, as a note to the team."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from statistics import fmean
from typing import NamedTuple

from arcledger.analysis.changes.finding import PARTS, Changes, causes_of
from arcledger.analysis.sides import listed
from arcledger.formats.names import game_of
from arcledger.runtime.database import Row
from arcledger.runtime.terminal import count_of
from arcledger.tables.totals import as_range

AS_PLAYED = "arcledger changes --as-played"

_MOST_GAMES = 5
_OF_GAMES = ("new version", "new game", "baseline")
_BASELINES = {
    "same version hash": "a new baseline under the same version",
    "new version": "another baseline than the version before",
    "other list chosen": "another baseline under the same version",
}
_CAUSES = {"baseline": "its baseline", "rules": "the rules", "version": "another version", "plays": "its plays"}


class Section(NamedTuple):
    text: str
    items: Sequence[str] = ()


def headline(changes: Changes) -> str:
    """It counts exactly the agents that have a row."""
    causes = Counter(agent["cause"] if agent["cause"] in {"added", "removed"} else "moved" for agent in changes.moved)
    if not changes.moved:
        return "No agent's score moved."
    done = [
        f"{count_of(causes['moved'], 'agent')} moved" * bool(causes["moved"]),
        *(f"{count_of(causes[c], 'agent')} {_was(causes[c])} {c}" for c in ("added", "removed") if causes[c]),
    ]
    still = len(changes.agents) - len(changes.moved)
    rest = f", and {count_of(still, 'other')} did not move" if still else ""
    return f"{', '.join(filter(None, done))}{rest}."


def agent_table(changes: Changes) -> list[Row]:
    """A cause has a column only where there are several, and a total is a range where something is unknown."""
    parts = [part for part in PARTS if any(agent[part] for agent in changes.moved)]

    def total(agent: Row, when: str) -> float | str | None:
        score, ceiling = agent[when], agent[f"ceiling_{when}"]
        return as_range(score, ceiling, 3) if score is not None and round(ceiling - score, 3) else score

    return [
        {"agent": agent["agent"], "before": total(agent, "before"), "after": total(agent, "after")}
        | {name: agent[name] for name in ("difference", *(parts if len(parts) > 1 else ()), "cause")}
        for agent in changes.moved
    ]


def sections(changes: Changes) -> list[Section]:
    """What follows the table."""
    leading = _games_that_moved_most(changes)
    found = [
        *leading[0],
        *_leaders(changes),
        *_to_play_again(changes),
        *_revised_games(changes, leading[1]),
        Section(" ".join(_remarks(changes))),
    ]
    return [section for section in found if section.text]


def summary(changes: Changes) -> str:
    return " ".join([headline(changes), *_remarks(changes)])


def _was(number: int) -> str:
    return "was" if number == 1 else "were"


def _games_that_moved_most(changes: Changes) -> tuple[list[Section], set[str]]:
    """Also gives the game ids that it names."""
    rows = defaultdict(list)
    for row in changes.games:
        rows[row["game_id"]].append(row)
    order = sorted(rows, key=lambda game_id: (-round(sum(abs(r["difference"]) for r in rows[game_id]), 6), game_id))
    baselines = {row["game_id"]: row for row in changes.details if row["change"] == "baseline"}
    items = []
    for game_id in order[:_MOST_GAMES]:
        own = rows[game_id]
        whose = f"on average for {len(own):,} agents" if len(own) > 1 else f"for {own[0]['agent']}"
        causes = " and ".join(_CAUSES[cause] for cause in causes_of(own))
        effect = f"{game_id}: {fmean(row['difference'] for row in own):+z.3f} {whose}" + (causes and f", by {causes}")
        items.append(f"{effect}. It has {_moves(baselines[game_id])}." if game_id in baselines else f"{effect}.")
    if rest := len(order) - len(items):
        items.append(f"{count_of(rest, 'more game')} moved them less.")
    heading = "These games moved them most, in points of an agent's total:"
    return [Section(heading, items)] if items else [], set(order)


def _moves(baseline: Row) -> str:
    pairs = zip_longest((baseline["old"] or "").split(), (baseline["new"] or "").split(), fillvalue="none")
    moves = ", ".join(f"level {level} {old}→{new}" for level, (old, new) in enumerate(pairs, 1) if old != new)
    return f"{_BASELINES[baseline['cause']]}: {moves}"


def _leaders(changes: Changes) -> Iterator[Section]:
    if not changes.moved or all(agent["was_leader"] is agent["is_leader"] is None for agent in changes.agents):
        return
    joined = [agent["agent"] for agent in changes.agents if agent["is_leader"] and not agent["was_leader"]]
    left = [agent["agent"] for agent in changes.agents if agent["was_leader"] and not agent["is_leader"]]
    moves = [
        f"{words}: {listed(names)}." for words, names in (("Now among them", joined), ("No longer", left)) if names
    ]
    yield Section(" ".join(["The leaders changed." if moves else "The leaders did not change.", *moves]))


def _to_play_again(changes: Changes) -> Iterator[Section]:
    versions: dict[str, dict[str, None]] = defaultdict(dict)
    for row in changes.outdated:
        versions[row["agent"]][f"{row['current_id']} (was {row['game_id'].partition('-')[2]})"] = None
    agents = defaultdict(list)
    for agent, games in versions.items():
        agents[", ".join(games)].append(agent)
    if games_to_play := len({row["current_id"] for row in changes.outdated}):
        yield Section(
            f"Play {count_of(games_to_play, 'game')} again. Plays of an old version do not compare with new ones:",
            [f"{listed(sorted(names))}: {games}." for games, names in agents.items()],
        )
    if any(row["is_recorded"] for row in changes.outdated):
        yield Section("`arcledger replay RECORDINGS --as current` shows how far the old actions get there.")


def _revised_games(changes: Changes, named: set[str]) -> Iterator[Section]:
    """Those that nothing above has told of."""
    played, told = set(map(game_of, changes.played)), {*named, *(row["current_id"] for row in changes.outdated)}
    rows = [row for row in changes.details if row["change"] in _OF_GAMES and row["game_id"] not in told]
    # An agent that is new or regrouped has no earlier total, and its plays may have moved all the same.
    scores = (row for row in changes.details if row["change"] == "game score")
    rescored = {row["game_id"] for row in scores if "baseline" in row["cause"]}
    sentences: dict[str, list[str]] = defaultdict(list)
    for row in (row for row in rows if game_of(row["game_id"]) in played):
        effect = "the scores of some plays" if row["game_id"] in rescored else "no score"
        if row["change"] == "new version":
            sentences[effect].append(f"{row['new']} replaces {row['old']}.")
        elif row["change"] == "baseline" and row["game_id"] in changes.played:
            sentences[effect].append(f"{row['game_id']} has {_moves(row)}.")
    for effect, own in sentences.items():
        if len(own) > _MOST_GAMES:
            own[_MOST_GAMES:] = [f"{len(own) - _MOST_GAMES:,} more, which `--format csv` lists."]
        yield Section(f"These changes moved {effect}:", own)
    if unplayed := sorted({game_of(row["game_id"]) for row in rows} - played):
        yield Section(f"Nobody played {count_of(len(unplayed), 'other new or revised game')}: {listed(unplayed)}.")


def _remarks(changes: Changes) -> Iterator[str]:
    rows = changes.details
    counts = Counter((row["change"], row["cause"]) for row in rows)
    versions, same_hash = counts["new version", "pulled metadata"], counts["baseline", "same version hash"]
    if versions or same_hash:
        done = {
            f"moved {count_of(versions, 'game')} to a new version": versions,
            f"changed {count_of(same_hash, 'baseline')} under the same hash": same_hash,
        }
        yield f"The pulled metadata {' and '.join(words for words, count in done.items() if count)}."
        if any(row["was_in_force"] and (row["change"] == "baseline" or not changes.moved) for row in rows):
            yield (
                "The catalogue already had that revision, so the scores were on it before. "
                f"`{AS_PLAYED}` shows what it did to the scores as they were played."
            )
    totals = [row for row in rows if row["change"] == "scorecard score"]
    counted = {
        "added": sum(row["old_score"] is None and "added" in row["cause"] for row in totals),
        "removed": sum(row["new_score"] is None and "removed" in row["cause"] for row in totals),
        "given another agent's name": counts["agent", "renamed"],
    }
    yield from (f"{count_of(count, 'scorecard')} {_was(count)} {what}." for what, count in counted.items() if count)
    if any("mapping" in row["cause"] for row in rows):
        yield "A mapping was edited."
    if unrecorded := sum(row["unrecorded_runs"] or 0 for row in rows):
        yield f"The totals that moved take {count_of(unrecorded, 'play')} from cards alone."
    if budget := next((row["budget"] for row in rows if row["budget"]), None):
        yield f"The new scores are under a budget of {budget:g} times the baseline."
