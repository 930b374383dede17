"""Runs and the scores built on them. A score that cannot be known is null."""

from typing import ClassVar

import polars as pl

from arcledger_schemas.domain import ENDINGS
from arcledger_schemas.tables import columns
from arcledger_schemas.tables.columns import Table, column, counts, optional, shared, texts


class Runs(Table):
    """A run, from one full reset to the next."""

    recording_hash: str = shared("recording_hash")
    run: pl.Int32 = shared("run")
    source: str = shared("source")
    path: str = shared("path")
    guid: str = shared("guid", nullable=True)
    scorecard_id: str = shared("scorecard_id", nullable=True)
    agent: str = shared("agent")
    is_human: bool = shared("is_human")
    game_id: str = shared("game_id", nullable=True)
    baseline_hash: str = shared("baseline_hash", nullable=True)
    rules: str = shared("rules")
    started_at: pl.Datetime = optional("The time of its first step, in UTC.")
    state: str = optional("The state after its last step. An official card keeps `GAME_OVER` after a later reset.")
    levels_completed: pl.Int32 = shared("levels_completed", nullable=True)
    actions: pl.Int32 = column("The counted actions.", ge=0)
    resets: pl.Int32 = optional("The level resets among them. Null where the actions were lost.")
    game_overs: pl.Int32 = optional("How often the game was lost. Null where the file has no states.")
    level_actions: pl.List = counts("The counted actions of each level, padded with zeros.")
    score: float = columns.score(
        "The run's score, 0 to 100. Null without a baseline, or if a completed level has a gap."
    )
    is_recorded: bool = column("False for a run known only from an official card or a mapped summary.")
    is_verified: bool = optional("Whether a replay proved it. Null if replay is off or was not possible.")
    ended_at: pl.Datetime = optional("The time of its last step, in UTC.")
    seconds: float = optional("The time from its first step to its last.")
    total_tokens: pl.Int64 = shared("total_tokens", nullable=True)
    has_only_output_tokens: bool = shared("has_only_output_tokens")
    cost_usd: float = shared("cost_usd", nullable=True)
    stalled_level: pl.Int32 = optional("The first level that it did not complete within the budget, if there is one.")
    is_best: bool = shared("is_best")
    first_line: pl.Int32 = optional("The line of its first step.")
    last_line: pl.Int32 = optional("The line of its last step.")
    steps_run: pl.Int32 = optional("Its `run` in `steps`. That is another's only if two plays left the same bytes.")
    budget: float = shared("budget", nullable=True)
    made_from: pl.List = texts("For a mapped log, Duck's history or a list of actions, the hashes of your files.")
    mapping_hash: str = shared("mapping_hash", nullable=True)
    final_thought: str = optional("What the agent thought after its last action.")
    ending: str = optional(
        "`won`, `gave_up`, `out_of_time`, `cancelled`, `playing`, or `empty` for no action. Null if not stated.",
        isin=ENDINGS,
    )
    has_crashed: bool = column("Whether its card says that it was cancelled by a crash.")
    gap_levels: pl.List = counts("The levels whose actions its recording cannot count.")
    played_score: float = columns.score(
        "Its score under the baseline and rules that its card shows, or else those of its day. Null without either."
    )
    played_baseline_hash: str = optional("The hash of that baseline.")
    played_baseline_actions: pl.List = counts("That baseline.")
    played_rules: str = optional("Those rules.")
    is_interrupted: bool = shared("is_interrupted")
    is_replaced: bool = shared("is_replaced")
    end_note: str = optional("Its writer's own words for how it ended, unless they are the usual ones.")

    _references: ClassVar = {("scorecard_id",): "scorecard_scores", ("game_id", "baseline_hash"): "baselines"}

    class Config:
        unique = ("source", "path", "run")


class LevelScores(Table):
    """A level of a run."""

    recording_hash: str = shared("recording_hash")
    run: pl.Int32 = shared("run")
    scorecard_id: str = shared("scorecard_id", nullable=True)
    agent: str = shared("agent")
    is_human: bool = shared("is_human")
    game_id: str = shared("game_id", nullable=True)
    baseline_hash: str = shared("baseline_hash", nullable=True)
    rules: str = shared("rules")
    level: pl.Int32 = shared("level")
    is_completed: bool = optional("Whether the run completed the level, within the budget if there is one.")
    actions: pl.Int32 = optional("The actions charged to the level.")
    cumulative_actions: pl.Int64 = optional("The actions up to and including this level.")
    baseline_actions: pl.Int32 = optional("The level's baseline.")
    score: float = columns.score("The level's score, 0 to 115.", 115)
    points_lost: float = columns.score("The level's share of 100 minus the run's score.")
    human_percentile: float = columns.score("The share of people who needed more actions, with ties counting half.")
    loss: str = optional(
        "Why points were lost: `slow`, `stalled` or `unreached`.", isin=("slow", "stalled", "unreached")
    )
    is_best: bool = shared("is_best")
    budget: float = shared("budget", nullable=True)

    _references: ClassVar = {("recording_hash", "run"): "runs"}

    class Config:
        unique = ("scorecard_id", "game_id", "recording_hash", "run", "level")


class LevelFrontier(Table):
    """A level of a game id that some agent played, over the runs of all agents. A run with no action is left out."""

    game_id: str = shared("game_id")
    level: pl.Int32 = shared("level")
    baseline_actions: pl.Int32 = optional("The level's baseline.")
    runs_reached: pl.Int32 = column("The runs that completed it or stalled on it, and not those interrupted on it.")
    runs_completed: pl.Int32 = column("Those that completed it too, within the budget if there is one.")
    agents_completed: pl.Int32 = column("The agents that have such a run.")
    best_actions: pl.Int32 = optional("The fewest actions in which a run completed it.")
    points: float = columns.score("What the game's mean run would gain if those that stalled here completed it.")
    points_behind: float = columns.score("What that mean run loses on the later levels, which those never reached.")

    class Config:
        unique = ("game_id", "level")


class LevelWaste(Table):
    """A level that a recorded run played."""

    recording_hash: str = shared("recording_hash")
    run: pl.Int32 = shared("run")
    scorecard_id: str = shared("scorecard_id", nullable=True)
    agent: str = shared("agent")
    is_human: bool = shared("is_human")
    game_id: str = shared("game_id", nullable=True)
    level: pl.Int32 = shared("level")
    first_line: pl.Int32 = column("The line of the level's first step.")
    actions: pl.Int32 = column("The counted actions on the level, by the recording.")
    no_effect_actions: pl.Int32 = optional("Those that left the board as it was. Null without frames.")
    revisit_actions: pl.Int32 = optional("Those that led to a board seen earlier in the attempt. Null without frames.")
    abandoned_actions: pl.Int32 = optional("Those of attempts that a reset threw away. Null if the actions were lost.")

    _references: ClassVar = {("recording_hash", "run"): "runs", ("recording_hash",): "recordings"}

    class Config:
        unique = ("recording_hash", "run", "level")


class ScorecardPlays(Table):
    """A run on a scorecard, or a play there that has no run. A copied play is on several scorecards."""

    scorecard_id: str = shared("scorecard_id")
    game_id: str = shared("game_id", nullable=True)
    play: str = column("The play's guid or, without one, the file that holds it.")
    recording_hash: str = shared("recording_hash", nullable=True)
    run: pl.Int32 = shared("run", nullable=True)
    score: float = columns.score("What the run is sure to score. Null if it is unknown, or another file disputes it.")
    score_ceiling: float = shared("score_ceiling")
    is_best: bool = shared("is_best")
    is_pass_unknown: bool = column(
        "Whether it may have been in another pass. It then counts for its agent, and as unknown on this scorecard."
    )
    played_score: float = shared("played_score", nullable=True)
    version_rank: pl.Int32 = optional("1 for its game's newest version, counting those that are only played.", ge=1)
    is_interrupted: bool = shared("is_interrupted")
    is_replaced: bool = shared("is_replaced")

    _references: ClassVar = {("scorecard_id",): "scorecard_scores", ("recording_hash", "run"): "runs"}

    class Config:
        unique = ("scorecard_id", "game_id", "play", "recording_hash", "run")


class GameScores(Table):
    """A game id on a scorecard."""

    scorecard_id: str = shared("scorecard_id")
    agent: str = shared("agent")
    game_id: str = shared("game_id", nullable=True)
    baseline_hash: str = shared("baseline_hash", nullable=True)
    rules: str = shared("rules")
    runs: pl.Int32 = column("The number of runs.")
    levels_completed: pl.Int32 = optional("The most levels that a run completed.")
    actions: pl.Int64 = column("The actions of all runs.")
    score: float = columns.score("The best run's score. Null if no run has one.")
    score_ceiling: float = shared("score_ceiling")
    unrecorded_runs: pl.Int32 = shared("unrecorded_runs")
    budget: float = shared("budget", nullable=True)
    played_score: float = shared("played_score", nullable=True)

    _references: ClassVar = {("scorecard_id",): "scorecard_scores"}

    class Config:
        unique = ("scorecard_id", "game_id")


class ScorecardScores(Table):
    """A scorecard."""

    scorecard_id: str = shared("scorecard_id")
    agent: str = shared("agent")
    rules: str = shared("rules")
    games: pl.Int32 = column("The game ids that it played.")
    score: float = columns.score("The mean over those, with 0 for one that has no score. Null if none has one.")
    score_ceiling: float = shared("score_ceiling")
    competition_score: float = columns.score("The mean when each available game that was not played scores 0.")
    unscored_recordings: pl.Int32 = shared("unscored_recordings")
    unscored_games: pl.Int32 = column("The game ids among them that have no score.")
    is_current: bool = optional("Whether every game id is its game's current version.")
    unrecorded_runs: pl.Int32 = shared("unrecorded_runs")
    started_at: pl.Datetime = optional(
        "When the evaluation began, by its card, its settings or its first step. In UTC, unless `is_local_time`."
    )
    is_local_time: bool = shared("is_local_time")
    tags: pl.List = texts("The tags on its card.")
    family: str = shared("family")
    commit: str = optional(
        "The commit of the agent's code, from its settings, `git_info.txt`, its card's address or its tags."
    )
    model: str = optional("The model, from its card or its settings.")
    precedence: pl.Int32 = column("A play that is on several scorecards counts on the one where this is lowest.")
    is_pick: bool = column("Whether it only holds copies of plays that count on other scorecards.")
    source_url: str = optional("The address of the agent's code, from its card.")
    config: str = optional("The model, settings and `opaque` as JSON, without credentials.")
    budget: float = shared("budget", nullable=True)
    is_finished: bool = shared("is_finished", nullable=True)
    is_dirty: bool = shared("is_dirty", nullable=True)
    empty_games: pl.Int32 = shared("empty_games")
    played_score: float = shared("played_score", nullable=True)
    note: str = shared("note", nullable=True)
    pass_id: str = column("The scorecard that last resumed it, or else its own id.")
    interrupted_plays: pl.Int32 = shared("interrupted_plays")

    _references: ClassVar = {("agent",): "agent_scores"}

    class Config:
        unique = ("scorecard_id",)


class TagScores(Table):
    """A tag on a scorecard."""

    scorecard_id: str = shared("scorecard_id")
    tag: str = column("The tag.")
    rules: str = shared("rules")
    games: pl.Int32 = column("The game ids that carry it.")
    unscored_games: pl.Int32 = column("Those that have no score, whose levels count 0.")
    levels: pl.Int32 = column("Their levels.")
    levels_completed: pl.Int32 = shared("levels_completed")
    actions: pl.Int64 = column("The actions of the pooled runs.")
    score: float = columns.score("The score over the pooled levels of each game's first furthest run.")
    unrecorded_runs: pl.Int32 = shared("unrecorded_runs")
    budget: float = shared("budget", nullable=True)

    _references: ClassVar = {("scorecard_id",): "scorecard_scores"}

    class Config:
        unique = ("scorecard_id", "tag")


class AgentScores(Table):
    """An agent."""

    agent: str = shared("agent")
    family: str = shared("family")
    rules: str = shared("rules")
    scorecards: pl.Int32 = column("The scorecards that have a score, and count towards its own.")
    games: pl.Int32 = column("The games that it played, whatever their versions.")
    mean_score: float = columns.score(
        "The mean over those games of the mean over passes: what one evaluation can expect."
    )
    score_ceiling: float = shared("score_ceiling")
    low: float = shared("low", nullable=True)
    high: float = shared("high", nullable=True)
    commit: str = optional("The commit of its scorecards, if they name just one.")
    started_at: pl.Datetime = optional("When its latest scorecard began. In UTC, unless `is_local_time`.")
    is_local_time: bool = shared("is_local_time")
    latest_score: float = columns.score("The mean over those games of each one's latest pass.")
    stddev_score: float = optional("The sample standard deviation of its whole passes. Null with one pass.")
    min_score: float = columns.score("The score of its worst whole pass.")
    max_score: float = columns.score("The score of its best whole pass.")
    best_of_n_score: float = columns.score("The mean over its games of each one's best pass.")
    has_same_games: bool = optional("Whether it played each of its games equally often.")
    unscored_recordings: pl.Int32 = shared("unscored_recordings")
    unrecorded_runs: pl.Int32 = shared("unrecorded_runs")
    game_set: str = optional("A hash of the game ids in its score. Only agents with equal ones can be ranked.")
    seconds: float = optional("The time that its runs took, as far as they have timestamps.")
    total_tokens: pl.Int64 = shared("total_tokens", nullable=True)
    has_only_output_tokens: bool = shared("has_only_output_tokens")
    cost_usd: float = shared("cost_usd", nullable=True)
    unmetered_runs: pl.Int32 = column("Runs with actions but no token count, which `total_tokens` leaves out.")
    budget: float = shared("budget", nullable=True)
    mean_levels: float = optional("The levels that it completes in one pass over its games, on average.")
    is_leader: bool = optional(
        "Whether it cannot be told from the best of its `game_set`. Null with no rival, or if unknown plays decide it."
    )
    is_finished: bool = shared("is_finished", nullable=True)
    is_dirty: bool = shared("is_dirty", nullable=True)
    empty_games: pl.Int32 = shared("empty_games")
    played_score: float = shared("played_score", nullable=True)
    passes: pl.Int32 = column("The number of plays that every one of its games has.")
    interrupted_plays: pl.Int32 = shared("interrupted_plays")
    replaced_plays: pl.Int32 = column("The plays that count for nothing, since a resumed evaluation played them again.")
    note: str = shared("note", nullable=True)

    class Config:
        unique = ("agent",)


class SplitScores(Table):
    """An agent on the games of a split that it played."""

    agent: str = shared("agent")
    split: str = column("The split's name in `params.yaml`.")
    games: pl.Int32 = column("How many of the split's games it played.")
    mean_score: float = columns.score("The mean over those of the mean over passes.")
    score_ceiling: float = shared("score_ceiling")
    low: float = shared("low", nullable=True)
    high: float = shared("high", nullable=True)

    _references: ClassVar = {("agent",): "agent_scores"}

    class Config:
        unique = ("agent", "split")


class Progress(Table):
    """A completed level of an agent's scored run, with the run as it stood then."""

    recording_hash: str = shared("recording_hash")
    run: pl.Int32 = shared("run")
    agent: str = shared("agent")
    game_id: str = shared("game_id")
    level: pl.Int32 = shared("level")
    score: float = columns.score("What the run would have scored if it had stopped here.")
    actions: pl.Int32 = column("Its actions so far.")
    seconds: float = optional("Its time so far, if its files state times.")
    total_tokens: pl.Int64 = optional(
        "Its tokens so far, if its files state any. Duck states only those of the output."
    )
    cost_usd: float = optional("Its cost so far in US dollars, if its files state any.")

    _references: ClassVar = {("recording_hash", "run"): "runs"}

    class Config:
        unique = ("recording_hash", "run", "level")


class AgentGameScores(Table):
    """An agent on a game id that counts towards its score."""

    agent: str = shared("agent")
    game_id: str = shared("game_id", nullable=True)
    passes: pl.Int32 = column("The passes in which a play of it counts.")
    score: float = columns.score("The mean over those, with 0 for one that has no score. Null if none has one.")
    score_ceiling: float = shared("score_ceiling")
    weight: float = column("Its share of the agent's score.")

    _references: ClassVar = {("agent",): "agent_scores"}

    class Config:
        unique = ("agent", "game_id")


class Reconciliation(Table):
    """A run that has an official card."""

    recording_hash: str = shared("recording_hash")
    run: pl.Int32 = shared("run")
    source: str = shared("source")
    path: str = shared("path")
    guid: str = shared("guid", nullable=True)
    game_id: str = shared("game_id", nullable=True)
    is_human: bool = shared("is_human")
    official_actions: pl.Int32 = optional("The card's count. Null for a run that the card lacks.")
    recounted_actions: pl.Int32 = optional("The recording's count. Null without a recording.")
    official_level_actions: pl.List = counts("The card's counts by level, where it has them.")
    recounted_level_actions: pl.List = counts("The recording's counts by level.")
    official_score: float = optional("The card's score, where it has one.")
    recounted_score: float = columns.score("The recording's score, else the card's counts scored again.")
    is_match: bool = column("Whether everything that both sides state agrees.")
    cause: str = optional("Why they differ. Several causes are joined by commas.")
    level: pl.Int32 = optional("The first level whose counts differ.")

    class Config:
        unique = ("source", "path", "run")
