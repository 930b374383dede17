"""Holding the tables to their models. A row that breaks one is the program's own fault, and is never published."""

from collections.abc import Iterable, Mapping

from arcledger.tables.database import Connection, literal
from arcledger.validate.shapes import Shape


def check_rows(connection: Connection, table: str, shape: Shape, rows: str) -> None:
    """`rows` is a query for all of the table, or for all rows of some recordings."""
    broken = " ".join(
        f"WHEN NOT ({rule}) THEN {literal(f'{table} has a row that breaks {rule}')}" for rule in shape.rules
    )
    key = ", ".join(shape.key)
    faults = (
        f"SELECT CASE {broken} END AS fault FROM ({rows}) WHERE fault IS NOT NULL",
        f"SELECT '{table} has two rows with one ({key})' FROM ({rows}) GROUP BY {key} HAVING count(*) > 1",
    )
    _refuse(connection, faults)


def check_references(connection: Connection, shapes: Mapping[str, Shape], rows: Mapping[str, str]) -> None:
    """`rows` has a query for each table that is built, with its rows that were not checked before."""
    orphans = [
        f"""SELECT '{table} ({", ".join(columns)}) has a row that is not in {parent}'
        FROM ({query}) ANTI JOIN {parent} USING ({", ".join(columns)})
        WHERE {" AND ".join(f"{column} IS NOT NULL" for column in columns)}"""
        for table, query in rows.items()
        for columns, parent in shapes[table].references
        if parent in rows
    ]
    _refuse(connection, orphans)


def _refuse(connection: Connection, faults: Iterable[str]) -> None:
    if (query := " UNION ALL ".join(faults)) and (found := connection.execute(f"{query} LIMIT 1").fetchall()):
        raise AssertionError(found[0][0])
