"""Writing `arc.duckdb`, which holds the tables with their descriptions, and the macros."""

import shutil
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from arcledger.runtime.atomic import replacing
from arcledger.tables import steps
from arcledger.tables.database import (
    DRAFT,
    QUICK_COMPRESSION,
    SMALL_GROUPS,
    Connection,
    literal,
    open_database,
    rows_in,
)
from arcledger.tables.graph import MACROS
from arcledger.validate.shapes import Shape

# The oldest DuckDB that can open the database file.
_STORAGE_VERSION = "v1.2.0"
# A view cannot hold an absolute path, since projects are cloned. But DuckDB names its temporary folder after the file
# that it opened, which tells where that lies. Failing that, the path is looked up in `file_search_path`.
_STEPS_BESIDE_THE_DATABASE = rf"""read_parquet(
    regexp_replace(
        regexp_extract(current_setting('temp_directory'), '(.*)arc\.duckdb\.tmp$', 1), '[*?\[]', '[\0]', 'g'
    ) || 'tables/{steps.FOLDER}/*.parquet',
    hive_partitioning = false
)"""


class DatabaseFile(ExitStack):
    """Takes each table from its Parquet file in `folder`, on a thread of its own, while the next are being built."""

    def __init__(self, folder: Path, target: Path, scratch: Path, published: Mapping[str, Shape], cache: Path) -> None:
        super().__init__()
        self._folder, self._published, self._added = folder, published, set[str]()
        self._opened = self.enter_context(ExitStack())
        self._thread = self.enter_context(ThreadPoolExecutor(1))
        self._jobs = [self._thread.submit(self._begin, target, scratch, cache / "blank.duckdb")]

    def add(self, table: str) -> None:
        self._added.add(table)
        self._jobs.append(self._thread.submit(self._view_steps if table == "steps" else partial(self._insert, table)))

    def finish(self) -> Future[None]:
        """Adds whatever else the folder has."""
        for table in sorted({file.stem for file in self._folder.glob("*.parquet")} - self._added):
            self.add(table)
        return self._thread.submit(self._end)

    def _begin(self, target: Path, scratch: Path, blank: Path) -> None:
        self._connection = self._opened.enter_context(open_database(scratch / "database-spill"))
        if not blank.exists():  # Describing the columns takes as long as filling a small project's.
            with replacing(blank, blank.parent) as draft:
                self._open(draft)
                self._lay_out()
                self._close()
        self._open(shutil.copyfile(blank, target))

    def _open(self, file: Path) -> None:
        options = f"STORAGE_VERSION '{_STORAGE_VERSION}', {SMALL_GROUPS}, {DRAFT}"
        self._connection.execute(f"ATTACH {literal(file)} AS published ({options}); USE published")
        self._connection.execute(f"{QUICK_COMPRESSION}; BEGIN")

    def _lay_out(self) -> None:
        self._connection.execute(MACROS)
        for table, shape in self._published.items():
            if table != "steps":
                columns = ", ".join(f'"{name}" {sql_type}' for name, sql_type in shape.types.items())
                self._connection.execute(f"CREATE TABLE {table} ({columns})")
                describe(self._connection, "TABLE", table, shape)

    def _insert(self, table: str) -> None:
        into = f"INSERT INTO {table}" if table in self._published else f'CREATE TABLE "{table}" AS'
        self._connection.execute(f"{into} FROM {rows_in(self._folder / f'{table}.parquet')}")

    def _view_steps(self) -> None:
        self._connection.execute(f"SET file_search_path = {literal(self._folder.parent)}")
        self._connection.execute(f"CREATE VIEW steps AS FROM {_STEPS_BESIDE_THE_DATABASE}")
        describe(self._connection, "VIEW", "steps", self._published["steps"])

    def _end(self) -> None:
        for job in self._jobs:
            job.result()
        self._close()

    def _close(self) -> None:
        self._connection.execute("COMMIT; USE memory; DETACH published")


def describe(connection: Connection, kind: str, table: str, shape: Shape) -> None:
    comments = {f"{kind} {table}": shape.meaning}
    comments |= {f'COLUMN {table}."{name}"': description for name, description in shape.descriptions.items()}
    connection.execute(";".join(f"COMMENT ON {place} IS {literal(comment)}" for place, comment in comments.items()))
