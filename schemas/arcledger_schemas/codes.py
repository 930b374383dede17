"""The finding codes, each with its cause and fix."""

from enum import StrEnum
from typing import Literal, NamedTuple


class FindingCode(StrEnum):
    INVALID_JSON = "invalid-json"
    INVALID_FIELD = "invalid-field"
    INVALID_ROW = "invalid-row"
    NOT_A_RECORDING = "not-a-recording"
    TOO_LARGE = "too-large"
    FRAME_SHAPE = "frame-shape"
    FRAME_VALUE = "frame-value"
    WIN_LEVELS_CHANGED = "win-levels-changed"
    LEVEL_COUNT_MISMATCH = "level-count-mismatch"
    LEVEL_SEQUENCE = "level-sequence"
    MISSING_RESET = "missing-reset"
    MIXED_GAMES = "mixed-games"
    VERSION_MISMATCH = "version-mismatch"
    VERSION_UNKNOWN = "version-unknown"
    BASELINE_MISSING = "baseline-missing"
    REPLAY_MISMATCH = "replay-mismatch"
    TRUNCATED_TAIL = "truncated-tail"
    VERSION_SUPERSEDED = "version-superseded"
    BASELINE_STALE = "baseline-stale"
    BASELINE_CONFLICT = "baseline-conflict"
    ACTIONS_LOST = "actions-lost"
    RESET_AMBIGUOUS = "reset-ambiguous"
    NEEDS_REPLAY = "needs-replay"
    SCORECARD_MISMATCH = "scorecard-mismatch"
    DUPLICATE = "duplicate"
    TIMESTAMP_ORDER = "timestamp-order"
    REPLAY_ANIMATION = "replay-animation"
    RECORDING_MISSING = "recording-missing"
    SESSION_CONFLICT = "session-conflict"
    SESSION_SPLIT = "session-split"
    LINE_REPEATED = "line-repeated"
    CLICK_OFF_BOARD = "click-off-board"
    EARLY_WIN = "early-win"
    BASELINE_REMEMBERED = "baseline-remembered"
    SOURCE_CHANGED = "source-changed"
    REPLAY_FAILED = "replay-failed"
    VERSION_ASSUMED = "version-assumed"
    EMPTY_PLAY = "empty-play"
    PLAY_INTERRUPTED = "play-interrupted"
    RESUME_UNKNOWN = "resume-unknown"
    KEY_MISSPELT = "key-misspelt"
    SOURCE_MISSING = "source-missing"
    CLASS_MISSING = "class-missing"
    GAME_BROKEN = "game-broken"
    GAME_UNREPEATABLE = "game-unrepeatable"

    def __repr__(self) -> str:
        """As users write it, since findings are printed in lists."""
        return repr(self.value)


class Code(NamedTuple):
    severity: Literal["error", "warning"]
    cause: str
    fix: str


CODES: dict[str, Code] = {
    FindingCode.INVALID_JSON: Code(
        "error",
        "The file or one of its lines cannot be read as UTF-8 JSON.",
        "Restore the file from its origin, or repair the named line.",
    ),
    FindingCode.INVALID_FIELD: Code(
        "error",
        "A field is missing, has the wrong type or is out of range.",
        "Correct the field, or the program that wrote it.",
    ),
    FindingCode.INVALID_ROW: Code(
        "error",
        "A mapping gives a wrong row for a play, or fails on a file, or gives no row for it.",
        "Correct the mapping if it misreads the log, and otherwise the log. If the file is no log, narrow `match`.",
    ),
    FindingCode.NOT_A_RECORDING: Code(
        "error",
        "The file should be a recording, by its name or its origin, but it is empty or of another kind.",
        "Put the real recording there, move the file away, or add it to the source's `exclude`.",
    ),
    FindingCode.TOO_LARGE: Code(
        "error",
        "The input is past a stated limit.",
        "Check that the file is a recording. Split it, or unpack the archive, if it is.",
    ),
    FindingCode.FRAME_SHAPE: Code(
        "error",
        "A grid is not 64×64, or a played action has no grid.",
        "Record frames uncropped, or record without frames.",
    ),
    FindingCode.FRAME_VALUE: Code(
        "error",
        "A cell is not a whole number from 0 to 15.",
        "Record frames as the engine returns them, or record without frames.",
    ),
    FindingCode.WIN_LEVELS_CHANGED: Code(
        "error",
        "`win_levels` varies within the file.",
        "Keep each game version in a file of its own, and restore edited lines.",
    ),
    FindingCode.LEVEL_COUNT_MISMATCH: Code(
        "error",
        "The recording has another number of levels than the published game. If it differs only from the length of "
        "the baseline, this is a warning.",
        "Give the metadata one `baseline_actions` entry a level. If the metadata is right, correct the log.",
    ),
    FindingCode.LEVEL_SEQUENCE: Code(
        "error",
        "Levels jump, drop without a full reset, or disagree with `WIN`.",
        "Lines were lost, reordered or edited. Restore the original file.",
    ),
    FindingCode.MISSING_RESET: Code(
        "error",
        "A toolkit recording lacks its opening RESET, so its head is lost.",
        "Restore the whole file. The count of the first level is unknown without it.",
    ),
    FindingCode.MIXED_GAMES: Code(
        "error",
        "The file holds several game ids.",
        "Split it into one file for each game id.",
    ),
    FindingCode.VERSION_MISMATCH: Code(
        "error",
        "A file or folder name gives another game id than the content does.",
        "Rename a recording to the version that `arcledger replay` verifies. For metadata, download the game again.",
    ),
    FindingCode.VERSION_UNKNOWN: Code(
        "error",
        "No metadata and no published release has this game id. The plays are kept with null scores.",
        "Name a folder with that version's `metadata.json` as `environments`.",
    ),
    FindingCode.BASELINE_MISSING: Code(
        "error",
        "The game id is known but has no baseline under the chosen `baselines`. The plays are kept with null scores.",
        "Add `baseline_actions` to its metadata, or choose other `baselines`.",
    ),
    FindingCode.REPLAY_MISMATCH: Code(
        "error",
        "The engine gives another result for the recorded actions.",
        "Restore the original file, or relabel it with the version that it fits.",
    ),
    FindingCode.TRUNCATED_TAIL: Code(
        "warning",
        "The end of the file is cut off. It is scored as far as it goes, and what is lost raises the ceiling.",
        "Copy the file again once its writer has finished.",
    ),
    FindingCode.VERSION_SUPERSEDED: Code(
        "warning",
        "The game has a newer version. The play is scored against its own.",
        "Play the current version before comparing with current results.",
    ),
    FindingCode.BASELINE_STALE: Code(
        "warning",
        "The metadata holds a list that a later release, download or edit replaced.",
        "Download the metadata again. `baselines: latest` already uses the newer list.",
    ),
    FindingCode.BASELINE_CONFLICT: Code(
        "warning",
        "Two sources give different baselines for one game id, and no date or revision shows which is the newer.",
        "If the game was revised, update or remove the older file. Or name a release in `baselines`.",
    ),
    FindingCode.ACTIONS_LOST: Code(
        "warning",
        "The file shows a gap, or its writer did not keep the actions. A level whose actions cannot be counted makes "
        "the total a range.",
        "Record with a writer that keeps `action_input`, or use the server's recording.",
    ),
    FindingCode.RESET_AMBIGUOUS: Code(
        "warning",
        "A RESET comes at the start of a level, and the file does not say whether it began a new run.",
        "Add the official card, or set `resets` to `level-only` if the game ran in competition mode.",
    ),
    FindingCode.NEEDS_REPLAY: Code(
        "warning",
        "The file has actions but no results, so it has no score.",
        "Turn on `replay`, with the game's source in `environments`.",
    ),
    FindingCode.SCORECARD_MISMATCH: Code(
        "warning",
        "The official card counts or scores differently.",
        "See the cause in `reconciliation`. Choose the card's rules and baselines, or restore the missing lines.",
    ),
    FindingCode.DUPLICATE: Code(
        "warning",
        "The file, or a play in it, is a copy or the start of another recording. It is counted once.",
        "Remove or exclude one of them.",
    ),
    FindingCode.TIMESTAMP_ORDER: Code(
        "warning",
        "Time runs backwards. Lines are counted in file order.",
        "Nothing, if the clock was set back. Otherwise restore the order of the lines.",
    ),
    FindingCode.REPLAY_ANIMATION: Code(
        "warning",
        "The replay differs only in a step's intermediate grids.",
        "Nothing. Some games animate at random.",
    ),
    FindingCode.RECORDING_MISSING: Code(
        "warning",
        "A play is scored from a card or a mapped summary alone, so its counts are taken on trust.",
        "Put the play's recording beside the card. If the recording was rejected, repair it.",
    ),
    FindingCode.SESSION_CONFLICT: Code(
        "warning",
        "Two files with one guid record different actions. The lower is in `score`, and the higher is the ceiling.",
        "Find the true one with `arcledger diff` or `arcledger replay`, and remove or exclude the other.",
    ),
    FindingCode.SESSION_SPLIT: Code(
        "warning",
        "One play is spread over several files. They are read as one recording, under the first one's path.",
        "Nothing, if no part is missing. Joining the files with `cat` gives the same result.",
    ),
    FindingCode.LINE_REPEATED: Code(
        "warning",
        "A line was written twice. It is counted once if its time or its number proves that it is one action.",
        "Remove the repeated lines, and correct the program that wrote them.",
    ),
    FindingCode.CLICK_OFF_BOARD: Code(
        "warning",
        "A click is not on a cell of the board. It counts as an action, as it does officially.",
        "Nothing, if the agent meant it. Otherwise give each click an `x` and a `y` from 0 to 63.",
    ),
    FindingCode.EARLY_WIN: Code(
        "warning",
        "The game was won on its last level without completing it. That level scores 0, as it does officially.",
        "Nothing, for a player. The game's author should call `next_level()` in place of `win()`.",
    ),
    FindingCode.BASELINE_REMEMBERED: Code(
        "warning",
        "Plays are scored against an unpublished list whose file is gone or damaged. It is still the newest.",
        "Put the game's `metadata.json` back, or add the file to its folder's `exclude` to forget it.",
    ),
    FindingCode.SOURCE_CHANGED: Code(
        "warning",
        "A game's source changed under one game id. Both sources are kept, and replay tries each.",
        "Nothing, if both came from the game's makers. If you edited the game, give it a new version.",
    ),
    FindingCode.REPLAY_FAILED: Code(
        "warning",
        "The recording could not be replayed, so it is neither proved nor disproved.",
        "Put the game's working source beside its `metadata.json`. Lost actions cannot be replayed.",
    ),
    FindingCode.VERSION_ASSUMED: Code(
        "warning",
        "A play names its game without a version. The current one is taken, unless a replay fits another better.",
        "Nothing, if that is the version that was played. Otherwise give the whole game id.",
    ),
    FindingCode.EMPTY_PLAY: Code(
        "warning",
        "A game was opened, and no action followed. The play scores 0, and the gate takes its game for a missing one.",
        "If the agent crashed, play the pass again. Otherwise nothing.",
    ),
    FindingCode.PLAY_INTERRUPTED: Code(
        "warning",
        "A play crashed, lost its model or was stopped. It counts as far as it got, and makes the total a range.",
        "Play the game again in a pass that resumes this one, or exclude the play.",
    ),
    FindingCode.RESUME_UNKNOWN: Code(
        "warning",
        "An `arcledger.json` resumes a pass that cannot be found, so no play is replaced.",
        "Name a scorecard's id or its folder in `resumes`, and read that folder too.",
    ),
    FindingCode.KEY_MISSPELT: Code(
        "warning",
        "A game's metadata lacks a key, and has an unknown one that looks like it.",
        "Correct the key's name.",
    ),
    FindingCode.SOURCE_MISSING: Code(
        "warning",
        "A game lacks the Python file that the toolkit would load, while there are other sources beside it.",
        "Put the source beside `metadata.json`, and name it after the game's class.",
    ),
    FindingCode.CLASS_MISSING: Code(
        "warning",
        "A game's source does not define the class that the toolkit would load.",
        "Rename the class, or set `class_name` in `metadata.json` and name the file after it.",
    ),
    FindingCode.GAME_BROKEN: Code(
        "error",
        "A game cannot be loaded, fails during a random play, or gives a frame that is not 64×64 colours.",
        "Correct the game's source.",
    ),
    FindingCode.GAME_UNREPEATABLE: Code(
        "error",
        "The same actions give other boards on a second play, so no recording of the game could be proved.",
        "Take all of the game's randomness from its `seed` argument, and none from the clock.",
    ),
}
