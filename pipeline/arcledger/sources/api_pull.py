"""Pulling the API's games, scorecards and replays. Each item goes into the store as it arrives."""

import hashlib
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import quote

from msgspec.structs import replace

from arcledger.formats.cards import CardRun, read_card
from arcledger.formats.documents import canonical_json, parse_fields
from arcledger.formats.inputs import Input, Opener
from arcledger.formats.kinds import Kind
from arcledger.project.params import API_SOURCE, Api
from arcledger.runtime.workers import Compute
from arcledger.runtime.writing import draft_in
from arcledger.sources.api_client import ApiClient
from arcledger.sources.intake import take
from arcledger.sources.jobs import Part
from arcledger.sources.learning import tokens_of, with_known_tokens
from arcledger.sources.outcome import FetchError, PullOutcome
from arcledger.store.entries import Forgotten, SettingsFile, StoredFile
from arcledger.store.index import Store

_FINAL = "final"
_SESSION_ENDS_AFTER = timedelta(days=1)  # No route says that a session is over, and servers close idle ones sooner.
_DESCRIPTION = ("tags", "model", "config", "open_at")


class ApiPull:
    def __init__(self, client: ApiClient, api: Api, store: Store) -> None:
        self._client, self._api, self._store = client, api, store
        self._outcome, self._forgotten = PullOutcome(API_SOURCE), Forgotten(store.history)

    def games(self) -> PullOutcome:
        outcome, listed = self._begin(), None
        with outcome.trying("the game list"):
            if not isinstance(listed := self._client.json("games"), list):
                raise FetchError("the reply is not a list")
            for number, game in enumerate(listed, 1):
                with outcome.trying(f"game {number} of the list"):
                    self._pull_game(game)
        outcome.is_failed = not isinstance(listed, list)
        return outcome

    def plays(self) -> PullOutcome:
        outcome = self._begin()
        for card_id in self._api.scorecards:
            with outcome.trying(f"scorecard {card_id}"):
                self._pull_scorecard(card_id)
        for guid in self._api.replays:
            with outcome.trying(f"replay {guid}"):
                self._pull_replay(guid)
        outcome.is_failed = bool(outcome.failures) and not self._client.replies
        return outcome

    def _begin(self) -> PullOutcome:
        with self._outcome.trying("an anonymous key"):
            self._client.ensure_key()
        return self._outcome

    def _pull_game(self, listed: Any) -> None:
        if not isinstance(listed, dict) or not isinstance(game_id := listed.get("game_id"), str):
            raise FetchError("it has no game_id")
        game, _, version = game_id.partition("-")
        folder = "/".join(quote(part, safe="") for part in ("games", game, version) if part)
        with self._outcome.trying(f"the metadata of {game_id}"):
            if not listed.get("baseline_actions") or "tags" not in listed:
                newest = self._client.json("games", game)
                listed = listed | newest if isinstance(newest, dict) and newest.get("game_id") == game_id else listed
            dated = {"date_downloaded": datetime.now(UTC).isoformat()} | listed
            self._keep_json("metadata", f"{folder}/metadata.json", dated)
        known = self._known(path := f"{folder}/game.py")
        if not (known and known.bytes):
            with self._outcome.trying(f"the source of {game_id}"), draft_in(self._store.scratch) as file:
                if self._download(file, "games", game_id, "source", may_be_absent=True):
                    self._keep("game-source", path, file)

    def _pull_scorecard(self, card_id: str) -> None:
        folder = f"scorecards/{card_id}"
        known = self._known(path := f"{folder}/scorecard.json")
        if known and known.as_of == _FINAL:
            card, is_final = self._document(known), True
        elif fetched := self._fetch_card(card_id):
            card, is_final = fetched
        elif known:
            card = self._document(known)
            if not (is_final := _is_published(card)):
                self._outcome.notes.append(f"Scorecard {card_id} is no longer served. It was open when it was stored.")
        else:
            raise FetchError("HTTP 404 Not Found, as an open card and as a closed one")
        if (runs := read_card(card)) is None:
            raise FetchError("the reply is not a scorecard")
        if not (known and known.as_of == _FINAL):
            self._keep_json("scorecard", path, card, _FINAL if is_final else None)
        if "model" not in card and (guid := next((run.guid for run in runs if run.guid and run.actions), None)):
            with self._outcome.trying(f"the session {guid}"):
                self._describe(folder, guid, is_final)
        self._pull_recordings(folder, runs, is_final)

    def _fetch_card(self, card_id: str) -> tuple[Any, bool] | None:
        """The card, and whether it is closed. The second route serves only closed cards, and the first may not."""
        refusal = None
        try:
            if (card := self._client.json("scorecard", card_id, may_be_absent=True)) is not None:
                return card, _is_published(card)
        except FetchError as error:
            refusal = error
        try:
            if (card := self._client.json("v3", "scorecards", card_id, may_be_absent=True)) is not None:
                return card, True
        except FetchError as error:
            refusal = refusal or error
        if refusal:
            raise refusal
        return None

    def _describe(self, folder: str, guid: str, is_final: bool) -> None:
        """A card does not name its model. Any one of its sessions does."""
        known = self._known(path := f"{folder}/session.json")
        if known and (known.sha256 or known.as_of == _FINAL):
            return
        if isinstance(session := self._client.json("sessions", guid, may_be_absent=True), dict):
            self._keep_json("config", path, {key: session[key] for key in _DESCRIPTION if key in session})
        elif is_final:
            self._outcome.entries += self._store.append([SettingsFile(API_SOURCE, path, as_of=_FINAL)])

    def _pull_replay(self, guid: str) -> None:
        folder = f"replays/{guid}"
        paths: dict[Kind, str] = {"scorecard": f"{folder}/scorecard.json", "config": f"{folder}/session.json"}
        final = next((each for each in map(self._known, paths.values()) if each and each.as_of == _FINAL), None)
        session = self._document(final) if final else self._client.json("sessions", guid)
        runs = read_card(session)
        if runs is None and not (isinstance(session, dict) and isinstance(session.get("game_id"), str)):
            raise FetchError("the reply is not a session")
        is_final = bool(final) or _has_ended(session)
        if not final:
            kind: Kind = "config" if runs is None else "scorecard"
            self._keep_json(kind, paths[kind], session, _FINAL if is_final else None)
        if runs is None:
            self._pull_recording(folder, session["game_id"], guid, _FINAL if is_final else _fingerprint(session))
        else:
            self._pull_recordings(folder, [run for run in runs if run.guid == guid], is_final)

    def _pull_recordings(self, folder: str, runs: list[CardRun], is_final: bool) -> None:
        sessions = defaultdict(list)
        for run in runs:
            # A run without actions has no recording worth a request.
            if run.game_id and run.guid and run.actions:
                sessions[run.game_id, run.guid].append((run.actions, run.resets or 0, run.levels_completed, run.state))
        for (game_id, guid), counts in sorted(sessions.items()):
            # A reset may be charged and not written.
            fewest_lines = sum(actions - resets for actions, resets, *_ in counts)
            self._pull_recording(folder, game_id, guid, _FINAL if is_final else _fingerprint(counts), fewest_lines)

    def _pull_recording(self, folder: str, game_id: str, guid: str, as_of: str, fewest_lines: int = 1) -> None:
        known = self._known(path := f"{folder}/{quote(f'{game_id}.{guid}', safe='')}.jsonl")
        if known and known.as_of == as_of:
            return
        with self._outcome.trying(f"recording {game_id}/{guid}"), draft_in(self._store.scratch) as file:
            self._download(file, "recordings", game_id, guid)
            with Opener() as opener:
                blocks = opener.jsonl(Input("recording", API_SOURCE, path, str(file), 0))
                is_whole = sum(len(block.splitlines()) for _, block in blocks) >= fewest_lines
            self._keep("recording", path, file, as_of if is_whole else None)
            if not is_whole:
                self._outcome.notes.append(f"Recording {game_id}/{guid} is behind its card, and will be fetched again.")

    def _known(self, path: str) -> StoredFile | None:
        known = self._store.latest.get((API_SOURCE, None, path, None))
        # A forgotten card must be fetched again, because it lists the recordings.
        return None if known and known.kind != "recording" and known in self._forgotten else known

    def _document(self, entry: StoredFile) -> Any:
        with Opener() as opener:
            return parse_fields(opener.document(self._store.input_of(entry)))

    def _download(self, file: Path, *route: str, may_be_absent: bool = False) -> bool:
        with file.open("wb") as stream:
            is_found = self._client.download(stream, *route, may_be_absent=may_be_absent)
        if is_found and not file.stat().st_size:
            raise FetchError("the reply is empty, so a later build will fetch it")
        return is_found

    def _keep_json(self, kind: Kind, path: str, document: Any, as_of: str | None = None) -> None:
        with draft_in(self._store.scratch) as file:
            file.write_bytes(self._client.storable(document))
            # Metadata that differs only in its date must not leave a new original behind.
            if self._store.is_news(_entry_of(Input(kind, API_SOURCE, path, str(file), 0), as_of, None)):
                self._keep(kind, path, file, as_of)

    def _keep(self, kind: Kind, path: str, file: Path, as_of: str | None = None) -> None:
        item = Input(kind, API_SOURCE, path, str(file), 0)
        (item,) = with_known_tokens(self._client.tokens | tokens_of([item], Compute(1)), [item])
        entry = _entry_of(item, as_of, (self._store.root, self._store.scratch))
        self._outcome.entries += self._store.append([entry])


def _entry_of(item: Input, as_of: str | None, into: tuple[Path, Path] | None) -> StoredFile:
    (entry,) = take([Part(0, item)], into)
    if entry.problem:
        raise FetchError(entry.problem.message)
    return replace(entry, as_of=as_of)


def _is_published(card: Any) -> bool:
    return isinstance(card, dict) and bool(card.get("published_at"))


def _has_ended(session: dict[str, Any]) -> bool:
    with suppress(KeyError, TypeError, ValueError):
        last = datetime.fromisoformat(session["last_update"])
        return last.replace(tzinfo=last.tzinfo or UTC) < datetime.now(UTC) - _SESSION_ENDS_AFTER
    return False


def _fingerprint(value: Any) -> str:
    return hashlib.sha256(canonical_json(value).encode()).hexdigest()[:16]
