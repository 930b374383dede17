"""Taking inputs into the store."""

import hashlib
import re
from contextlib import ExitStack
from pathlib import Path

from arcledger.read.inputs import Input, Opener, zstd
from arcledger.read.jobs import Part
from arcledger.read.metadata import revision_of
from arcledger.runtime.atomic import draft_in, publish
from arcledger.runtime.problems import UnreadableError
from arcledger.store.index import Entry, Kind, object_file

# The store is pushed and shared, so what identifies a user is blanked on the way in.
_STRING = rb'"\s*:\s*)"(?:[^"\\\n]|\\.)*"'
_PRIVATE: dict[Kind, re.Pattern[bytes]] = {
    "recording": re.compile(rb'("api_key' + _STRING),
    "metadata": re.compile(rb'("api_key' + _STRING),
    "scorecard": re.compile(rb'("(?:api_key|user_name|user_id)' + _STRING),
}


def take(job: list[Part], into: tuple[Path, Path] | None = None) -> list[Entry]:
    """Describes each input and, given a store's root and a scratch folder, stores its original."""
    with Opener() as opener:
        return [_take_one(part.item, opener, into) for part in job]


def _take_one(item: Input, opener: Opener, into: tuple[Path, Path] | None) -> Entry:
    digest, size, revision = hashlib.sha256(), 0, None
    private = None if item.sha256 else _PRIVATE.get(item.kind)  # What is stored already is hashed as it is.
    with ExitStack() as cleanup:
        draft = cleanup.enter_context(draft_in(into[1])) if into else None
        try:
            with ExitStack() as writing:
                packed = writing.enter_context(zstd.open(draft, "wb")) if draft else None
                if packed:
                    packed.write(b"")  # Without a write, an empty original would not be a zstd file.
                for _, block in opener.blocks(item) if item.kind == "recording" else [(1, opener.document(item))]:
                    kept = private.sub(rb"\1null", block) if private else block
                    revision = revision_of(kept) if item.kind == "metadata" else None
                    digest.update(kept)
                    size += len(kept)
                    if packed:
                        packed.write(kept)
        except UnreadableError as error:
            return Entry(item.kind, item.source, item.path, problem=error.problem)
        if into and draft and not (target := Path(object_file(into[0], digest.hexdigest()))).exists():
            publish(draft, target, durable=True)
    return Entry(item.kind, item.source, item.path, digest.hexdigest(), size, revision)
