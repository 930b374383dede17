"""Holding the tables to their pandera models. A row that breaks one is the program's own fault, and stays out."""

import inspect
from collections.abc import Collection

import polars as pl

from arcledger.runtime.database import Connection, literal
from arcledger.runtime.errors import LedgerError
from arcledger.runtime.models import schema_errors
from arcledger_schemas.tables import TABLES

_SQL_TYPES: dict[object, str] = {
    pl.String(): "VARCHAR",
    pl.Boolean(): "BOOLEAN",
    pl.Int32(): "INTEGER",
    pl.Int64(): "BIGINT",
    pl.Float64(): "DOUBLE",
    pl.Datetime(): "TIMESTAMP",
    pl.List(pl.Int32): "INTEGER[]",
    pl.List(pl.String): "VARCHAR[]",
}


class UnsoundTableError(LedgerError):
    def __init__(self, table: str, fault: str) -> None:
        super().__init__(
            f"the table {table} breaks its model, so it was not published: {fault}. "
            "This is a fault in arcledger and not in your files. Please report it."
        )


def sql_types(table: str) -> dict[str, str]:
    return {name: _SQL_TYPES[dtype] for name, dtype in TABLES[table].polars_schema().items()}


def key_of(table: str) -> list[str]:
    return list(TABLES[table].to_schema().unique or ())


def check_rows(table: str, rows: pl.DataFrame) -> None:
    for error in schema_errors(TABLES[table], rows):
        raise UnsoundTableError(table, f"{error!s:.500}")


def check_references(connection: Connection, tables: Collection[str]) -> None:
    """A model sees one table, so the foreign keys among these are checked here."""
    for table in tables:
        for columns, parent in TABLES[table].references().items():
            key, is_stated = ", ".join(columns), " AND ".join(f"{name} IS NOT NULL" for name in columns)
            orphans = f"SELECT {key} FROM {table} ANTI JOIN {parent} USING ({key}) WHERE {is_stated} LIMIT 1"
            if parent in tables and (found := connection.execute(orphans).fetchall()):
                raise UnsoundTableError(table, f"({key}) is {found[0]} in a row that is not in {parent}")


def describe(connection: Connection, table: str, kind: str = "TABLE") -> None:
    """Puts the model's descriptions into the database."""
    comments = {f"{kind} {table}": inspect.getdoc(TABLES[table]) or ""}
    columns = TABLES[table].to_schema().columns
    comments |= {f'COLUMN {table}."{name}"': column.description for name, column in columns.items()}
    connection.execute(";".join(f"COMMENT ON {place} IS {literal(comment)}" for place, comment in comments.items()))
