"""The official colours of the sixteen cell values, and the colours of agents."""

from collections.abc import Iterator, Sequence
from colorsys import hls_to_rgb
from itertools import count

PALETTE = (
    "#FFFFFF", "#CCCCCC", "#999999", "#666666", "#333333", "#000000", "#E53AA3", "#FF7BCC",
    "#F93C31", "#1E93FF", "#88D8F1", "#FFDC00", "#FF851B", "#921231", "#4FCC30", "#A356D6",
)  # fmt: skip

# Each shows on a light and on a dark page. The first six follow Okabe and Ito's, which suit colour blindness.
AGENT_COLOURS = (
    "#1F83C4", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00",
    "#8B6FE0", "#94A61F", "#E0457B", "#27C2B8", "#A87450", "#5B7C8D",
)  # fmt: skip
_LUMINANCES = (0.14, 0.26, 0.2)  # Each has a contrast of 3 to 1 with both the light and the dark page.
GOLDEN_RATIO = 0.618034  # Its multiples spread points evenly, and the same way each time.


def agent_colours() -> Iterator[str]:
    """No two are the same."""
    yield from AGENT_COLOURS
    for number in count():
        hue, luminance = (0.05 + number * GOLDEN_RATIO) % 1, _LUMINANCES[number % len(_LUMINANCES)]
        shades = (hls_to_rgb(hue, lightness / 100, (0.9, 0.55)[number % 2]) for lightness in range(100))
        shade = next(each for each in shades if luminance_of(each) >= luminance)
        yield "#" + bytes(round(255 * part) for part in shade).hex().upper()


def luminance_of(rgb: Sequence[float]) -> float:
    """As WCAG defines it, for parts from 0 to 1."""
    red, green, blue = (part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in rgb)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue
