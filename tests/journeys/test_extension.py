"""A team's own tables and checks."""

import pytest

from projects import QuickProject, scripted_project
from scripted import A, B, Play, write_games
from support import cli

LONG = "SELECT recording_hash, actions || ' actions' AS message FROM ref('runs'), range(2) WHERE actions > 9"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("team")
    write_games(folder / "games")
    for play in (Play(1, A), Play(3, B)):
        play.save(folder / "runs")
    sections = {"extend": {"tables": "tables", "checks": "checks"}, "recordings": {"runs": {"path": "../runs"}}}
    project = QuickProject.make(folder / "project", environments=["../games"], **sections)
    files = {
        "tables/a_total.sql": "\ufeff-- Not ref('this').\r\nSELECT sum(clicks) AS clicks FROM ref('clicks');\r\n",
        "tables/a_dash.sql": "SELECT '→--' AS a, /* ref('no') */ $$ref('clicks')$$ AS b FROM ref('clicks') LIMIT 1",
        "tables/clicks.sql": "SELECT recording_hash, count(x) AS clicks FROM REF( 'steps' ) GROUP BY ALL; -- Each.",
        "tables/labels.sql": "FROM 'tables/labels.csv'",
        "tables/labels.csv": "game,label\naa01,easy\n",
        "labels.csv": "game,label\naa01,unwatched\n",
        "checks/too-long.sql": LONG,
        "checks/few.sql": "SELECT scorecard_id, 'few clicks' AS message FROM ref('scorecard_scores'), ref('a_total')",
    }
    for name, text in files.items():
        (project.root / name).parent.mkdir(exist_ok=True)
        (project.root / name).write_text(text)
    project.build()
    return project


def test_their_tables_and_every_offender_are_published(built):
    assert built.rows("FROM a_total") == [(20,)]
    assert built.rows("FROM a_dash") == [("→--", "ref('clicks')")]
    assert built.rows("SELECT code, severity, message, path[:4], occurrences FROM findings ORDER BY ALL") == [
        ("few", "warning", "scorecard runs: few clicks", "aa01", 1),
        ("too-long", "warning", "14 actions", "bb01", 2),
    ]
    cli("stage", "report", cwd=built.root)
    assert "14 actions" in (built.root / "data/report/findings.html").read_text()
    assert not (built.root / "data/report/people.html").exists()


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        (
            "tables/bad.sql",
            "SELECT 1,\n  scor\nFROM ref('runs')",
            'tables/bad.sql:2: Binder Error: Referenced column "scor"',
        ),
        ("tables/bad.sql", "\n\nSELECT FROM FROM", "tables/bad.sql:3: Parser Error"),
        ("tables/bad.sql", "SELECT *\nFROM ref('rusn')", "tables/bad.sql:2: there is no published table rusn"),
        ("tables/bad.sql", "SELECT '--' FROM ref('rusn')", "tables/bad.sql:1: there is no published table rusn"),
        ("tables/bad.sql", "FROM ref('bad')", "bad → bad"),
        ("tables/bad.sql", "DROP VIEW runs", "expected one SELECT"),
        ("tables/bad.sql", "FROM 'labels.csv'", "tables/bad.sql:1: it reads labels.csv, and a change to that"),
        ("checks/bad.sql", "FROM read_text('tables/../params.yaml')", "Put the file in a folder under `extend`"),
        ("tables/runs.sql", "SELECT 1", "needs a name of its own"),
        ("checks/bad.sql", "SELECT 1 AS message", "`recording_hash` or `scorecard_id`"),
    ],
)
def test_a_mistake_is_named_and_the_last_good_tables_stay(built, name, text, words):
    before, file = built.digests(), built.root / name
    file.write_text(text)
    try:
        assert words in cli("stage", "tables", cwd=built.root, status=1).stderr
    finally:
        file.unlink()
    assert built.digests() == before


@pytest.mark.parametrize(("name", "more"), [("checks/too-long.sql", "\n"), ("tables/labels.csv", "bb01,hard\n")])
def test_the_tables_stage_sees_a_change_to_their_files(built, name, more):
    code = built.root / "data/params/tables.sha256"
    before = code.read_text()
    (built.root / name).write_text((built.root / name).read_text() + more)
    built.build()
    assert code.read_text() != before
    assert len(built.rows("FROM labels")) == (built.root / "tables/labels.csv").read_text().count("\n") - 1


def test_a_teams_findings_are_held_to_the_tables_model(tmp_path):
    project = scripted_project(tmp_path)
    (check := project.root / "checks/odd.sql").parent.mkdir()
    project.params(extend={"checks": "checks"})
    check.write_text("SELECT scorecard_id, game_id AS message FROM ref('game_scores')")
    project.build()
    assert project.rows("SELECT message, occurrences FROM findings WHERE code = 'odd'") == [
        ("scorecard first: aa01-v1; scorecard first: bb01-v1", 2)
    ]
    check.write_text("SELECT recording_hash, 0 AS line, 'odd' AS message FROM ref('runs')")
    assert "checks/odd.sql: `line` counts from 1" in cli("stage", "tables", cwd=project.root, status=1).stderr
