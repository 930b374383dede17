"""Holding a bundle's files against its manifest. The zip may come from anyone, so nothing in it is unpacked to disk."""

import hashlib
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from arcledger.analysis.bundles.manifest import MANIFEST, Digest, Manifest, ManifestError, read_manifest
from arcledger.analysis.checks import Check
from arcledger.formats import limits
from arcledger.formats.inputs import as_finding
from arcledger.runtime.problems import UnreadableError
from arcledger.runtime.terminal import count_of

_BLOCK_BYTES = 2**20


def check_files(bundle: Path) -> tuple[Manifest | None, list[Check]]:
    """The manifest is None unless the zip holds exactly the files that it lists."""
    try:
        with as_finding("zip"), zipfile.ZipFile(bundle) as archive:
            members = [info for info in archive.infolist() if info.file_size or not info.filename.endswith("/")]
            allowance = max(limits.ARCHIVE_FREE_BYTES, limits.ARCHIVE_EXPANSION * bundle.stat().st_size)
            if len(members) > limits.ARCHIVE_MEMBERS or sum(info.file_size for info in members) > allowance:
                return None, [Check("error", "files", bundle.name, "It unpacks to more than the limits on archives.")]
            manifest = _manifest_in(archive)
            faults = list(_faults(archive, members, manifest))
    except ManifestError as error:
        return None, [Check("error", "files", MANIFEST, str(error))]
    except UnreadableError as error:
        return None, [Check("error", "files", bundle.name, f"{error.problem.message.capitalize()}.")]
    if faults:
        return None, faults
    return manifest, [
        Check("ok", "files", None, f"The manifest's hashes match {count_of(len(manifest.files), 'file')}.")
    ]


def _manifest_in(archive: zipfile.ZipFile) -> Manifest:
    if MANIFEST not in archive.namelist():
        raise ManifestError("It is missing, so this zip is no bundle.")
    with archive.open(MANIFEST) as member:
        text = member.read(limits.DOCUMENT_BYTES + 1)
    if len(text) > limits.DOCUMENT_BYTES:
        raise ManifestError(f"It is over {limits.DOCUMENT_BYTES >> 20} MB, the limit.")
    return read_manifest(text)


def _faults(archive: zipfile.ZipFile, members: list[zipfile.ZipInfo], manifest: Manifest) -> Iterator[Check]:
    counts = Counter(info.filename for info in members)
    for name in sorted(counts.keys() | manifest.files.keys()):
        if not counts[name]:
            yield Check("error", "files", name, "It is missing: the manifest lists it, and the zip lacks it.")
        elif counts[name] > 1:
            yield Check("error", "files", name, f"It is extra: the zip has {counts[name]} files of this name.")
        elif name in manifest.files:
            if _measured(archive, name) != manifest.files[name]:
                yield Check("error", "files", name, "It was changed: its hash is not the one in the manifest.")
        elif name != MANIFEST:
            yield Check("error", "files", name, "It is extra: the manifest does not list it.")


def _measured(archive: zipfile.ZipFile, name: str) -> Digest | None:
    digest, size = hashlib.sha256(), 0
    try:
        with as_finding(), archive.open(name) as member:
            while block := member.read(_BLOCK_BYTES):
                digest.update(block)
                size += len(block)
    except UnreadableError:
        return None
    return Digest(digest.hexdigest(), size)
