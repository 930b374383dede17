"""The page that compares two agents. It holds each agent's figures once, and `assets/compare.js` subtracts them.

An interval needs resampling, so it is worked out here, and only for a number of pairs that grows with the agents.
"""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, pairwise, permutations
from pathlib import Path

from arcledger.analysis.compare import (
    between_leaders,
    cautions_about,
    describe_verdict,
    reach_of,
    rivals_of_leaders,
    settings_between,
)
from arcledger.analysis.results import Basis, LevelMeans, Results, level_means_of, results_of
from arcledger.analysis.sides import TABLES, agents_in, has_settings
from arcledger.analysis.verdicts import Verdicts, verdict_between
from arcledger.report.addresses import file_of_game
from arcledger.report.pages.standings import Standings, Values
from arcledger.runtime.database import Connection
from arcledger.tables.curves import MEASURES, Curve, curves_by_game
from arcledger.tables.snapshots import only_games, opened, snapshot_of

MOST_AGENTS_IN_EVERY_PAIR = 12
_MOST_AGENTS_WITH_EVERY_NOTE = 50
_POINTS_A_GAME = 24


def comparison(tables: Connection, standings: Standings, splits: Mapping[str, Sequence[str]]) -> Values:
    rows = [agent for agent in standings.agents if agent["mean_score"] is not None]
    if len(rows) < 2 or not standings.ranking:
        return {"figures": None}
    names, by_name = [row["agent"] for row in rows], {side.name: side for side in agents_in(tables)}
    results, curves = [standings.ranking.results[name] for name in names], curves_by_game(tables, standings.sides)
    game_ids = sorted({basis.game_id for each in results for basis in each.games})
    by_split = {"": dict(enumerate(results))} | dict(_results_by_split(tables, names, splits))
    sets = {
        split: sorted({basis.game_id for each in sides.values() for basis in each.games})
        for split, sides in by_split.items()
    }
    agents = [
        {
            "name": each.name,
            "hasOnlyOutputTokens": row["has_only_output_tokens"],
            "note": row["note"],
            "commit": row["commit"] and row["commit"][:7],
            "hasSettings": has_settings(each.scorecards),
            "games": {b.game_id: _game(each, b, levels, curves[each.name, b.game_id]) for b in each.games},
        }
        for row, each, levels in zip(rows, results, level_means_of([by_name[name] for name in names]), strict=True)
    ]
    tested = {
        (names.index(a), names.index(b)) for pair in _pairs(standings, names) for a, b in permutations(pair) if a != b
    }
    noted = list(permutations(range(len(names)), 2)) if len(names) <= _MOST_AGENTS_WITH_EVERY_NOTE else sorted(tested)
    pairs, texts = {}, dict[object, int]()

    def kept(text: object) -> int:
        """Most texts are true of many pairs."""
        return texts.setdefault(text, len(texts))

    for split, sides in by_split.items():
        for a, b in noted:
            if a in sides and b in sides and (shared := sides[a].shared_with(sides[b])):
                pair: Values = {
                    "passes": [sides[each].pass_count(shared) for each in (a, b)],
                    "cautions": list(map(kept, cautions_about(sides[a], sides[b]))),
                    "settings": [kept((key, *both)) for key, both in settings_between(sides[a], sides[b]).items()],
                }
                if (a, b) in tested:
                    rivals = 0 if split else rivals_of_leaders(standings.agents, names[a], names[b])
                    pair |= _verdict(sides[a], sides[b], standings.ranking.verdicts, rivals)
                pairs[f"{a} {b} {split}"] = pair
    files = {game_id: file_of_game(game_id) for game_id in game_ids}
    figures = {"agents": agents, "sets": sets, "files": files, "pairs": pairs, "texts": list(texts), "units": MEASURES}
    figures["opening"] = _opening(standings, names)
    return {"figures": figures, "most_in_every_pair": MOST_AGENTS_IN_EVERY_PAIR}


def _results_by_split(
    tables: Connection, names: list[str], splits: Mapping[str, Sequence[str]]
) -> Iterator[tuple[str, dict[int, Results]]]:
    """As under `--games`. Each agent that played the split stands under its place in `names`."""
    snapshot = snapshot_of(tables, TABLES) if splits else {}
    for split, games in splits.items():
        with (
            tempfile.TemporaryDirectory(prefix="arcledger-") as scratch,
            opened(only_games(snapshot, games), Path(scratch)) as bench,
        ):
            agents = [side for side in agents_in(bench.connection) if side.name in names]
            yield split, {names.index(each.name): each for each in results_of(agents)}


def _game(side: Results, basis: Basis, levels: LevelMeans, curves: dict[str, Curve]) -> Values:
    own = (row for (game_id, _), row in levels.items() if game_id == basis.game_id)
    thinned = {measure: curves[measure].thinned(_POINTS_A_GAME) for measure in MEASURES if measure in curves}
    return {
        "score": side.mean([basis]),
        "isRecorded": any(not row["unrecorded_runs"] for row in side.games[basis]),
        "levels": [[round(row["score"], 6), round(row["lost"], 9)] for row in own],
        "curves": {
            measure: [[round(value, 4) for value in values[1:]] for values in curve]
            for measure, curve in thinned.items()
        },
    }


def _pairs(standings: Standings, names: list[str]) -> Iterator[tuple[str, str]]:
    """Among many, each agent meets the best on its games, and its neighbours in score and in its family's history."""
    if len(names) <= MOST_AGENTS_IN_EVERY_PAIR:
        yield from combinations(names, 2)
        return
    for group in standings.game_sets:
        scored = sorted((agent for agent in group if agent["agent"] in names), key=lambda agent: -agent["mean_score"])
        ranked = [agent["agent"] for agent in scored]
        yield from ((ranked[0], other) for other in ranked[2:])
        yield from pairwise(ranked)
    for family in standings.families.values():
        yield from pairwise(agent["agent"] for agent in family if agent["agent"] in names)
    if (control := standings.control) in names:
        yield from ((str(control), name) for name in names)
    yield _opening(standings, names)


def _opening(standings: Standings, names: list[str]) -> tuple[str, str]:
    """The newest agent against the control, or else against the best."""
    reference = str(standings.control) if standings.control in names else names[0]
    return reference, next(each["agent"] for each in standings.newest_first if each["agent"] in {*names} - {reference})


def _verdict(a: Results, b: Results, control: Verdicts | None, rivals: int) -> Values:
    """Against the control it is that of `rank`, which is stricter than the pair's own."""
    alone, games = verdict_between(a, b), len(a.shared_with(b))
    answer, reach = describe_verdict(alone, games), reach_of(alone, a, b)[1]
    if control and control.comparisons > 1 and (strict := control.between(a, b)):
        among = f"That is one of {control.comparisons:,} comparisons with the control. Taken alone, it reads: {answer}"
        return {"sentences": [describe_verdict(strict, games), among], "interval": strict.interval}
    answer = between_leaders(alone, answer, rivals) if rivals else answer
    return {"sentences": [answer, *filter(None, [reach])], "interval": alone.interval}
