"""Which routes are asked, and how often. The journeys add Prefect, retries and the toolkit's own server."""

from contextlib import closing

import pytest

from arcledger.project.folders import Project
from arcledger.sources.api_client import ApiClient
from arcledger.sources.api_pull import ApiPull
from projects import QuickProject
from standin import KEY, METADATA, Site, api_params, serving
from support import NEW, read_lines, record, winning

OPEN, CLOSED = "/api/scorecard/mine", "/api/v3/scorecards/mine"


class Play:
    """One session, as the API would give it after some levels."""

    def __init__(self, folder, levels):
        (file,), card = record(folder, winning(levels), frames=False)
        guid = read_lines(file)[0]["data"]["guid"]
        self.recording = file.read_bytes().replace(guid.encode(), b"guid")
        self.card = card.model_dump(mode="json") | {"card_id": "mine"}
        self.card["environments"][0]["runs"][0]["guid"] = "guid"


RECORDING, SESSION = f"/api/recordings/{NEW}/guid", "/api/sessions/guid"


@pytest.fixture(scope="module")
def plays(tmp_path_factory):
    return [Play(tmp_path_factory.mktemp("play"), levels) for levels in (1, 2)]


@pytest.fixture
def site():
    site = Site({})
    with serving(site) as site.url:
        yield site


def project_of(folder, site, **api):
    return QuickProject.make(folder / "project", api=api_params(site.url, **api), environments=[])


def pull(quick, part="plays"):
    project = Project(quick.root)
    with closing(ApiClient(project, lambda _, attempt: attempt())) as client:
        return getattr(ApiPull(client, project.params.api, quick.store), part)()


def stored_size(project):
    return sum(item.size for item in project.origin.inputs if item.kind == "recording")


def test_a_card_is_fetched_until_it_closes_and_its_recording_whenever_it_moves(tmp_path, site, plays):
    early, late = plays
    project = project_of(tmp_path, site, scorecards=["mine"])

    def requests_with(routes):
        site.routes = routes
        assert pull(project).failures == []
        return set(site.take_counts()) - {"/api/games/anonkey", SESSION}

    assert requests_with({OPEN: early.card, RECORDING: early.recording}) == {OPEN, RECORDING}
    assert requests_with({OPEN: early.card}) == {OPEN}
    assert requests_with({OPEN: late.card, RECORDING: early.recording}) == {OPEN, RECORDING}
    assert requests_with({OPEN: late.card, RECORDING: late.recording}) == {OPEN, RECORDING}  # It had lagged.
    assert stored_size(project) == len(late.recording)
    assert requests_with({}) == {OPEN, CLOSED}  # As the toolkit's server answers for a closed card.
    assert requests_with({CLOSED: late.card, RECORDING: late.recording}) == {OPEN, CLOSED, RECORDING}
    assert requests_with({}) == set()
    assert [each.kind for each in project.origin.pulls()].count("recording") == 2


def test_an_empty_download_is_not_kept(tmp_path, site, plays):
    project = project_of(tmp_path, site, scorecards=["mine"])
    site.routes = {CLOSED: plays[0].card, RECORDING: b""}
    outcome = pull(project)
    assert "the reply is empty" in outcome.failures[0]
    assert not outcome.is_failed
    assert project.paths() == []
    site.routes[RECORDING] = plays[0].recording
    pull(project)
    assert stored_size(project) == len(plays[0].recording)


@pytest.mark.parametrize("is_card", [True, False])
def test_a_replay_is_fetched_until_its_session_is_long_over(tmp_path, site, plays, is_card):
    project = project_of(tmp_path, site, replays=["guid"])
    for play, last_update in zip(plays, ("2999-01-01T00:00:00Z", "2026-04-01T00:00:00Z"), strict=True):
        session = (play.card if is_card else {"game_id": NEW}) | {"last_update": last_update}
        site.routes = {SESSION: session, RECORDING: play.recording}
        pull(project)
        assert stored_size(project) == len(play.recording)
    site.take_counts()
    pull(project)
    assert set(site.take_counts()) == {"/api/games/anonkey"}


@pytest.mark.parametrize(
    ("asked", "about", "expected"),
    [
        ({"replays": ["guid"]}, {"tags": ["human"]}, (True,)),
        ({"replays": ["guid"]}, {"tags": ["agent"], "model": "model-7"}, (False, "model-7")),
        ({"scorecards": ["mine"]}, {"tags": ["agent"], "model": "model-7"}, (False, "model-7")),
    ],
)
def test_the_session_says_who_played(tmp_path, site, plays, asked, about, expected):
    project = project_of(tmp_path, site, **asked)
    site.routes = {CLOSED: plays[0].card, SESSION: plays[0].card | about, RECORDING: plays[0].recording}
    pull(project)
    project.build()
    ((*who, is_recorded),) = project.rows("SELECT is_human, agent, is_recorded FROM runs")
    assert tuple(who[: len(expected)]) == expected
    assert is_recorded


def test_the_key_comes_from_the_environment_then_from_the_repositorys_dotenv(tmp_path, site, monkeypatch):
    (tmp_path / ".git").mkdir()
    (tmp_path / ".env").write_text(f'export ARC_API_KEY="{KEY}"\n')
    project = project_of(tmp_path, site)
    site.routes = {"/api/games": [METADATA]}
    assert pull(project, "games").failures == []  # A server with no route for sources is ordinary.
    assert {headers["X-API-Key"] for _, headers, _ in site.requests} == {KEY}
    monkeypatch.setenv("ARC_API_KEY", "from-the-environment")
    pull(project, "games")
    assert site.requests[-1][1]["X-API-Key"] == "from-the-environment"


@pytest.mark.parametrize(("published_at", "again"), [("2026-04-01T00:00:00Z", set()), (None, {OPEN})])
def test_a_published_card_is_closed_whichever_route_gave_it(tmp_path, site, plays, published_at, again):
    project = project_of(tmp_path, site, scorecards=["mine"])
    site.routes = {OPEN: plays[0].card | {"published_at": published_at}, RECORDING: plays[0].recording}
    pull(project)
    site.take_counts()
    assert pull(project).notes == []
    assert set(site.take_counts()) - {"/api/games/anonkey", SESSION} == again


@pytest.mark.parametrize(
    ("key", "path", "folder"),
    [
        ("scorecards", "/scorecards/mine/?tab=games#top", "scorecards/mine"),
        ("scorecards", OPEN, "scorecards/mine"),
        ("replays", "/replay/guid?step=4", "replays/guid"),
        ("replays", f"/replay/{NEW}/guid", "replays/guid"),
    ],
)
def test_a_pasted_url_stands_for_its_id(tmp_path, site, plays, key, path, folder):
    project = project_of(tmp_path, site, **{key: [site.url + path]})
    site.routes = {CLOSED: plays[0].card, SESSION: plays[0].card, RECORDING: plays[0].recording}
    assert pull(project).failures == []
    assert project.paths() == [f"{folder}/{NEW}.guid.jsonl"]


def test_a_url_in_the_wrong_list_is_explained(tmp_path, site):
    project = project_of(tmp_path, site, replays=[f"{site.url}/scorecards/mine"])
    assert "/scorecards/mine, which names no replay" in project.pull(status=2)
