"""Checking a batch of recordings, line by line."""

from collections import defaultdict
from typing import Any, NamedTuple

import polars as pl

from arcledger.formats import limits
from arcledger.formats.writers.base import Traits
from arcledger.read.effects import with_effects
from arcledger.read.recordings import PartNotes
from arcledger.read.repeats import drop_repeats
from arcledger.read.texts import Texts
from arcledger.read.usage import with_thoughts
from arcledger.runtime.models import failures
from arcledger.runtime.problems import Problem, once_per_code
from arcledger.validate.card_checks import card_failures
from arcledger.validate.contents import Contents, sum_up_sessions
from arcledger.validate.counting import describe_files, sequence_steps, sum_up_stretches
from arcledger_schemas.codes import FindingCode
from arcledger_schemas.domain import RESET
from arcledger_schemas.lines import Line

_ORDER_CODES = frozenset({FindingCode.LEVEL_SEQUENCE, FindingCode.ACTIONS_LOST})
_NUMBERS = pl.Schema(dict.fromkeys(("file", "line", "number", "turn"), pl.Int32))


class Batch(NamedTuple):
    """The lines and stretches name their recording by its key in `contents`, as `file`. The lines' texts are keys."""

    contents: dict[int, Contents]
    lines: pl.DataFrame
    stretches: pl.DataFrame


def check_batch(rows: pl.DataFrame, parts: list[PartNotes], texts: Texts) -> Batch:
    """All stripes of an input must be there."""
    stripes: dict[int, list[PartNotes]] = defaultdict(list)
    for part in parts:
        stripes[part.number].append(part)
    if any(len(group) > 1 for group in stripes.values()):
        rows = rows.sort("file", "line")
    # How far a refused file was read depends on the number of workers, so none of it is kept.
    refused = [number for number, group in stripes.items() if _is_abandoned(group)]
    rows = rows.filter(~pl.col("file").is_in(refused)) if refused else rows

    rows, repeats = drop_repeats(_with_numbers(rows, parts))
    files = describe_files(rows, [part.number for part in parts if part.notes.has_card])
    rows = sequence_steps(rows, files)
    facts = {row["file"]: row for row in files.iter_rows(named=True)}
    contents = {number: _contents(group, facts.get(number)) for number, group in stripes.items()}

    cards = {number: item.cards for number, item in contents.items()}
    for failure in (*failures(Line, rows.drop("turn")), *card_failures(cards)):
        contents[failure.file].problems.append(failure.problem)
    for number, problem in repeats.items():
        contents[number].problems.append(problem)
    for item in contents.values():
        is_whole = item.is_whole
        item.problems = once_per_code([each for each in item.problems if is_whole or each.code not in _ORDER_CODES])

    rows = with_effects(rows, {number: [part.boards for part in group] for number, group in stripes.items()})
    asides = [(part.number, *aside) for part in parts for aside in part.notes.asides]
    rows = with_thoughts(rows, asides, texts)
    stretches = texts.put_back(sum_up_stretches(rows))
    for number, size in stretches.group_by("file").agg(pl.sum("text_bytes")).iter_rows():
        contents[number].text_bytes = size
    for number, sessions in sum_up_sessions(rows, stretches, asides).items():
        contents[number].sessions = sessions
    return Batch(contents, rows.with_columns(pl.col("x", "y").cast(pl.Int32, strict=False), guid="play"), stretches)


def check_lone_steps(rows: pl.DataFrame, part: PartNotes) -> list[Problem]:
    """Each step is taken to follow on from a sound one before it."""
    rows = _with_numbers(rows, [part])
    rows = sequence_steps(rows, describe_files(rows, []).with_columns(has_lost_actions=False)).with_columns(
        levels_before=pl.col("levels_completed").fill_null(0), is_opening=False, follows_gap=False
    )
    return [each.problem for each in (*failures(Line, rows.drop("turn")), *card_failures({0: part.notes.cards}))]


def _with_numbers(rows: pl.DataFrame, parts: list[PartNotes]) -> pl.DataFrame:
    numbers = [(part.number, *numbered) for part in parts for numbered in part.notes.numbers]
    if not numbers:
        return rows.with_columns(number=pl.lit(None, pl.Int32), turn=pl.lit(None, pl.Int32))
    numbered = pl.DataFrame(numbers, _NUMBERS, orient="row")
    return rows.join(numbered, on=["file", "line"], how="left", maintain_order="left")


def _contents(stripes: list[PartNotes], facts: dict[str, Any] | None) -> Contents:
    notes = [stripe.notes for stripe in stripes]
    problems = sorted((problem for each in notes for problem in each.problems), key=lambda problem: problem.line or 0)
    sha256, size = stripes[0].sha256, stripes[0].size
    if failure := next((stripe.failure for stripe in stripes if stripe.failure), None):
        return Contents(sha256, size, 0, [failure])
    has_broken_step = any(each.has_broken_step for each in notes)
    if _is_abandoned(stripes):
        first = problems[0]
        message = f"{first.message}; reading stopped after {limits.BAD_LINES:,} bad lines"
        is_foreign = not has_broken_step and first.line == 1
        problem = _foreign(first) if is_foreign else Problem(first.code, message, first.line)
        return Contents(sha256, size, first.line or 0, [problem], is_foreign=is_foreign)

    lines = max(each.last_line for each in notes)
    cards = sorted((run for each in notes for run in each.cards), key=lambda run: run.line or 0)
    if facts is None:
        is_foreign = not (has_broken_step or cards or (problems and problems[0].code == FindingCode.TOO_LARGE))
        if problems and is_foreign:
            problems = [_foreign(problems[0])]
        elif not problems and not cards:
            problems = [
                Problem(
                    FindingCode.NOT_A_RECORDING, "the file is empty or has no action line, expected one step a line"
                )
            ]
        return Contents(sha256, size, lines, problems[:1], cards, is_foreign=is_foreign)

    if any(each.cut_off_line == lines for each in notes):
        problems[-1] = Problem(
            FindingCode.TRUNCATED_TAIL, "the last line is cut off, expected a whole JSON object", lines
        )
    for run in cards:
        run.game_id = run.game_id or facts["file_game_id"]
    traits = Traits(
        dialects=frozenset().union(*(each.dialects for each in notes)),
        has_card=any(each.has_card for each in notes),
        has_outcomes=facts["has_outcomes"],
        has_named_actions=facts["has_named_actions"],
        has_lost_actions=facts["has_lost_actions"],
        has_action_game_ids=facts["played_game_id"] is not None,
        says_score=facts["says_score"],
        has_win_levels=facts["file_win_levels"] is not None,
        opens_with_reset=facts["first_action"] == RESET and not facts["has_lost_actions"],
    )
    return Contents(
        sha256,
        size,
        lines,
        problems,
        cards,
        traits,
        steps=facts["steps"],
        first_line=facts["first_line"],
        first_action=facts["first_action"],
        game_id=facts["file_game_id"],
        played_game_id=facts["played_game_id"],
        level_count=facts["file_win_levels"] or (facts["most_levels"] if facts["has_win"] else None),
        most_levels=facts["most_levels"],
        other_line=min((each.other_line for each in notes if each.other_line), default=None),
        has_frames=facts["has_frames"],
        has_reset_flags=facts["has_reset_flags"],
        derived=next(filter(None, (each.derived for each in notes)), None),
    )


def _is_abandoned(stripes: list[PartNotes]) -> bool:
    bad_lines = sum(len(stripe.notes.problems) for stripe in stripes)
    return bad_lines >= limits.BAD_LINES or any(stripe.failure for stripe in stripes)


def _foreign(first: Problem) -> Problem:
    return Problem(FindingCode.NOT_A_RECORDING, f"no line is a step of a known writer ({first.message})", first.line)
