"""What a bundle takes out of a file."""

import json

import pytest

from arcledger.analysis.bundles.redaction import Redactor
from arcledger.formats.inputs import Input, Opener
from arcledger.runtime.personal import public_document
from support import UP, read_lines, record, write_lines
from writers import as_writer

THOUGHT = "the lava is on the left"


def redacted(file, kind="recording", *, thoughts=False):
    item = Input(kind, "a", file.name, str(file), 0)
    with Opener() as opener:
        return b"".join(Redactor(keeps_thoughts=thoughts).content(item, opener)).decode()


@pytest.mark.parametrize("writer", ["server", "benchmarking", "duck"])
def test_only_what_scoring_needs_is_left_of_a_line(tmp_path, writer):
    (file,), card = record(tmp_path, [UP], reasoning={"why": THOUGHT})
    own = {"type": "analysis", "action_num": 1, "transcript": THOUGHT}, {"data": {"assistant": THOUGHT, "x": [THOUGHT]}}
    write_lines(file, [*own, *as_writer(writer, read_lines(file), card)])
    with file.open("a") as end:
        end.write(f'{{"data": {{"reasoning": "{THOUGHT}')
    text = redacted(file)
    assert THOUGHT not in text
    assert "card-secret" not in text
    assert "NOT_FINISHED" in text
    assert text.count("\n") == file.read_text().count("\n")


def test_a_file_with_nothing_to_hide_keeps_its_bytes(tmp_path):
    (file,), _ = record(tmp_path, [UP])
    assert redacted(file) == file.read_text()


def test_kept_thoughts_lose_their_secrets(tmp_path, monkeypatch):
    monkeypatch.setenv("ARC_API_KEY", key := "Zq7" * 8)
    said = f"{THOUGHT} {key} /home/ada/notes"
    (file,), card = record(tmp_path, [UP], reasoning={"why": said, "key": "NOT_FINISHED"}, frames=False)
    write_lines(file, as_writer("server", read_lines(file), card))
    step = json.loads(redacted(file, thoughts=True).splitlines()[1])["data"]
    assert (step["action_input"]["reasoning"], step["state"]) == (
        {"why": f"{THOUGHT} … …", "key": "NOT_FINISHED"},
        "NOT_FINISHED",
    )


def test_a_card_keeps_its_labels_and_not_its_prompts(tmp_path):
    card = {
        "tags": ["v7"],
        "user_id": "ada",
        "opaque": {"model": "org/model", "prompt": THOUGHT * 10, "/home/ada/x": 1},
    }
    public = json.loads(redacted(write_lines(tmp_path / "scorecard.json", [card]), "scorecard"))
    assert public["opaque"].pop("prompt").startswith("withheld ")
    assert public == {"tags": ["v7"], "user_id": None, "opaque": {"model": "org/model", "…": 1}}


@pytest.mark.parametrize("wrap", [list, json.dumps, repr, " ".join, lambda each: json.dumps(json.dumps(each))])
@pytest.mark.parametrize("user", ["ada", "CORP\\ada"])
def test_a_users_name_leaves_a_command_however_it_is_written(tmp_path, wrap, user):
    def card(name):
        return {"opaque": {"argv": wrap(["run.py", "--user", name, "--passes", "3"])}}

    public = json.loads(redacted(write_lines(tmp_path / "scorecard.json", [card(user)]), "scorecard"))
    assert json.dumps(public) == json.dumps(card("NAME")).replace("NAME", "\\u2026")
    assert public_document(card(user)) == public
