"""What validation hands to the SQL. Each model is the input that a SQL file names as `ref('in_…')`."""

from typing import Any

import polars as pl

from arcledger_schemas.cards import CardRun
from arcledger_schemas.codes import CODES
from arcledger_schemas.domain import EFFECTS, ENDINGS
from arcledger_schemas.rules import Rows, column, counts, optional, texts


def _runs(description: str) -> Any:
    return optional(description, dtype_kwargs={"inner": pl.List(pl.Int32)})


class File(Rows):
    """A recording or scorecard file, and the place that it was given."""

    source: str = column("Its source.")
    path: str = column("Its path there.")
    recording_hash: str = optional("The SHA-256 of its content.")
    bytes: pl.Int64 = column("Its unpacked size.")
    lines: pl.Int32 = column("The number of its last line.")
    line: pl.Int32 = optional("The line of its first step.")
    steps: pl.Int32 = column("The number of its steps.")
    writer: str = optional("The program that wrote it.")
    game_id: str = optional("Its game id.")
    played_game_id: str = optional("The game id inside its actions.")
    level_count: pl.Int32 = optional("The number of levels that it says its game has.")
    most_levels: pl.Int32 = optional("The most levels that it completed.")
    derived_from: str = optional("The hash of the recording that it was made from.")
    made_from: pl.List = texts("The hashes of the files from which arcledger wrote it out.")
    mapping_hash: str = optional("The mapping that gave it.")
    emptied_line: pl.Int32 = optional("The first line without a step, from a writer that writes only steps.")
    is_card: bool = column("Whether it holds counts and no steps.")
    is_whole: bool = column("Whether every line was understood.")
    has_frames: bool = column("Whether it holds frames.")
    has_outcomes: bool = column("Whether it has states or levels.")
    has_lost_actions: bool = column("Whether its writer lost the actions.")
    has_reset_flags: bool = column("Whether it flags any full reset.")
    shows_full_resets: bool = column("Whether its writer is known to make no full reset that the file does not show.")
    omits_opening_reset: bool = column("Whether a RESET on its first line is the agent's own action.")
    is_competition: bool = optional("Whether it is declared to have been played in competition mode.")
    is_used: bool = column("False if it is rejected, a copy, or a later part of another file.")
    copy_of: str = optional("The path of the file that is counted in its place.")
    part_of: str = optional("The path of the file that it continues.")
    continued_in: pl.List = texts("The hashes of the files that continue it.")
    is_human: bool = column("Whether a person played.")
    agent: str = column("Its agent.")
    folder_name: str = column("The name of its folder.")
    scorecard_id: str = optional("Its scorecard.")


class Play(Rows):
    """What one guid played in one file, if it is counted."""

    source: str = column("The file's source.")
    path: str = column("Its path there.")
    recording_hash: str = column("Its content.")
    guid: str = optional("Its session.")
    play_key: str = column("The play.")
    card_key: str = column("What ties it to the runs on a card.")


class ScorecardPlay(Rows):
    """A play on a scorecard."""

    scorecard_id: str = column("The scorecard.")
    play_key: str = column("The play.")
    game_id: str = optional("Its game id, as far as it is known.")
    is_home: bool = column("Whether this is the first of the play's scorecards.")
    is_open: bool = column("Whether its files show that it went on beyond what can be counted.")
    is_pass_unknown: bool = column("Whether it may as well have been in another pass of its folder.")
    ending: str = optional(
        "How a card says that it ended. `uncounted` is a summary with no counts, whose 0 actions prove nothing.",
        isin=(*ENDINGS, "crashed", "lost_model", "uncounted"),
    )
    end_note: str = optional("Its writer's own words for that, unless they are the usual ones.")
    is_cut_short: bool = column("Whether it was interrupted, unless it was won.")
    is_retried: bool = column("Whether an evaluation that resumes this one played its game again.")


class Stretch(Rows):
    """The steps of one attempt on one level, summed up."""

    recording_hash: str = column("The file.")
    guid: str = optional("Its session.")
    attempt: pl.Int32 = column("The line on which the attempt began.")
    level: pl.Int32 = optional("The level.")
    first_line: pl.Int32 = column("The line of its first step.")
    last_line: pl.Int32 = column("The line of its last step.")
    started_at: pl.Datetime = optional("Its earliest time.")
    ended_at: pl.Datetime = optional("Its latest time.")
    played: pl.Int32 = column("Its steps, less those sent after the game had ended.")
    lost_actions: pl.Int32 = column("The steps that its action numbers show to be missing.")
    gap_reach: pl.Int32 = optional("The last level that a gap in it touches, if the gap cannot be counted.")
    undos: pl.Int32 = column("Those that were undo.")
    game_overs: pl.Int32 = optional("Those that lost the game. Null if no step has a state.")
    no_effect_actions: pl.Int32 = column("Those that left the board as it was.")
    revisit_actions: pl.Int32 = column("Those that led to a board seen before.")
    has_boards: bool = column("Whether any step has a sound frame.")
    total_tokens: pl.Int64 = optional("The tokens that its steps state.")
    cost_usd: float = optional("The cost that they state.")
    text_bytes: pl.Int64 = optional("Of its thoughts and reasoning, over all steps.")
    levels_completed: pl.Int32 = optional("The most levels completed.")
    state: str = optional("The state after its last step.")
    final_thought: str = optional("What was thought after that step, if it is the file's last.")
    is_opening: bool = column("Of its first step, as the columns that follow are: whether it opens the play.")
    is_reset: bool = column("Whether it is a RESET.")
    full_reset: bool = column("Whether it is flagged as a full reset.")
    is_at_level_start: bool = optional("Whether it came at the start of a level.")
    levels_before: pl.Int32 = column("The levels completed before it.")
    levels_after: pl.Int32 = optional("The levels completed after it.")
    state_before: str = optional("The state before it.")


class KeptLine(Rows):
    """A step. Most columns are those of `Line`, or of the table `steps`."""

    recording_hash: str = column("The file.")
    line: pl.Int32 = column("The line.")
    guid: str = optional("Its session.")
    attempt: pl.Int32 = column("The line on which its attempt began.")
    timestamp: pl.Datetime = optional("In UTC.")
    action: str = optional("The action.")
    x: pl.Int32 = optional("The column of a click.")
    y: pl.Int32 = optional("The row of a click.")
    state: str = optional("The state afterwards.")
    level: pl.Int32 = optional("The level that it is charged to.")
    levels_completed: pl.Int32 = optional("The levels completed afterwards.")
    win_levels: pl.Int32 = optional("The game's number of levels.")
    full_reset: bool = column("Whether it is flagged as a full reset.")
    is_ignored: bool = column("Whether it was sent after the game had ended.")
    follows_gap: bool = column("Whether a line is missing before it.")
    available_actions: str = optional("As the text of a list.")
    grids: pl.Int32 = optional("The number of grids.")
    frame_hash: str = optional("The hash of the last grid.")
    animation_hash: str = optional("The hash of all grids.")
    board_hash: pl.UInt64 = optional("Within a level, equal for last grids that differ only in a step counter.")
    effect: str = optional("What the action did.", isin=EFFECTS)
    reasoning: str = optional("As JSON.")
    thought: str = optional("As plain text.")
    thought_line: pl.Int32 = optional("The first step with this thought.")
    input_tokens: pl.Int64 = optional("Sent to the model.")
    output_tokens: pl.Int64 = optional("Written by the model.")
    total_tokens: pl.Int64 = optional("Both.")
    cost_usd: float = optional("As stated.")


class PlacedCardRun(CardRun):
    """A run on the one card that speaks for its play."""

    source: str = column("The source of the file that holds the card.")
    path: str = column("Its path there.")
    card_hash: str = column("Its content.")
    position: pl.Int32 = column("The run's place in that file.")
    card_key: str = column("What ties it to a recording's runs.")
    play_key: str = optional("Its play. Null if it speaks of the recording that holds it, without naming its guid.")
    is_card: bool = column("False for a card on a line of a recording.")
    total_tokens: pl.Int64 = optional("As a summary or Duck states them, for the whole run.")
    has_only_output_tokens: bool = optional("Whether those leave out what was sent to the model.")
    cost_usd: float = optional("As a summary states it.")
    seconds_by_level: pl.List = optional(
        "At the end of each level, and then of the run.", dtype_kwargs={"inner": pl.Float64}
    )
    tokens_by_level: pl.List = optional("Used by each of those moments.", dtype_kwargs={"inner": pl.Int64})
    tokens_by_action: pl.List = optional(
        "For each action in Duck's history, its output tokens and its total.", dtype_kwargs={"inner": pl.List(pl.Int64)}
    )


class Evaluation(Rows):
    """A scorecard, with what its files say about it."""

    scorecard_id: str = column("Its id.")
    pass_id: str = column("The last of the scorecards that are one pass with it.")
    agent: str = column("Its agent.")
    family: str = column("The name that its agent shares with others.")
    precedence: pl.Int32 = column("A play on several scorecards counts on the one where this is lowest.")
    is_pick: bool = column("Whether all of its plays count on other scorecards.")
    is_competition: bool = column("Whether its card is from competition mode.")
    commit: str = optional("The commit of the agent's code.")
    is_dirty: bool = optional("Whether that code had uncommitted changes.")
    is_finished: bool = optional("Whether it ran to its end.")
    model: str = optional("The model.")
    opened_at: pl.Datetime = optional("When it began.")
    is_local_time: bool = column("Whether that is stated without a time zone.")
    tags: pl.List = texts("Its tags.")
    source_url: str = optional("The address of the agent's code.")
    config: str = optional("Its settings, as JSON.")
    note: str = optional("What was changed, in words.")


class FileProblem(Rows):
    """A problem that was found without the SQL."""

    source: str = column("The file's source.")
    path: str = column("Its path there.")
    code: str = column("The finding code.", isin=tuple(map(str, CODES)))
    message: str = column("What was found and what was expected.")
    line: pl.Int32 = optional("Where.")
    occurrences: pl.Int32 = column("How often.")


class Verification(Rows):
    """A recording that was given to the engine."""

    source: str = column("Its source.")
    path: str = column("Its path there.")
    is_verified: bool = optional("Whether the engine proved it.")
    doubt_line: pl.Int32 = optional("In a list of actions, the first RESET that may or may not have begun a run.")
    default_runs: pl.List = _runs("The actions of each run's completed levels, if it did.")
    level_only_runs: pl.List = _runs("The same, if it did not.")


class PublishedGame(Rows):
    """A game id in a release of the catalogue."""

    release: str = column("The release.")
    since: pl.Date = column("When that came out.")
    game_id: str = column("The game id.")
    tags: pl.List = texts("Its tags.")
    baseline_actions: pl.List = counts("Its baseline.")
    levels: pl.Int32 = column("Its true number of levels.")
