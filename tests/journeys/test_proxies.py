"""Pulling on a machine that has proxy settings."""

import os

import pytest

from standin import Site, SocksHandler, serving
from support import record, winning


@pytest.fixture(autouse=True)
def without_own_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


def test_a_download_goes_through_a_socks_proxy(tmp_path, new_project):
    (file,), _ = record(tmp_path / "plays", winning(1), frames=False)
    proxy = Site({"/play.jsonl": file.read_bytes()}, SocksHandler)
    with serving(proxy) as url:
        # Nothing listens at this loopback address, so only the proxy can answer.
        project = new_project(url.replace("127.0.0.1", "127.0.0.2") + "/play.jsonl", environments=None, on_server=True)
        unusable = {"ALL_PROXY": url.replace("http://", "socks4://ada:hush@")}
        refusal = project.run("arcledger", "stage", "pull", env=unusable, status=1).stderr
        settings = {"ALL_PROXY": url.replace("http", "socks5"), "NO_PROXY": "::1/128"}
        assert "Pulled 1 file" in project.run("arcledger", "stage", "pull", env=settings).stderr
    assert proxy.take_counts() == {"/play.jsonl": 1}
    assert "socks5://" in refusal
    assert "hush" not in refusal
