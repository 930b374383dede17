"""`explain` and `export`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from arcledger.analysis import explain as points
from arcledger.analysis import transitions
from arcledger.analysis.explain import Explanation
from arcledger.cli import options
from arcledger.cli.output import markdown_text, print_dicts
from arcledger.cli.side_arguments import open_sides
from arcledger.report.addresses import id_of_run
from arcledger.runtime.database import Row
from arcledger.runtime.errors import UsageError
from arcledger.runtime.terminal import count_of, printable, say
from arcledger.runtime.writing import refuse_foreign_file
from arcledger.tables.losses import describe_tie
from arcledger.tables.preparing import prepared

_LOSSES = {
    "unreached": "on levels that were never reached",
    "stalled": "on the level where each play stalled",
    "slow": "to slowness on completed levels",
}
_THOUGHT_END = 120
_LEGEND = "The most can be won here: 'points' on the level itself, and 'behind' on the later levels that it blocks."


@options.reads()
def explain(
    reading: options.Reading,
    name: Annotated[str, typer.Argument(metavar="AGENT", help="An agent, a scorecard id, a source or a path.")],
    paths: options.OptionalPaths = None,
    top: Annotated[int, typer.Option(min=1, max=100_000, help="How many levels to list.")] = 5,
    format_name: options.Format = "table",
) -> None:
    """Say where an agent's points went, and on which levels the most can be won."""
    with open_sides(reading, [name], paths, points.TABLES) as (tables, _, (side,)):
        explanation = points.explain(tables, side, top)
    if format_name == "table" or format_name == "markdown":
        _print_screen(explanation, format_name)
    else:
        print_dicts(explanation.rows(), points.COLUMNS, format_name)
        say("\n".join([explanation.headline, *explanation.limits]))


def _print_screen(explanation: Explanation, format_name: Literal["table", "markdown"]) -> None:
    def paragraph(lines: list[str], end: str = "\n\n") -> None:
        if format_name == "markdown":
            lines = [f"{'  ' if line.startswith(' ') else ''}- {markdown_text(line.strip())}" for line in lines]
        if lines:
            print(*map(printable, lines), sep="\n", end=end, flush=True)

    shares, levels = explanation.shares, explanation.levels
    if not levels:
        paragraph([explanation.headline, "It lost no points.", *explanation.limits], end="\n")
        return
    parts = [f" {getattr(shares, kind):6.2f} were lost {where}." for kind, where in _LOSSES.items()]
    parts += [f" {shares.unknown:6.2f} belong to plays that have no score."] if shares.unknown else []
    paragraph([f"{explanation.headline} Of the other {100 - shares.score:.2f} points:", *parts])
    paragraph([*explanation.summary, *explanation.limits])
    has_people = any(level["human_plays"] for level in levels)
    is_partly_seen = any(0 < level["seen_actions"] < level["all_actions"] for level in levels)
    has_others = any((level["runs_reached"] or 0) > level["plays"] for level in levels)
    rows = [_brief(level, has_people, is_partly_seen, has_others) for level in levels]
    paragraph([_LEGEND, *filter(None, [describe_tie(levels)])], end="\n\n" if format_name == "markdown" else "\n")
    print_dicts(rows, list(rows[0]), format_name)
    print()
    paragraph([line for level in levels for line in _pointer(level)], end="\n")


def _brief(level: Row, has_people: bool, is_partly_seen: bool, has_others: bool) -> Row:
    shares = {kind: level[f"{kind}_share"] for kind in ("idle", "repeated", "abandoned")}
    brief = {
        "game_id": level["game_id"],
        "level": level["level"],
        "points": level["points"],
        "behind": level["points_behind"],
        "completed": f"{level['completions']}/{level['plays']}",
        "actions": level["median_actions"] and round(level["median_actions"]),
        "baseline": level["baseline_actions"],
        **{kind: None if share is None else f"{share:4.0%}" for kind, share in shares.items()},
    }
    if has_others:
        brief["all_runs"] = f"{level['runs_completed']}/{level['runs_reached'] or 0}"
    if is_partly_seen:
        brief["with_frames"] = f"{level['seen_actions']}/{level['all_actions']}"
    if has_people:
        speed = f" in {level['human_median_actions']:.0f}" if level["human_completions"] else ""
        brief["people"] = (
            f"{level['human_completions']}/{level['human_plays']}{speed}" if level["human_plays"] else None
        )
    return brief


def _pointer(level: Row) -> list[str]:
    advice = f"{level['game_id']} level {level['level']}: {level['advice']}"
    if level["path"] is None:
        return [advice]
    evidence = f" ({level['evidence']})" if level["evidence"] else ""
    thought, last = level.get("thought"), level.get("last_thought")
    thoughts = {"It thought": thought, "Its last thought on the level": last if last != thought else None}
    said = [f"    {when}: {_abridged(text)}" for when, text in thoughts.items() if text]
    return [advice, f"    {level['path']}:{level['line']}{evidence}", f"    Play {id_of_run(level)}", *said]


def _abridged(thought: str) -> str:
    """A model tends to open with what it sees, and to end with what it will do. JSON and CSV have all of it."""
    text = " ".join(thought.split())
    return text if len(text) <= 2 * _THOUGHT_END else f"{text[:_THOUGHT_END]} … {text[-_THOUGHT_END:]}"


@options.reads()
def export(
    reading: options.Reading,
    output: Annotated[Path, typer.Option(metavar="FILE", help="The .parquet file to write or replace.")],
    paths: options.OptionalPaths = None,
    where: Annotated[
        str | None, typer.Option(metavar="SQL", help="A condition on the columns of steps and runs.")
    ] = None,
    force: options.Force = False,
) -> None:
    """Write each counted action, with the boards before and after it, as Parquet."""
    options.require_file(output, ".parquet")
    refuse_foreign_file(output, transitions.is_export, force=force)
    with reading.tables(paths, transitions.tables_for(where), is_published=True) as (tables, origin):
        done = transitions.export_transitions(tables, prepared(origin), output, where)
    for note in done.notes:
        say(note)
    if not done.transitions:
        raise UsageError(f"there is no transition to export, so {output} was not written.")
    say(f"Wrote {count_of(done.transitions, 'transition')} of {count_of(done.recordings, 'recording')} to {output}.")
