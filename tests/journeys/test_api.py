"""Pulling over HTTP, on loopback."""

import json
import shutil
import threading
import time
from collections import Counter
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from arc_agi.server import create_app
from werkzeug.serving import make_server

from arcledger.read.inputs import zstd
from arcledger.runtime.memo import Memo
from arcledger.sources.http import FetchError, RateLimit
from make_demo import open_arcade
from support import GAMES, NEW, OLD, read_lines, record, wait_for, winning

KEY = "key-0123456789-never-stored"
METADATA = json.loads(GAMES.joinpath(*NEW.split("-"), "metadata.json").read_text())
SOURCE = GAMES.joinpath(*NEW.split("-"), "gt01.py").read_bytes()


@contextmanager
def serving(server):
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_address[1]}"
    finally:
        server.shutdown()


class Site(ThreadingHTTPServer):
    """Answers each path from `routes`, after playing that path's `faults` in order."""

    def __init__(self, routes):
        super().__init__(("127.0.0.1", 0), Handler)
        self.routes, self.faults, self.requests = routes, {}, []

    def take_counts(self):
        counts, self.requests = Counter(path for path, *_ in self.requests), []
        return counts


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        site = self.server
        site.requests.append((self.path, dict(self.headers), time.monotonic()))
        fault = site.faults[self.path].pop(0) if site.faults.get(self.path) else None
        reply = site.routes.get(self.path)
        body = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        if fault == "stall":
            time.sleep(4)
            return
        is_redirect = isinstance(reply, str)
        self.send_response(fault if isinstance(fault, int) else 404 if reply is None else 302 if is_redirect else 200)
        headers = {"Content-Length": len(body), "Set-Cookie": "AWSALB=sticky; Path=/"}
        for name, value in (
            headers | ({"Retry-After": 1} if fault == 429 else {}) | ({"Location": reply} if is_redirect else {})
        ).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if fault == "cut" else body)


def api_params(url, **more):
    return {"enabled": True, "url": url, "timeout": 2, "retry_delays": [0.05, 0.1], **more}


def everything_written(*folders):
    files = [file for folder in folders for file in folder.rglob("*") if file.is_file()]
    return b"".join(
        zstd.decompress(file.read_bytes()) if file.suffix == ".zst" else file.read_bytes() for file in files
    )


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
            f"/api/scorecard/{card.card_id}": card.model_dump(mode="json") | private,
            f"/api/sessions/{guids[3]}": replay_card.model_dump(mode="json"),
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
        project = new_project(environments=None, api=api, validate={"replay": True})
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
            assert headers.get("X-API-Key") == (None if "/recordings/" in path else KEY)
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
        project = new_project(environments=tmp_path / "games", api=api_params(url, scorecards=[session["card_id"]]))
        output = project.repro("tables", env={"ARC_API_KEY": KEY})
        assert f"the source of {NEW}: HTTP 404" in output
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
        project = new_project(f"{url}/plays.tar.gz?token=url-secret")
        project.repro("tables")
        assert "Starting Prefect" not in project.repro("tables")
    assert len(site.requests) == 1
    assert project.rows("SELECT agent, score FROM runs ORDER BY 2") == [("plays", 10), ("plays", 30)]
    assert b"url-secret" not in everything_written(project.root / "data")


def test_a_rate_limit_waits_briefly_or_defers_and_spans_runs(tmp_path, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    monkeypatch.setattr(time, "time", lambda: 1000.0)
    by_minute = RateLimit("requests", 600, 60)
    for _ in range(601):
        by_minute.wait()
    assert waits == [0] * 600 + [60]

    def next_run():
        return RateLimit("recordings", 120, 3600, Memo(tmp_path / "rates", dict[str, list[float]]))

    for _ in range(120):
        next_run().wait()
    with pytest.raises(FetchError, match="60 minutes"):
        next_run().wait()
