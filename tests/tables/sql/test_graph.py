"""What must hold for the SQL files as a whole."""

import re

from arcledger.tables.graph import build_order, lineage, sql_files
from arcledger_schemas.codes import CODES
from arcledger_schemas.tables import TABLES


def test_every_file_opens_with_what_one_row_is():
    assert [name for name, text in sql_files().items() if not re.match(r"-- One row is an? .+\.\n", text)] == []


def test_every_file_serves_a_published_table():
    assert {name for table in TABLES for name in build_order(table)} == set(sql_files())


def test_a_file_is_built_after_its_inputs():
    order = build_order("recordings")
    assert order[-1] == "recordings"
    for position, name in enumerate(order):
        assert set(lineage()[name]) & set(sql_files()) <= set(order[:position])


def test_the_codes_in_the_sql_are_registered():
    texts = "".join(text for name, text in sql_files().items() if name.endswith("_findings"))
    codes = set(re.findall(r"'([a-z]+(?:-[a-z]+)+)'", texts))
    assert "scorecard-mismatch" in codes
    assert codes <= set(CODES)
