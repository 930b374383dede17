"""A plain reading of what a viewer holds."""

import json
import re
import struct
import zlib
from base64 import b64decode


def unpacked(packing):
    data, offset = zlib.decompress(packing), 0

    def take(code, count):
        nonlocal offset
        values = struct.unpack_from(f"<{count}{code}", data, offset)
        offset += struct.calcsize(f"<{count}{code}")
        return iter(values)

    frames, grids, changes = take("I", 3)
    lines, lengths, counts = take("I", frames), take("I", frames), take("H", grids)
    distances, values = take("H", changes), take("B", changes)
    assert offset == len(data)
    board, result = bytearray(4096), {}
    for line, length in zip(lines, lengths, strict=True):
        result[line] = b""
        for _ in range(length):
            place = 0
            for _ in range(next(counts)):
                place += next(distances)
                board[place] = next(values)
            result[line] += board
    return result


def content_of(page):
    """Its steps as rows, its final thought, and the grids of each line."""
    packed = {name: b64decode(text) for name, text in re.findall(r'id="packed-(\w+)"[^>]*>([^<]*)<', page.read_text())}
    run = json.loads(zlib.decompress(packed["steps"]))
    steps = [dict(zip(run["columns"], step, strict=True)) for step in run["steps"]]
    return steps, run["final_thought"], unpacked(packed["boards"]) if "boards" in packed else {}
