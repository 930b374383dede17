import pytest

from scripted import Result, write_games


@pytest.fixture
def runs(tmp_path):
    return tmp_path / "runs"


@pytest.fixture
def result(tmp_path, runs):
    games = write_games(tmp_path / "games")
    return lambda *paths, **options: Result(*paths or [runs], games=games, **options)
