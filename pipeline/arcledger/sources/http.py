"""Downloading, within the API's rules: its key, its cookies and its two rate limits."""

import io
import time
from typing import IO

import httpx

from arcledger.read import limits
from arcledger.runtime.memo import Memo

_LONGEST_WAIT_SECONDS = 120
_KEY_HEADER = "X-API-Key"


class FetchError(Exception):
    """An item could not be fetched. The message never holds a key, a query or a reply's body."""

    def __init__(self, message: str, *, status: int | None = None, can_retry: bool = False) -> None:
        super().__init__(message)
        self.status, self.can_retry = status, can_retry


class RateLimit:
    """At most `count` requests in any `seconds`. With a memo, earlier runs count too."""

    def __init__(self, name: str, count: int, seconds: float, memo: Memo[list[float]] | None = None) -> None:
        self._name, self._count, self._seconds, self._memo = name, count, seconds, memo
        self._times = list(memo.known.get(name, [])) if memo else []
        self.not_before = 0.0

    def wait(self) -> None:
        now = time.time()
        self._times = [moment for moment in self._times if moment > now - self._seconds]
        is_full = len(self._times) >= self._count
        delay = max(self.not_before, self._times[-self._count] + self._seconds if is_full else 0) - now
        if delay > _LONGEST_WAIT_SECONDS:
            raise FetchError(f"the rate limit is used up for {delay / 60:.0f} minutes, so a later run will fetch it")
        time.sleep(max(delay, 0))
        self._times.append(time.time())
        if self._memo:
            self._memo.save({self._name: self._times})


class Downloader:
    def __init__(self, timeout: float, api_url: str) -> None:
        self.key = ""
        self._api = httpx.URL(api_url)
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
        self, url: str, file: IO[bytes], rates: tuple[RateLimit, ...] = (), *, needs_key: bool = False
    ) -> None:
        for rate in rates:
            rate.wait()
        file.seek(0)
        file.truncate()
        most = limits.DOCUMENT_BYTES if isinstance(file, io.BytesIO) else limits.FILE_BYTES
        try:
            with self._client.stream("GET", url, extensions={"needs_key": needs_key}) as reply:
                if not reply.is_success:
                    raise _refusal(reply, rates)
                for chunk in reply.iter_bytes():
                    if file.write(chunk) and file.tell() > most:
                        raise FetchError(f"the download is over {most >> 20:,} MB, the limit")
        except httpx.TimeoutException:
            raise FetchError("the server stopped answering", can_retry=True) from None
        except (httpx.NetworkError, httpx.RemoteProtocolError, httpx.DecodingError) as error:
            raise FetchError(f"the connection failed or was cut ({type(error).__name__})", can_retry=True) from None
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise FetchError(f"the request could not be made ({type(error).__name__})") from None


def _refusal(reply: httpx.Response, rates: tuple[RateLimit, ...]) -> FetchError:
    status = reply.status_code
    if status == httpx.codes.TOO_MANY_REQUESTS and rates:
        after, reset = reply.headers.get("Retry-After", ""), reply.headers.get("X-RateLimit-Reset", "")
        rates[0].not_before = time.time() + int(after) if after.isdecimal() else int(reset) if reset.isdecimal() else 0
    hint = "; check ARC_API_KEY" if status == httpx.codes.UNAUTHORIZED else ""
    can_retry = status == httpx.codes.TOO_MANY_REQUESTS or reply.is_server_error
    return FetchError(
        f"HTTP {status} {httpx.codes.get_reason_phrase(status)}{hint}", status=status, can_retry=can_retry
    )
