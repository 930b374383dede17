"""The server's downloads and the human dataset. They vary the most, so this writer takes what no other claims."""

from arcledger.read.writers.base import Writer

WRITER = Writer("server", lambda _traits, _style: True)
