"""What a card, a result file or a harness's settings say about an evaluation."""

import hashlib
import json
import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import msgspec

from arcledger.formats.documents import canonical_json, parse_fields
from arcledger.formats.names import UUID
from arcledger.runtime.filenames import COMPRESSED, EVALUATION

GIT_INFO, GIT_STATUS, RUN_META = "git_info.txt", "git_status.txt", "run_meta.json"
GIT_FILES = (GIT_INFO, GIT_STATUS)
SETTINGS_FILES = ("run_config.json", *GIT_FILES, RUN_META, EVALUATION)

_CONFIG_KEYS = ("model", "config", "opaque")
_START_KEYS = ("open_at", "generated_at", "start_time", "started_at")
_HASH = "([0-9a-f]{7,40})"
# In the order in which they are believed: a setting, a link to the code, and a tag.
_COMMITS = (
    re.compile(rf'"(?:git[_-]?)?(?:commit|sha|rev|revision)(?:[_-]?(?:hash|sha|id))?":"{_HASH}', re.IGNORECASE),
    re.compile(rf"(?:/commits?/|/tree/|/blob/|@){_HASH}\b"),
    re.compile(rf"^(?:(?:git|commit|sha)[:=_-]|(?=\d*[a-f])(?=[a-f]*\d)){_HASH}$", re.MULTILINE),
)
_DIRTY = re.compile(rf'"(?:git_|is_)?dirty":(?:true|(?P<clean>false))|{_HASH}[-+]dirty\b')
# What differs from one pass of an agent to the next.
_KEYS_OF_A_PASS = {
    *("seed", "random_seed", "pass", "rep", "repeat", "trial", "passes", "n_passes", "num_passes"),
    *("game", "games", "game_id", "game_ids", "game_count", "n_games", "num_games"),
}
_KEY_OF_A_MOMENT = re.compile(r"(?:.*\.)?(?:id|run_id|date|time|timestamp|[^.]*_at|[^.]*_time)")
_DATE = r"20\d\d-?(?:0[1-9]|1[0-2])-?(?:0[1-9]|[12]\d|3[01])"
_CLOCK = r"[T _-]?\d\d[:-]?\d\d(?:[:-]?\d\d(?:[.,]\d+)?)?(?: ?(?:Z|UTC|[+-]\d\d(?::?\d\d)?))?"
_SINCE_1970 = r"1[6-9]\d{8}(?:\d{3})?(?:\.\d+)?"  # In seconds or milliseconds, from 2020 to 2033.
_TIME_OR_UUID = re.compile(rf"{_DATE}(?:{_CLOCK})?|{_SINCE_1970}|{UUID}", re.IGNORECASE)


class About(msgspec.Struct, frozen=True):
    agent: str | None = None
    model: str | None = None  # The name of the model's configuration, else of the model.
    commit: str | None = None
    tags: tuple[str, ...] = ()
    source_url: str | None = None
    opened_at: str | None = None
    config: str | None = None  # A JSON object.
    is_finished: bool | None = None
    is_dirty: bool | None = None
    changes: str | None = None  # A hash of what was not committed or, without git, of the code.
    note: str | None = None
    resumes: tuple[str, ...] = ()
    is_competition: bool | None = None

    @property
    def code(self) -> str | None:
        """The commit as it is shown, and as `git describe` marks it."""
        return self.commit and self.commit[:7] + ("-dirty" if self.is_dirty else "")


def settings_text(config: dict[str, Any]) -> str | None:
    """Strict JSON, in which an infinity is a text, since null would make it equal to a setting that is unset."""
    if not config:
        return None
    text = canonical_json(config)
    return canonical_json(json.loads(json.dumps(config), parse_constant=str)) if "null" in text else text


def read_about(document: dict[str, Any], *, is_config: bool = False) -> About:
    """All of a settings file is kept as the configuration, and of a card only the keys that hold one."""

    def text(*keys: str) -> str | None:
        return next((document[key] for key in keys if isinstance(document.get(key), str) and document[key]), None)

    def flag(key: str) -> bool | None:
        return document[key] if isinstance(document.get(key), bool) else None

    tags = document.get("tags")
    config = document if is_config else {key: document[key] for key in _CONFIG_KEYS if document.get(key) is not None}
    settings = settings_text(config)
    labels = tuple(tag for tag in tags if isinstance(tag, str)) if isinstance(tags, list) else ()
    places = settings, text("source_url"), "\n".join(labels)
    commits = (pattern.search(place or "") for pattern, place in zip(_COMMITS, places, strict=True))
    own, dirty = re.match(_HASH, text("commit") or ""), _DIRTY.search(f"{text('commit')} {settings} {labels}")
    return About(
        text("agent", "agent_name", "solver_label"),
        text("config", "model"),
        next((found[1] for found in (own, *commits) if found), None),
        labels,
        text("source_url"),
        text(*_START_KEYS),
        settings,
        flag("is_finished"),
        not dirty["clean"] if dirty else flag("is_dirty"),
        text("changes_hash"),
    )


def read_settings(path: str, text: bytes) -> About:
    name = COMPRESSED.sub("", path.rpartition("/")[2].lower())
    if name == GIT_INFO:
        found = re.search(rf"commit:?\s+{_HASH}".encode(), text)
        diff = b"\n".join(text.partition(b"diff --git ")[2].splitlines()).strip()
        changes = hashlib.sha256(diff).hexdigest()[:7] if diff else None
        return About(commit=found[1].decode(), is_dirty=bool(diff), changes=changes) if found else About()
    if name == GIT_STATUS:  # Unlike the diff, it also knows of new files, and of the harness's other repositories.
        return About(is_dirty=True if re.search(rb"\sDIRTY\s", text) else None)
    document = parse_fields(text)
    about = read_about(document if isinstance(document, dict) else {}, is_config=True)
    # The rest of that file is of one game, and would make an agent of each.
    return About(about.agent, about.model, about.commit, is_dirty=about.is_dirty) if name == RUN_META else about


def flat_settings(config: str | None) -> dict[str, str]:
    """Each value as text, under its keys joined by dots. A card's `opaque` adds nothing to a key."""

    def leaves(value: Any, key: str) -> Iterator[tuple[str, str]]:
        if isinstance(value, dict) and (value or key in {"", "opaque"}):
            for name, child in value.items():
                yield from leaves(child, f"{key}.{name}".removeprefix(".").removeprefix("opaque."))
        else:
            yield key, value if isinstance(value, str) else json.dumps(value)

    return dict(leaves(json.loads(config or "{}"), ""))


def is_incidental(key: str, value: str) -> bool:
    """Whether a setting makes no other agent. `key` is as `flat_settings` gives it."""
    key = key.lower().removeprefix("config.")
    return key in _KEYS_OF_A_PASS or bool(_KEY_OF_A_MOMENT.fullmatch(key) and _TIME_OR_UUID.fullmatch(value))


def is_incidental_tag(tag: str, games: Collection[str]) -> bool:
    """A tag may be a setting, as in `seed=3` or `seed:3`."""
    if setting := re.fullmatch(r"([A-Za-z_][\w.]*) *[=:] *(.+)", tag):
        return is_incidental(setting[1], setting[2])
    return bool(_TIME_OR_UUID.fullmatch(tag)) or all(each in games for each in re.split(r"[\s,]+", tag))


def merged(abouts: Iterable[About]) -> About:
    """The first that any of them says of each thing, and all of their settings. A yes outweighs a no."""
    distinct = list(dict.fromkeys(abouts))
    firsts: dict[str, Any] = {}
    for about in reversed(distinct):
        firsts |= {name: value for name, value in msgspec.structs.asdict(about).items() if value}
    for name in ("is_finished", "is_dirty"):
        firsts[name] = max({getattr(about, name) for about in distinct} - {None}, default=None)
    config = {key: value for about in reversed(distinct) for key, value in json.loads(about.config or "{}").items()}
    return msgspec.structs.replace(About(**firsts), config=canonical_json(config) if config else None)


def overruled(about: About, declared: About) -> About:
    """What `declared` says stands, whether it is a yes or a no. The state of the code goes with its commit."""
    stated = {name: value for name in ("is_finished", "is_dirty") if (value := getattr(declared, name)) is not None}
    if declared.commit and declared.commit[:7] != (about.commit or "")[:7]:
        stated |= {"is_dirty": declared.is_dirty, "changes": declared.changes}
    return msgspec.structs.replace(merged([declared, about]), **stated)
