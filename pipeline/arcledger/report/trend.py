"""The scorecards by date, as CSV for `dvc plots`."""

import csv
import io

from arcledger.runtime.database import Connection
from arcledger.runtime.personal import public_text

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_TREND = """
    WITH sets AS (
        SELECT scorecard_id, game_set_of(list(game_id)) AS game_set
        FROM game_scores
        WHERE score IS NOT NULL
        GROUP BY scorecard_id
    )
    SELECT
        strftime(started_at, '%Y-%m-%dT%H:%M:%S') || if(is_local_time, '', 'Z') AS started_at,
        agent, scorecard_id, score,
        games || if(games = 1, ' game', ' games') || ', set ' || game_set AS games,
        if(score = score_ceiling AND unrecorded_runs = 0 AND is_finished IS NOT FALSE AND pass_id = scorecard_id,
            'whole', 'incomplete') AS total,
        unscored_recordings, unrecorded_runs, budget, left(commit, 7) AS commit, family
    FROM scorecard_scores
    JOIN sets USING (scorecard_id)
    WHERE started_at IS NOT NULL AND score IS NOT NULL AND NOT is_pick
    ORDER BY ALL
"""


def trend_csv(tables: Connection) -> bytes:
    result, text = tables.execute(_TREND), io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(column[0] for column in result.description)
    for started_at, agent, scorecard_id, *rest, family in result.fetchall():
        # A spreadsheet would run such a name as a formula.
        texts = map(public_text, (agent, scorecard_id, family))
        *names, family = (f"'{name}" if name.startswith(_FORMULA_STARTS) else name for name in texts)
        writer.writerow([started_at, *names, *rest, family])
    return text.getvalue().encode()
