"""What is pulled over HTTP: the API's games, scorecards and replays, and sources that are URLs."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from http import HTTPStatus
from typing import IO, Any
from urllib.parse import quote, unquote, urlsplit

import msgspec

from arcledger.project.folders import Project
from arcledger.project.params import API_SOURCE, DEFAULT_API_URL, Source
from arcledger.read.cards import read_card
from arcledger.read.documents import parse_fields
from arcledger.read.inputs import Input, Opener
from arcledger.read.jobs import Part
from arcledger.runtime.atomic import draft_in
from arcledger.runtime.memo import Memo
from arcledger.runtime.problems import UnreadableError
from arcledger.sources.discover import DiskFile, inputs_in
from arcledger.sources.http import Downloader, FetchError, RateLimit
from arcledger.sources.intake import take
from arcledger.sources.stored import as_input
from arcledger.store.index import Entry, Kind, Store
from arcledger.store.selection import url_origin

type Retrying = Callable[[str, Callable[[], None]], None]


class Remote:
    """Each item goes into the store as it arrives. One that fails is noted in `failures`, and the rest go on."""

    def __init__(self, project: Project, store: Store, retrying: Retrying) -> None:
        self._api = project.params.api
        self._store, self._scratch, self._retrying = store, project.scratch, retrying
        is_default = self._api.url == DEFAULT_API_URL
        self._base = (os.environ.get("ARC_BASE_URL") or DEFAULT_API_URL if is_default else self._api.url).rstrip("/")
        self.downloader = Downloader(self._api.timeout, self._base)
        self._requests = RateLimit("requests", 600, 60)
        self._recordings = RateLimit(
            self._base, 120, 3600, Memo(project.state("rates.msgpack"), dict[str, list[float]])
        )
        self.failures: list[str] = []

    def pull_games(self) -> None:
        self._get_key()
        with self._item("the game list"):
            listed = self._json("games")
            if not isinstance(listed, list):
                raise FetchError("the reply is not a list")
            for number, game in enumerate(listed, 1):
                with self._item(f"game {number} of the list"):
                    self._pull_game(game)

    def pull_cards(self) -> None:
        for card_id in self._api.scorecards:
            with self._item(f"scorecard {card_id}"):
                self._pull_card(f"scorecards/{card_id}", ("scorecard", card_id))
        for guid in self._api.replays:
            with self._item(f"replay {guid}"):
                self._pull_card(f"replays/{guid}", ("sessions", guid), guid)

    def pull_url(self, name: str, source: Source) -> None:
        with self._item(f"source {name}"), draft_in(self._scratch) as file:
            with file.open("wb") as stream:
                self._retrying(f"source {name}", lambda: self.downloader.download(source.path, stream))
            file_name = unquote(urlsplit(source.path).path).rpartition("/")[2] or name
            found = DiskFile(str(file), file_name, (file.stat().st_size, 0, 0), is_root=True)
            if not (items := inputs_in(found, name, "recordings")):
                raise FetchError("it holds no recording or scorecard")
            self._keep(items, url_origin(source))

    @contextmanager
    def _item(self, what: str) -> Iterator[None]:
        try:
            yield
        except FetchError as error:
            self.failures.append(f"{what}: {error}")
        except UnreadableError as error:
            self.failures.append(f"{what}: the reply is not the JSON expected ({error.problem.code})")

    def _get_key(self) -> None:
        self.downloader.key = os.environ.get("ARC_API_KEY", "").strip()
        if not self.downloader.key:
            with self._item("an anonymous key"), _unless_absent():
                reply = self._json("games", "anonkey")
                self.downloader.key = str(reply.get("api_key", "")) if isinstance(reply, dict) else ""

    def _pull_game(self, listed: Any) -> None:
        if not isinstance(listed, dict) or not isinstance(game_id := listed.get("game_id"), str):
            raise FetchError("it has no game_id")
        game, _, version = game_id.partition("-")
        folder = "/".join(quote(part, safe="") for part in ("games", game, version) if part)
        with self._item(f"the metadata of {game_id}"):
            if not listed.get("baseline_actions") or "tags" not in listed:
                newest = self._json("games", game)
                listed = listed | newest if isinstance(newest, dict) and newest.get("game_id") == game_id else listed
            dated = {"date_downloaded": datetime.now(UTC).isoformat()} | listed
            self._keep_json("metadata", f"{folder}/metadata.json", dated)
        self._pull_file(f"the source of {game_id}", "game-source", f"{folder}/game.py", "games", game_id, "source")

    def _pull_card(self, folder: str, route: tuple[str, str], only_guid: str | None = None) -> None:
        card_path = f"{folder}/scorecard.json"
        known = self._store.latest.get((API_SOURCE, card_path))
        if only_guid and not known and any(path.startswith(f"{folder}/") for _, path in self._store.latest):
            return  # Its session was no card, and its recording is here.
        with Opener() as opener:
            document = parse_fields(opener.document(as_input(self._store, known))) if known else self._json(*route)
        if (runs := read_card(document)) is not None:
            if not known:
                self._keep_json("scorecard", card_path, document)
            # A run without actions has no recording worth a request.
            sessions = {(run.game_id, run.guid) for run in runs if run.actions and only_guid in {None, run.guid}}
        elif only_guid and isinstance(document, dict) and isinstance(document.get("game_id"), str):
            sessions = {(document["game_id"], only_guid)}
        else:
            raise FetchError("the reply is not a scorecard")
        for game_id, guid in sorted((game_id, guid) for game_id, guid in sessions if game_id and guid):
            path = f"{folder}/{quote(f'{game_id}.{guid}', safe='')}.jsonl"
            self._pull_file(f"recording {game_id}/{guid}", "recording", path, "recordings", game_id, guid)

    def _get(self, route: tuple[str, ...], into: IO[bytes]) -> None:
        if {"", ".", ".."} & set(route):
            raise FetchError("its name is not usable in a URL")
        address = "/api/" + "/".join(quote(part, safe="") for part in route)
        is_recording = route[0] == "recordings"
        rates = (self._recordings, self._requests) if is_recording else (self._requests,)
        self._retrying(
            address, lambda: self.downloader.download(self._base + address, into, rates, needs_key=not is_recording)
        )

    def _pull_file(self, what: str, kind: Kind, path: str, *route: str) -> None:
        if (API_SOURCE, path) not in self._store.latest:
            with self._item(what), draft_in(self._scratch) as file:
                with file.open("wb") as stream:
                    self._get(route, stream)
                self._keep([Input(kind, API_SOURCE, path, str(file), 0)])

    def _json(self, *route: str) -> Any:
        # In memory, because a reply may hold a key.
        reply = io.BytesIO()
        self._get(route, reply)
        return parse_fields(reply.getvalue())

    def _keep_json(self, kind: Kind, path: str, document: Any) -> None:
        text = msgspec.json.format(msgspec.json.encode(_without(document, self.downloader.key)))
        with draft_in(self._scratch) as file:
            file.write_bytes(text)
            item = Input(kind, API_SOURCE, path, str(file), len(text))
            # Metadata that differs only in its date must not leave a new original behind.
            if self._store.is_news(take([Part(0, item)])[0]):
                self._keep([item])

    def _keep(self, items: list[Input], origin: str | None = None) -> None:
        entries: list[Entry] = take([Part(0, item) for item in items], (self._store.root, self._scratch))
        if len(entries) == 1 and entries[0].problem:
            raise FetchError(entries[0].problem.message)
        self._store.append(msgspec.structs.replace(entry, origin=origin) for entry in entries)


@contextmanager
def _unless_absent() -> Iterator[None]:
    """The toolkit's own server has no such route, and needs no key."""
    try:
        yield
    except FetchError as error:
        if error.status != HTTPStatus.NOT_FOUND:
            raise


def _without(value: Any, secret: str) -> Any:
    """A reply with the user's key blanked wherever a server echoed it."""
    if isinstance(value, dict):
        return {key: _without(child, secret) for key, child in value.items() if key != "api_key"}
    if isinstance(value, list):
        return [_without(child, secret) for child in value]
    is_echo = isinstance(value, str) and secret and (value == secret or (len(secret) >= 16 and secret in value))
    return None if is_echo else value
