"""`replay`, `trim` and `render`."""

from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any

import typer

from arcledger.analysis.derived_runs import replay_runs_as, trim_runs
from arcledger.analysis.one_recording import recording_at
from arcledger.cli import options
from arcledger.cli.output import print_dicts
from arcledger.cli.recording_arguments import open_recordings
from arcledger.formats.frames import GRID_CELLS
from arcledger.formats.lines import last_grids
from arcledger.project.params import Validate
from arcledger.report import pictures
from arcledger.runtime.advising import how_to_set
from arcledger.runtime.errors import LedgerError, UsageError
from arcledger.runtime.terminal import count_of, say
from arcledger.runtime.writing import refuse_foreign_file
from arcledger.sources.origin import Origin
from arcledger.tables.finding_texts import describe_finding
from arcledger.tables.ledger import Ledger
from arcledger.validate.handed_rows import judgement_rows
from arcledger.validate.replays import Replayer, Result

Timeout = Annotated[int, typer.Option(min=1, max=86_400, metavar="SECONDS", help="The time limit for one action.")]
_DEFAULT_TIMEOUT = Validate().replay_timeout
_COLUMNS = ("path", "status", "line", "resets", "message", "game_id", "fits_game_id", "output")
_SCORES = ("score_before", "score_after")
_AS_COLUMNS = ("path", "run", "status", "levels_before", "levels_after", "line", *_SCORES)
_TRIM_COLUMNS = ("path", "run", "status", "actions_before", "actions_after", *_SCORES)

type _Row = dict[str, Any]


@options.reads(without=["humans", "replay"])
def replay(
    reading: options.Reading,
    names: Annotated[
        list[str],
        typer.Argument(metavar="PATH...", help="Files, folders or archives, or a play as `explain` prints it."),
    ],
    output: Annotated[Path | None, typer.Option(metavar="DIR", help="Write the recordings here, with frames.")] = None,
    version: Annotated[
        str | None, typer.Option("--as", metavar="current|GAME_ID", help="Play the actions on this version instead.")
    ] = None,
    force: options.Force = False,
    timeout: Timeout = _DEFAULT_TIMEOUT,
    format_name: options.Format = "table",
) -> None:
    """Prove recordings with the engine. This runs the games' Python. Exits 1 unless every one replays."""
    if version is not None:
        _replay_as(reading, names, output, version, force, timeout, format_name)
        return
    with open_recordings(reading, names, replay_timeout=timeout) as (ledger, origin, _):
        results = Replayer(ledger.validated, origin, output=output, force=force).replay_all()
        doubts = _doubts(ledger, origin, results)
    if not results:
        raise UsageError("there is no recording to replay.")
    rows = [
        {
            **{column: getattr(result.judgement, column, None) for column in _COLUMNS},
            "path": result.item.path,
            "game_id": result.game_id,
            "output": str(result.output) if result.output else None,
        }
        for result in results
    ]
    print_dicts(rows, _COLUMNS[:-3] if format_name == "table" else _COLUMNS, format_name)
    for doubt in doubts:
        say(doubt)
    statuses = Counter(result.judgement.status for result in results)
    say(", ".join(f"{count} {status}" for status, count in sorted(statuses.items(), reverse=True)) + ".")
    _finish(rows, output, good={"verified", "replayed"})


def _doubts(ledger: Ledger, origin: Origin, results: list[Result]) -> list[str]:
    """The findings that only the engine can show of a list of actions."""
    if not (doubted := {result.item.path for result in results if result.judgement.doubt}):
        return []
    ledger.validated.tables["verified"] = judgement_rows((result.item, result.judgement) for result in results)
    with Ledger(ledger.validated, origin.params, origin.scratch) as replayed:
        findings = replayed.rows("findings")
    return [describe_finding(row) for row in findings if row["code"] == "reset-ambiguous" and row["path"] in doubted]


def _replay_as(
    reading: options.Reading,
    names: list[str],
    output: Path | None,
    version: str,
    force: bool,
    timeout: int,
    format_name: options.FormatName,
) -> None:
    with open_recordings(reading, names, replay_timeout=timeout) as (ledger, origin, _):
        rows = replay_runs_as(ledger, origin, output or origin.scratch / "replayed", version, force=force)
    rows = rows if output else [row | {"output": None} for row in rows]
    more = ("result_line", "actions_before", "actions_after", "game_id", "as_game_id", "message", "output")
    if played := _print_runs(rows, _AS_COLUMNS, more, format_name):
        held = sum(row["status"] == "holds" for row in played)
        say(f"Plays that still hold: {held:,} of {len(played):,}.{_mean_scores(played, reading)}")
    _finish(rows, output, good={"holds"})


@options.reads(without=["humans"])
def trim(
    reading: options.Reading,
    paths: options.Paths,
    output: Annotated[
        Path, typer.Option(metavar="DIR", help="Write the trimmed recordings here, over any earlier ones.")
    ],
    steps: Annotated[
        int, typer.Option(min=1, max=10**12, metavar="N", help="The most engine steps to search with on one level.")
    ] = 10_000,
    force: options.Force = False,
    timeout: Timeout = _DEFAULT_TIMEOUT,
    format_name: options.Format = "table",
) -> None:
    """Cut the wasted actions out of each completed level, and prove the rest. This runs the games' Python."""
    with reading.ledger(paths, replay_timeout=timeout) as (ledger, origin):
        rows = trim_runs(ledger, origin, output, steps, force=force)
    more = ("level_actions_before", "level_actions_after", "game_id", "line", "message", "output")
    if played := _print_runs(rows, _TRIM_COLUMNS, more, format_name):
        before, after = ([count for row in played for count in row[name]] for name in more[:2])
        levels = count_of(len(before), "completed level")
        say(f"{levels} went from {sum(before):,} actions to {sum(after):,}.{_mean_scores(played, reading)}")
    if unfinished := {row["path"] for row in rows if row["has_run_out"]}:
        say(f"The search ran out of steps in {count_of(len(unfinished), 'recording')}. A higher --steps may cut more.")
    _finish(rows, output, good={"trimmed", "unchanged"})


def _print_runs(
    rows: list[_Row], columns: tuple[str, ...], more: tuple[str, ...], format_name: options.FormatName
) -> list[_Row]:
    """Returns the runs that were played. A table leaves out `more`."""
    if not rows:
        raise UsageError("there is no recording to play.")
    print_dicts(rows, columns if format_name == "table" else columns + more, format_name)
    missed = {row["path"]: row for row in rows if row["actions_after"] is None}
    for path, row in missed.items():
        say(f"{path}{f':{row["line"]}' if row['line'] else ''} is left out: {row['message']}.")
    return [row for row in rows if row["actions_after"] is not None]


def _mean_scores(rows: list[_Row], reading: options.Reading) -> str:
    scored = [row for row in rows if all(row[name] is not None for name in _SCORES)]
    if not scored:
        return ""
    before, after = (fmean(row[name] for row in scored) for name in _SCORES)
    budget = f", within {reading.budget:g} times each baseline," if reading.budget else ""
    return f" The mean score of {count_of(len(scored), 'play')}{budget} goes from {before:.3f} to {after:.3f}."


def _finish(rows: list[_Row], output: Path | None, good: set[str]) -> None:
    if any((row["message"] or "").startswith("there is no source") for row in rows):
        say(f"To give the games' sources, {how_to_set('environments', 'FOLDER')}.")
    if output:
        say(f"Wrote {count_of(len({row['output'] for row in rows} - {None}), 'recording')} to {output}.")
    if any(row["status"] not in good for row in rows):
        raise typer.Exit(1)


@options.reads(without=["humans", "agent", "group", "budget", "games"])
def render(
    reading: options.Reading,
    path: Annotated[str, typer.Argument(metavar="PATH", help="A recording or a play, as `explain` prints it.")],
    output: Annotated[Path, typer.Option(metavar="FILE", help="A .png for one step, or a .gif for many.")],
    line: Annotated[int | None, typer.Option(min=1, help="The step on this line.")] = None,
    run: Annotated[int | None, typer.Option(min=1, help="Only this run.")] = None,
    level: Annotated[int | None, typer.Option(min=1, help="Only this level.")] = None,
    restore: Annotated[bool, typer.Option("--restore", help="Get the frames by replay, which runs the game.")] = False,
    scale: Annotated[int, typer.Option(min=1, max=32, help="Pixels a cell.")] = 6,
    fps: Annotated[int, typer.Option(min=1, max=50, help="Steps a second in a GIF.")] = 8,
    force: options.Force = False,
    timeout: Timeout = _DEFAULT_TIMEOUT,
) -> None:
    """Draw a step as PNG, or a run or level as GIF. A PNG is of the last step chosen."""
    if output.is_dir():
        raise UsageError(f"{output} is a folder. --output names the picture to write.")
    refuse_foreign_file(output, pictures.is_own_picture, force=force)
    with open_recordings(reading, [path], replay_timeout=timeout) as (ledger, origin, (named,)):
        recording, run = recording_at(ledger, *named), run or named.run
        if named.line and not (line or level):  # A picture is of that step, and a film of its level.
            step = next(step for step in recording.steps if step["line"] == named.line)
            is_film = output.suffix.lower() == ".gif"
            line, run, level = (None, step["run"], step["level"]) if is_film else (named.line, run, None)
        lines = pictures.choose_lines(recording.steps, output, line, run, level)
        if restore:
            files = ledger.validated.files.filter(path=recording.path)
            judgement = Replayer(ledger.validated, origin, keeps_grids=True, files=files).replay_all()[0].judgement
            if not judgement.grids:
                raise LedgerError(f"{path}: the frames cannot be restored ({judgement.status}: {judgement.message}).")
            grids = {number: cells[-GRID_CELLS:] for number, cells in judgement.grids.items()}
        else:
            grids = last_grids(next(item for item in origin.inputs if item.path == recording.path), set(lines))
    chosen = [grids[number] for number in lines if number in grids]
    if not chosen:
        raise UsageError(f"{path} has no frames there. Add --restore, which needs the game's source.")
    pictures.write_picture(chosen, output, scale, fps)
    say(f"Wrote {output}.")
