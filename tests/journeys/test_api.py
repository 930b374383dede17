"""Pulling over HTTP, on loopback."""

import shutil

import httpx
from arc_agi.server import create_app
from werkzeug.serving import make_server

from make_demo import open_arcade
from standin import KEY, METADATA, SOURCE, Site, api_params, everything_written, serving
from support import GAMES, NEW, OLD, read_lines, record, wait_for, winning


def test_a_rough_day_at_the_api(tmp_path, new_project, prefect_server):
    files, card = record(tmp_path / "played", winning(1), winning(2), winning(3), frames=False)
    (replay,), replay_card = record(tmp_path / "played", winning(), frames=False)
    guids = [read_lines(file)[0]["data"]["guid"] for file in (*files, replay)]
    cut, limited, broken, replayed = (f"/api/recordings/{NEW}/{guid}" for guid in guids)
    private = {"api_key": KEY, "opaque": {"note": f"made with {KEY}"}, "user_name": "name-secret"}
    elsewhere = Site({"/source": SOURCE})
    site = Site(
        {
            "/api/games/anonkey": {"api_key": KEY},
            "/api/games": [{"game_id": NEW}, {"game_id": "../../../escape-1", "tags": [], "baseline_actions": [1]}, 7],
            "/api/games/gt01": METADATA,
            f"/api/v3/scorecards/{card.card_id}": card.model_dump(mode="json") | private,
            f"/api/sessions/{guids[3]}": replay_card.model_dump(mode="json") | {"last_update": "2026-04-01T00:00:00Z"},
            **{
                path: file.read_bytes()
                for path, file in zip((cut, limited, broken, replayed), (*files, replay), strict=True)
            },
        }
    )
    site.faults = {
        "/api/games": [500],
        "/api/games/gt01": ["stall"],
        "/api/scorecard/forbidden": [401] * 9,
        cut: ["cut"],
        limited: [429],
        broken: [500] * 3,
    }
    with serving(site) as url, serving(elsewhere) as other_url:
        site.routes[f"/api/games/{NEW}/source"] = f"{other_url}/source"
        api = api_params(url, scorecards=["forbidden", card.card_id], replays=[guids[3]])
        project = new_project(environments=None, api=api, validate={"replay": True}, on_server=True)
        output = project.repro("tables")
        assert "scorecard forbidden: HTTP 401 Unauthorized; check ARC_API_KEY" in output
        assert f"{guids[2]}: HTTP 500" in output
        assert "game 3 of the list" in output
        results = "SELECT levels_completed, is_recorded, is_verified, score FROM runs ORDER BY 1"
        assert project.rows(results) == [
            (1, True, True, 10),
            (2, True, True, 30),
            (3, False, None, 60),
            (4, True, True, 100),
        ]
        assert not list(tmp_path.rglob("escape*"))

        for path, headers, _ in site.requests[1:]:
            assert headers["Cookie"] == "AWSALB=sticky"
            assert headers.get("X-API-Key") == (None if "/recordings/" in path or "/v3/" in path else KEY)
        assert "X-API-Key" not in elsewhere.requests[0][1]
        refused, retried = (moment for path, _, moment in site.requests if path == limited)
        assert retried - refused >= 1  # As Retry-After asks.
        tries = site.take_counts()
        assert [tries[path] for path in ("/api/scorecard/forbidden", cut, limited, broken, replayed)] == [1, 2, 2, 3, 1]

        site.routes["/api/games/gt01"] = METADATA | {"baseline_actions": []}
        project.set(score={"baselines": "local"})
        output += project.repro("tables", env={"ARC_API_KEY": KEY})
        assert project.rows(results)[2] == (3, True, True, 60)
        assert {path for path in site.take_counts() if "escape" not in path} == {
            "/api/games",
            "/api/games/gt01",
            "/api/scorecard/forbidden",
            "/api/v3/scorecards/forbidden",
            broken,
        }

    named_broken = {"name": {"any_": [broken]}, "state": {"type": {"any_": ["COMPLETED"]}}}
    flows = httpx.post(f"{prefect_server[0]}/flows/filter").json()
    assert {"pull_environments", "pull_recordings"} <= {flow["name"] for flow in flows}
    wait_for(lambda: httpx.post(f"{prefect_server[0]}/task_runs/filter", json={"task_runs": named_broken}).json())
    written = everything_written(project.root, prefect_server[1]) + output.encode()
    assert b"/api/games/anonkey" in written  # The search does reach Prefect's records.
    assert KEY.encode() not in written
    assert b"name-secret" not in written


def test_the_toolkits_own_server(tmp_path, new_project):
    app, _ = create_app(open_arcade(GAMES, tmp_path / "served"))
    with serving(make_server("127.0.0.1", 0, app, threaded=True)) as url:
        player = httpx.Client(base_url=url, headers={"X-API-Key": KEY})
        session = {"game_id": NEW, **player.post("/api/scorecard/open", json={}).json()}
        session["guid"] = player.post("/api/cmd/RESET", json=session).json()["guid"]
        for action, data in winning(2):
            player.post(f"/api/cmd/ACTION{action}", json=session | data).raise_for_status()
        shutil.copytree(GAMES.joinpath(*NEW.split("-")), tmp_path / "games")
        project = new_project(
            environments=tmp_path / "games", api=api_params(url, scorecards=[session["card_id"]]), on_server=True
        )
        output = project.repro("tables", env={"ARC_API_KEY": KEY})
        assert "Not pulled: the source" not in output  # It has no such route, which is ordinary.
        games = "SELECT game_id, baseline_actions FROM games WHERE game = 'gt01'"
        assert project.rows(games) == [(OLD, None), (NEW, METADATA["baseline_actions"])]
        assert project.rows("SELECT official_score, recounted_score FROM reconciliation") == [(30, 30)]

        again = project.repro("tables")  # With no key, which this server does not hand out.
        assert "anonymous key" not in again
        assert "Stage 'validate' didn't change" in again


def test_a_source_that_is_a_url_is_fetched_once(tmp_path, new_project):
    record(tmp_path / "played", winning(1), winning(2))
    archive = shutil.make_archive(tmp_path / "plays", "gztar", tmp_path / "played")
    site = Site({"/plays.tar.gz?token=url-secret": (tmp_path / archive).read_bytes()})
    with serving(site) as url:
        project = new_project(f"{url}/plays.tar.gz?token=url-secret", on_server=True)
        project.repro("tables")
        assert "Starting Prefect" not in project.repro("tables")
    assert len(site.requests) == 1
    assert project.rows("SELECT agent, score FROM runs ORDER BY 2") == [("plays", 10), ("plays", 30)]
    assert b"url-secret" not in everything_written(project.root / "data")


def test_a_refused_key_fails_the_flows_and_the_stage(tmp_path, new_project, prefect_server):
    record(tmp_path / "plays", winning(1), frames=False)
    site = Site({})
    site.faults = {path: [401] * 9 for path in ("/api/games", "/api/scorecard/mine", "/api/v3/scorecards/mine")}
    with serving(site) as url:
        project = new_project(tmp_path / "plays", api=api_params(url, scorecards=["mine"]), on_server=True)
        (project.root / ".env").write_text(f"ARC_API_KEY={KEY}\n")
        failed = project.run("arcledger", "stage", "pull", status=1)
    assert "api could not be pulled at all" in failed.stderr
    assert site.requests[0][1]["X-API-Key"] == KEY
    assert '"source":"plays"' in (project.root / "data/raw/index.jsonl").read_text()

    def ask(route, **query):
        return httpx.post(f"{prefect_server[0]}/{route}/filter", json=query).json()

    runs = {run["name"]: run for run in ask("flow_runs") if run["parameters"].get("root") == str(project.root)}
    assert {name: run["state_type"] for name, run in runs.items()} == {"games": "FAILED", "recordings": "FAILED"}
    assert "HTTP 401" in runs["games"]["state"]["message"]
    of_recordings = {"flow_run_id": {"any_": [runs["recordings"]["id"]]}}
    assert "Pulled 1 file from plays." in [log["message"] for log in ask("logs", logs=of_recordings)]
    (summary,) = ask("artifacts", artifacts=of_recordings | {"type": {"any_": ["markdown"]}})
    assert "HTTP 401" in summary["data"]
    assert "Files pulled: 1" in summary["data"]


def test_the_flows_can_be_called_from_a_users_own_code(tmp_path, new_project):
    for name in ("first", "second"):
        record(tmp_path / name, winning(1), frames=False)
    project = new_project(tmp_path / "first", tmp_path / "second", on_server=True)
    code = "from arcledger.flows.pull import pull_recordings; print(pull_recordings('.', sources=['second']))"
    assert project.run("python", "-c", code, env={"PREFECT_HOME": str(tmp_path / "home")}).stdout == "1\n"
    assert '"first"' not in (project.root / "data/raw/index.jsonl").read_text()
