"""The parameters of `params.yaml`, which the commands' options mirror."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, get_args

import msgspec
from msgspec.structs import replace
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from arcledger.runtime.errors import UsageError
from arcledger.runtime.workers import Compute

Rules = Literal["2026-04", "2026-03", "2026-01"]
Baselines = Literal["latest", "local", "2026-04", "2026-03", "2026-01"]
Resets = Literal["auto", "level-only"]

API_SOURCE = "api"
DEFAULT_API_URL = "https://three.arcprize.org"
CONFLICT = re.compile(rb"^<{7} ", re.MULTILINE)
PLACEHOLDER = re.compile(r"\{(folder|tags|commit|model|config\.[^{}]+)\}")
_ID_IN_URL = {
    "scorecards": re.compile(r"/scorecards?/([^/]+)"),
    "replays": re.compile(r"/(?:replays?|sessions|recordings)/(?:[^/]+/)?([^/]+)$"),  # A game id may come first.
}


class _Section(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A misspelt key is an error, not a silently ignored setting."""


class Source(_Section, frozen=True):
    path: str
    agent: str | None = None
    human: bool = False
    exclude: tuple[str, ...] = ()
    mapping: str | None = None
    match: str | None = None

    @property
    def is_url(self) -> bool:
        return self.path.startswith(("http://", "https://"))


class Environment(_Section, frozen=True):
    path: str
    exclude: tuple[str, ...] = ()


class Api(_Section, frozen=True):
    enabled: bool = False
    url: str = DEFAULT_API_URL
    scorecards: tuple[str, ...] = ()
    replays: tuple[str, ...] = ()
    timeout: Annotated[float, msgspec.Meta(gt=0)] = 60
    retry_delays: tuple[Annotated[float, msgspec.Meta(ge=0)], ...] = (1, 4, 16)


class Validate(_Section, frozen=True):
    strict: bool = False
    resets: Resets = "auto"
    replay: bool = False
    replay_timeout: Annotated[int, msgspec.Meta(ge=1, le=86_400)] = 10


class Score(_Section, frozen=True):
    rules: Rules = "2026-04"
    baselines: Baselines = "latest"
    budget: Annotated[float, msgspec.Meta(gt=0)] | None = None


class Report(_Section, frozen=True):
    viewers: Annotated[int, msgspec.Meta(ge=0)] | None = None
    megabytes: Annotated[float, msgspec.Meta(gt=0)] = 75


class Extend(_Section, frozen=True):
    tables: str | None = None
    checks: str | None = None


class Params(msgspec.Struct, frozen=True):
    """Other top-level keys belong to the user's own stages."""

    environments: tuple[str | Environment, ...] = ()
    recordings: dict[str, Source] = {}
    api: Api = Api()
    validate: Validate = Validate()
    score: Score = Score()
    compute: Compute = Compute()
    report: Report = Report()
    splits: dict[str, tuple[str, ...]] = {}
    groups: dict[str, tuple[str, ...] | str] = {}
    control: str | None = None
    extend: Extend = Extend()

    @property
    def environment_sources(self) -> dict[str, Source]:
        """Each is named by its path."""
        entries = (Environment(entry) if isinstance(entry, str) else entry for entry in self.environments)
        return {entry.path: Source(entry.path, exclude=entry.exclude) for entry in entries}


def read_params(file: Path) -> Params:
    text = file.read_bytes()
    if CONFLICT.search(text):
        raise UsageError(f"{file} holds a git merge conflict. Edit it to keep what you want of both sides.")
    try:
        yaml = YAML(typ="safe", pure=True)
        yaml.version = (1, 1)  # People write `yes` for true.
        document = yaml.load(text) or {}
        if isinstance(document, dict):
            # A section whose entries are all commented out reads as null.
            document = {key: value for key, value in document.items() if value is not None}
        params = msgspec.convert(document, Params, strict=False)
    except YAMLError as error:
        raise UsageError(f"{file} is not valid YAML: {error}") from error
    except msgspec.ValidationError as error:
        raise UsageError(f"{file}: {_explain(error, document)}.") from error
    if API_SOURCE in params.recordings or API_SOURCE in params.environment_sources:
        raise UsageError(f"{file}: the source name `{API_SOURCE}` is kept for the API. Choose another.")
    for name, source in params.recordings.items():
        check_label(source.agent, f"{file}: `recordings.{name}.agent`")
        if (source.mapping is None) != (source.match is None):
            raise UsageError(f"{file}: `recordings.{name}` needs both `mapping` and `match`, or neither.")
    check_groups(params.groups, f"{file}: `groups`")
    api = replace(params.api, **{key: _ids(file, key, getattr(params.api, key)) for key in _ID_IN_URL})
    return replace(params, api=api)


def check_label(label: str | None, where: str) -> None:
    if unknown := re.search(r"\{[^{}]*\}", PLACEHOLDER.sub("", label or "")):
        raise UsageError(
            f"{where} has {unknown[0]}. Use {{folder}}, {{tags}}, {{commit}}, {{model}} or {{config.KEY}}."
        )


def check_groups(groups: Mapping[str, Sequence[str]], where: str) -> None:
    for name, patterns in groups.items():
        if not name.strip() or PLACEHOLDER.search(name) or not patterns or not all(patterns):
            raise UsageError(
                f"{where} needs a plain name and at least one pattern for each group, and `{name}` is not so."
            )


def _ids(file: Path, key: str, entries: tuple[str, ...]) -> tuple[str, ...]:
    """Each entry is an id, or the address of its page or route."""
    ids = []
    for entry in entries:
        path = re.split("[?#]", entry.strip())[0].rstrip("/")
        if "/" not in path:
            ids.append(path)
        elif found := _ID_IN_URL[key].search(path):
            ids.append(found[1])
        else:
            raise UsageError(
                f"{file}: `api.{key}` has {path}, which names no {key.removesuffix('s')}. "
                "Give a scorecard's id or URL under `scorecards`, and a replay's under `replays`."
            )
    return tuple(dict.fromkeys(ids))


def _explain(error: msgspec.ValidationError, document: Any) -> str:
    reason, _, place = str(error).partition(" - at ")
    place = place.strip("`$.")
    if place.startswith("recordings[...]"):
        for name, source in document["recordings"].items():
            try:
                msgspec.convert(source, Source, strict=False)
            except msgspec.ValidationError:
                place = place.replace("[...]", f".{name}")
                return f"`{place}`: {reason}. A source looks like `{name}: {{path: FOLDER}}`"
    choices = {"score.rules": Rules, "score.baselines": Baselines, "validate.resets": Resets}.get(place)
    return f"`{place}`: {reason}" + (f". Choose from {', '.join(get_args(choices))}" if choices else "")


MANUAL = "docs/reference/mappings.md"


class MappingFile(NamedTuple):
    name: str  # As the user gave it.
    text: str

    @property
    def hash(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:12]


def read_mapping(root: Path, name: str) -> MappingFile:
    try:
        return MappingFile(name, (root / Path(name).expanduser()).read_text("utf-8-sig"))
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", "It is not UTF-8")
        raise UsageError(f"the mapping {name} cannot be read: {reason}. Name a file with one query.") from error
