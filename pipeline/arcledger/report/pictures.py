"""Grids as PNG and GIF."""

from pathlib import Path

from PIL import Image
from PIL.PngImagePlugin import PngInfo

from arcledger.report.palette import PALETTE
from arcledger.runtime.database import Row
from arcledger.runtime.errors import UsageError
from arcledger.runtime.writing import MARK, replacing
from arcledger_schemas.domain import GRID_SIZE

_MOST_GIF_PIXELS = 2**30  # Pillow holds every image of a GIF in memory.
_FINAL_PAUSE_MS = 1_500


def choose_lines(steps: list[Row], output: Path, line: int | None, run: int | None, level: int | None) -> list[int]:
    """The lines to draw: all that match for a GIF, the last of them for a PNG."""
    if output.suffix.lower() not in {".png", ".gif"}:
        raise UsageError(f"{output} must end in .png or .gif.")
    wanted = {key: value for key, value in {"line": line, "run": run, "level": level}.items() if value}
    chosen = [
        step["line"] for step in steps if not step["is_ignored"] and all(step[key] == wanted[key] for key in wanted)
    ]
    if not chosen:
        asked = ", ".join(f"{key} {value}" for key, value in wanted.items())
        ranges = ", ".join(f"{key} {max(step[key] or 1 for step in steps)}" for key in ("line", "run", "level"))
        raise UsageError(f"no played step has {asked}. The recording goes up to {ranges}.")
    return chosen if output.suffix.lower() == ".gif" else chosen[-1:]


def is_own_picture(file: Path) -> bool:
    try:
        with Image.open(file, formats=["PNG", "GIF"]) as image:
            return image.info.get("Software") == MARK or image.info.get("comment") == MARK.encode()
    except (OSError, ValueError, Image.DecompressionBombError):
        return False


def write_picture(grids: list[bytes], output: Path, scale: int, fps: int) -> None:
    side = GRID_SIZE * scale
    if len(grids) * side * side > _MOST_GIF_PIXELS:
        raise UsageError(
            f"{len(grids):,} steps are too many at this size. Lower --scale, or choose a --run or --level."
        )
    first, *rest = (_image(grid, side) for grid in grids)
    with replacing(output, output.parent) as draft:
        if output.suffix.lower() == ".png":
            (notes := PngInfo()).add_text("Software", MARK)
            first.save(draft, "PNG", pnginfo=notes)
        else:
            durations = [1000 // fps] * len(rest) + [_FINAL_PAUSE_MS]
            first.save(draft, "GIF", save_all=True, append_images=rest, duration=durations, loop=0, comment=MARK)


def _image(grid: bytes, side: int) -> Image.Image:
    image = Image.frombytes("P", (GRID_SIZE, GRID_SIZE), grid)
    image.putpalette(bytes.fromhex("".join(colour[1:] for colour in PALETTE)))
    return image.resize((side, side), Image.Resampling.NEAREST)
