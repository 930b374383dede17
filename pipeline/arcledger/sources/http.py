"""Downloading, within the API's rules: its key, its cookies and its two rate limits."""

import hashlib
import io
import sqlite3
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO, cast

import httpx
from pyrate_limiter import Rate, RateItem, SQLiteBucket
from socksio import SOCKSError

from arcledger.formats import limits
from arcledger.runtime.proxies import settle_proxies
from arcledger.sources.outcome import FetchError

_LONGEST_WAIT_SECONDS = 120
_KEY_HEADER = "X-API-Key"


# Runs a named download, again if need be. Prefect supplies the one that makes a task of it.
type Retrying = Callable[[str, Callable[[], bool]], bool]


class RateLimit:
    """At most `count` requests in any `seconds`. Earlier runs that used the same file and name count too."""

    def __init__(self, file: Path, name: str, count: int, seconds: int) -> None:
        rates, table = [Rate(count, seconds * 1000)], f"rate_{hashlib.sha256(name.encode()).hexdigest()[:16]}"
        try:
            self._bucket = SQLiteBucket.init_from_file(rates, table, str(file))
        except sqlite3.DatabaseError:
            file.unlink(missing_ok=True)  # Like all of .arcledger, it may be lost.
            self._bucket = SQLiteBucket.init_from_file(rates, table, str(file))
        self._bucket.leak(self._now())
        self.not_before = 0.0  # As the server asked in its last refusal.

    def close(self) -> None:
        self._bucket.close()  # type: ignore[no-untyped-call]

    def wait(self) -> None:
        _pause(self.not_before - time.time())
        while not self._bucket.put(request := RateItem("request", self._now())):
            _pause(cast(int, self._bucket.waiting(request)) / 1000)

    @staticmethod
    def _now() -> int:
        return int(time.time() * 1000)


def _pause(seconds: float) -> None:
    if seconds > _LONGEST_WAIT_SECONDS:
        raise FetchError(f"the rate limit is used up for {seconds / 60:.0f} minutes, so a later build will fetch it")
    if seconds > 0:
        time.sleep(seconds)


class Downloader:
    def __init__(self, timeout: float, api_url: str = "") -> None:
        self.key = ""
        self._api = httpx.URL(api_url)
        settle_proxies()
        # One client keeps the load balancer's cookies. The hook also sees each redirect.
        self._client = httpx.Client(timeout=timeout, follow_redirects=True, event_hooks={"request": [self._sign]})

    def close(self) -> None:
        self._client.close()

    def _sign(self, request: httpx.Request) -> None:
        url, api = request.url, self._api
        request.headers.pop(_KEY_HEADER, None)
        is_api = (url.scheme, url.host, url.port) == (api.scheme, api.host, api.port)
        if self.key and is_api and request.extensions.get("needs_key"):
            request.headers[_KEY_HEADER] = self.key

    def download(
        self,
        url: str,
        file: IO[bytes],
        rates: tuple[RateLimit, ...] = (),
        *,
        needs_key: bool = False,
        may_be_absent: bool = False,
    ) -> bool:
        """Returns False for a 404 that was allowed for."""
        for rate in rates:
            rate.wait()
        file.seek(0)
        file.truncate()
        most = limits.DOCUMENT_BYTES if isinstance(file, io.BytesIO) else limits.FILE_BYTES
        try:
            with self._client.stream("GET", url, extensions={"needs_key": needs_key}) as reply:
                if may_be_absent and reply.status_code == httpx.codes.NOT_FOUND:
                    return False
                if not reply.is_success:
                    raise _refusal(reply, rates)
                for chunk in reply.iter_bytes():
                    if file.write(chunk) and file.tell() > most:
                        raise FetchError(f"the download is over {most >> 20:,} MB, the limit")
        except httpx.TimeoutException:
            raise FetchError("the server stopped answering", can_retry=True) from None
        except (
            httpx.NetworkError,
            httpx.ProxyError,
            httpx.RemoteProtocolError,
            httpx.DecodingError,
            SOCKSError,
        ) as error:
            raise FetchError(f"the connection failed or was cut ({type(error).__name__})", can_retry=True) from None
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise FetchError(f"the request could not be made ({type(error).__name__})") from None
        return True


def _refusal(reply: httpx.Response, rates: tuple[RateLimit, ...]) -> FetchError:
    status = reply.status_code
    if status == httpx.codes.TOO_MANY_REQUESTS and rates:
        after, reset = reply.headers.get("Retry-After", ""), reply.headers.get("X-RateLimit-Reset", "")
        rates[0].not_before = time.time() + int(after) if after.isdecimal() else int(reset) if reset.isdecimal() else 0
    hint = "; check ARC_API_KEY" if status == httpx.codes.UNAUTHORIZED else ""
    can_retry = status == httpx.codes.TOO_MANY_REQUESTS or reply.is_server_error
    return FetchError(f"HTTP {status} {httpx.codes.get_reason_phrase(status)}{hint}", can_retry=can_retry)
