"""The human study through a project. The plays are rebuilt from its published counts."""

import csv
import json
import zipfile
from itertools import accumulate


def study_file(row, number, level_count):
    """A play in the study's layout, with each of its oddities in some of the files."""
    counts = [int(count) for count in row["level_actions"].split()]
    total, state = int(row["actions"]), row["state"]
    has_names, has_undo = number % 15 == 0, number % 2 == 0
    played_id = row["game_id"][:5] + "00000000" if row["game_id"].startswith("ar25") else row["game_id"]

    def line(action, levels, state="NOT_FINISHED"):
        action_id = (f"ACTION{action}" if action else "RESET") if has_names else action
        data = {"game_id": row["game_id"], "guid": row["guid"], "state": state, "full_reset": action == 0}
        data |= {"levels_completed": levels, "win_levels": level_count}
        return data | {"action_input": {"id": action_id, "data": {"game_id": played_id}}}

    steps = ([line(0, 0)] if not has_names else []) + [line(7, 0)] * 3 * has_undo
    steps += [line(1, level + (n == count)) for level, count in enumerate(counts) for n in range(1, count + 1)]
    steps += [line(1, len(counts)) for _ in range(total - sum(counts)) if state != "WIN"]
    steps[-1] = steps[-1] | {"state": state}
    by_level = list(enumerate(accumulate(counts), 1))
    is_whole = state != "WIN" or total == sum(counts)
    card = {
        "guids": ([row["guid"]] if number % 3 > 0 else []),
        "states": [state],
        "actions": [total],
        "levels_completed": [int(row["levels_completed"])],
        "actions_by_level": None if number % 7 == 0 and is_whole else [by_level],
    }
    if number % 100 == 1:
        extra = {
            "guids": row["guid"],
            "states": "NOT_FINISHED",
            "actions": 0,
            "levels_completed": 0,
            "actions_by_level": [],
        }
        card = {key: values and [extra[key], *values] for key, values in card.items()}
    lines = [*steps, {"won": int(state == "WIN"), "played": 1, "cards": {row["game_id"]: card}}]
    return "".join(json.dumps({"timestamp": "2026-03-01T00:00:00Z", "data": data}) + "\n" for data in lines)


def test_the_published_study(shared, tmp_path, new_project):
    with (shared / "human-plays.csv").open() as plays, (shared / "published-baselines.csv").open() as baselines:
        rows = list(csv.DictReader(plays))
        level_counts = {row["game_id"]: len(row["baseline_actions"].split()) for row in csv.DictReader(baselines)}
    with zipfile.ZipFile(tmp_path / "study.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("public_games-dataset/.DS_Store", b"\0")
        for number, row in enumerate(rows):
            folder, name = f"public_games-dataset/{row['game_id'][:4]}", f"{row['guid']}.recording.jsonl"
            archive.writestr(f"{folder}/{name}", study_file(row, number, level_counts[row["game_id"]]))
            archive.writestr(f"__MACOSX/{folder}/._{name}", b"\0\5\26\7")
    project = new_project(humans=tmp_path / "study.zip", environments=None)
    project.repro("tables")

    assert project.rows("FROM findings") == []
    assert project.rows("SELECT sum(plays), sum(wins), bool_and(is_admitted) FROM solvability") == [(340, 144, True)]
    assert project.rows("SELECT wins, plays FROM solvability WHERE game_id[:4] IN ('r11l', 'tr87')") == [
        (10, 10),
        (6, 12),
    ]
    assert project.rows("SELECT count(*), count_if(is_match) FROM human_baselines") == [(183, 167)]
    misses = "SELECT game_id[:4], count(*) FROM human_baselines WHERE NOT is_match GROUP BY 1 ORDER BY 1"
    assert project.rows(misses) == [("g50t", 3), ("lp85", 7), ("vc33", 6)]
    march = """SELECT count(*) FROM human_baselines h JOIN baselines b ON h.game_id[:4] = b.game_id[:4]
        AND h.level = b.level AND release = '2026-03' AND second_best = b.baseline_actions"""
    assert project.rows(march) == [(166,)]
    assert project.rows("SELECT count(*) FROM reconciliation WHERE cause = 'undo uncounted'")[0][0] > 150
    assert project.rows("SELECT DISTINCT game_id[:4] FROM human_plays WHERE is_relabelled") == [("ar25",)]
    assert project.rows("SELECT count(*) FROM runs") == [(340,)]
    assert project.rows("FROM scorecard_scores") == project.rows("FROM game_scores") == []
