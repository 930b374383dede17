"""The proxy variables, put so that httpx can read them. Prefect's client and our downloads both use it."""

import os
import re
from collections.abc import Sequence

import httpx

from arcledger.runtime.errors import LedgerError

# httpx takes an IPv6 address only bare. It knows no ranges, and reads an IPv4 one as its first address too.
_IPV6 = re.compile(r"\[?([0-9a-f.]*:[0-9a-f.]*:[0-9a-f:.]*)\]?(?:/\d+)?", re.IGNORECASE)


def settle_proxies(direct: Sequence[str] = ()) -> None:
    """Call before making a client. `direct` are further hosts to reach without a proxy."""
    named = (host.strip() for host in (os.environ.get("no_proxy") or os.environ.get("NO_PROXY", "")).split(","))
    hosts = [address[1] if (address := _IPV6.fullmatch(host)) else host for host in named if host]
    if "*" not in hosts and (hosts or direct):
        os.environ |= dict.fromkeys(("no_proxy", "NO_PROXY"), ",".join(dict.fromkeys([*hosts, *direct])))
    try:
        httpx.Client(verify=False).close()  # It sends nothing, so it need not load any certificate.
    except (ValueError, httpx.InvalidURL):
        # The error's own words may hold a proxy's password.
        raise LedgerError(
            "the proxy settings cannot be used. HTTP_PROXY, HTTPS_PROXY and ALL_PROXY must start with http://, "
            "https:// or socks5://, and NO_PROXY must list hosts or addresses, with commas between them."
        ) from None
