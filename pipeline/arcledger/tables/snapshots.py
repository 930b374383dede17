"""The published rows of a build, whichever release made it, and the same plays scored on other terms."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import polars as pl
from polars.exceptions import PanicException, PolarsError

from arcledger.project.params import Score
from arcledger.runtime.database import Connection
from arcledger.runtime.errors import LedgerError
from arcledger.tables.built import REBUILD
from arcledger.tables.workbench import Workbench
from arcledger.validate.narrowing import narrowed
from arcledger_schemas.tables import TABLES

type Snapshot = dict[str, pl.DataFrame]

NOT_IN_EVERY_RELEASE = ("scorecard_plays",)

# What the tables of earlier releases lack, from what they have.
_UPGRADES = {
    "games": """
        SELECT * REPLACE (
            coalesce(version_rank, 2 - is_current::INT) AS version_rank,
            coalesce(is_superseded, NOT is_current) AS is_superseded
        )
        FROM read_games
    """,
    "runs": """
        SELECT * REPLACE (coalesce(gap_levels, CASE
            WHEN score IS NULL AND baseline_hash IS NOT NULL THEN generate_series(1, levels_completed)
        END)::INT[] AS gap_levels)
        FROM read_runs
    """,
    "scorecard_scores": """
        SELECT * REPLACE (
            coalesce(precedence, 0) AS precedence,
            coalesce(is_pick, false) AS is_pick,
            coalesce(pass_id, scorecard_id) AS pass_id
        )
        FROM read_scorecard_scores
    """,
    "scorecard_plays": """
        SELECT plays.* REPLACE (
            coalesce(is_pass_unknown, false) AS is_pass_unknown,
            coalesce(is_interrupted, false) AS is_interrupted,
            coalesce(is_replaced, false) AS is_replaced,
            coalesce(plays.version_rank, games.version_rank) AS version_rank
        )
        FROM (
            FROM read_scorecard_plays
            UNION ALL BY NAME
            SELECT
                scorecard_id, game_id, coalesce(guid, path) AS play, recording_hash, run, score, is_best,
                coalesce(score, 100) AS score_ceiling
            FROM runs
            WHERE scorecard_id IS NOT NULL AND NOT EXISTS (FROM read_scorecard_plays)
        ) AS plays
        LEFT JOIN games USING (game_id)
    """,
}

# What scoring starts from, taken back out of the published rows.
_UNSCORED = {
    "counted_runs": """
        SELECT
            runs.* EXCLUDE (
                scorecard_id, agent, baseline_hash, rules, budget, score, stalled_level, is_best, played_score,
                played_rules, played_baseline_hash, played_baseline_actions, is_interrupted, is_replaced
            ),
            agent AS file_agent,
            coalesce(play, recording_hash || ' ' || run) AS play_key,
            len(level_actions) AS level_count,
            {level_actions: NULL::INT[]} AS on_card
        FROM old_runs AS runs
        LEFT JOIN (SELECT DISTINCT recording_hash, run, play FROM old_scorecard_plays) USING (recording_hash, run)
    """,
    "played_runs": "SELECT recording_hash, run, COLUMNS('^played_') FROM old_runs",
    "in_entries": """
        SELECT
            plays.scorecard_id,
            play AS play_key,
            min(plays.game_id) AS game_id,
            bool_or(plays.scorecard_id = runs.scorecard_id) AS is_home,
            bool_and(score_ceiling >= 100) AND NOT bool_or(state IS NOT DISTINCT FROM 'WIN') AS is_open,
            bool_or(is_pass_unknown) AS is_pass_unknown,
            bool_or(plays.is_interrupted) AS is_cut_short,
            bool_or(plays.is_replaced) AS is_retried
        FROM old_scorecard_plays AS plays
        LEFT JOIN old_runs AS runs USING (recording_hash, run)
        GROUP BY ALL
    """,
    "in_evaluations": "FROM old_scorecard_scores",
    "versions": "SELECT DISTINCT game_id, version_rank FROM old_scorecard_plays",
    "human_levels": "SELECT NULL::TEXT AS game_id, NULL::INT AS level, NULL::INT[] AS human_actions WHERE false",
    "games": """
        SELECT games.* REPLACE (
            if(is_known, terms.baseline_actions, games.baseline_actions) AS baseline_actions,
            if(is_known, terms.baseline_hash, games.baseline_hash) AS baseline_hash,
            if(is_known, terms.levels, games.levels) AS levels
        )
        FROM (FROM old_games UNION ALL BY NAME FROM (FROM todays_games ANTI JOIN old_games USING (game_id))) AS games
        LEFT JOIN (SELECT *, true AS is_known FROM todays_games) AS terms USING (game_id)
    """,
}


class UnreadableTablesError(LedgerError):
    """A build lacks a table, or has it damaged."""


class Terms(NamedTuple):
    """What scores rest on. A game id that is not among `games` keeps the baseline that it had."""

    games: pl.DataFrame
    score: Score

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Terms":
        games, played = snapshot["games"], snapshot["scorecard_plays"].select("game_id").unique().drop_nulls()
        stated = snapshot["scorecard_scores"].select("rules", "budget").head(1).to_dicts()
        games = pl.concat([games, played.join(games, on="game_id", how="anti")], how="diagonal")
        return cls(games, Score(**stated[0]) if stated else Score())

    def hold_in(self, snapshot: Snapshot) -> bool:
        """Whether its plays are scored on these already."""
        own = Terms.of(snapshot)
        played = own.games.join(snapshot["runs"], on="game_id", how="semi").join(self.games, on="game_id")
        return own.score == self.score and played["baseline_hash"].equals(played["baseline_hash_right"])

    @classmethod
    def in_force(cls, tables: Connection) -> "Terms":
        return cls.of(snapshot_of(tables, ("games", "scorecard_plays", "scorecard_scores")))


def snapshot_of(tables: Connection, names: Collection[str]) -> Snapshot:
    return {name: pl.DataFrame(tables.sql(f"FROM {name}")) for name in names}


def read_snapshot(folder: Path, names: Collection[str]) -> Snapshot:
    """With today's columns. One that an earlier release lacked, and that does not follow from others, is null."""
    found = {name: _read(folder / f"{name}.parquet") for name in names}
    snapshot = {name: _with_todays_columns(name, rows) for name, rows in found.items()}
    if all(found[name].columns == snapshot[name].columns for name in names):
        return snapshot
    with Workbench({f"read_{name}": snapshot[name] for name in _UPGRADES}, Score(), folder) as bench:
        for name, query in _UPGRADES.items():
            bench.define(name, query)
            snapshot[name] = bench.frame(name)
    return snapshot


def _read(file: Path) -> pl.DataFrame:
    if file.stem in NOT_IN_EVERY_RELEASE and not file.exists():
        return pl.DataFrame()
    try:
        return pl.read_parquet(file, glob=False)
    except (OSError, PolarsError, PanicException) as error:
        raise UnreadableTablesError(f"the table {file.stem} cannot be read. {REBUILD}") from error


def _with_todays_columns(name: str, rows: pl.DataFrame) -> pl.DataFrame:
    empty = TABLES[name].polars_schema().to_frame()
    return pl.concat([empty, rows], how="diagonal_relaxed").select(empty.columns)


def rescored(snapshot: Snapshot, terms: Terms, scratch: Path) -> Snapshot:
    """The tables that sides read, by the same SQL as in a build. Each game counts by the version that it did."""
    if terms.hold_in(snapshot):
        return snapshot
    given = {f"old_{name}": rows for name, rows in snapshot.items()} | {"todays_games": terms.games}
    with Workbench(given, terms.score, scratch) as bench:
        for name, query in _UNSCORED.items():
            bench.define(name, query)
        names = [name for name in ("games", "runs", "scorecard_plays", "level_scores") if name in snapshot]
        tables = {name: bench.frame(name).select(snapshot[name].columns) for name in names}
    if "level_scores" in tables:  # Only the card, which is not here, says which levels have no count.
        keys = ["recording_hash", "run", "level"]
        counts = snapshot["level_scores"].select(*keys, "actions", "cumulative_actions")
        tables["level_scores"] = tables["level_scores"].update(counts, on=keys, include_nulls=True)
    cards = snapshot["scorecard_scores"].with_columns(
        pl.lit(None, pl.Float64).alias(name) for name in ("score", "score_ceiling", "competition_score")
    )
    cards = cards.with_columns(rules=pl.lit(terms.score.rules), budget=pl.lit(terms.score.budget, pl.Float64))
    return snapshot | tables | {"scorecard_scores": cards}


def only_games(snapshot: Snapshot, games: Collection[str]) -> Snapshot:
    """For the tables that sides read."""
    return narrowed(snapshot, games, "scorecard_plays", ("recordings", "scorecard_scores"))


def opened(snapshot: Snapshot, scratch: Path) -> Workbench:
    """Its connection has the snapshot's tables, for any number of queries."""
    bench = Workbench({f"given_{name}": rows for name, rows in snapshot.items()}, Score(), scratch)
    for name in snapshot:
        bench.define(name, f"FROM given_{name}")
    return bench
