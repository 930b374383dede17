"""The page of the human plays."""

from arcledger.report import charts
from arcledger.report.pages.games import COMPLETIONS
from arcledger.report.pages.standings import Values
from arcledger.runtime.database import Connection, Row, fetch


def people(tables: Connection, games: list[Row]) -> Values:
    completions = fetch(tables, COMPLETIONS)
    return {
        "games": [game for game in games if game["plays"]],
        "completions": len(completions),
        "within_baseline": sum(each["efficiency"] >= 1 for each in completions),
        "study": charts.study(completions) if completions else None,
    }
