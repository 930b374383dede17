"""The samples of the manual."""

import os

import pytest

from docs import samples


@pytest.mark.parametrize("page", list(samples.pages()), ids=os.path.basename)
def test_samples_show_real_output(page):
    assert samples.refreshed(page.read_text()) == page.read_text(), "run docs/samples.py"
