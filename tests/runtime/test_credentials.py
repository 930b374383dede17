"""What a credential is, and what a personal detail is."""

import base64
import json
import random
import uuid

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arcledger.runtime.credentials import random_tokens, tokens_in_environment, without_credentials
from arcledger.runtime.personal import public_document, public_text
from secrets_and_puzzles import LEAKS, PUZZLE_THOUGHTS

RANDOM, UUID = "Zq7" * 14, "0b5e55ed-4000-8000-9000-123456789012"
STARTS = "sk-", "sk-ant-api03-", "sk-proj-", "xai-", "hf_", "gsk_", "ghp_", "KGAT_", "ABSK", "nvapi-"
STARTS += "ya29.", "glpat-", "glrt-", "xoxb-", "xoxe.xoxp-", "xapp-", "sk-or-v1-"
TOKENS = [start + RANDOM for start in STARTS]
TOKENS += [
    "AKIA" + "Z7" * 8,
    "ABIA" + "Z7" * 8,
    "ACCA" + "Z7" * 8,
    "A3TX" + "Z7" * 8,
    "AIza" + RANDOM[:35],
    f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}",
]
KINDS = "recording", "log", "scorecard", "config", "metadata"


def blanked(document, kind="config", known=frozenset()):
    return json.loads(without_credentials(json.dumps(document).encode(), kind, known))


@pytest.mark.parametrize(
    "key", ["api_key", "authorization", "aws_secret_access_key", "cookie", "X-API-Key", "ARC_API_KEY_2"]
)
def test_in_a_card_or_settings_the_key_decides_at_any_depth(key):
    document = {"a": [{key: 'hush "hush" \\'}], "text": json.dumps({key: "hush", "b": 1}), key: {"c": ['h"]', "h"]}}
    expected = {"a": [{key: None}], "text": json.dumps({key: None, "b": 1}), key: {"c": ["…", "…"]}}
    assert blanked(document) == blanked(document, "scorecard") == blanked(document, "metadata") == expected
    assert blanked(document | {"cards": {}}, "recording") == expected | {"cards": {}}
    assert blanked({key: 91234567}) == {key: None}


@pytest.mark.parametrize("key", ["key", "llm_key", "azureKey", "db_pwd", "DB_PASS", "HF_TOKEN", "wandb.key_2", "auth"])
def test_a_random_value_goes_under_any_name_that_ends_in_a_word_for_a_credential(key):
    document = {"a": {key: UUID}, "b": {key: "novelty"}, "c": {key: [RANDOM, "novelty"]}}
    expected = {"a": {key: None}, "b": {key: "novelty"}, "c": {key: ["…", "novelty"]}}
    assert blanked(document) == blanked(document, "scorecard") == expected


NAMES = st.sampled_from(
    ["aws_secret_access_key", "api_key", "key", "secrets", "user_id", "note", "api_key_prod", "token"]
)
WORDS = st.sampled_from([*TOKENS, RANDOM, UUID, "hush", "…", "https://ada:", "@host/", " ", "!", '"', "\n", "api_key="])
TEXTS = st.lists(WORDS | st.sampled_from(LEAKS).map(lambda form: form.format(RANDOM)), max_size=4).map("".join)
DOCUMENTS = st.recursive(
    TEXTS | st.integers(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3) | inner.map(json.dumps),
    max_leaves=6,
)


@settings(max_examples=300)
@given(st.dictionaries(NAMES, DOCUMENTS), st.sampled_from(KINDS), st.booleans())
def test_blanking_settles(document, kind, is_ascii):
    once = without_credentials(json.dumps(document, ensure_ascii=is_ascii).encode(), kind)
    assert without_credentials(once, kind) == once
    assert isinstance(json.loads(once), dict)


@given(
    st.dictionaries(
        st.sampled_from(["sort_key", "key", "eos_token", "max_tokens", "a"]),
        st.sampled_from(["novelty", 7, None, ["é"]]),
    ),
    st.sampled_from([None, 1, 4]),
    st.sampled_from([b"", b"\xef\xbb\xbf"]),
)
def test_a_document_with_nothing_to_blank_keeps_its_bytes(document, indent, start):
    text = start + json.dumps(document, indent=indent).replace("\n", "\r\n").encode()
    assert {without_credentials(text, kind) for kind in KINDS} == {text}


def test_what_an_earlier_release_blanked_stays_as_it_is():
    text = '{"aws_secret_access_key": "…", "api_key_backup_secret": "…!x", "url": "https://ada:…@example.org"}'.encode()
    assert without_credentials(text, "config") == text


def test_a_cards_account_goes_and_is_no_token():
    card = {"card_id": "c", "user_name": "ada", "user_id": UUID, "guid": UUID}
    assert blanked(card, "scorecard") == blanked(card, "recording") == card | {"user_name": None, "user_id": None}
    assert blanked(card, "config") == card


@pytest.mark.parametrize("token", TOKENS)
def test_a_token_is_known_by_its_format(token):
    for kind in (*KINDS, "game-source"):
        assert blanked({"thought": f"I use\n{token}, then ACTION1"}, kind) == {"thought": "I use\n…, then ACTION1"}
    for before in ("\x1b[32m", "\x1b[1m", "密钥是"):
        assert blanked([before + token], "recording") == [before + "…"]


@pytest.mark.parametrize("form", LEAKS)
@pytest.mark.parametrize("token", [UUID, RANDOM, "0123456789abcdef" * 2])
def test_a_random_token_goes_after_its_name_and_wherever_else_it_stands(form, token):
    text, expected = (f"{form}\nI see {{0}}".format(each) for each in (token, "…"))
    assert without_credentials(text.encode(), "log").decode() == expected
    assert blanked({"thought": text}, "recording") == {"thought": expected}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("https://ada:hush@example.org/ hush", "https://…@example.org/ hush"),
        ("-----BEGIN RSA PRIVATE KEY-----\nhush+\nhush=\n-----END", "-----BEGIN RSA PRIVATE KEY-----…"),
    ],
)
def test_a_login_and_a_private_key_go_by_their_format(text, expected):
    for kept in (without_credentials(text.encode(), "log").decode(), blanked([text], "recording")[0]):
        assert kept.replace("\n", "").removesuffix("-----END") == expected


def test_only_a_random_value_of_a_variable_is_a_token(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_text(f"ARC_API_KEY_2={UUID}\nLOCAL_API_KEY=not-needed\n")
    values = {"AWS_BEARER_TOKEN_BEDROCK": RANDOM, "OPENAI_API_KEY": "lm-studio", "GIT_COMMIT": "9f86d081884c7d65"}
    for name, value in values.items():
        monkeypatch.setenv(name, value)
    said = [f"{UUID} {RANDOM} lm-studio/qwen3 not-needed 9f86d081884c7d65"]
    assert blanked(said, "recording", tokens_in_environment()) == ["… … lm-studio/qwen3 not-needed 9f86d081884c7d65"]


@pytest.mark.parametrize("line", ["GH_PAT={}", "DATABASE_URL=postgres://ada:{}@example.org/runs"])
def test_a_token_is_learnt_from_any_variable_that_gives_it_away(monkeypatch, tmp_path, line):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_text(line.format(RANDOM))
    assert blanked([f"I see {RANDOM}"], "recording", tokens_in_environment()) == ["I see …"]


@pytest.mark.parametrize(
    "spell", [bytes.hex, base64.b64encode, base64.urlsafe_b64encode, lambda raw: str(uuid.UUID(bytes=raw[:16]))]
)
def test_nearly_every_generated_key_counts_as_random(spell):
    chance = random.Random(0)
    keys = [key.encode() if isinstance(key := spell(chance.randbytes(30)), str) else key for _ in range(5_000)]
    assert len(random_tokens(keys)) >= 4_975


@pytest.mark.parametrize("thought", PUZZLE_THOUGHTS)
def test_a_puzzles_secrets_stay(thought):
    step = {"data": {"guid": UUID, "action_input": {"data": {"card_id": UUID}, "reasoning": thought}}}
    card = {"note": json.dumps(thought).replace('"password"', '"code"')}  # There it could be a setting.
    for kind, document in ("recording", step), ("log", step), ("scorecard", card):
        for text in (json.dumps(document).encode(), json.dumps(document, indent=1).encode()):
            assert without_credentials(text, kind) == text


def test_ordinary_settings_stay():
    settings = {"model": "xai-grok-4-fast-non-reasoning", "sort_key": "v2", "author": "ada", "eos_token": "</s>"}
    settings |= {"checkpoint": "/home/ada/7.pt", "max_tokens": 9, "url": "https://example.org:8000/v1", "api_key": None}
    settings |= {"cost_per_token": 1.2345678901234567e-05, "grid_token": "#", "api_key_env": "OPENAI_API_KEY"}
    settings |= {
        "monkey": UUID,
        "pass": 3,
        "tokenizer_revision": "9f86d081884c7d659a2feaa0c55ad015",
        "signature": RANDOM,
    }
    text = json.dumps(settings, indent=3).encode()
    assert without_credentials(text, "scorecard") == text
    row = f'1,"I found the secret","{UUID}"\n2,the last token,{UUID}\n'.encode()
    assert without_credentials(row, "log") == row


@pytest.mark.parametrize(
    ("text", "public"),
    [
        ("load /home/ada/run/7.pt now", "load … now"),
        ("/home/ada/runs/a.jsonl:5", "…/a.jsonl:5"),
        (r"C:\Users\ada\runs\a.jsonl", "…/a.jsonl"),
        ("C:/Users/ada/runs", "…"),
        (json.dumps("in\n/Users/ada/x or C:\\Users\\ada"), json.dumps("in\n… or …", ensure_ascii=False)),
        ("/Users/Ada Byron/runs/a.jsonl", "…/runs/a.jsonl"),
        ("/usr/bin:/home/ada/bin sqlite:////home/ada/x.db", "…:… sqlite:///…"),
        (r"C:\Users\Ada Byron\runs is it", "… is it"),
        ("ADA@EXAMPLE.ORG: see ada@gpu.example.org:/home/ada/x", "…: see …:…"),
        ("ask ada@example.org --account=ada", "ask … --account=…"),
    ],
)
def test_personal_details_leave_a_text(text, public):
    assert public_text(text, ["/Users/Ada Byron"]) == public


def test_names_and_moves_are_no_personal_details():
    text = "org/Model-27B moves up/down/left, 3/4/5 of https://example.org/a/b in runs/a/b.jsonl </think>"
    text += r" (48, 36)\\n\\naction([\\n and Plan A:\nleft\nright"
    assert public_text(text) == text
    assert public_document({"author": "ada", "sort_key": "v2"}) == {"author": "…", "sort_key": "v2"}
