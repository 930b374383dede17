"""What a reader must know before trusting or comparing the scores in a table."""

from collections.abc import Callable

import polars as pl

from arcledger.runtime.terminal import count_of


def caveats_of(table: Callable[[str], pl.DataFrame], by: str) -> list[str]:
    """`by` is what a row of the table stands for, as `score --by` names it."""
    cards, caveats = table("scorecard_scores"), []
    game_sets = table("game_scores").group_by("scorecard_id").agg(pl.col("game_id").sort())["game_id"]
    if by == "agent" and table("agent_scores")["game_set"].drop_nulls().n_unique() > 1:
        caveats.append(
            "These agents played different games, so rank only those with the same game_set. "
            "`arcledger compare` compares two on the games that they share."
        )
    elif by in {"game", "scorecard", "tag"} and game_sets.n_unique() > 1:
        caveats.append("These scorecards cover different games, so their totals cannot be ranked.")
    if unrecorded := int(cards["unrecorded_runs"].sum()):
        caveats.append(f"These scores take {count_of(unrecorded, 'run')} from cards alone, with no recording.")
    if unfinished := int((~cards["is_finished"]).sum()):
        caveats.append(f"{count_of(unfinished, 'evaluation')} did not finish.")
    if empty := int(cards["empty_games"].sum()):
        caveats.append(f"These scores count 0 for {count_of(empty, 'empty play')}, which may be a crash.")
    if budget := next(iter(cards["budget"]), None):
        caveats.append(f"These scores are under a budget: a level fails past {budget:g} times its baseline.")
    return caveats
