"""Running the SQL files, each when it is first asked for."""

from collections.abc import Mapping
from pathlib import Path
from typing import Self, get_args

import duckdb
import polars as pl

from arcledger.project.params import Rules, Score
from arcledger.runtime.database import literal, open_database
from arcledger.stats.leaders import leaders_among
from arcledger.tables.graph import MACROS, lineage, query_of

_OF_STEPS = ("counted_lines", "steps")  # They can outgrow memory, and are cheap to derive again.


class _ArrowStream:
    """Hands DuckDB a polars frame through Arrow's C interface, which needs no pyarrow."""

    def __init__(self, frame: pl.DataFrame) -> None:
        self._frame = frame

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._frame.__arrow_c_stream__(requested_schema)


class Workbench:
    """What is given stands in for the file of its name, and for all that the file rests on."""

    def __init__(self, given: Mapping[str, pl.DataFrame], score: Score, scratch: Path, seed: int = 0) -> None:
        self.connection = open_database(scratch / "spill")
        self._built: set[str] = set()
        for name, rows in given.items():
            self.give(name, rows)
        self.connection.execute(
            f"""
            SET VARIABLE rules = {literal(score.rules)};
            SET VARIABLE all_rules = {list(get_args(Rules))};
            SET VARIABLE baselines = {literal(score.baselines)};
            SET VARIABLE budget = {literal(str(score.budget)) if score.budget else "NULL"};
            {MACROS}
            """
        )
        scores, flags = duckdb.sqltype("DOUBLE[][][]"), duckdb.sqltype("BOOLEAN[]")
        self.connection.create_function(
            "leaders_among", lambda floors, ceilings: leaders_among(floors, ceilings, seed), [scores, scores], flags
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()

    def give(self, name: str, rows: pl.DataFrame) -> None:
        self.connection.register(name, _ArrowStream(rows))
        self._built.add(name)

    def define(self, name: str, query: str) -> None:
        self.connection.execute(f"CREATE {'VIEW' if name in _OF_STEPS else 'TABLE'} {name} AS {query}")
        self._built.add(name)

    def build(self, target: str) -> None:
        if target not in self._built and target in lineage():
            for name in lineage()[target]:
                self.build(name)
            self.define(target, query_of(target))

    def frame(self, name: str) -> pl.DataFrame:
        """With its working columns, and in no order."""
        self.build(name)
        return pl.DataFrame(self.connection.sql(f"FROM {name}"))
