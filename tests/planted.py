"""Running one SQL file on a few planted rows of the inputs that it names with `ref()`."""

import tempfile
from datetime import date
from functools import cache
from pathlib import Path

import duckdb
import polars as pl

from arcledger.project.params import Params
from arcledger.runtime.database import fetch
from arcledger.sources.catalogue import catalogue
from arcledger.tables.graph import MACROS, lineage, query_of
from arcledger.tables.ledger import Ledger
from arcledger.validate.handed_rows import MODELS, rows_of
from arcledger.validate.validated import Validated
from arcledger_schemas.validated import KeptLine, Stretch

HAND_OVERS = {f"in_{name}": model for name, model in MODELS.items()} | {
    "in_lines": KeptLine,
    "in_stretches": Stretch,
}
_BLANKS = {pl.String: "", pl.Boolean: False, pl.List: [], pl.Date: date(2026, 1, 1)}

GAME = "aa01-1"
PLACE = {"source": "s", "path": "a"}
FILE = PLACE | {"recording_hash": "a", "game_id": GAME, "has_outcomes": True, "is_used": True}
UNUSED = {"is_used": False}


def filled(model, row):
    """The row, with a blank value in each other column that may not be null."""
    columns = model.to_schema().columns
    assert set(row) <= set(columns)
    required = {
        name: _BLANKS.get(each.dtype.type.base_type(), 0) for name, each in columns.items() if not each.nullable
    }
    return required | row


def each(common, *rows):
    return [common | row for row in rows]


def table(columns, *rows, **common):
    """Rows from tuples."""
    return [common | dict(zip(columns.split(), row, strict=True)) for row in rows]


def empty_ledger(scratch):
    tables = {name: rows_of(name, []) for name in MODELS} | {"catalogue": catalogue()}
    return Ledger(Validated(tables, []), Params(), scratch)


@cache
def _product():
    """The column types of every input and the default variables, as the product itself builds them."""
    with tempfile.TemporaryDirectory() as scratch, empty_ledger(Path(scratch)) as ledger:
        for name in lineage():
            ledger.build(name)
        sql = ledger.connection.sql
        relations = {name: sql(f"FROM {name}") for names in lineage().values() for name in names}
        names = [name for (name,) in sql("SELECT name FROM duckdb_variables()").fetchall()]
        return (
            {name: dict(zip(rows.columns, rows.types, strict=True)) for name, rows in relations.items()},
            {name: sql(f"SELECT getvariable('{name}')").fetchall()[0][0] for name in names},
        )


@cache
def database():
    connection = duckdb.connect(config={"threads": 1})
    connection.execute(MACROS)
    return connection


def planted(name, columns, variables=None, through=(), **inputs):
    """These columns of the file's rows, in their order.

    An input that is left out is empty, a row that names no file is of `PLACE`, and any other column is null.
    The files named in `through` are run too, in that order, and their inputs are planted.
    """
    refs = {ref for each in (name, *through) for ref in lineage()[each]} - set(through)
    assert set(inputs) <= refs, f"{name}.sql reads only {refs}"
    types, defaults = _product()
    with database().cursor() as connection:
        for variable, value in (defaults | (variables or {})).items():
            connection.execute(f"SET VARIABLE {variable} = ?", [value])
        for ref in refs:
            declared = ", ".join(f'"{column}" {kind}' for column, kind in types[ref].items())
            connection.execute(f"CREATE TEMP TABLE {ref} ({declared})")
            place = PLACE if "path" in types[ref] else {}
            for row in each(place, *inputs.get(ref, [])):
                _insert(connection, ref, filled(HAND_OVERS[ref], row) if ref in HAND_OVERS else row, types[ref])
        for step in through:
            connection.execute(f"CREATE TEMP TABLE {step} AS {query_of(step)}")
        connection.execute(f"CREATE TEMP TABLE result AS {query_of(name)}")
        rows = fetch(connection, f"SELECT {columns} FROM result ORDER BY ALL")
    return [tuple(row.values()) if len(row) > 1 else next(iter(row.values())) for row in rows]


def _insert(connection, ref, row, types):
    for column, value in row.items():
        if isinstance(value, dict):  # A cast would drop a misspelt field.
            assert set(value) <= {field for field, _ in types[column].children}
    selected = ", ".join(f'? AS "{column}"' for column in row)
    connection.execute(f"INSERT INTO {ref} BY NAME SELECT {selected}", list(row.values()))
