"""Each pandera rule and checked field, on a sound row and on rows with one planted fault."""

import importlib
import pkgutil
from datetime import datetime

import pandera.polars as pa
import polars as pl
import pytest
from pandera.api.dataframe.model_components import DATAFRAME_CHECK_KEY

import arcledger_schemas
from arcledger.runtime.models import failures, schema_errors
from arcledger_schemas.cards import CardRun
from arcledger_schemas.lines import Line
from arcledger_schemas.mapped import MappedAction, MappedSummary
from arcledger_schemas.metadata import GameFolder, MetadataFile
from arcledger_schemas.recordings import RecordingFile
from planted import filled

GAME, OTHER = "aa01-1", "aa01-2"
NOON, EARLIER = datetime(2026, 4, 14, 12), datetime(2026, 4, 14, 11)

SOUND = {
    Line: {
        "state": "NOT_FINISHED",
        "action": "ACTION1",
        "levels_completed": 1,
        "levels_before": 1,
        "win_levels": 4,
        "file_win_levels": 4,
        "game_id": GAME,
        "file_game_id": GAME,
        "guid": "g",
        "play": "g",
        "timestamp": NOON,
        "timestamp_before": NOON,
        "grids": 1,
        "available_actions": "[1, 7]",
        "has_outcomes": True,
        "has_timestamps": True,
        "has_reset_flags": True,
        "play_has_frames": True,
    },
    RecordingFile: {
        "steps": 9,
        "game_id": GAME,
        "first_action": "RESET",
        "level_count": 4,
        "most_levels": 4,
        "published_levels": 4,
        "is_whole": True,
        "must_open_with_reset": True,
        "has_outcomes": True,
    },
    CardRun: {
        "game_id": GAME,
        "state": "WIN",
        "levels_completed": 2,
        "actions": 9,
        "level_actions": [4, 5],
        "score": 50.0,
    },
    MetadataFile: {"game_id": GAME, "baseline_actions": [1, 9]},
    GameFolder: {"class_name": "Aa01", "file_name": "aa01.py", "present": "game.py"},
    MappedAction: {"game": GAME, "step": "1", "action": "ACTION1"},
    MappedSummary: {"game": GAME, "level_actions": "[4, 5]", "levels_completed": "2"},
}


def case(model, check, code, fault, words, *passing):
    """`fault` breaks just this check, with these words in its message. `passing` are its nearest sound rows."""
    return pytest.param(model, check, code, fault, words, passing, id=f"{model.__name__}.{check}")


def missing(check, column, key, *passing):
    return case(
        Line, check, "invalid-field", {column: None}, f"{key} is missing", *({column: None} | p for p in passing)
    )


def invalid(model, column, value, words, *passing):
    return case(model, column, "invalid-field", {column: value}, words, *({column: each} for each in passing))


IGNORED, RESET, WON = {"is_ignored": True}, {"action": "RESET"}, {"state": "WIN"}
NO_WIN_LEVELS = {"win_levels": None, "file_win_levels": None}


def levels(before, after):
    return {"levels_before": before, "levels_completed": after}


# fmt: off
CASES = [
    invalid(Line, "state", "DRAW", "state is 'DRAW', expected one of NOT_PLAYED", "GAME_OVER"),
    invalid(Line, "action", "ACTION8", "action_input.id is 'ACTION8'", "ACTION7"),
    invalid(Line, "available_actions", "[1, 8]", "expected a list of ids", "[]", "[0]", None),
    case(Line, "levels_completed", "invalid-field", levels(255, 255) | NO_WIN_LEVELS, "is 255",
         levels(254, 254) | NO_WIN_LEVELS),
    case(Line, "win_levels", "invalid-field", {"win_levels": 255, "file_win_levels": 255}, "win_levels is 255",
         {"win_levels": 254, "file_win_levels": 254}),
    missing("has_game_id", "game_id", "game_id", {"file_game_id": None}),
    case(Line, "has_game_id", "invalid-field", {"game_id": None, "file_game_id": None, "needs_game_id": True},
         "game_id is missing"),
    missing("has_state", "state", "state", {"has_outcomes": False}, {"play": None, "guid": None}),
    missing("has_levels", "levels_completed", "levels_completed", {"has_outcomes": False}),
    missing("has_action", "action", "action_input.id", {"has_lost_actions": True}),
    missing("has_win_levels", "win_levels", "win_levels", {"file_win_levels": None}, IGNORED),
    missing("has_guid", "guid", "guid", {"play": None}, IGNORED),
    missing("has_timestamp", "timestamp", "timestamp", {"has_timestamps": False}),
    missing("has_frame", "grids", "frame", {"play_has_frames": False}, IGNORED),
    case(Line, "timestamp_parses", "invalid-field", {"timestamp": None, "stray_timestamp": "noon"}, "is 'noon'"),
    case(Line, "click_is_on_grid", "click-off-board", {"x": 64, "y": 0}, "x=64, y=0", {"x": 63, "y": 0}),
    case(Line, "click_is_on_grid", "click-off-board", {"x": 0, "y": -1}, "x=0, y=-1", {"action": "ACTION6"}),
    case(Line, "click_is_on_grid", "click-off-board", {"x": 1.5, "y": 1}, "x=1.5, y=1"),
    case(Line, "click_is_on_grid", "click-off-board", {"x": 1}, "x=1, y=None"),
    case(Line, "click_is_on_grid", "click-off-board", {"x": float("nan"), "y": 1}, "x=nan"),
    case(Line, "frame_has_grids", "frame-shape", {"grids": 0}, "frame is empty", {"grids": 0} | IGNORED),
    case(Line, "grid_height", "frame-shape", {"odd_grid": 2, "rows": 63}, "grid 2 has 63 rows", {"rows": 64}),
    case(Line, "grid_width", "frame-shape", {"odd_grid": 1, "columns": 65}, "row of 65 cells", {"columns": 64}),
    case(Line, "cell_is_a_colour", "frame-value", {"stray_cell": "16"}, "a cell holds 16"),
    case(Line, "one_game", "mixed-games", {"game_id": OTHER, "win_levels": 9}, f"{OTHER}, expected {GAME}",
         {"game_id": OTHER} | IGNORED),
    case(Line, "one_level_count", "win-levels-changed", {"win_levels": 5}, "is 5, expected 4",
         {"win_levels": 0} | IGNORED),
    case(Line, "levels_rise_by_one", "level-sequence", levels(1, 3), "jumps from 1 to 3", levels(1, 2)),
    case(Line, "reset_gains_nothing", "level-sequence", levels(1, 2) | RESET, "from 1 to 2", RESET),
    case(Line, "only_full_reset_drops", "level-sequence", levels(1, 0), "drops from 1 to 0"),
    case(Line, "only_full_reset_drops", "level-sequence", levels(1, 0) | RESET, "drops from 1 to 0",
         levels(1, 0) | RESET | {"full_reset": True}, levels(1, 0) | RESET | {"has_reset_flags": False}),
    case(Line, "only_full_reset_drops", "level-sequence", levels(2, 1) | RESET | {"has_reset_flags": False}, "2 to 1"),
    case(Line, "full_reset_starts_over", "level-sequence", RESET | {"full_reset": True}, "is 1 after a full reset"),
    case(Line, "win_is_the_last_level", "level-sequence", WON, "WIN with 1 of 4", levels(3, 4) | WON, WON | IGNORED),
    case(Line, "win_is_the_last_level", "level-sequence", levels(3, 4), "NOT_FINISHED with 4 of 4", levels(2, 3)),
    case(Line, "win_completes_the_level", "early-win", levels(3, 3) | WON, "WIN with 3 of 4",
         levels(3, 3) | WON | IGNORED),
    case(Line, "levels_are_in_the_game", "level-sequence", levels(4, 5) | WON, "is 5, expected at most win_levels, 4"),
    case(Line, "end_is_followed_by_reset", "actions-lost", {"follows_gap": True, "state_before": "GAME_OVER"},
         "ACTION1 gives NOT_FINISHED here after GAME_OVER"),
    case(Line, "numbers_are_consecutive", "actions-lost", {"follows_gap": True, "number": 7, "number_before": 5},
         "action 7 follows action 5", {"number": 6, "number_before": 5}),
    case(Line, "opens_on_level_one", "actions-lost", levels(0, 1) | {"is_opening": True}, "already completed a level",
         levels(0, 0) | {"is_opening": True}),
    case(Line, "time_runs_forwards", "timestamp-order", {"timestamp": EARLIER}, "is 2026-04-14 11:00:00",
         {"timestamp_before": EARLIER}, {"timestamp_before": None}),

    case(RecordingFile, "has_the_published_levels", "level-count-mismatch", {"level_count": 3, "most_levels": 0},
         "has 3 levels, expected 4", {"level_count": 5, "published_levels": None}),
    case(RecordingFile, "stays_in_the_published_levels", "level-count-mismatch",
         {"level_count": None, "most_levels": 5}, "at least 5 levels, expected 4", {"level_count": None}),
    case(RecordingFile, "opens_with_reset", "missing-reset", {"first_action": "ACTION1"}, "first action is ACTION1",
         {"first_action": "ACTION1", "must_open_with_reset": False}, {"first_action": "ACTION1", "is_whole": False}),
    case(RecordingFile, "name_agrees", "version-mismatch", {"named_game_id": OTHER}, f"{GAME}, expected {OTHER}",
         {"named_game_id": GAME}),
    case(RecordingFile, "keeps_actions", "actions-lost", {"has_lost_actions": True}, "each of the 9 steps"),
    case(RecordingFile, "toolkit_writes_only_steps", "actions-lost", {"other_line": 3}, "line 3 has no step",
         {"other_line": 3, "must_open_with_reset": False}),
    case(RecordingFile, "has_results", "needs-replay", {"has_outcomes": False}, "9 steps have no levels",
         {"has_outcomes": False, "steps": 0}),

    invalid(CardRun, "game_id", None, "game_id is missing"),
    invalid(CardRun, "state", "DRAW", "state is 'DRAW'", None),
    invalid(CardRun, "levels_completed", -1, "levels_completed is -1", 0, None),
    invalid(CardRun, "actions", -1, "actions is -1, expected a count", 0),
    invalid(CardRun, "resets", -1, "resets is -1", 0),
    case(CardRun, "score_is_a_number", "invalid-field", {"score": float("inf")}, "score is inf", {"score": None}),
    case(CardRun, "level_actions_are_counts", "invalid-field", {"level_actions": [4, -5]}, "are [4, -5]",
         {"level_actions": [4, 5, 0]}, {"level_actions": None}),
    case(CardRun, "level_actions_are_counts", "invalid-field", {"level_actions": [9]}, "each of its 2 completed"),
    case(CardRun, "level_actions_are_counts", "invalid-field", {"level_actions": []}, "are []",
         {"level_actions": [], "levels_completed": 0}),

    invalid(MetadataFile, "game_id", "../aa01", "expected an id such as", "aa01"),
    case(MetadataFile, "baselines_are_positive", "invalid-field", {"baseline_actions": [3, 0]}, "is [3, 0]",
         {"baseline_actions": []}),
    case(MetadataFile, "baselines_are_positive", "invalid-field", {"baseline_actions": [1] * 255}, "up to 254",
         {"baseline_actions": [1] * 254}),
    case(MetadataFile, "date_parses", "invalid-field", {"date_text": "noon"}, "date_downloaded is 'noon'",
         {"date_text": "2026-04-14T12:00", "date_downloaded": NOON}),
    case(MetadataFile, "folder_agrees", "version-mismatch", {"folder_game_id": OTHER}, f"{GAME}, expected {OTHER}",
         {"folder_game_id": GAME}),
    case(GameFolder, "keys_are_spelt", "key-misspelt", {"stray_key": "tag", "meant_key": "tags"}, "is 'tag'"),
    case(GameFolder, "source_is_there", "source-missing", {"has_file": False}, "has game.py", {"has_file": True}),
    case(GameFolder, "class_is_there", "class-missing", {"has_class": False}, "no class Aa01", {"has_class": True}),
    invalid(MappedAction, "game", "two words", "expected a game", "aa01"),
    invalid(MappedAction, "action", "UP", "expected RESET", "RESET"),
    invalid(MappedAction, "state", "WON", "expected one of", "WIN"),
    invalid(MappedAction, "levels_completed", "1.5", "expected a count", "1.0"),
    *(invalid(MappedAction, name, "nan", "expected a number", "3", "2.5e-05")
      for name in ("x", "y", "total_tokens", "cost_usd")),
    invalid(MappedAction, "commit", "main", "the hash of a commit", "1a2b3c4"),
    case(MappedAction, "has_a_step", "invalid-row", {"step": None}, "step is missing",
         {"step": None, "is_empty": True}),
    case(MappedAction, "has_an_action", "invalid-row", {"action": None}, "action is missing",
         {"action": None, "is_empty": True}),
    case(MappedAction, "click_can_be_played", "invalid-row", {"action": "ACTION6"}, "no position",
         {"action": "ACTION6", "has_positions": True}, {"action": "ACTION6", "levels_completed": "0"}),
    invalid(MappedSummary, "commit", "main", "the hash of a commit"),
    invalid(MappedSummary, "level_actions", "[4, NULL]", "expected a list", "[]", "[4.0,5]"),
    invalid(MappedSummary, "levels_completed", "-1", "expected a count", "0"),
    invalid(MappedSummary, "actions", "many", "expected the count", "9", None),
    case(MappedSummary, "total_covers_the_levels", "invalid-row", {"actions": "8"}, "the sum", {"actions": "9"}),
    invalid(MappedSummary, "game", "", "expected a game"),
    *(invalid(MappedSummary, name, "much", "expected a number") for name in ("total_tokens", "cost_usd")),
]
# fmt: on


def rule_names(model):
    """By message, since pandera does not keep the name that a rule was assigned to."""
    members = {name: member for base in model.__mro__ for name, member in vars(base).items()}
    configs = {name: getattr(member, DATAFRAME_CHECK_KEY, None) for name, member in members.items()}
    return {config.check_kwargs["description"]: name for name, config in configs.items() if config}


def rows_with(model, *changes):
    """Each row is a file of its own."""
    rows = [filled(model, SOUND[model] | change | {"file": file, "line": 7}) for file, change in enumerate(changes)]
    return pl.DataFrame(rows, model.polars_schema())


@pytest.mark.parametrize(("model", "check", "code", "fault", "words", "passing"), CASES)
def test_a_planted_fault_breaks_its_rule_and_no_other(model, check, code, fault, words, passing):
    rows = rows_with(model, fault, {}, *passing)
    (error,) = schema_errors(model, rows)
    is_field = isinstance(error.schema, pa.Column)
    assert (error.schema.name if is_field else rule_names(model)[error.check.description]) == check
    (failure,) = failures(model, rows)
    assert (failure.file, failure.problem.code, failure.problem.line) == (0, code, 7)
    assert words in failure.problem.message


def test_every_rule_and_checked_field_has_a_planted_fault():
    for module in pkgutil.walk_packages(arcledger_schemas.__path__, "arcledger_schemas."):
        importlib.import_module(module.name)
    tested = {case.values[:2] for case in CASES}
    waiting, untested = [pa.DataFrameModel], set()
    while waiting:
        model = waiting.pop()
        waiting += model.__subclasses__()
        if model.__module__.startswith("arcledger_schemas"):
            schema = model.to_schema()
            fields = {name for name, column in schema.columns.items() if column.title and column.checks}
            related = {check for other, check in tested if issubclass(other, model) or issubclass(model, other)}
            rules = {rule_names(model)[each.description] for each in schema.checks}
            untested |= {(model.__name__, name) for name in (rules | fields) - related}
    assert untested == set()


def test_a_fault_is_reported_once_a_file_at_its_first_line():
    rows = rows_with(Line, *[{"stray_cell": cell} for cell in ("17", "16", "-1")])
    rows = rows.with_columns(file=pl.Series([0, 0, 1], dtype=pl.Int32), line=pl.Series([9, 4, 2], dtype=pl.Int32))
    found = {file: (each.line, each.occurrences, each.message[:15]) for file, _, each in failures(Line, rows)}
    assert found == {0: (4, 2, "a cell holds 16"), 1: (2, 1, "a cell holds -1")}
