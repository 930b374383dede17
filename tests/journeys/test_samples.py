"""The samples of the manual."""

import os
from unittest import mock

import pytest

from docs import samples
from relay import relayed
from support import with_warm_dvc


@pytest.mark.parametrize("page", list(samples.pages()), ids=os.path.basename)
def test_samples_show_real_output(page):
    with relayed() as relay, mock.patch.dict(samples.ENVIRONMENT, PATH=with_warm_dvc(relay["PATH"])):
        assert samples.refreshed(page.read_text()) == page.read_text(), "run docs/samples.py"
