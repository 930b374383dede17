"""The published tables. Column types, database comments and the data dictionary all come from these models."""

from arcledger_schemas.tables import baselines, humans, recordings, scores
from arcledger_schemas.tables.columns import Table

TABLES: dict[str, type[Table]] = {
    "games": baselines.Games,
    "metadata": baselines.Metadata,
    "baselines": baselines.Baselines,
    "level_baseline_stats": baselines.LevelBaselineStats,
    "game_baseline_stats": baselines.GameBaselineStats,
    "baseline_changes": baselines.BaselineChanges,
    "recordings": recordings.Recordings,
    "cards": recordings.Cards,
    "pulls": recordings.Pulls,
    "findings": recordings.Findings,
    "steps": recordings.Steps,
    "runs": scores.Runs,
    "level_scores": scores.LevelScores,
    "level_frontier": scores.LevelFrontier,
    "level_waste": scores.LevelWaste,
    "progress": scores.Progress,
    "scorecard_plays": scores.ScorecardPlays,
    "game_scores": scores.GameScores,
    "scorecard_scores": scores.ScorecardScores,
    "tag_scores": scores.TagScores,
    "agent_scores": scores.AgentScores,
    "agent_game_scores": scores.AgentGameScores,
    "split_scores": scores.SplitScores,
    "reconciliation": scores.Reconciliation,
    "human_plays": humans.HumanPlays,
    "human_baselines": humans.HumanBaselines,
    "solvability": humans.Solvability,
    "level_solvability": humans.LevelSolvability,
    "human_efficiency": humans.HumanEfficiency,
}
