"""Taking inputs into the store."""

import hashlib
from contextlib import ExitStack
from pathlib import Path

from arcledger.formats.inputs import Input, Opener, whole_document, zstd
from arcledger.formats.metadata import revision_of
from arcledger.runtime.credentials import EDITION, without_credentials
from arcledger.runtime.problems import CutOffError, UnreadableError
from arcledger.runtime.writing import draft_in, publish
from arcledger.sources.jobs import Part
from arcledger.store.index import Entry, crc32_of
from arcledger.store.originals import Location, object_file


def take(job: list[Part], into: tuple[Path, Path] | None = None) -> list[Entry]:
    """Describes each input and, given a store's root and a scratch folder, stores its original."""
    with Opener() as opener:
        return [_take_one(part.item, opener, into) for part in job]


def _take_one(item: Input, opener: Opener, into: tuple[Path, Path] | None) -> Entry:
    digest, size, revision = hashlib.sha256(), 0, None
    # Once a token is met that is known only from elsewhere, the hash that the file has for whoever does not know it.
    elsewhere = None
    is_cut = False
    with ExitStack() as cleanup:
        draft = cleanup.enter_context(draft_in(into[1])) if into else None
        try:
            with ExitStack() as writing:
                packed = writing.enter_context(zstd.open(draft, "wb")) if draft else None
                if packed:
                    packed.write(b"")  # Without a write, an empty original would not be a zstd file.
                blocks = opener.blocks(item)
                for _, block in blocks if item.is_read_by_lines else [(1, whole_document(blocks))]:
                    # What is stored is hashed as it is.
                    kept = block if item.sha256 else opener.blanked(item, block)
                    plain = kept if kept is block else without_credentials(block, item.kind)
                    if elsewhere or plain != kept:
                        (elsewhere := elsewhere or digest.copy()).update(plain)
                    revision = (
                        revision_of(plain) if item.kind == "metadata" else elsewhere.hexdigest() if elsewhere else None
                    )
                    digest.update(kept)
                    size += len(kept)
                    if packed:
                        packed.write(kept)
        except UnreadableError as error:
            if not (is_cut := isinstance(error, CutOffError) and size > 0):
                return Entry(item.kind, item.source, item.path, problem=error.problem)
        crc32 = crc32_of(Location(str(draft))) if draft else None
        if into and draft and not (target := Path(object_file(into[0], digest.hexdigest()))).exists():
            publish(draft, target, durable=True)
    return Entry(
        item.kind,
        item.source,
        item.path,
        digest.hexdigest(),
        size,
        revision,
        is_cut=is_cut,
        crc32=crc32,
        blanking=None if item.sha256 else EDITION,
    )
