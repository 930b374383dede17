"""The README, as a new user follows it."""

import re
import sys
from pathlib import Path

from support import (
    ROOT,
    Project,
    copy_of_checkout,
)


def blocks(language):
    return re.findall(rf"```{language}\n(.+?)```", (ROOT / "README.md").read_text(), re.DOTALL)


def test_the_readme_works_from_top_to_bottom(tmp_path, prefect_server):
    clone = Project(copy_of_checkout(tmp_path / "clone"), {"PREFECT_API_URL": prefect_server[0]})
    (clone.root / ".venv").symlink_to(Path(sys.executable).parents[1])
    clone.repro()
    for line in "".join(blocks("console")).splitlines():
        done = clone.run("bash", "-c", line.removeprefix("uv run "), status=int(line.endswith("# exits 1")))
    assert "changed 1 baseline under the same hash" in done.stderr
    assert "hasty" in clone.run(sys.executable, "-c", *blocks("python")).stdout
