"""Packing a result, and catching each way of tampering with it."""

import hashlib
import json
import os
import shutil
import warnings
import zipfile

import pytest

from scripted import A, B, C, Play, write_games
from support import GAMES, NEW, UP, cli, cli_rows, edited_json, read_lines, record, rewrite, winning, write_lines

KEY, USER, THOUGHT = "k3y-0f-the-team-Zq7Zq7Zq7Zq7", "ada.lovelace", "the lava is on the left"


@pytest.fixture(scope="module")
def agent(tmp_path_factory):
    """Two passes. The first has a card with a run that was not recorded, and the second a corrupt file."""
    folder = tmp_path_factory.mktemp("private") / "v7"
    reasoning = {"thought": f"{THOUGHT}, says {folder}/notes.txt, with {KEY}", "key": "ACTION4"}
    (file, lost), card = record(folder, winning(2), winning(1), reasoning=reasoning)
    lost.unlink()
    document = card.model_dump(mode="json") | {"api_key": KEY, "user_name": USER, "opaque": {"log": f"{folder}/a.log"}}
    (file.parent / "scorecard.json").write_text(json.dumps(document))
    (_, corrupt), _ = record(folder, [UP, *winning(1)], winning(1), frames=False)
    corrupt.write_text(f"{KEY}\n")
    return folder


@pytest.fixture(scope="module")
def bundle(agent):
    cli("bundle", agent, "--environments", GAMES, "--output", output := agent.with_name("v7.zip"))
    return output


def members(bundle):
    with zipfile.ZipFile(bundle) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def repacked(files, target, *, rehash=False):
    if rehash:
        manifest = json.loads(files["manifest.json"])
        listed = {name: text for name, text in files.items() if name != "manifest.json"}
        manifest["files"] = {n: {"sha256": hashlib.sha256(t).hexdigest(), "bytes": len(t)} for n, t in listed.items()}
        files["manifest.json"] = json.dumps(manifest)
    with zipfile.ZipFile(target, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return target


def errors(bundle, *options):
    return [
        (r["subject"], r["message"]) for r in cli_rows("verify", bundle, *options, status=1) if r["status"] == "error"
    ]


def framed_recording(files):
    return next(name for name, text in files.items() if b'"frame"' in text)


def test_a_bundle_verifies_and_says_what_it_rests_on(bundle, tmp_path):
    shutil.copy(bundle, tmp_path / "download")
    said = {(row["status"], row["check"]): row["message"] for row in cli_rows("verify", "download", cwd=tmp_path)}
    assert said["ok", "score"].startswith("v7 scores 20.000 to 65.000 over 2 scorecards and 1 game")
    assert said["ok", "score"].endswith("takes 1 play from a card alone and has 1 rejected recording.")
    assert "None is published" in said["warning", "baseline"]
    assert said["warning", "games"] == "None of the 25 public games was played."
    assert said["warning", "card-alone"].endswith(f"1 play of {NEW}.")
    assert f"of {NEW} was rejected" in said["warning", "rejected"]


def test_the_same_result_gives_the_same_bytes_anywhere(agent, bundle, tmp_path):
    for file in shutil.copytree(agent, tmp_path / "v7").rglob("*"):
        os.utime(file, (10**9, 10**9))
    cli("bundle", "v7", "v7", "--environments", GAMES, "--output", "again.zip", cwd=tmp_path)
    assert (tmp_path / "again.zip").read_bytes() == bundle.read_bytes()


def test_thoughts_and_sources_are_asked_for_and_secrets_never_given(agent, bundle, tmp_path):
    cli("bundle", agent, "--environments", GAMES, "--output", full := tmp_path / "full.zip", "--thoughts", "--sources")
    for each, is_full in ((bundle, False), (full, True)):
        files = members(each)
        text = str(files)
        assert not [private for private in (KEY, USER, str(agent.parent), str(GAMES)) if private in text]
        assert (THOUGHT in text, any(name.endswith(".py") for name in files)) == (is_full, is_full)
    assert "The engine reproduced 2 recordings." in cli("verify", full, "--replay", "--trust-sources").stdout


@pytest.mark.parametrize("fault", ["missing", "extra", "changed", "twice"])
def test_a_file_that_was_tampered_with_is_named(bundle, tmp_path, fault):
    files = members(bundle)
    name = framed_recording(files)
    if fault == "missing":
        del files[name]
    elif fault == "extra":
        files[name := "../notes.txt"] = b"hello"
    elif fault == "changed":
        files[name] = files[name].replace(b"ACTION4", b"ACTION3", 1)
    target = repacked(files, tmp_path / "t.zip")
    if fault == "twice":
        with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(target, "a") as archive:
            archive.writestr(name, files[name])
    ((subject, message),) = errors(target)
    assert subject == name
    assert fault.replace("twice", "extra") in message


def test_a_raised_claim_is_caught(bundle, tmp_path):
    files = members(bundle)
    manifest = json.loads(files["manifest.json"])
    manifest["claim"]["score"] += 1
    manifest["claim"]["scorecards"][0]["games"][0]["actions"] += 1
    files["manifest.json"] = json.dumps(manifest)
    mean, actions = errors(repacked(files, tmp_path / "t.zip"))
    assert mean == ("v7", "The claim for the mean score is 21.000, and the files give 20.000.")
    assert f"actions of {NEW}" in actions[1]


def test_new_hashes_do_not_hide_a_changed_baseline(bundle, tmp_path):
    files = members(bundle)
    name = next(name for name in files if name.endswith("metadata.json"))
    files[name] = json.dumps(json.loads(files[name]) | {"baseline_actions": [1] * 4}).encode()
    assert any("baseline_hash" in message for _, message in errors(repacked(files, tmp_path / "t.zip", rehash=True)))


def test_only_the_engine_catches_a_forged_action(bundle, tmp_path):
    files = members(bundle)
    name = framed_recording(files)
    files[name] = files[name].replace(b"ACTION4", b"ACTION3", 1)
    forged = repacked(files, tmp_path / "t.zip", rehash=True)
    ((subject, message),) = errors(forged, "--replay", "--environments", GAMES)
    assert (subject.partition(":")[0], message.partition(":")[0]) == (name, "replay-mismatch")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (None, "is missing"),
        ({"format": 4}, "Upgrade"),
        ({"scoring": {"rules": "mine"}}, "damaged"),
        ({"files": {"recordings/../../x.jsonl": {"sha256": "", "bytes": 0}}}, "no path"),
    ],
)
def test_a_bad_manifest_is_explained(bundle, tmp_path, change, words):
    files = members(bundle)
    manifest = json.loads(files.pop("manifest.json"))
    files |= {"manifest.json": json.dumps(manifest | change)} if change else {}
    ((subject, message),) = errors(repacked(files, tmp_path / "t.zip"))
    assert subject == "manifest.json"
    assert words in message


def test_wrong_arguments_are_explained(bundle, tmp_path):
    (cut := tmp_path / "cut.zip").write_bytes(bundle.read_bytes()[:500])
    assert "damaged" in errors(cut)[0][1]
    assert "does not exist" in cli("verify", tmp_path / "none.zip", status=2).stderr
    assert "in no ledger" in cli("verify", cwd=tmp_path, status=2).stderr
    assert "ends in .zip" in cli("bundle", "v7", "--output", "v7.tar", status=2).stderr


def test_two_agents_in_one_folder_are_not_bundled_as_their_best(tmp_path):
    for name, levels in (("one", 1), ("two", 2)):
        (file,), card = record(tmp_path / "raw", winning(levels), frames=False)
        write_lines(tmp_path / f"both/{NEW}.{name}.{card.card_id}.recording.jsonl", read_lines(file))
    options = "--environments", GAMES, "--output", "out.zip"
    assert "both has one, two" in cli("bundle", "both", *options, cwd=tmp_path, status=2).stderr
    assert "one scores 10.000" in cli("bundle", "one", "both", *options, cwd=tmp_path).stderr
    assert "mine scores 20.000" in cli("bundle", "raw", "--agent", "mine", *options, cwd=tmp_path).stderr


def test_a_baseline_that_is_not_the_published_one_is_reported(tmp_path):
    (file,), _ = record(tmp_path / "a", winning(1), frames=False)
    rewrite(file, lambda lines: [line["data"].update(game_id="ls20-9607627b", win_levels=7) for line in lines])
    file.rename(file.with_name("play.jsonl"))
    metadata = shutil.copy(GAMES / "gt01/c0ffee02/metadata.json", tmp_path / "a")
    with edited_json(tmp_path / metadata) as game:
        game.update(game_id="ls20-9607627b", baseline_actions=[999] * 7)
    cli("bundle", "a", "--environments", "a", "--budget", 5, "--output", "a.zip", cwd=tmp_path)
    said = cli("verify", tmp_path / "a.zip").stdout
    assert "999] differs from the published [22, " in said
    assert "Not played, of the 25 public games: ar25, " in said
    assert "ls20" not in said.partition("Not played")[2].splitlines()[0]
    assert "a budget of 5" in said


@pytest.mark.sampled
@pytest.mark.parametrize("writer", ["toolkit", "server", "agents-2026", "duck"])
@pytest.mark.parametrize("harm", [lambda text: text.replace("\n{", "\n", 1), lambda _: ""], ids=["damaged", "empty"])
def test_a_lost_game_that_cannot_be_read_counts_in_the_claim(tmp_path, writer, harm):
    runs, games = tmp_path / "runs", write_games(tmp_path / "games")
    *_, lost = [Play(levels, game, after=9).save(runs, writer) for levels, game in ((4, A), (4, B), (0, C))]
    lost.write_text(harm(lost.read_text()))
    cli("bundle", runs, "--environments", games, "--output", bundle := tmp_path / "bundle.zip")
    claim = json.loads(zipfile.ZipFile(bundle).read("manifest.json"))["claim"]
    assert (claim["score"], claim["score_ceiling"]) == (pytest.approx(200 / 3), 100)
    assert "scores 66.667 to 100.000" in cli("verify", bundle).stdout
