"""The README's ways to start, as a new user follows them. `test_samples.py` has its other commands."""

import os
import re
import shutil

import pytest

from support import DEMO, GAMES, ROOT, copy_of_checkout, run


@pytest.mark.skipif(not shutil.which("uv"), reason="needs uv")
def test_the_installed_tool_builds_a_project_anywhere(tmp_path):
    (install,) = re.findall(r"^uv tool install .*", (ROOT / "README.md").read_text(), re.MULTILINE)
    places = {"UV_TOOL_DIR": str(tmp_path / "tools"), "UV_TOOL_BIN_DIR": str(tmp_path / "bin")}
    clone = copy_of_checkout(tmp_path / "clone")
    run(*install.split(), cwd=clone, env=places)
    shutil.rmtree(clone)

    only_the_tool = {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.defpath}"}
    project, careful = tmp_path / "project", DEMO / "recordings" / "careful"
    run("arcledger", "init", project, "--recordings", careful, "--environments", GAMES, env=only_the_tool)
    run("dvc", "repro", cwd=project, env=only_the_tool)
    assert "99.799" in run("arcledger", "sql", "FROM agent_scores", cwd=project, env=only_the_tool).stdout
    assert (project / "data" / "report" / "index.html").exists()
