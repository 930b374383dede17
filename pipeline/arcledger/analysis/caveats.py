"""What a reader must know before trusting or comparing the scores in a table."""

from arcledger.runtime.database import fetch
from arcledger.runtime.terminal import count_of
from arcledger.tables.ledger import Ledger

_TOTALS = """
    SELECT
        max(budget) AS budget,
        coalesce(sum(unrecorded_runs), 0) AS unrecorded_runs,
        count(DISTINCT game_ids) AS game_sets
    FROM (
        SELECT
            max(budget) AS budget,
            sum(unrecorded_runs) AS unrecorded_runs,
            list(game_id ORDER BY game_id) AS game_ids
        FROM game_scores
        GROUP BY scorecard_id
    )
"""


def caveats_of(ledger: Ledger, by: str) -> list[str]:
    """`by` is what a row of the table stands for, as `score --by` names it."""
    ledger.build("game_scores")
    (totals,) = fetch(ledger.connection, _TOTALS)
    caveats = []
    if by == "agent" and len({agent["game_set"] for agent in ledger.rows("agent_scores")} - {None}) > 1:
        caveats.append(
            "These agents played different games, so rank only those with the same game_set. "
            "`arcledger compare` compares two on the games that they share."
        )
    elif by in {"game", "scorecard", "tag"} and totals["game_sets"] > 1:
        caveats.append("These scorecards cover different games, so their totals cannot be ranked.")
    if unrecorded := totals["unrecorded_runs"]:
        caveats.append(f"These scores take {count_of(unrecorded, 'run')} from cards alone, with no recording.")
    cards = ledger.rows("scorecard_scores")
    if unfinished := sum(card["is_finished"] is False for card in cards):
        caveats.append(f"{count_of(unfinished, 'evaluation')} did not finish.")
    if empty := sum(card["empty_games"] for card in cards):
        caveats.append(f"These scores count 0 for {count_of(empty, 'empty play')}, which may be a crash.")
    if budget := totals["budget"]:
        caveats.append(f"These scores are under a budget: a level fails past {budget:g} times its baseline.")
    return caveats
