"""Writes tables.md and findings.md from the schemas. Run `uv run python docs/generate.py`."""

from pathlib import Path

from arcledger.tables.ledger import column_types, row_meaning
from arcledger_schemas.codes import CODES
from arcledger_schemas.tables import TABLES

_NOTICE = "<!-- Generated from schemas/arcledger_schemas by docs/generate.py. -->"


def tables_page() -> str:
    lines = [
        "# Tables",
        _NOTICE,
        "",
        "Each is a file in `data/tables` and a table in `data/arc.duckdb`, where these descriptions are its comments.",
        "Levels, lines and runs count from 1. A score that cannot be known is null, never 0.",
    ]
    for table, model in TABLES.items():
        schema, types = model.to_schema(), column_types(table)
        order = ", ".join(f"`{name}`" for name in schema.unique or ())
        lines += ["", f"## {table}", "", f"{row_meaning(table)} Unique and ordered by {order}."]
        lines += ["", "| Column | Type | Meaning |", "|---|---|---|"]
        lines += [f"| `{name}` | {types[name]} | {column.description} |" for name, column in schema.columns.items()]
    return "\n".join(lines) + "\n"


def findings_page() -> str:
    lines = [
        "# Findings",
        _NOTICE,
        "",
        "A problem in the data is a row of `findings`, with its file, line, message and fix. An error rejects the file",
        "and a warning does not. A code that repeats in a file is reported once, at its first line, with a count.",
        "[Inputs](inputs.md) lists the limits, and [Scoring](scoring.md) the causes of a `scorecard-mismatch`.",
    ]
    for severity in ("error", "warning"):
        lines += ["", f"## {severity.capitalize()}s", "", "| Code | Cause | Fix |", "|---|---|---|"]
        lines += [
            f"| `{name}` | {code.cause} | {code.fix} |" for name, code in CODES.items() if code.severity == severity
        ]
    return "\n".join(lines) + "\n"


PAGES = {"tables.md": tables_page, "findings.md": findings_page}

if __name__ == "__main__":
    for name, page in PAGES.items():
        Path(__file__).with_name(name).write_text(page(), "utf-8")
