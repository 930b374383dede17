"""DuckDB's `read_ndjson` on all cores, with the same frame checks. It counts lines and does not score."""

import sys

import duckdb

QUERY = """
    SELECT count(*), count(*) FILTER (NOT list_bool_and([
        len(grid) = 64 AND list_bool_and([len(cells) = 64 AND list_max(cells) <= 15 FOR cells IN grid])
        FOR grid IN data.frame
    ]))
    FROM read_ndjson(?, maximum_object_size = 67108864, columns = {
        data: 'STRUCT(game_id TEXT, guid TEXT, state TEXT, levels_completed INT, frame UTINYINT[][][])'
    })
"""

if __name__ == "__main__":
    print(duckdb.execute(QUERY, [f"{sys.argv[1]}/**/*.jsonl"]).fetchall())
