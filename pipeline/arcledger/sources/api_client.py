"""The routes of the ARC-AGI-3 API: where they are, which take the key, and how often they may be asked."""

import io
import os
from typing import IO, Any
from urllib.parse import quote

import msgspec

from arcledger.formats.documents import parse_fields
from arcledger.project.folders import Project
from arcledger.project.params import DEFAULT_API_URL
from arcledger.project.toolkit_folders import settings_in
from arcledger.runtime.credentials import Tokens, random_tokens, without_credentials
from arcledger.sources.http import Downloader, RateLimit, Retrying
from arcledger.sources.outcome import FetchError

_WEBSITE = "https://arcprize.org"  # The official service is reported to keep closed scorecards here.
_KEYLESS = ("recordings", "v3")


class ApiClient:
    def __init__(self, project: Project, retrying: Retrying) -> None:
        api, settings = project.params.api, _toolkit_settings(project)
        own_url = settings.get("ARC_BASE_URL") if api.url == DEFAULT_API_URL else None
        self._base = (own_url or api.url).rstrip("/")
        self._retrying = retrying
        self._downloader = Downloader(api.timeout, self._base)
        self._downloader.key = (settings.get("ARC_API_KEY") or "").strip()
        rates = project.state("rates.sqlite")
        self._requests = RateLimit(rates, f"requests to {self._base}", 600, 60)
        self._recordings = RateLimit(rates, f"recordings from {self._base}", 120, 3600)
        self._has_asked_for_key = False
        self.replies = 0

    def close(self) -> None:
        for resource in (self._downloader, self._requests, self._recordings):
            resource.close()

    def ensure_key(self) -> None:
        """The toolkit's own server hands out no key, and needs none."""
        if not self._downloader.key and not self._has_asked_for_key:
            self._has_asked_for_key = True
            reply = self.json("games", "anonkey", may_be_absent=True)
            self._downloader.key = str(reply.get("api_key", "")) if isinstance(reply, dict) else ""
            self.replies = 0

    def download(self, into: IO[bytes], *route: str, may_be_absent: bool = False) -> bool:
        if {"", ".", ".."} & set(route):
            raise FetchError("its name is not usable in a URL")
        address = "/api/" + "/".join(quote(part, safe="") for part in route)
        url = (_WEBSITE if route[0] == "v3" and self._base == DEFAULT_API_URL else self._base) + address
        rates = (self._recordings, self._requests) if route[0] == "recordings" else (self._requests,)
        options = {"needs_key": route[0] not in _KEYLESS, "may_be_absent": may_be_absent}
        is_found = self._retrying(address, lambda: self._downloader.download(url, into, rates, **options))
        self.replies += is_found
        return is_found

    def json(self, *route: str, may_be_absent: bool = False) -> Any:
        """None for an absence that was allowed for. The reply stays in memory, because it may hold a key."""
        reply = io.BytesIO()
        return parse_fields(reply.getvalue()) if self.download(reply, *route, may_be_absent=may_be_absent) else None

    def storable(self, document: Any) -> bytes:
        """A reply as text, with the user's key blanked wherever the server echoed it."""
        text = msgspec.json.format(msgspec.json.encode(document))
        return without_credentials(text, "scorecard", self.tokens)

    @property
    def tokens(self) -> Tokens:
        return random_tokens([self._downloader.key.encode()])


def _toolkit_settings(project: Project) -> dict[str, str]:
    """As in the toolkit, the environment wins over `.env`. The project's own `.env` wins over its repository's."""
    settings = settings_in(*(folder / ".env" for folder in project.folders_to_repository))
    return settings | {name: value for name, value in os.environ.items() if value}
