"""The samples of the manual."""

import os
from unittest import mock

import pytest

from docs import samples
from relay import quick_path


@pytest.mark.parametrize("page", list(samples.pages()), ids=os.path.basename)
def test_samples_show_real_output(page):
    with mock.patch.dict(samples.ENVIRONMENT, PATH=quick_path()):
        assert samples.refreshed(page.read_text()) == page.read_text(), "run docs/samples.py"
