"""Finding the inputs under a path: a file, a folder or an archive."""

import io
import os
import re
import stat
import tarfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple

import msgspec

from arcledger.formats import limits
from arcledger.formats.about import SETTINGS_FILES
from arcledger.formats.cards import read_scorecard
from arcledger.formats.documents import storable
from arcledger.formats.inputs import Input, Opener, as_finding, decompressed
from arcledger.formats.kinds import Kind
from arcledger.formats.layouts import blocks
from arcledger.formats.lines import Notes, decode_block
from arcledger.formats.metadata import is_another_programs
from arcledger.formats.signs import shows_a_card, shows_steps
from arcledger.runtime.filenames import ARCHIVE, COMPRESSED
from arcledger.runtime.problems import Problem, UnreadableError
from arcledger.store.selection import matching
from arcledger_schemas.codes import FindingCode

Wanted = Literal["recordings", "environments"]

_TYPICAL_COMPRESSION = 100
_HEAD_BYTES = 8 * 2**20  # More than the longest step.
_NAME_OF_CARD = re.compile(r"scorecard|^benchmark\.json|_viewer_data\.json")


class DiskFile(NamedTuple):
    file: str
    path: str  # Below the root. For a root that is a file, its name.
    stamp: tuple[int, int, int]  # Size and times: a file with the same stamp has the same content.
    is_root: bool = False
    problem: Problem | None = None


def discover(root: Path, source: str, wanted: Wanted, match: str | None = None) -> list[Input]:
    """A file that fits the pattern `match` is a log for a mapping, whatever it holds."""
    return [item for found in walk(root, wanted, match=match) for item in inputs_in(found, source, wanted, match)]


def walk(
    root: Path, wanted: Wanted, is_excluded: Callable[[str], bool] = lambda _: False, match: str | None = None
) -> list[DiskFile]:
    """The files under `root` that may hold inputs, in a fixed order. It opens only metadata."""
    is_log = matching(match)
    found: list[DiskFile] = []
    ancestors: set[tuple[int, int]] = set()

    def visit(file: str, path: str) -> None:
        shown, is_root = storable(path or root.name), not path
        is_candidate = bool(is_root or _kind_by_name(path, wanted) or ARCHIVE.search(path) or is_log(shown))

        def refuse(code: FindingCode, message: str) -> None:
            found.append(DiskFile(file, shown, (0, 0, 0), is_root, Problem(code, message)))

        try:
            status = os.stat(file)  # noqa: PTH116 - pathlib doubles the cost of listing thousands of files
            if stat.S_ISDIR(status.st_mode):
                is_candidate = True
                if (identity := (status.st_dev, status.st_ino)) in ancestors:
                    return refuse(FindingCode.NOT_A_RECORDING, "the link leads back to a folder that holds it, a loop")
                names = sorted(os.listdir(file))  # noqa: PTH208
                ancestors.add(identity)
                for name in names:
                    below = f"{path}/{name}" if path else name
                    if not _is_clutter(name) and not is_excluded(below):
                        visit(f"{file}/{name}", below)
                ancestors.remove(identity)
            elif is_candidate and stat.S_ISREG(status.st_mode):
                found.append(DiskFile(file, shown, (status.st_size, status.st_mtime_ns, status.st_ctime_ns), is_root))
            elif is_candidate:
                refuse(FindingCode.NOT_A_RECORDING, "this is a pipe or a device, expected a regular file")
        except OSError as error:
            if is_candidate or "." not in path.rpartition("/")[2]:
                refuse(FindingCode.INVALID_JSON, f"the file is unreadable: {error.strerror}")
        return None

    visit(str(root), "")
    if wanted == "recordings":
        return found
    # Opened here, so that the Python beside another program's metadata is passed over too.
    return _without_stray_code(
        [each for each in found if _kind_by_name(each.path, wanted) != "metadata" or inputs_in(each, "", wanted)]
    )


def inputs_in(found: DiskFile, source: str, wanted: Wanted, match: str | None = None) -> list[Input]:
    """The file as an input, an archive's members, or nothing if it is of another kind."""
    fallback: Kind = "recording" if wanted == "recordings" else "metadata"
    whole = Input(fallback, source, found.path, found.file, _unpacked_size(found.path, found.stamp[0]))
    if found.problem:
        return [msgspec.structs.replace(whole, problem=found.problem)]
    try:
        candidates = list(_members(whole, found.stamp[0])) if ARCHIVE.search(found.path) else [whole]
    except UnreadableError as error:
        return [msgspec.structs.replace(whole, problem=error.problem)]
    items, is_log = [], matching(match)
    with Opener() as opener:
        for item in candidates:
            is_named = found.is_root and item.member is None
            kind = _kind_by_name(item.path, wanted) or (is_named and "json")
            if item.member and ARCHIVE.search(item.member):
                nested = Problem(
                    FindingCode.NOT_A_RECORDING, "an archive inside an archive is not opened; unpack the outer one"
                )
                items.append(msgspec.structs.replace(item, problem=nested))
            elif is_log(item.path):
                items.append(msgspec.structs.replace(item, kind="log"))
            elif kind == "json":
                sniffed = _kind_by_content(item, opener) if wanted == "recordings" else None
                if sniffed or is_named:
                    items.append(msgspec.structs.replace(item, kind=sniffed or fallback))
            elif kind and (kind != "metadata" or is_named or _describes_a_game(item, opener)):
                items.append(msgspec.structs.replace(item, kind=kind))
    if len(items) == 1 and items[0].member:
        items = [msgspec.structs.replace(items[0], is_alone=True)]
    return _without_stray_code(items) if len(candidates) > 1 else items


def _without_stray_code[File: (DiskFile, Input)](files: list[File]) -> list[File]:
    """Python that lies beside no metadata is no game's source, and may be private."""
    kinds = [(file, file.path.rpartition("/")[0], _kind_by_name(file.path, "environments")) for file in files]
    homes = {folder for _, folder, kind in kinds if kind == "metadata"}
    return [file for file, folder, kind in kinds if kind != "game-source" or folder in homes]


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name in {"__MACOSX", "__pycache__"}


def _kind_by_name(path: str, wanted: Wanted) -> Kind | Literal["json"] | None:
    name = COMPRESSED.sub("", path.rpartition("/")[2].lower())
    if wanted == "environments":
        return "metadata" if name == "metadata.json" else "game-source" if name.endswith(".py") else None
    if name in SETTINGS_FILES:
        return "config"
    if name.endswith((".jsonl", ".ndjson")):
        return "recording"
    # Browsers and editors add `.txt` to an ending that they do not know.
    return "json" if name.endswith((".json", ".json.txt", ".jsonl.txt")) else None


def _kind_by_content(item: Input, opener: Opener) -> Kind | None:
    """What looks like a recording or a card is taken as one even if it cannot be read, so that it gets a finding."""
    text, is_whole = b"", False
    # One pass, because going back in a compressed tar unpacks it again from its start.
    with suppress(UnreadableError), opener.stream(msgspec.structs.replace(item, kind="recording")) as stream:
        text = stream.read(_HEAD_BYTES)
        if _opens_with_a_step(text):
            return "recording"
        text += stream.read(limits.DOCUMENT_BYTES)
        is_whole = len(text) <= limits.DOCUMENT_BYTES
    is_named_as_card = _NAME_OF_CARD.search(PurePosixPath(item.path).name.lower())
    if not (text or is_whole) or ((is_named_as_card or shows_a_card(text)) and (not is_whole or _may_be_card(text))):
        return "scorecard"
    return "recording" if shows_steps(text) else None


def _opens_with_a_step(head: bytes) -> bool:
    if not shows_steps(head):
        return False
    with suppress(UnreadableError):
        block = next(blocks(io.BytesIO(head), may_be_spread=True))
        first_line, notes = block.lines.lstrip(b"\xef\xbb\xbf \t\r\n").partition(b"\n")[0], Notes()
        if shows_steps(first_line) or b'"total_tokens"' in first_line:
            return bool(decode_block(first_line, 2, notes).steps or notes.asides)
    return False


def _may_be_card(text: bytes) -> bool:
    try:
        return any(run.game_id for run in read_scorecard(text))
    except UnreadableError as error:
        return error.problem.code != FindingCode.NOT_A_RECORDING


def _describes_a_game(item: Input, opener: Opener) -> bool:
    try:
        return not is_another_programs(opener.document(item))
    except UnreadableError:
        return True


def _unpacked_size(path: str, size: int) -> int:
    return size * _TYPICAL_COMPRESSION if COMPRESSED.search(path) else size


def _members(archive: Input, packed_size: int) -> Iterator[Input]:
    allowance = max(limits.ARCHIVE_FREE_BYTES, limits.ARCHIVE_EXPANSION * packed_size)
    total = 0
    with as_finding("archive"):
        for count, (name, size, span) in enumerate(_listing(Path(archive.file), archive.path), 1):
            total += size
            if count > limits.ARCHIVE_MEMBERS:
                raise UnreadableError(
                    FindingCode.TOO_LARGE, f"the archive has over {limits.ARCHIVE_MEMBERS:,} files, the limit"
                )
            if total > allowance:
                raise UnreadableError(
                    FindingCode.TOO_LARGE,
                    f"the archive unpacks to over {limits.ARCHIVE_EXPANSION:,} times its size, the limit",
                )
            parts = [part for part in re.split(r"[/\\]", name) if part not in {"", ".", ".."}]
            if not any(map(_is_clutter, parts)):
                path = storable("/".join([archive.path, *parts]))
                yield msgspec.structs.replace(
                    archive, path=path, size=_unpacked_size(name, size), member=name, tar_span=span
                )


def _listing(file: Path, name: str) -> Iterable[tuple[str, int, tuple[int, int] | None]]:
    if name.lower().endswith(".zip"):
        with zipfile.ZipFile(file) as archive:
            yield from ((info.filename, info.file_size, None) for info in archive.infolist() if not info.is_dir())
    else:
        with decompressed(file) as stream, tarfile.TarFile(fileobj=stream) as tar:
            yield from ((info.name, info.size, (info.offset_data, info.size)) for info in tar if info.isfile())
            # `tarfile` takes a header that is cut off or damaged for the end of the archive.
            stream.seek(tar.offset)
            if stream.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                raise tarfile.ReadError("it breaks off before its end mark")


def may_hold_plays(path: str, match: str | None) -> bool:
    """Whether the name alone shows a recording, a card, settings or a log."""
    is_card = _NAME_OF_CARD.search(path.rpartition("/")[2].lower())
    return bool(is_card or _kind_by_name(path, "recordings") != "json" or matching(match)(path))
