"""The page that compares two agents. It holds each agent's figures once, and `assets/compare.js` subtracts them.

An interval needs resampling, so it is worked out here, and only for a number of pairs that grows with the agents.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, pairwise, permutations

from arcledger.analysis.compare import reach_of
from arcledger.analysis.doubts import doubts_about, doubts_of
from arcledger.analysis.estimates import estimate
from arcledger.analysis.results import Basis, LevelMeans, Results, level_means_of, results_of
from arcledger.analysis.sides import agents_in, firm_settings, has_settings
from arcledger.formats.names import games_among
from arcledger.report.addresses import file_of_game
from arcledger.report.pages.standings import Standings, Values
from arcledger.runtime.database import Connection
from arcledger.tables.curves import MEASURES, Curve, curves_by_game

MOST_AGENTS_IN_EVERY_PAIR = 12

_MOST_AGENTS_WITH_EVERY_DOUBT = 50
_POINTS_A_GAME = 24

type _Pairs = list[tuple[int, int]]


def comparison(tables: Connection, standings: Standings, splits: Mapping[str, Sequence[str]]) -> Values:
    rows = [agent for agent in standings.agents if agent["mean_score"] is not None]
    if len(rows) < 2:
        return {"figures": None}
    names, by_name = [row["agent"] for row in rows], {side.name: side for side in agents_in(tables)}
    sides = [by_name[name] for name in names]
    results, curves = results_of(sides), curves_by_game(tables, standings.sides)
    game_ids = sorted({basis.game_id for each in results for basis in each.games})
    sets = {"": game_ids} | {split: games_among(game_ids, games) for split, games in splits.items()}
    agents = [
        {
            "name": each.name,
            "hasOnlyOutputTokens": row["has_only_output_tokens"],
            "hasSettings": has_settings(each.scorecards),
            "settings": firm_settings(each.scorecards),
            "games": {b.game_id: _game(each, b, levels, curves[each.name, b.game_id]) for b in each.games},
        }
        for row, each, levels in zip(rows, results, level_means_of(sides), strict=True)
    ]
    pairs = sorted({(min(pair), max(pair)) for pair in (tuple(map(names.index, p)) for p in _pairs(standings, names))})
    ordered = [pair for a, b in pairs for pair in ((a, b), (b, a))]
    doubted = list(permutations(range(len(names)), 2)) if len(names) <= _MOST_AGENTS_WITH_EVERY_DOUBT else ordered
    verdicts, doubts, texts = dict[str, object](), {}, dict[str, int]()
    for split, own in sets.items():
        narrowed = [each.only(own) for each in results] if split else results
        verdicts |= {f"{key} {split}": verdict for key, verdict in _verdicts(narrowed, ordered)}
        for key, sentences in _doubts(narrowed, doubted):  # Most sentences are true of many pairs.
            doubts[f"{key} {split}"] = [texts.setdefault(text, len(texts)) for text in sentences]
    files = {game_id: file_of_game(game_id) for game_id in game_ids}
    figures = {"agents": agents, "sets": sets, "files": files, "verdicts": verdicts, "units": MEASURES}
    figures |= {"doubts": doubts, "texts": list(texts)}
    return {"figures": figures, "most_in_every_pair": MOST_AGENTS_IN_EVERY_PAIR}


def _game(side: Results, basis: Basis, levels: LevelMeans, curves: dict[str, Curve]) -> Values:
    own = (row for (game_id, _), row in levels.items() if game_id == basis.game_id)
    thinned = {measure: curves[measure].thinned(_POINTS_A_GAME) for measure in MEASURES if measure in curves}
    return {
        "score": side.mean([basis]),
        "passes": side.pass_count([basis]),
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
    yield names[0], names[1]  # The page opens on these.


def _verdicts(sides: list[Results], pairs: _Pairs) -> Iterator[tuple[str, object]]:
    for a, b in pairs:
        if shared := sides[a].shared_with(sides[b]):
            scores = sides[a].matrix(shared), sides[b].matrix(shared)
            found = estimate(*scores)
            yield f"{a} {b}", ([*found.sentences, *reach_of(found, *scores)], found.interval)


def _doubts(sides: list[Results], pairs: _Pairs) -> Iterator[tuple[str, list[str]]]:
    """Those of each pair, and for the other pairs those of each agent by itself."""
    yield from ((f"{a} {b}", doubts_about(sides[a], sides[b])) for a, b in pairs)
    yield from ((str(number), list(doubts_of(side, list(side.games), side))) for number, side in enumerate(sides))
