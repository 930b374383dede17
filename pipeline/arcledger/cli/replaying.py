"""`replay` and `render`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from arcledger.cli import options
from arcledger.cli.output import print_dicts
from arcledger.project.params import Validate
from arcledger.runtime.errors import LedgerError, UsageError
from arcledger.runtime.terminal import count_of, say

Timeout = Annotated[int, typer.Option(min=1, max=86_400, metavar="SECONDS", help="The time limit for one action.")]
_DEFAULT_TIMEOUT = Validate().replay_timeout
_COLUMNS = ("path", "status", "line", "resets", "message", "game_id", "fits_game_id", "output")


@options.reads(without=["humans"])
def replay(
    reading: options.Reading,
    paths: options.Paths,
    output: Annotated[Path | None, typer.Option(metavar="DIR", help="Write the recordings here, with frames.")] = None,
    timeout: Timeout = _DEFAULT_TIMEOUT,
    format_name: options.Format = "table",
) -> None:
    """Prove recordings with the engine. This runs the games' Python. Exits 1 unless every one replays."""
    from arcledger.validate.replays import Replayer

    with reading.ledger(paths, replay_timeout=timeout) as (ledger, origin):
        results = Replayer(ledger.validated, origin, output=output).replay_all()
    if not results:
        raise UsageError("there is no recording to replay.")
    rows = [
        {
            **{column: getattr(result.verdict, column, None) for column in _COLUMNS},
            "path": result.item.path,
            "game_id": result.game_id,
            "output": str(result.output) if result.output else None,
        }
        for result in results
    ]
    print_dicts(rows, _COLUMNS[:-3] if format_name == "table" else _COLUMNS, format_name)
    statuses = Counter(result.verdict.status for result in results)
    say(", ".join(f"{count} {status}" for status, count in sorted(statuses.items(), reverse=True)) + ".")
    if any(result.verdict.message.startswith("there is no source") for result in results):
        say("Pass the folder with the games' sources as --environments.")
    if output:
        say(f"Wrote {count_of(sum(bool(result.output) for result in results), 'recording')} to {output}.")
    if statuses["replay-mismatch"] or statuses["not replayable"]:
        raise typer.Exit(1)


@options.reads(without=["humans", "agent", "budget"])
def render(
    reading: options.Reading,
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A recording.", readable=False)],
    output: Annotated[Path, typer.Option(metavar="FILE", help="A .png for one step, or a .gif for many.")],
    line: Annotated[int | None, typer.Option("--line", "--step", min=1, help="The step on this line.")] = None,
    run: Annotated[int | None, typer.Option(min=1, help="Only this run.")] = None,
    level: Annotated[int | None, typer.Option(min=1, help="Only this level.")] = None,
    restore: Annotated[bool, typer.Option("--restore", help="Get the frames by replay, which runs the game.")] = False,
    scale: Annotated[int, typer.Option(min=1, max=32, help="Pixels a cell.")] = 6,
    fps: Annotated[int, typer.Option(min=1, max=50, help="Steps a second in a GIF.")] = 8,
    timeout: Timeout = _DEFAULT_TIMEOUT,
) -> None:
    """Draw a step as PNG, or a run or level as GIF. A PNG is of the last step chosen."""
    from arcledger.analysis.single import only_recording
    from arcledger.read.frames import GRID_CELLS
    from arcledger.read.recordings import last_grids
    from arcledger.report import pictures
    from arcledger.validate.replays import Replayer

    with reading.ledger([path], replay_timeout=timeout) as (ledger, origin):
        recording = only_recording(ledger, origin, path)
        lines = pictures.choose_lines(recording.steps, output, line, run, level)
        if restore:
            verdict = Replayer(ledger.validated, origin, keeps_grids=True).replay_all()[0].verdict
            if not verdict.grids:
                raise LedgerError(f"{path}: the frames cannot be restored ({verdict.status}: {verdict.message}).")
            grids = {number: cells[-GRID_CELLS:] for number, cells in verdict.grids.items()}
        else:
            grids = last_grids(recording.item, set(lines))
    chosen = [grids[number] for number in lines if number in grids]
    if not chosen:
        raise UsageError(f"{path} has no frames there. Add --restore, with the game's source in --environments.")
    pictures.write_picture(chosen, output, scale, fps)
    say(f"Wrote {output}.")


COMMANDS = (replay, render)
