"""Where the store's originals lie: each in a file of its own, or many in a pack.

DVC looks at every file of the store several times in each run, so small originals are packed once there are many. A
pack is a tar file that is never changed. Its first member lists the others, which spares reading their headers.
"""

import hashlib
import io
import os
import shutil
import tarfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import msgspec

from arcledger.formats.locations import Location
from arcledger.runtime.errors import LedgerError
from arcledger.runtime.writing import replacing

PACKS = "packs"
_MOST_LOOSE = 256
_SMALL_BYTES = 2**20
_PACK_BYTES = 64 * 2**20
_HEX = "[0-9a-f]"  # File managers leave files of their own, such as `._NAME`.
_LISTING = "listing.json"  # Each original's hash and compressed size, in order.


def object_file(root: Path, sha256: str) -> str:
    return f"{root}/{object_name(sha256)}"


class Originals:
    def __init__(self, root: Path, scratch: Path) -> None:
        self._root, self._scratch = root, scratch

    def locate(self, sha256: str) -> Location:
        """For one that is missing, where it would be put."""
        return self._packed.get(sha256) or Location(object_file(self._root, sha256))

    def has(self, sha256: str) -> bool:
        return Path(self.locate(sha256).file).exists()

    def erase(self, hashes: Collection[str]) -> None:
        """A pack that holds one gives way to files of its other originals."""
        for pack, members in self._packs.items():
            if not members.keys().isdisjoint(hashes):
                for sha256 in members.keys() - {*hashes}:
                    if Location(object_file(self._root, sha256)).content_hash() != sha256:
                        self.put(sha256, members[sha256])
                pack.unlink()
        for sha256 in hashes:
            Path(object_file(self._root, sha256)).unlink(missing_ok=True)
        self._look_again()

    def put(self, sha256: str, source: Location) -> None:
        target = Path(object_file(self._root, sha256))
        with source.open() as stream, replacing(target, self._scratch, durable=True) as draft, draft.open("wb") as copy:
            shutil.copyfileobj(stream, copy)

    def pack(self) -> None:
        """Does nothing while the small files are few."""
        sizes = {file.stem: file.stat().st_size for file in sorted(self._root.glob(f"objects/*/{_HEX * 64}.zst"))}
        small = {sha256: size for sha256, size in sizes.items() if size <= _SMALL_BYTES}
        if len(small) <= _MOST_LOOSE:
            return
        # A file that is in a pack too is spare only if that copy is sound.
        small = {each: size for each, size in small.items() if each not in self._packed or self._is_sound(each)}
        for members in _filling_packs({sha256: size for sha256, size in small.items() if sha256 not in self._packed}):
            self._write_pack(members)
        self._look_again()
        for sha256 in small:
            (file := Path(object_file(self._root, sha256))).unlink()
            with suppress(OSError):
                file.parent.rmdir()

    def _is_sound(self, sha256: str) -> bool:
        return self.locate(sha256).content_hash() == sha256

    def _write_pack(self, members: dict[str, int]) -> None:
        listing = msgspec.json.encode(members)
        target = self._root / PACKS / _name_of_pack(listing)
        with (
            replacing(target, self._scratch, durable=True) as draft,
            tarfile.open(draft, "w", format=tarfile.USTAR_FORMAT) as tar,
        ):
            tar.addfile(_header(_LISTING, len(listing)), io.BytesIO(listing))
            for sha256, size in members.items():
                with Location(object_file(self._root, sha256)).open() as stream:
                    tar.addfile(_header(object_name(sha256), size), stream)

    @cached_property
    def _packs(self) -> dict[Path, dict[str, Location]]:
        return {pack: _members_of(pack) for pack in sorted((self._root / PACKS).glob(f"{_HEX * 16}.tar"))}

    @cached_property
    def _packed(self) -> dict[str, Location]:
        return {sha256: location for members in self._packs.values() for sha256, location in members.items()}

    def _look_again(self) -> None:
        for name in ("_packs", "_packed"):
            self.__dict__.pop(name, None)


def object_name(sha256: str) -> str:
    return f"objects/{sha256[:2]}/{sha256}.zst"


def _header(name: str, size: int) -> tarfile.TarInfo:
    header = tarfile.TarInfo(name)
    header.size = size
    return header


def _filling_packs(sizes: dict[str, int]) -> Iterator[dict[str, int]]:
    members, room = dict[str, int](), _PACK_BYTES
    for sha256, size in sizes.items():
        if size > room:
            yield members
            members, room = {}, _PACK_BYTES
        members[sha256], room = size, room - size
    yield from filter(None, [members])


def _name_of_pack(listing: bytes) -> str:
    return f"{hashlib.sha256(listing).hexdigest()[:16]}.tar"


def _members_of(pack: Path) -> dict[str, Location]:
    listing = b""
    with suppress(tarfile.TarError), pack.open("rb") as stream:
        listing = stream.read(tarfile.TarInfo.frombuf(stream.read(tarfile.BLOCKSIZE), "ascii", "replace").size)
    if _name_of_pack(listing) != pack.name:
        raise LedgerError(
            f"{pack} is damaged. Restore it with `dvc checkout --force data/raw`. If no copy is left, unpack it into "
            "data/raw with `tar`, and move it out of the ledger. The next pull restores what the sources still have."
        )
    members, file, end = {}, os.fspath(pack), _with_header(len(listing))
    for sha256, size in msgspec.json.decode(listing, type=dict[str, int]).items():
        members[sha256] = Location(file, (end + tarfile.BLOCKSIZE, size))
        end += _with_header(size)
    return members


def _with_header(size: int) -> int:
    """What a member takes in a tar, which pads it to whole blocks."""
    return tarfile.BLOCKSIZE + size + -size % tarfile.BLOCKSIZE
