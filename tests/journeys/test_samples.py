"""The pages of the manual whose samples need a project."""

import os

import pytest

from docs import samples


@pytest.mark.parametrize("page", list(filter(samples.needs_project, samples.pages())), ids=os.path.basename)
def test_samples_show_real_output(page):
    assert samples.refreshed(page.read_text()) == page.read_text(), "run docs/samples.py"
