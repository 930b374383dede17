"""Building tables from validated rows, each when it is first asked for."""

from pathlib import Path

import polars as pl

from arcledger.project.params import Params
from arcledger.runtime.database import Connection, Row, limit_memory, literal, parquet
from arcledger.sources.origin import Origin
from arcledger.tables.models import check_rows, key_of, sql_types
from arcledger.tables.workbench import Workbench
from arcledger.validate.buckets import files_of
from arcledger.validate.validated import Validated
from arcledger.validate.validating import validate
from arcledger_schemas.codes import CODES
from arcledger_schemas.validated import KeptLine, Stretch

_BYTES_A_STRETCH = 750


class Ledger(Workbench):
    """The SQL files' results. They may have working columns, which `table` leaves out of a published one."""

    def __init__(self, validated: Validated, params: Params, scratch: Path) -> None:
        self.validated = validated
        codes = [(code, each.severity, each.fix) for code, each in CODES.items()]
        splits = [(name, game) for name, games in params.splits.items() for game in games]
        inputs = validated.tables | {
            "codes": pl.DataFrame(codes, dict.fromkeys(("code", "severity", "fix"), pl.String), orient="row"),
            "splits": pl.DataFrame(splits, dict.fromkeys(("split", "game"), pl.String), orient="row"),
        }
        super().__init__({f"in_{name}": rows for name, rows in inputs.items()}, params.score, scratch)
        if files := [files_of(each) for each in validated.lines]:
            read_from(self.connection, "in_lines", [each.lines for each in files])
            read_from(self.connection, "in_stretches", [each.stretches for each in files])
        else:
            self.give("in_lines", KeptLine.polars_schema().to_frame())
            self.give("in_stretches", Stretch.polars_schema().to_frame())
        ((stretches,),) = self.connection.execute("SELECT count(*) FROM in_stretches").fetchall()
        limit_memory(self.connection, _BYTES_A_STRETCH * stretches)
        self.connection.execute(f"SET VARIABLE resets = {literal(params.validate.resets)}")

    def table(self, name: str) -> pl.DataFrame:
        """A published table, checked by its model: with its columns and types, and in the order of its key."""
        self.build(name)
        columns = ", ".join(f'"{column}"::{kind} AS "{column}"' for column, kind in sql_types(name).items())
        rows = pl.DataFrame(self.connection.sql(f"SELECT {columns} FROM {name} ORDER BY {', '.join(key_of(name))}"))
        check_rows(name, rows := rows.rechunk())
        return rows

    def rows(self, table: str) -> list[Row]:
        return self.table(table).to_dicts()


def read_from(connection: Connection, name: str, files: list[Path]) -> None:
    """On this connection alone, the input `name` is these files."""
    connection.execute(f"CREATE OR REPLACE TEMP VIEW {name} AS FROM {parquet(files)}")


def ledger_of(origin: Origin, games: str | None = None) -> Ledger:
    """Reads and checks the origin's files. The ledger lasts as long as the origin's scratch folder."""
    validated = validate(origin)
    return Ledger(validated.only(games, origin.params.splits) if games else validated, origin.params, origin.scratch)
