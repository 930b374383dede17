"""Drawing steps."""

from arc_agi.rendering import COLOR_MAP
from PIL import Image, ImageColor

from support import (
    GAMES,
    cli,
    read_lines,
    record,
    rewrite,
    winning,
)

SECOND_LEVEL = 2 + len(winning(1))  # The line of its first action.


def colours_of(image, scale):
    image = image.convert("RGBA")
    return [[image.getpixel((x * scale, y * scale)) for x in range(64)] for y in range(64)]


def official_colours(grid):
    return [[ImageColor.getrgb(COLOR_MAP[cell]) for cell in row] for row in grid]


def test_pictures_show_the_grids_in_the_official_palette(tmp_path):
    (file,), _ = record(tmp_path, winning(2))
    rainbow = [[(x + y) % 16 for x in range(64)] for y in range(64)]
    lines = read_lines(file)
    rewrite(file, lambda lines: lines[2]["data"].update(frame=[rainbow]))
    cli("render", file, "--output", tmp_path / "step.png", "--line", 3, "--scale", 2)
    assert colours_of(Image.open(tmp_path / "step.png"), 2) == official_colours(rainbow)

    (frameless,), _ = record(tmp_path, winning(2), frames=False)
    options = "--output", tmp_path / "level.gif", "--level", 2, "--scale", 1, "--environments", GAMES
    assert "--restore" in cli("render", frameless, *options, status=2).stderr
    cli("render", frameless, *options, "--restore")
    gif = Image.open(tmp_path / "level.gif")
    assert gif.n_frames == len(lines[SECOND_LEVEL - 1 :])
    for index, line in enumerate(lines[SECOND_LEVEL - 1 :]):
        gif.seek(index)
        assert colours_of(gif, 1) == official_colours(line["data"]["frame"][-1])
