"""What a reader must know beside a total. Every command and page takes its notes from here."""

from typing import NamedTuple

from arcledger.runtime.database import Row
from arcledger.runtime.terminal import count_of


class Note(NamedTuple):
    text: str
    topic: str  # The entry of the report's guide that explains it.
    kind: str = "warning"


def notes_on(total: Row) -> list[Note]:
    """`total` is a row of `agent_scores` or `scorecard_scores`, or the same figures of any side."""

    def counted(column: str, noun: str, topic: str, kind: str = "warning") -> Note | None:
        return Note(count_of(total[column], noun), topic, kind) if total.get(column) else None

    score = total.get("mean_score", total.get("score"))
    is_range = score is not None and round(total["score_ceiling"] - score, 9) > 0
    is_explained = total.get("unscored_recordings") or total.get("interrupted_plays")
    notes = (
        counted("unscored_recordings", "unscored play", "unscored", "error"),
        Note("partly unknown", "ranges") if is_range and not is_explained else None,
        Note("unfinished", "unfinished") if total.get("is_finished") is False else None,
        counted("interrupted_plays", "interrupted play", "interrupted"),
        counted("replaced_plays", "replaced play", "replaced", ""),
        counted("empty_games", "empty play", "empty"),
        counted("unrecorded_runs", "unrecorded play", "unrecorded"),
        Note("uneven passes", "games-differ") if total.get("has_same_games") is False else None,
        Note(f"budget {total['budget']:g}×", "budget") if total.get("budget") else None,
        Note("uncommitted code", "uncommitted", "") if total.get("is_dirty") else None,
    )
    return [note for note in notes if note]


def texts_on(total: Row) -> list[str]:
    return [note.text for note in notes_on(total)]
