"""A page for each agent."""

import json
from collections.abc import Iterator, Mapping

from arcledger.report import charts
from arcledger.report.pages.standings import Standings, Values, best_first, grouped
from arcledger.runtime.database import Connection, fetch
from arcledger.runtime.personal import public_document
from arcledger.tables.curves import curves_by_side, units
from arcledger.tables.losses import Shares, costliest_levels_by_side

# The rollup's row, over all games, has no game id of its own. A share counts only the actions for which it is known.
_WASTE = """
    SELECT
        card.agent, game_id, grouping(game_id) = 1 AS is_total, sum(actions) AS actions,
        sum(no_effect_actions) / nullif(sum(actions) FILTER (no_effect_actions IS NOT NULL), 0) AS idle,
        sum(revisit_actions) / nullif(sum(actions) FILTER (revisit_actions IS NOT NULL), 0) AS repeated,
        sum(abandoned_actions) / nullif(sum(actions) FILTER (abandoned_actions IS NOT NULL), 0) AS abandoned,
        coalesce(sum(actions) FILTER (no_effect_actions IS NULL), 0) AS unseen_actions
    FROM level_waste
    JOIN scorecard_scores AS card USING (scorecard_id)
    GROUP BY card.agent, ROLLUP (game_id)
"""
_RUN_COUNTS = """
    SELECT
        card.agent, count(*) AS runs, count(runs.seconds) AS timed, count(runs.total_tokens) AS with_tokens,
        count(runs.cost_usd) AS priced, count(*) FILTER (is_verified) AS verified
    FROM runs
    JOIN scorecard_scores AS card USING (scorecard_id)
    GROUP BY card.agent
"""
_GAMES = "SELECT scorecard_id, list((game_id, score, score_ceiling) ORDER BY game_id) FROM game_scores GROUP BY ALL"
_SOURCES = """
    SELECT agent, source, writer, count(*) AS recordings
    FROM recordings
    WHERE NOT is_human AND copy_of IS NULL AND writer IS NOT NULL
    GROUP BY ALL
    ORDER BY ALL
"""


def agent_pages(tables: Connection, standings: Standings, shares_of: Mapping[str, Shares]) -> Iterator[Values]:
    costliest, curves_of = costliest_levels_by_side(tables, standings.sides), curves_by_side(tables, standings.sides)
    games_of = dict(tables.execute(_GAMES).fetchall())
    waste_of, counts, sources = (grouped(fetch(tables, query), "agent") for query in (_WASTE, _RUN_COUNTS, _SOURCES))
    for agent in standings.agents:
        name = agent["agent"]
        cards, results = standings.scorecards_of[name], standings.results_of_agent[name]
        waste, curves = waste_of[name], curves_of[name]
        dated = [card for card in cards if card["started_at"] and card["score"] is not None and not card["is_pick"]]
        has_trend = len({card["started_at"] for card in dated}) > 1
        configs = grouped((card for card in cards if card["config"]), "config")
        yield {
            "agent": agent,
            "shares": shares_of.get(name),
            "costliest": costliest[name],
            "results": best_first(results),
            "waste": {row["game_id"]: row for row in waste if not row["is_total"]},
            "total_waste": next((row for row in waste if row["is_total"]), None),
            "counts": next(iter(counts[name]), None),
            "trend": charts.trend(dated, standings.colours[name]) if has_trend else None,
            "curves": {
                unit: charts.spending(curves[measure], unit, standings.colours[name])
                for measure, unit in units(has_only_output_tokens=agent["has_only_output_tokens"]).items()
                if measure in curves
            },
            "family": standings.families[agent["family"]],
            "undated": sum(card["started_at"] is None for card in cards),
            "cards": cards,
            "games_of": games_of,
            "sources": sources[name],
            "tags": sorted({tag for card in cards for tag in card["tags"] or ()}),
            "links": sorted({card["source_url"] for card in cards if card["source_url"]}),
            "releases": sorted({release for card in cards for release in card["releases"] or ()}),
            "configs": [
                (json.dumps(public_document(json.loads(text)), indent=2, ensure_ascii=False), own)
                for text, own in configs.items()
            ],
        }
