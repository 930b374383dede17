"""Parsing JSON as Python writes it, with messages that name the cause of a failure."""

import codecs
import json
import re
from typing import Annotated, Any

import msgspec

from arcledger.formats import limits
from arcledger.runtime.problems import CutOffError, FieldError, UnreadableError
from arcledger_schemas.codes import FindingCode

# Bounded so that any value fits a table's column. The schemas hold the real ranges.
Int = Annotated[int, msgspec.Meta(ge=-(10**9), le=10**9)]

_MERGE_MARKER = re.compile(rb"^(<{7} |={7}\s*$|>{7} )", re.MULTILINE)
_LONE_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_OPAQUE_KEYS = ("frame", "reasoning", "timestamp")
_TOO_DEEP = f"the JSON nests deeper than {limits.NESTING} levels, the limit"


def refuse_other_formats(head: bytes) -> None:
    """Names the usual things that stand where a JSON file should."""
    if head.startswith(b"version https://git-lfs"):
        raise UnreadableError(
            FindingCode.NOT_A_RECORDING, "the file is a Git LFS pointer; run `git lfs pull` for its content", 1
        )
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, b"{\0", b"\0{")):
        raise UnreadableError(FindingCode.INVALID_JSON, "the file is UTF-16, expected UTF-8; save it again as UTF-8", 1)


def refuse_oversized(text: bytes) -> None:
    """A flood of small arrays would take thirty times its size in memory."""
    if len(text) > 2 * limits.CONTAINERS and text.count(b"[") + text.count(b"{") > limits.CONTAINERS:
        raise UnreadableError(
            FindingCode.TOO_LARGE, f"the JSON has over {limits.CONTAINERS:,} arrays and objects, the limit"
        )


def checked_text(text: bytes) -> bytes | str:
    """For msgspec's decoders, which do not notice bad UTF-8 in what they skip."""
    return text if text.isascii() else text.decode()


def parse_json(text: bytes) -> Any:
    """Accepts NaN and a byte-order mark. An error's line counts from the start of `text`."""
    refuse_oversized(text)
    try:
        return json.loads(text.decode("utf-8-sig"))
    except RecursionError:
        raise UnreadableError(FindingCode.TOO_LARGE, _TOO_DEEP) from None
    except (UnicodeDecodeError, json.JSONDecodeError) as error:
        raise _explain(text, error) from None
    except ValueError:
        raise UnreadableError(
            FindingCode.INVALID_FIELD, "a number has thousands of digits, expected a small one"
        ) from None


def _explain(text: bytes, error: UnicodeDecodeError | json.JSONDecodeError) -> UnreadableError:
    if marker := _MERGE_MARKER.search(text):
        line = text.count(b"\n", 0, marker.start()) + 1
        return UnreadableError(
            FindingCode.INVALID_JSON, "the file holds a git merge conflict; keep one side of it", line
        )
    if isinstance(error, UnicodeDecodeError):
        line = text.count(b"\n", 0, error.start) + 1
        message = f"byte 0x{error.object[error.start]:02x} is not UTF-8; save the file again as UTF-8"
    elif error.msg == "Extra data" and b"}\r{" in text:
        line, message = error.lineno, "lines end in a bare carriage return, expected LF or CRLF"
    elif text.strip() == b"{":
        line, message = 1, "the line is only `{`, expected a whole step as on the lines before it"
    else:
        line, message = error.lineno, f"{error.msg.removesuffix(' at')} at column {error.colno}, expected valid JSON"
    return (CutOffError if _is_cut_off(text) else UnreadableError)(FindingCode.INVALID_JSON, message, line)


def _is_cut_off(text: bytes) -> bool:
    # A crash can leave NUL bytes after the cut.
    start = text.removeprefix(codecs.BOM_UTF8).rstrip(b"\0 \t\r\n")
    if start.startswith(b"{") and not text.endswith(b"\n") and not start.endswith(b"}"):
        return True
    try:
        msgspec.json.decode(start, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError) as error:
        return start.startswith(b"{") and "truncated" in str(error)
    return False


def convert[T](document: Any, shape: type[T], *, strict: bool = True) -> T:
    try:
        return msgspec.convert(_whole_numbers(document), shape, strict=strict)
    except (msgspec.ValidationError, OverflowError, UnicodeError) as error:
        reason, _, place = str(error).partition(" - at ")
        subject = place.replace("$.", "").replace("`", "") or "the JSON"
        raise FieldError(subject, f"{reason[0].lower()}{reason[1:]}") from None


def _whole_numbers(value: Any, depth: int = 8) -> Any:
    """A file that went through a data frame has 3.0 for 3. No count lies deeper than `depth`."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, list) and depth:
        return [_whole_numbers(child, depth - 1) for child in value]
    if isinstance(value, dict) and depth:
        return {key: child if key in _OPAQUE_KEYS else _whole_numbers(child, depth - 1) for key, child in value.items()}
    return value


def storable(text: str) -> str:
    """`text` with lone surrogates, which JSON and file names allow and tables do not, spelled out."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def parse_fields(text: bytes) -> Any:
    """`parse_json`, with every string fit for a table."""
    document = parse_json(text)
    if _LONE_SURROGATE.search(text.decode("utf-8-sig")):
        _refuse_deep(document)
        return json.loads(json.dumps(document, ensure_ascii=False).encode(errors="replace"))
    return document


def canonical_json(value: Any) -> str:
    """One spelling for one value, whatever the file's spacing, key order and escapes. NaN becomes null."""
    try:
        text = msgspec.json.encode(value, order="sorted")
    except RecursionError:
        raise UnreadableError(FindingCode.TOO_LARGE, _TOO_DEEP) from None
    if len(text) > 2 * limits.NESTING and text.count(b"[") + text.count(b"{") > limits.NESTING:
        _refuse_deep(value)
    return text.decode()


def _refuse_deep(value: Any) -> None:
    layer = [value]
    for _ in range(limits.NESTING + 1):
        containers = [item for item in layer if isinstance(item, dict | list)]
        if not containers:
            return
        layer = [child for item in containers for child in (item.values() if isinstance(item, dict) else item)]
    raise UnreadableError(FindingCode.TOO_LARGE, _TOO_DEEP)


def line_of_key(text: bytes, key: str | None) -> int:
    """The line on which a document first names `key`, or 1."""
    position = text.find(f'"{key}"'.encode()) if key else 0
    return text.count(b"\n", 0, max(position, 0)) + 1
