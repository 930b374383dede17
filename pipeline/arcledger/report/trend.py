"""The scorecards by date, as CSV for `dvc plots`."""

import csv
import io

from arcledger.tables.database import Connection

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_TREND = """
    SELECT strftime(started_at, '%Y-%m-%dT%H:%M:%SZ') AS started_at, agent, scorecard_id, score
    FROM scorecard_scores
    WHERE started_at IS NOT NULL AND score IS NOT NULL
    ORDER BY ALL
"""


def trend_csv(tables: Connection) -> bytes:
    result, text = tables.execute(_TREND), io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(column[0] for column in result.description)
    for started_at, *names, score in result.fetchall():
        # A spreadsheet would run such a name as a formula.
        writer.writerow([started_at, *("'" * name.startswith(_FORMULA_STARTS) + name for name in names), score])
    return text.getvalue().encode()
