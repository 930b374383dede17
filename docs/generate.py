"""Writes the manual's reference pages from the code. Run `uv run python docs/generate.py`."""

import dataclasses
import inspect
import re
from pathlib import Path
from typing import Any

import typer

from arcledger.cli.app import app_for
from arcledger.cli.options import Reading
from arcledger.tables.graph import lineage, sql_files
from arcledger.tables.models import sql_types
from arcledger_schemas.codes import CODES
from arcledger_schemas.tables import TABLES

_NOTICE = "<!-- Generated from the code by docs/generate.py. Do not edit. -->"
_SHARED_OPTIONS = [field.name for field in dataclasses.fields(Reading)]
_PARAMETER_HEAD = ["", "| Argument or option | Meaning |", "|---|---|"]
_OUTPUT = """## Output and exit status

Results go to standard output. Progress, notes and summaries go to standard error, so a pipe gets only the rows.

| `--format` | Prints |
|---|---|
| `table` | A table for people to read. It rounds numbers, shortens hashes, fits the terminal, may leave out columns, \
and stops at 2,000 rows. |
| `json` | One array with an object for each row. Use it when you need exact values. |
| `csv` | A header and every row. Text that begins with `=`, `+`, `-` or `@` gets a leading `'`, so that a spreadsheet \
does not run it. |
| `latex` | A table for a paper. It needs the packages `booktabs` and `graphicx`, and rounds numbers. |
| `markdown` | A table to paste into a pull request. It rounds numbers. |

| Exit status | Meaning |
|---|---|
| 0 | All is well. Warnings do not change the status. |
| 1 | `check` or `score` found an error, a recording did not replay, a gate failed, `verify` found a fault, or the \
work could not go on. |
| 2 | The command was used wrongly, or there was nothing to read. |
"""


def commands_page() -> str:
    group: Any = typer.main.get_command(app_for())
    commands = {name: command for name, command in group.commands.items() if not command.hidden}
    lines = [
        "# Commands",
        _NOTICE,
        "",
        "A `PATH` is a file, a folder or an archive. A command that is given paths needs no project, and writes",
        "nothing beside its input. Without its optional `[PATH]...`, a command uses the ledger in the current folder.",
        "`--version` prints the version.",
        "",
        "| Command | Does |",
        "|---|---|",
        *(f"| [`{name}`](#{name}) | {command.get_short_help_str(200)} |" for name, command in commands.items()),
        "",
        _OUTPUT,
        "## Shared options",
        "",
        "These say how paths are read and scored. A project takes the same choices from its",
        "[parameters](pipeline.md#parameters).",
        *_PARAMETER_HEAD,
        *(
            _parameter_row(each, typer.Context(group))
            for each in commands["score"].params
            if each.name in _SHARED_OPTIONS
        ),
    ]
    for name, command in commands.items():
        lines += ["", f"## {name}", "", *_command_lines(name, command)]
    return "\n".join(lines) + "\n"


def _command_lines(name: str, command: Any) -> list[str]:
    shared = [each for each in command.params if each.name in _SHARED_OPTIONS and _is_shared(each, command)]
    own = [each for each in command.params if each not in shared and not each.hidden]
    context = typer.Context(command)
    own.sort(key=lambda each: each.param_type_name == "option")
    usage = [_spelling(each, context) for each in own if each.param_type_name == "argument" or each.required]
    lines = ["```sh", " ".join(["arcledger", name, *usage]), "```", "", inspect.cleandoc(command.help)]
    if own:
        lines += [*_PARAMETER_HEAD, *(_parameter_row(each, context) for each in own)]
    if shared:
        missing = [f"`--{option}`" for option in _SHARED_OPTIONS if option not in {each.name for each in shared}]
        exceptions = f", except {', '.join(missing)}" if missing else ""
        lines += ["", f"It takes the [shared options](#shared-options){exceptions}."]
    return lines


def _is_shared(parameter: Any, command: Any) -> bool:
    """A command can have an option of its own under a shared one's name, as `init` has."""
    return parameter.name not in inspect.unwrap(command.callback).__annotations__


def _spelling(parameter: Any, context: typer.Context) -> str:
    """As `--help` has it, without Python's names for the types."""
    if parameter.param_type_name == "argument":
        return str(parameter.metavar or parameter.name.upper())
    spelling = re.sub("<(int|float)( range)?>", "N", parameter.get_help_record(context)[0])
    return re.sub("[<>]", "", spelling.replace("<str>", "TEXT"))


def _parameter_row(parameter: Any, context: typer.Context) -> str:
    meaning = parameter.help or ""
    if choices := re.fullmatch(r"\w+ <(.+\|.+)>", parameter.get_help_record(context)[0]):
        meaning += f" One of {choices[1].replace('|', ', ')}."
    if parameter.default is not None and parameter.default is not False and "Default" not in meaning:
        meaning += f" Default: `{parameter.default}`."
    meaning += " Repeatable." if parameter.multiple else ""
    return "| `{}` | {} |".format(*(cell.replace("|", "\\|") for cell in (_spelling(parameter, context), meaning)))


def tables_page() -> str:
    lines = [
        "# Tables",
        _NOTICE,
        "",
        "Each is Parquet in `data/tables` and a table in `data/arc.duckdb`, where these descriptions are its comments.",
        "Levels, lines and runs count from 1. A score that cannot be known is null, never 0.",
        "[Lineage](#lineage) draws which table is built from which, and explains the inputs that are not published.",
    ]
    for table, model in TABLES.items():
        schema, types = model.to_schema(), sql_types(table)
        order = ", ".join(f"`{name}`" for name in schema.unique or ())
        lines += ["", f"## {table}", "", f"{(inspect.getdoc(TABLES[table]) or '')} Unique and ordered by {order}."]
        lines += [f"It reads {_inputs_of(table)}."]
        lines += ["", "| Column | Type | Meaning |", "|---|---|---|"]
        lines += [f"| `{name}` | {types[name]} | {column.description} |" for name, column in schema.columns.items()]
    return "\n".join([*lines, "", *_lineage_lines()]) + "\n"


def _lineage_lines() -> list[str]:
    files = dict(sorted(lineage().items()))
    lines = [
        "## Lineage",
        "",
        "Each table is one file in `pipeline/arcledger/tables/sql`. A file names its inputs with `ref()`, which",
        "gives the build order. A box is a published table. A rounded one is a working step from `sql/counting`",
        "or `sql/internal`.",
        "",
        "```mermaid",
        "flowchart TD",
        *(f"    {name}" if name in TABLES else f"    {name}([{name}])" for name in files),
        *(f"    {each} --> {name}" for name, inputs in files.items() for each in sorted(inputs) if each in files),
        "```",
        "",
        "A name that begins with `in_` is not in the diagram. It stands for rows that come from Python: those that",
        "validation hands over, the catalogue and the finding codes.",
        "",
        "| Working step | One row is | Reads |",
        "|---|---|---|",
    ]
    for name in files:
        if name not in TABLES:
            row = sql_files()[name].partition("\n")[0].removeprefix("-- One row is ")
            lines.append(f"| `{name}` | {row[0].upper()}{row[1:]} | {_inputs_of(name)} |")
    return lines


def _inputs_of(name: str) -> str:
    return ", ".join(f"`{each}`" for each in sorted(lineage()[name]))


def findings_page() -> str:
    lines = [
        "# Findings",
        _NOTICE,
        "",
        "A problem in the data is a row of `findings`, with its file, line, message and fix. An error keeps the file",
        "out of the scores, and a warning does not. [Totals](totals.md) says how its play then counts.",
        "A code that repeats in a file is reported once, at its first line, with a count.",
        "[Inputs](inputs.md#limits) lists the limits, and [Scoring](scoring.md#reconciliation) the causes of a",
        "`scorecard-mismatch`.",
    ]
    for severity in ("error", "warning"):
        lines += ["", f"## {severity.capitalize()}s", "", "| Code | Cause | Fix |", "|---|---|---|"]
        lines += [
            f"| `{name}` | {code.cause} | {code.fix} |" for name, code in CODES.items() if code.severity == severity
        ]
    return "\n".join(lines) + "\n"


PAGES = {
    "commands.md": commands_page,
    "tables.md": tables_page,
    "findings.md": findings_page,
}

if __name__ == "__main__":
    for name, page in PAGES.items():
        (Path(__file__).parent / "reference" / name).write_text(page(), "utf-8")
