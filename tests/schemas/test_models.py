"""The hand-over models, the finding codes and the tables' foreign keys."""

import duckdb
import polars as pl
import pytest

from arcledger.cli.options import Reading
from arcledger.runtime.models import schema_errors
from arcledger.runtime.problems import Problem
from arcledger.tables.graph import lineage
from arcledger.tables.models import UnsoundTableError, check_references
from arcledger.tables.publish import write_tables
from arcledger.validate.buckets import files_of
from arcledger.validate.handed_rows import MODELS
from arcledger_schemas.cards import CardRun
from arcledger_schemas.codes import CODES, FindingCode
from arcledger_schemas.lines import Line
from arcledger_schemas.recordings import RecordingFile
from arcledger_schemas.rules import rule
from arcledger_schemas.tables import TABLES
from arcledger_schemas.validated import FileProblem, KeptLine, Stretch
from planted import HAND_OVERS, empty_ledger, filled
from support import DEMO, GAMES, record, winning

REFERENCES = [(table, *reference) for table, model in TABLES.items() for reference in model.references().items()]


@pytest.mark.parametrize("model", [*HAND_OVERS.values(), Line, RecordingFile, CardRun], ids=lambda each: each.__name__)
def test_a_hand_over_refuses_an_extra_a_missing_and_a_mistyped_column(model):
    rows = model.polars_schema().to_frame()
    assert schema_errors(model, rows) == []
    mistyped, missing = "file" if "file" in rows else rows.columns[0], "line" if "line" in rows else rows.columns[-1]
    for wrong, reason in [
        (rows.with_columns(extra=1), "COLUMN_NOT_IN_SCHEMA"),
        (rows.drop(missing), "COLUMN_NOT_IN_DATAFRAME"),
        (rows.cast({mistyped: pl.Binary}), "WRONG_DATATYPE"),
    ]:
        assert reason in {error.reason_code.name for error in schema_errors(model, wrong)}


def test_every_input_of_the_sql_has_a_model():
    inputs = {name for names in lineage().values() for name in names} - set(lineage())
    assert inputs - {"in_codes", "in_splits"} == set(HAND_OVERS)  # Those are `CODES` and a parameter.


def test_the_hand_overs_that_no_build_checks_fit_their_models(tmp_path):
    record(tmp_path, winning(1), reasoning={"thought": "up", "usage": {"total_tokens": 5}})
    with Reading([GAMES]).ledger([tmp_path]) as (ledger, _):
        lines = pl.read_parquet(list(ledger.validated.lines))
        stretches = pl.read_parquet([files_of(each).stretches for each in ledger.validated.lines])
    assert len(lines) == 1 + len(winning(1))
    assert schema_errors(KeptLine, lines) == schema_errors(Stretch, stretches) == []


def test_what_validation_hands_over_fits_its_models():
    with Reading([GAMES]).ledger([DEMO / "recordings"]) as (ledger, _):
        handed = ledger.validated.tables
    assert {name: schema_errors(model, handed[name]) for name, model in MODELS.items()} == {name: [] for name in MODELS}


def test_an_unregistered_code_is_refused_wherever_it_enters():
    assert set(CODES) == set(FindingCode)
    with pytest.raises(ValueError, match="no-such-code"):
        rule("no-such-code", pl.lit(True), "")
    with pytest.raises(ValueError, match="no-such-code"):
        Problem("no-such-code", "")
    rows = pl.DataFrame([filled(FileProblem, {"code": "no-such-code"})], FileProblem.polars_schema())
    assert [error.schema.name for error in schema_errors(FileProblem, rows)] == ["code"]


@pytest.mark.parametrize(("table", "columns", "parent"), REFERENCES, ids=str)
def test_a_foreign_key_catches_an_orphan(table, columns, parent):
    assert set(columns) <= set(TABLES[table].polars_schema()) & set(TABLES[parent].polars_schema())
    built = [table, parent]
    with duckdb.connect() as tables:
        for name in (table, parent):
            # The table's other keys are null, and so refer to nothing.
            values = (
                f"{1 if column in columns else 'NULL::INT'} AS {column}" for column in TABLES[name].polars_schema()
            )
            tables.execute(f"CREATE TABLE {name} AS SELECT {', '.join(values)}")
        check_references(tables, built)
        tables.execute(f"UPDATE {table} SET {columns[-1]} = NULL")
        check_references(tables, built)
        tables.execute(f"UPDATE {table} SET {columns[-1]} = 2")
        with pytest.raises(UnsoundTableError, match=f"{table} .* not in {parent}"):
            check_references(tables, built)


def test_writing_the_tables_checks_their_keys(tmp_path):
    with empty_ledger(tmp_path) as ledger:
        ledger.build("baselines")
        ledger.connection.execute("DELETE FROM games WHERE game = 'ls20'")
        with pytest.raises(
            UnsoundTableError, match=r"baselines .* \(game_id\) is .*ls20.* in a row that is not in games"
        ):
            write_tables(ledger, tmp_path / "tables", ["games", "baselines"])
