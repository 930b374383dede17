import pytest

from scripted import Result, write_games


@pytest.fixture
def runs(tmp_path):
    return tmp_path / "runs"


@pytest.fixture
def games(tmp_path):
    return write_games(tmp_path / "games")


@pytest.fixture
def result(games, runs):
    return lambda *paths, **options: Result(*paths or [runs], games=games, **options)
