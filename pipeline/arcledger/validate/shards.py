"""Recordings that have been read, kept by content so that none is read twice."""

import uuid
from pathlib import Path

import msgspec
import polars as pl
from xxhash import xxh3_64_hexdigest

from arcledger.runtime.atomic import replacing
from arcledger.validate.contents import Contents


class _Manifest(msgspec.Struct):
    lines_digest: str
    contents: list[Contents]


class Shards:
    """A folder of batches, each a Parquet file of lines and a manifest of its recordings.

    The manifest is written last and vouches for the lines, so a broken batch is simply read again.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._files: dict[str, Path] = {}
        self.contents: dict[str, Contents] = {}
        for file in sorted(folder.glob("*.manifest")):
            lines = file.with_suffix(".parquet")
            try:
                manifest = msgspec.msgpack.decode(file.read_bytes(), type=_Manifest)
                is_sound = xxh3_64_hexdigest(lines.read_bytes()) == manifest.lines_digest
            except (OSError, msgspec.DecodeError):
                is_sound = False
            if is_sound and not any(item.sha256 in self.contents for item in manifest.contents):
                self._remember(manifest.contents, lines)
            else:
                file.unlink()
                lines.unlink(missing_ok=True)

    def add(self, contents: dict[int, Contents], lines: pl.DataFrame) -> None:
        """Keeps the recordings that are new. `lines` names its recording by the key in `contents`, as `file`."""
        new = {item.sha256: file for file, item in contents.items() if item.sha256 and item.sha256 not in self.contents}
        if not new:
            return
        hashes = pl.col("file").replace_strict(list(new.values()), list(new), return_dtype=pl.Enum(list(new)))
        kept = lines.filter(pl.col("file").is_in(list(new.values()))).with_columns(recording_hash=hashes).drop("file")
        target = self._folder / f"{uuid.uuid4().hex}.parquet"
        with replacing(target, self._folder) as draft:
            kept.write_parquet(draft, compression="lz4", statistics=False)
        manifest = _Manifest(xxh3_64_hexdigest(target.read_bytes()), [contents[file] for file in new.values()])
        with replacing(target.with_suffix(".manifest"), self._folder) as draft:
            draft.write_bytes(msgspec.msgpack.encode(manifest))
        self._remember(manifest.contents, target)

    def files_of(self, hashes: set[str]) -> list[Path]:
        return sorted({self._files[sha256] for sha256 in hashes if sha256 in self._files})

    def _remember(self, contents: list[Contents], lines: Path) -> None:
        for item in contents:
            if item.sha256:
                self.contents[item.sha256] = item
                self._files[item.sha256] = lines
