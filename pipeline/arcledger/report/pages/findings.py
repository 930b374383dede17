"""The page of problems."""

from arcledger.report.pages.standings import Values, grouped
from arcledger.runtime.database import Connection, Row, fetch
from arcledger_schemas.codes import CODES

_FINDINGS = """
    SELECT findings.*, recordings.path IS NOT NULL AS is_recording
    FROM findings LEFT JOIN recordings USING (source, path)
    ORDER BY severity, code, source, path, line
"""


def findings(tables: Connection) -> Values:
    def kind_of(row: Row) -> object:
        return CODES.get(row["code"]) or row | {"cause": "This is one of the project's own checks."}

    groups = grouped(fetch(tables, _FINDINGS), "code")
    return {"groups": [(code, kind_of(rows[0]), rows) for code, rows in groups.items()]}
