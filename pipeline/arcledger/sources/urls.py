"""Sources that are URLs."""

from contextlib import closing
from pathlib import Path
from urllib.parse import unquote, urlsplit

from msgspec.structs import replace

from arcledger.formats.inputs import archive_ending
from arcledger.formats.locations import Location
from arcledger.project.params import Params
from arcledger.runtime.filenames import ARCHIVE
from arcledger.runtime.workers import Compute
from arcledger.runtime.writing import draft_in
from arcledger.sources.discover import DiskFile, inputs_in
from arcledger.sources.http import Downloader, Retrying
from arcledger.sources.intake import take
from arcledger.sources.jobs import Part
from arcledger.sources.learning import tokens_of, with_known_tokens
from arcledger.sources.outcome import FetchError, PullOutcome
from arcledger.store.entries import key_of_source
from arcledger.store.index import Store
from arcledger.store.migrations import unopened_archives


def pull_url(name: str, params: Params, store: Store, retrying: Retrying) -> PullOutcome:
    outcome, url, match = PullOutcome(name), params.recordings[name].path, params.recordings[name].match
    with outcome.trying(f"source {name}"), draft_in(store.scratch) as file:
        with closing(Downloader(params.api.timeout)) as downloader, file.open("wb") as stream:
            retrying(f"download of {name}", lambda: downloader.download(url, stream))
        file_name = _name_for(file, unquote(urlsplit(url).path).rpartition("/")[2] or name)
        found = DiskFile(str(file), file_name, (file.stat().st_size, 0, 0), is_root=True)
        items = inputs_in(found, name, "recordings", match) if file.stat().st_size else []
        items = with_known_tokens(tokens_of(items, Compute(1)), items)
        entries = take([Part(0, item) for item in items], (store.root, store.scratch))
        if not any(entry.sha256 for entry in entries):
            reasons = (entry.problem.message for entry in entries if entry.problem)
            raise FetchError(next(reasons, "it holds no recording or card"))
        gone = [each.gone() for each in unopened_archives(store.latest.values(), store.originals, name, url)]
        outcome.entries = store.append(replace(entry, source_key=key_of_source(url)) for entry in (*gone, *entries))
    outcome.is_failed = bool(outcome.failures)
    return outcome


def _name_for(file: Path, name: str) -> str:
    """An address need not say what it gives, so `name` gets the ending of the archive that the file is."""
    ending = archive_ending(Location(str(file)))
    is_named_rightly = ARCHIVE.search(name) and name.lower().endswith(".zip") == (ending == ".zip")
    return name if is_named_rightly else name + ending
