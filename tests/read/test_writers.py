"""Every writer becomes the same steps, and official cards are reconciled with them."""

import json
import shutil
import uuid

import pytest
from arc_agi.server import create_app

from make_demo import open_arcade
from support import (
    GAMES,
    INTO_LAVA,
    NEW,
    RESET,
    UNDO,
    UP,
    column,
    fetch,
    load,
    read_lines,
    record,
    rewrite,
    winning,
    write_lines,
)
from writers import as_writer


def test_clicks_and_frames_are_the_same_across_writers(tmp_path):
    (file,), _ = record(tmp_path / "toolkit", winning(2))
    query = "SELECT action, x, y, state, level, frame_hash FROM steps WHERE is_counted ORDER BY line"
    duck = write_lines(tmp_path / f"{NEW}_p0_events.jsonl", as_writer("duck", read_lines(file)))
    assert fetch(load(duck), query) == fetch(load(file), query)


def test_reset_after_reset_without_a_card_is_a_guess(tmp_path):
    (file,), _ = record(tmp_path / "toolkit", [UP, RESET, RESET, UP])
    saved = write_lines(tmp_path / "play.jsonl", as_writer("agents-2026", read_lines(file)))
    guessed, told = load(saved), load(saved, resets="level-only")
    assert guessed.execute("SELECT code, line FROM findings").fetchall() == [("reset-ambiguous", 3)]
    assert column(guessed, "SELECT actions FROM runs") == [2, 1]
    assert column(told, "SELECT actions FROM runs") == [4]
    assert column(told, "SELECT code FROM findings") == []


def test_a_local_recording_with_level_only_resets_needs_no_option(tmp_path, monkeypatch):
    monkeypatch.setenv("ONLY_RESET_LEVELS", "true")  # Then even the opening RESET is not flagged.
    record(tmp_path, [UP, RESET, RESET, UP], level_only=True)
    assert load(tmp_path).execute("SELECT actions, resets FROM runs").fetchall() == [(4, 2)]


def test_lost_actions_count_one_a_line(tmp_path):
    (file,), card = record(tmp_path / "toolkit", [*INTO_LAVA, UP, RESET, *winning(), RESET, UP])
    lines = as_writer("agents-2026", read_lines(file))
    for line in lines:
        line["data"]["action_input"] = {"id": 0, "data": {}, "reasoning": None}
    tables = load(write_lines(tmp_path / "lost.jsonl", lines))
    official = [(run.level_actions, None) for run in card.environments[0].runs]
    assert tables.execute("SELECT level_actions, resets FROM runs").fetchall() == official
    assert column(tables, "SELECT code FROM findings") == ["actions-lost"]


def test_interleaved_guids_are_separate_runs(tmp_path):
    files, card = record(tmp_path / "toolkit", winning(2), [*winning(2)[:-1], UNDO])
    lines = [line for pair in zip(*map(read_lines, files), strict=True) for line in pair]
    tables = load(write_lines(tmp_path / "both.jsonl", lines))
    official = [(run.guid, run.level_actions) for run in card.environments[0].runs]
    assert tables.execute("SELECT guid, level_actions FROM runs").fetchall() == official
    assert column(tables, "SELECT code FROM findings") == []


def test_agents_and_passes_in_one_folder_stay_apart(tmp_path):
    files, _ = record(tmp_path / "toolkit", winning(1), winning(2), winning(3), winning(4))
    names = [f"agents/{NEW}.{agent}.{uuid.uuid4()}.recording.jsonl" for agent in ("a", "b.v2")]
    names += [f"duck/{NEW}_p{number}_events.jsonl" for number in (0, 1)]
    for name, file in zip(names, files, strict=True):
        write_lines(tmp_path / "all" / name, as_writer("duck" if "duck/" in name else "agents-2026", read_lines(file)))
    totals = load(tmp_path / "all").execute("SELECT scorecard_id, agent, score FROM scorecard_scores").fetchall()
    assert totals == [
        ("agents/a", "a", 10),
        ("agents/b.v2", "b.v2", 30),
        ("duck/p0", "all", 60),
        ("duck/p1", "all", 100),
    ]


def test_folders_of_one_name_are_separate_scorecards(tmp_path):
    for agent, file in zip("ab", record(tmp_path, winning(1), winning(2))[0], strict=True):
        (tmp_path / "all" / agent / "run1").mkdir(parents=True)
        file.rename(tmp_path / "all" / agent / "run1" / file.name)
    assert column(load(tmp_path / "all"), "SELECT scorecard_id FROM scorecard_scores") == ["all/a/run1", "all/b/run1"]


@pytest.mark.parametrize("card_kind", ["line", "file"])
def test_a_deleted_line_is_caught_with_its_level(tmp_path, card_kind):
    (file,), card = record(tmp_path, winning(3))
    if card_kind == "line":
        write_lines(file, as_writer("server", read_lines(file), card))
    else:
        (file.parent / "scorecard.json").write_text(card.model_dump_json())
    rewrite(file, lambda lines: lines.pop(len(winning(1)) + 3))
    tables = load(tmp_path)
    (finding,) = fetch(tables, "FROM findings")
    assert (finding["code"], finding["path"]) == ("scorecard-mismatch", str(file))
    assert "level 2 has 11 actions, expected 12" in finding["message"]
    assert tables.execute("SELECT is_match, cause, level FROM reconciliation").fetchall() == [
        (False, "missing lines", 2)
    ]


def test_a_card_is_found_on_an_uncounted_copy_and_bare_in_a_folder(tmp_path):
    (copied, other), card = record(tmp_path, winning(1), winning(2))
    write_lines(tmp_path / "z-download.jsonl", as_writer("server", read_lines(copied), card))
    (tmp_path / "result.json").write_text(json.dumps(as_writer("agents-2025", read_lines(other), card)[-1]["data"]))
    tables = load(tmp_path)
    assert column(tables, "SELECT code FROM findings") == ["duplicate"]
    assert column(tables, "SELECT is_match FROM reconciliation") == [True, True]


def test_an_incomplete_list_on_a_persons_card_is_filled_by_the_recount(tmp_path):
    (file,), card = record(tmp_path, winning())
    lines = as_writer("server", read_lines(file), card)
    del lines[-1]["data"]["cards"][NEW]["actions_by_level"][0][2:]
    tables = load(humans=write_lines(file, lines))
    assert column(tables, "SELECT level_actions FROM runs") == [card.environments[0].runs[0].level_actions]


def test_uncounted_undo_is_named(tmp_path):
    (file,), card = record(tmp_path, [UNDO, UNDO, *winning(1)])
    run = card.environments[0].runs[0]
    run.actions, run.level_actions[0] = run.actions - 2, run.level_actions[0] - 2
    write_lines(file, as_writer("server", read_lines(file), card))
    assert column(load(file), "SELECT cause FROM reconciliation") == ["undo uncounted"]


@pytest.mark.parametrize("actions", [[UP, RESET, RESET, UP], [*winning(1), RESET, UP]], ids=["level 1", "level 2"])
def test_a_competition_reset_is_named(tmp_path, actions):
    app, _ = create_app(open_arcade(GAMES, tmp_path), competition_mode=True, save_all_recordings=True)
    server = app.test_client()
    session = {"game_id": NEW, **server.post("/api/scorecard/open", json={}).json}
    session["guid"] = server.post("/api/cmd/RESET", json=session).json["guid"]
    for action, data in actions:
        assert (
            server.post(f"/api/cmd/{f'ACTION{action}' if action else 'RESET'}", json=session | data).status_code == 200
        )
    card = server.post("/api/scorecard/close", json=session).text
    (tmp_path / "scorecard.json").write_text(card)
    query = "SELECT official_actions - recounted_actions, cause FROM reconciliation WHERE game_id = ?"
    assert load(tmp_path).execute(query, [NEW]).fetchall() == [(1, "competition reset")]


def test_secrets_on_a_card_reach_no_table(tmp_path):
    (file,), card = record(tmp_path, winning(1))
    write_lines(file, as_writer("server", read_lines(file), card))
    private = {"api_key": "card-secret", "user_name": "name-secret", "user_id": "id-secret"}
    (tmp_path / "scorecard.json").write_text(json.dumps(card.model_dump(mode="json") | private))
    tables = load(tmp_path)
    assert column(tables, "SELECT is_match FROM reconciliation") == [True]
    assert "-secret" not in str([fetch(tables, f"FROM {table}") for table in column(tables, "SHOW TABLES")])


def test_published_recordings_of_every_writer(shared):
    tables = load(shared / "recordings/writers", environments=None)

    def runs(name, what):
        return column(tables, f"SELECT {what} FROM runs WHERE contains(path, ?) ORDER BY run", name)

    errors = "SELECT code, game_id FROM findings JOIN recordings USING (path) WHERE severity = 'error' ORDER BY 2"
    previews = ["as66-821a4dcad9c2", "cn04-8b6d3c2c7af3", "sp80-0605ab9e5b2a"]
    assert tables.execute(errors).fetchall() == [("version-unknown", game_id) for game_id in previews]
    for path, writer in tables.execute("SELECT path, writer FROM recordings").fetchall():
        assert f"/{writer}/" in path.replace("agents-actions-lost", "agents-2026")
    assert column(tables, "SELECT is_match FROM reconciliation WHERE recounted_actions IS NOT NULL") == [True] * 13
    assert runs("78cd686b", "actions") == [2, 0, 7, 7, 2, 7]
    total = column(tables, "SELECT score FROM scorecard_scores WHERE scorecard_id = 'agents-2026'")
    assert total == [pytest.approx(1.4203118079107249, abs=1e-9)]
    result = json.loads(next((shared / "recordings/writers/duck").glob("*.json")).read_text())
    assert runs("duck", "level_actions") == [result["actions_per_level"]]
    assert runs("duck", "score") == [pytest.approx(result["final_score"])]
    assert runs("actions-lost", "score") == [pytest.approx(100 / 21)]
    assert column(tables, "SELECT code FROM findings WHERE contains(path, 'actions-lost')") == ["actions-lost"]


@pytest.mark.parametrize(
    ("card", "rules", "baselines", "score", "causes"),
    [
        ("79e3e02c", "2026-04", "latest", 94.8504525777253, set()),
        ("68fce414", "2026-03", "2026-03", 90.53323420928477, set()),
        ("68fce414", "2026-04", "2026-03", 92.4021183151865, {"other rules"}),
    ],
)
def test_a_card_alone_is_rescored(shared, card, rules, baselines, score, causes):
    tables = load(*(shared / "scorecards").glob(f"*{card}*"), rules=rules, baselines=baselines)
    assert column(tables, "SELECT score FROM scorecard_scores") == [pytest.approx(score, abs=1e-9)]
    assert set(column(tables, "SELECT cause FROM reconciliation WHERE NOT is_match")) == causes
    assert column(tables, "SELECT DISTINCT is_recorded FROM runs") == [False]


def test_another_baseline_is_named(shared, tmp_path):
    for file in (shared / "recordings/public-25").glob("*/*"):
        if file.name.startswith(("wa30", "scorecard")):
            shutil.copy(file, tmp_path)
    tables = load(tmp_path, baselines="2026-03")
    assert column(tables, "SELECT cause FROM reconciliation WHERE game_id LIKE 'wa30%'") == ["other baseline"]
    assert set(column(tables, "SELECT code FROM findings")) == {"baseline-missing", "recording-missing"}
