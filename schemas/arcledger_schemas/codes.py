"""The finding codes, each with its cause and fix."""

from typing import Literal, NamedTuple


class Code(NamedTuple):
    severity: Literal["error", "warning"]
    cause: str
    fix: str


CODES: dict[str, Code] = {
    "invalid-json": Code(
        "error",
        "The file or one of its lines cannot be read as UTF-8 JSON.",
        "Restore the file from its origin, or repair the named line.",
    ),
    "invalid-field": Code(
        "error",
        "A field is missing, has the wrong type or is out of range.",
        "Correct the field, or the program that wrote it.",
    ),
    "not-a-recording": Code(
        "error",
        "The file is empty or of another kind.",
        "Put the real recording there, move the file away, or add it to the source's `exclude`.",
    ),
    "too-large": Code(
        "error",
        "The input is past a stated limit.",
        "Check that the file is a recording. Split it, or unpack the archive, if it is.",
    ),
    "frame-shape": Code(
        "error",
        "A grid is not 64×64, or a played action has no grid.",
        "Record frames uncropped, or record without frames.",
    ),
    "frame-value": Code(
        "error",
        "A cell is not a whole number from 0 to 15.",
        "Record frames as the engine returns them, or record without frames.",
    ),
    "win-levels-changed": Code(
        "error",
        "`win_levels` varies within the file.",
        "Keep each game version in a file of its own, and restore edited lines.",
    ),
    "level-count-mismatch": Code(
        "error",
        "The game's number of levels differs from the length of its baseline.",
        "Give the metadata one `baseline_actions` entry a level, or download it again.",
    ),
    "level-sequence": Code(
        "error",
        "Levels jump, drop without a full reset, or disagree with `WIN`.",
        "Lines were lost, reordered or edited. Restore the original file.",
    ),
    "missing-reset": Code(
        "error",
        "A toolkit recording lacks its opening RESET, so its head is lost.",
        "Restore the whole file. The count of the first level is unknown without it.",
    ),
    "mixed-games": Code(
        "error",
        "The file holds several game ids.",
        "Split it into one file for each game id.",
    ),
    "version-mismatch": Code(
        "error",
        "A file or folder name gives another game id than the content does.",
        "Rename a recording to the version that `arcledger replay` verifies. For metadata, download the game again.",
    ),
    "version-unknown": Code(
        "error",
        "No metadata and no published release has this game id. The runs are kept with null scores.",
        "Add that version's `metadata.json` to `environments`, or pass its folder as `--environments`.",
    ),
    "baseline-missing": Code(
        "error",
        "The game id is known but has no baseline under the chosen `baselines`. The runs are kept with null scores.",
        "Add `baseline_actions` to its metadata, or choose other `baselines`.",
    ),
    "replay-mismatch": Code(
        "error",
        "The engine gives another result for the recorded actions.",
        "Restore the original file, or relabel it with the version that it fits.",
    ),
    "truncated-tail": Code(
        "warning",
        "The last line is cut off. The rest is scored.",
        "Copy the file again once its writer has finished.",
    ),
    "version-superseded": Code(
        "warning",
        "The game has a newer version. The run is scored against its own.",
        "Play the current version before comparing with current results.",
    ),
    "baseline-stale": Code(
        "warning",
        "The metadata holds a list that a later release replaced.",
        "Download the metadata again. `baselines: latest` already uses the newer list.",
    ),
    "baseline-conflict": Code(
        "warning",
        "Two sources give different baselines for one game id.",
        "Remove or correct the wrong one, or name a release in `baselines`.",
    ),
    "actions-lost": Code(
        "warning",
        "The writer did not keep the actions, so each line counts as one, or the file shows a gap.",
        "Record with a writer that keeps `action_input`, or use the server's recording.",
    ),
    "reset-ambiguous": Code(
        "warning",
        "RESET follows RESET on level one, and the file does not say whether it began a new run.",
        "Add the official card, or set `resets` to `level-only` if the game ran in competition mode.",
    ),
    "needs-replay": Code(
        "warning",
        "The file has actions but no results, so it has no score.",
        "Run `arcledger replay FILE --output DIR` and score that folder.",
    ),
    "scorecard-mismatch": Code(
        "warning",
        "The official card counts or scores differently.",
        "See the cause in `reconciliation`. Choose the card's rules and baselines, or restore the missing lines.",
    ),
    "duplicate": Code(
        "warning",
        "The file is a copy of another recording and is counted once.",
        "Remove or exclude one of them.",
    ),
    "timestamp-order": Code(
        "warning",
        "Time runs backwards. Lines are counted in file order.",
        "Nothing, if the clock was set back. Otherwise restore the order of the lines.",
    ),
    "replay-animation": Code(
        "warning",
        "The replay differs only in a step's intermediate grids.",
        "Nothing. Some games animate at random.",
    ),
    "source-changed": Code(
        "warning",
        "A game's source changed under one game id. Both sources are kept, and replay tries each.",
        "Nothing, if both came from the game's makers. If you edited the game, give it a new version.",
    ),
    "replay-failed": Code(
        "warning",
        "The recording could not be replayed, so it is neither proved nor disproved.",
        "Put the game's working source beside its `metadata.json`. Lost actions cannot be replayed.",
    ),
}
