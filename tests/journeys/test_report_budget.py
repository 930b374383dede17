"""Which runs get a viewer, and what a second report rewrites."""

import re
import shlex
import shutil

import pytest

from scripted import Play
from support import GAMES, NEW, OLD, cli, column, edited_json, load_whole, record, winning, write_lines


def files_of(site):
    return {str(file.relative_to(site)): file for file in site.rglob("*") if file.is_file()}


def contents(site):
    return {name: file.read_bytes() for name, file in files_of(site).items()}


def viewers(site):
    return {file.stem for file in site.glob("runs/*")}


@pytest.fixture(scope="module")
def plays(tmp_path_factory):
    """Four runs, and their ids from the lowest score up."""
    folder = tmp_path_factory.mktemp("my plays")
    record(folder, *(winning(levels) for levels in (3, 1, 4, 2)))
    return folder, column(load_whole(folder), "SELECT left(recording_hash, 16) || '-1' FROM runs ORDER BY score")


def test_the_runs_that_lost_most_fill_the_budget_whatever_the_folder_held(plays, tmp_path, monkeypatch):
    folder, ids = plays
    monkeypatch.chdir("/")  # The site's command has whole paths only below the working directory.
    report, site, fresh = ("report", folder, "--environments", GAMES, "--output"), tmp_path / "a", tmp_path / "b"
    assert "4 of 4 recorded plays have a viewer" in cli(*report, site).stderr
    assert viewers(site) == set(ids)

    whole = contents(site)
    budget = sum(map(len, whole.values())) - len(whole[f"runs/{ids[-1]}.html"]) - 100
    for output in (site, fresh):
        cli(*report, output, "--megabytes", budget / 1e6)
    assert viewers(site) == set(ids[:2])
    assert sum(map(len, contents(site).values())) <= budget
    assert contents(site) == contents(fresh)
    assert "2 of 4 recorded plays have a viewer" in (site / "index.html").read_text()

    command = re.search('"command":"(.*?)"', (site / "assets/site.js").read_text())[1]
    cli(*shlex.split(command)[1:], "--output", site, "--viewers", 1, "--run", ids[-1])
    assert viewers(site) == {ids[0], ids[-1]}


def test_a_second_report_rewrites_only_what_changed(plays, tmp_path):
    folder, games = shutil.copytree(plays[0], tmp_path / "plays"), shutil.copytree(GAMES, tmp_path / "games")
    site = tmp_path / "site"

    def rewritten():
        before = {name: (file.stat().st_ino, file.stat().st_mtime_ns) for name, file in files_of(site).items()}
        cli("report", folder, "--environments", games, "--output", site)
        after = {name: (file.stat().st_ino, file.stat().st_mtime_ns) for name, file in files_of(site).items()}
        return {name for name in after if after[name] != before.get(name)}

    rewritten()
    with edited_json(games.joinpath(*NEW.split("-"), "metadata.json")) as metadata:
        metadata["baseline_actions"][0] = 2
    record(folder, winning(1) * 2)
    changed = rewritten()
    assert {name for name in changed if name.startswith("runs/")} == {
        f"runs/{run}.html" for run in viewers(site) - set(plays[1])
    }
    assert {"index.html", f"games/{NEW}.js", "trend.csv"} <= changed
    assert [name for name in changed if name.startswith("games/") and NEW not in name] == []


def test_after_each_change_the_lists_of_runs_are_those_of_a_fresh_report(plays, tmp_path):
    folder, site = shutil.copytree(plays[0], tmp_path / "plays"), tmp_path / "site"
    record(folder, winning(1, OLD), game_id=OLD)
    options = []

    def report(output):
        cli("report", folder, "--environments", GAMES, "--viewers", 0, "--output", output, *options)
        return {name: content for name, content in contents(output).items() if re.fullmatch(r"games/.*\.js", name)}

    before = report(site)
    changes = [
        lambda: write_lines(folder / "names-no-game.jsonl", Play(1).lines("duck")),
        lambda: record(folder, winning(2) * 2),
        lambda: options.extend(["--agent", "ann"]),
        lambda: options.extend(["--budget", 1]),
    ]
    for number, change in enumerate(changes):
        change()
        after = report(site)
        assert before != after == report(tmp_path / str(number)), number
        before = after
    assert after["games/_unknown.js"].count(b'"agent":"ann"') == 1


def test_an_edited_list_of_runs_is_not_passed_off_as_the_report_s(plays, tmp_path):
    report, script = ("report", plays[0], "--environments", GAMES, "--output", tmp_path), tmp_path / f"games/{NEW}.js"
    cli(*report)
    written = script.read_bytes()
    script.write_bytes(written.replace(b'"score":"', b'"score":"1'))
    assert script.name in cli(*report, status=2).stderr
    cli(*report, "--force")
    assert script.read_bytes() == written


def test_bad_requests_harm_nothing(plays, tmp_path):
    (tmp_path / "notes.txt").touch()
    report = "report", plays[0], "--output"
    assert "not empty" in cli(*report, tmp_path, status=2).stderr
    assert "no recorded play has the id 12-1" in cli(*report, tmp_path / "site", "--run", "12-1", status=2).stderr
    assert "above 0" in cli(*report, tmp_path / "site", "--megabytes", 0, status=2).stderr
    assert list(files_of(tmp_path)) == ["notes.txt"]
