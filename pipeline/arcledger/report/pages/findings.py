"""The page of problems."""

from arcledger.report.pages.standings import Values, grouped
from arcledger.tables.database import Connection, fetch
from arcledger_schemas.codes import CODES

_FINDINGS = """
    SELECT findings.*, recordings.path IS NOT NULL AS is_recording
    FROM findings LEFT JOIN recordings USING (source, path)
    ORDER BY severity, code, source, path, line
"""


def findings(tables: Connection) -> Values:
    return {"groups": [(code, CODES[code], rows) for code, rows in grouped(fetch(tables, _FINDINGS), "code").items()]}
