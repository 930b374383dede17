"""Sources that are URLs."""

from contextlib import closing
from urllib.parse import unquote, urlsplit

from msgspec.structs import replace

from arcledger.project.params import Params
from arcledger.runtime.workers import Compute
from arcledger.runtime.writing import draft_in
from arcledger.sources.discover import DiskFile, inputs_in
from arcledger.sources.downloaded import name_for, unopened_archives
from arcledger.sources.http import Downloader, Retrying
from arcledger.sources.intake import take
from arcledger.sources.jobs import Part
from arcledger.sources.learning import tokens_of, with_known_tokens
from arcledger.sources.outcome import FetchError, PullOutcome
from arcledger.store.index import Entry, Store, origin_of


def pull_url(name: str, params: Params, store: Store, retrying: Retrying) -> PullOutcome:
    outcome, url, match = PullOutcome(name), params.recordings[name].path, params.recordings[name].match
    with outcome.trying(f"source {name}"), draft_in(store.scratch) as file:
        with closing(Downloader(params.api.timeout)) as downloader, file.open("wb") as stream:
            retrying(f"download of {name}", lambda: downloader.download(url, stream))
        file_name = name_for(file, unquote(urlsplit(url).path).rpartition("/")[2] or name)
        found = DiskFile(str(file), file_name, (file.stat().st_size, 0, 0), is_root=True)
        items = inputs_in(found, name, "recordings", match) if file.stat().st_size else []
        items = with_known_tokens(tokens_of(items, Compute(1)), items)
        entries = take([Part(0, item) for item in items], (store.root, store.scratch))
        if not any(entry.sha256 for entry in entries):
            reasons = (entry.problem.message for entry in entries if entry.problem)
            raise FetchError(next(reasons, "it holds no recording or scorecard"))
        gone = [Entry(entry.kind, name, entry.path) for entry in unopened_archives(store, name, url)]
        outcome.entries = store.append(replace(entry, origin=origin_of(url)) for entry in (*gone, *entries))
    outcome.is_failed = bool(outcome.failures)
    return outcome
