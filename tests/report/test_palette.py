"""The colours of agents."""

from itertools import islice

from arcledger.report.palette import AGENT_COLOURS, agent_colours, luminance_of


def test_colours_past_the_first_twelve_differ_and_show_on_both_pages():
    def lightness(colour):
        return luminance_of([part / 255 for part in bytes.fromhex(colour[1:])]) + 0.05

    colours = list(islice(agent_colours(), 100))
    assert len(set(colours)) == 100
    for colour in colours[len(AGENT_COLOURS) :]:
        assert min(lightness("#FFFFFF") / lightness(colour), lightness(colour) / lightness("#14171C")) >= 3
