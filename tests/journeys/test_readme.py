"""The README's ways to start, as a new user follows them. `test_samples.py` has its other commands."""

import os
import re
import shutil

import pytest

from support import DEMO, GAMES, ROOT, Project, cli, copy_of_checkout, run


@pytest.mark.skipif(not shutil.which("uv"), reason="needs uv")
def test_the_installed_tool_builds_a_project_anywhere(tmp_path):
    (install,) = re.findall(r"^uv tool install .*", (ROOT / "README.md").read_text(), re.MULTILINE)
    places = {"UV_TOOL_DIR": str(tmp_path / "tools"), "UV_TOOL_BIN_DIR": str(tmp_path / "bin")}
    Project(copy_of_checkout(tmp_path / "checkout")).commit()
    run("git", "clone", tmp_path / "checkout", clone := tmp_path / "clone")  # So only what git tracks is installed.
    run(*install.split(), cwd=clone, env=places)
    shutil.rmtree(clone)

    only_the_tool = {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.defpath}", "PYTHONDONTWRITEBYTECODE": ""}
    project, careful = tmp_path / "project", DEMO / "recordings" / "careful"
    run("arcledger", "init", project, "--recordings", careful, "--environments", GAMES, env=only_the_tool)
    assert "Run `dvc repro`" in run("arcledger", "verify", cwd=project, env=only_the_tool, status=1).stderr
    run(tmp_path / "bin/dvc", "repro", cwd=project, env=only_the_tool)
    assert "92.105" in run("arcledger", "sql", "FROM agent_scores", cwd=project, env=only_the_tool).stdout
    assert (project / "data" / "report" / "index.html").exists()
    cli("bundle", careful, "--environments", GAMES, "--output", tmp_path / "result.zip")
    assert "92.105" in run("arcledger", "verify", "result.zip", cwd=tmp_path, env=only_the_tool).stdout
