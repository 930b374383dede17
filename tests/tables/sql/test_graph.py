"""What must hold for the SQL files as a whole."""

import re

from arcledger.tables.graph import lineage, sql_files
from arcledger_schemas.codes import CODES
from arcledger_schemas.tables import TABLES


def test_every_file_opens_with_what_one_row_is():
    assert [name for name, text in sql_files().items() if not re.match(r"-- One row is an? .+\.\n", text)] == []


def test_every_file_serves_a_published_table():
    assert set(sql_files()) - set(TABLES) <= {name for names in lineage().values() for name in names}


def test_the_codes_in_the_sql_are_registered():
    texts = "".join(text for name, text in sql_files().items() if name.endswith("_findings"))
    codes = set(re.findall(r"'([a-z]+(?:-[a-z]+)+)'", texts))
    assert "scorecard-mismatch" in codes
    assert codes <= set(CODES)
