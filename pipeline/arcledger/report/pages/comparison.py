"""The page that compares two agents. It holds each agent's figures once, and `assets/compare.js` subtracts them.

An interval needs resampling, so it is worked out here, and only for a number of pairs that grows with the agents.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, pairwise
from statistics import fmean

from arcledger.analysis.estimates import Basis, SideScores, estimate, scores_by_side
from arcledger.analysis.sides import firm_settings
from arcledger.formats.names import games_among
from arcledger.report.addresses import file_of_game
from arcledger.report.pages.standings import Standings, Values
from arcledger.runtime.database import Connection
from arcledger.tables.curves import MEASURES, Curve, curves_by_game

MOST_AGENTS_IN_EVERY_PAIR = 12

_POINTS_A_GAME = 24

type _Verdict = tuple[list[str], tuple[float, float] | None]


def comparison(tables: Connection, standings: Standings, splits: Mapping[str, Sequence[str]]) -> Values:
    names = [agent["agent"] for agent in standings.agents if agent["mean_score"] is not None]
    if len(names) < 2:
        return {"figures": None}
    sides, curves = scores_by_side(tables, standings.sides), curves_by_game(tables, standings.sides)
    game_ids = sorted({game_id for name in names for game_id, _ in sides[name].scores})
    sets = {"": game_ids} | {split: games_among(game_ids, games) for split, games in splits.items()}
    output_only = {agent["agent"] for agent in standings.agents if agent["has_only_output_tokens"]}
    agents = [
        {
            "name": name,
            "hasOnlyOutputTokens": name in output_only,
            "settings": firm_settings([card for card in standings.scorecards_of[name] if not card["is_pick"]]),
            "games": {basis[0]: _game(sides[name], basis, curves[name, basis[0]]) for basis in sides[name].scores},
        }
        for name in names
    ]
    pairs = [(names.index(a), names.index(b)) for a, b in _pairs(standings, names)]
    verdicts = _verdicts([sides[name] for name in names], pairs, sets)
    files = {game_id: file_of_game(game_id) for game_id in game_ids}
    figures = {"agents": agents, "sets": sets, "files": files, "verdicts": verdicts, "units": MEASURES}
    return {"figures": figures, "most_in_every_pair": MOST_AGENTS_IN_EVERY_PAIR}


def _game(side: SideScores, basis: Basis, curves: dict[str, Curve]) -> Values:
    levels = (row for (game_id, _), row in side.levels.items() if game_id == basis[0])
    thinned = {measure: curves[measure].thinned(_POINTS_A_GAME) for measure in MEASURES if measure in curves}
    return {
        "score": fmean(side.scores[basis].values()),
        "passes": len(side.scores[basis]),
        "unknown": side.unknown([basis]),
        "levels": [[round(row["score"], 6), round(row["lost"], 9)] for row in levels],
        "curves": {
            measure: [[round(value, 4) for value in values[1:]] for values in curve]
            for measure, curve in thinned.items()
        },
    }


def _pairs(standings: Standings, names: list[str]) -> Iterator[tuple[str, str]]:
    """Among many, each agent meets the best on its games, and its neighbours in rank and in its family's history."""
    if len(names) <= MOST_AGENTS_IN_EVERY_PAIR:
        yield from combinations(names, 2)
        return
    for group in standings.game_sets:
        ranked = [agent["agent"] for agent in group if agent["agent"] in names]
        yield from ((ranked[0], other) for other in ranked[2:])
        yield from pairwise(ranked)
    for family in standings.families.values():
        yield from pairwise(agent["agent"] for agent in family if agent["agent"] in names)


def _verdicts(sides: list[SideScores], pairs: list[tuple[int, int]], sets: dict[str, list[str]]) -> dict[str, _Verdict]:
    """Under the numbers of A and B and the name of the split."""
    verdicts = {}
    for split, game_ids in sets.items():
        for a, b in sorted({(min(pair), max(pair)) for pair in pairs}):
            if shared := sorted(
                basis for basis in sides[a].scores.keys() & sides[b].scores.keys() if basis[0] in game_ids
            ):
                for first, second in ((a, b), (b, a)):
                    found = estimate(sides[first].matrix(shared), sides[second].matrix(shared))
                    verdicts[f"{first} {second} {split}"] = found.sentences, found.interval
    return verdicts
