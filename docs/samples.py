"""Runs the samples in the manual, and rewrites their output. Run `uv run python docs/samples.py [PAGE...]`.

Each page gets its own copy of the demo, in which its samples run from top to bottom. A sample is one of these:

- A `$ command` line in a `console` block, followed by its output. One that fails ends in `# exits 1`, or in 2.
- A `python` block that is followed by a `text` block, which holds what it prints.

In the output, `...` stands for any text. Output that still matches is left as it is. A page that holds the comment
`<!-- The samples run after dvc repro. -->` starts from the built demo.
"""

import io
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any
from unittest import mock

from arcledger.cli import run_command

ROOT = Path(__file__).resolve().parents[1]

_DEMO = ("data/demo", "data/.gitignore", "params.yaml", "dvc.yaml", ".dvc", ".dvcignore", ".gitignore")
_BUILD_FIRST = "<!-- The samples run after dvc repro. -->"
_BLOCK = re.compile(
    r"^```console\n(?P<console>.*?)^```$|^```python\n(?P<code>(?:(?!```).)*)```\n+```text\n(?P<printed>.*?)^```$",
    re.DOTALL | re.MULTILINE,
)
_COMMAND = re.compile(r"^\$ (?P<command>(?:.*\\\n)*.*)\n(?P<printed>(?:(?!\$ ).*\n)*)", re.MULTILINE)
_QUOTED = re.compile(r"'[^']*'|\"[^\"$`]*\"")
ENVIRONMENT = {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "PYTHONUNBUFFERED": "1",
    "DVC_NO_ANALYTICS": "1",
    "GIT_CONFIG_GLOBAL": os.devnull,
    **dict.fromkeys(("GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"), "A reader"),
    **dict.fromkeys(("GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"), "reader@example.invalid"),
}


class SampleError(Exception):
    """A sample's exit status was not the one that the page gives."""


def pages() -> list[Path]:
    return [page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*/*.md"))) if _BLOCK.search(page.read_text())]


def refreshed(text: str) -> str:
    """The page with the output that its samples give now."""
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, ENVIRONMENT):
        home = Path(folder).resolve()
        with chdir(_clone_demo(home / "arcledger")):
            if _BUILD_FIRST in text:
                _run("dvc repro")
            names: dict[str, Any] = {}
            return _BLOCK.sub(lambda block: _refreshed_block(block, names, home), text)


def _clone_demo(clone: Path) -> Path:
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "--", *_DEMO]
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).splitlines():
        (clone / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, clone / name)
    subprocess.run("git init -q -b main && git add -A && git commit -qm Clone", shell=True, cwd=clone, check=True)
    return clone


def _refreshed_block(block: re.Match[str], names: dict[str, Any], home: Path) -> str:
    def with_output(sample: re.Match[str], output: str) -> str:
        output = "".join(f"{line.rstrip()}\n" for line in output.replace(str(home), "~").splitlines())
        pattern = ".*".join(map(re.escape, sample["printed"].split("...")))
        if re.fullmatch(pattern, output, re.DOTALL):
            return sample[0]
        start, end = sample.span("printed")
        return sample.string[sample.start() : start] + output + sample.string[end : sample.end()]

    if block["code"] is None:
        commands = _COMMAND.sub(lambda sample: with_output(sample, _run(sample["command"])), block["console"])
        return f"```console\n{commands}```"
    with redirect_stdout(io.StringIO()) as output:
        exec(block["code"], names)
    return with_output(block, output.getvalue())


def _run(line: str) -> str:
    command, _, expected = line.replace("\\\n", " ").removeprefix("uv run ").partition("# exits ")
    program, *arguments = shlex.split(command, comments=True)
    needs_shell = re.search(r"[|&;<>*?$`(~]", _QUOTED.sub("", command))
    if program == "cd" and not needs_shell:
        os.chdir(*arguments)
        return ""
    if program == "arcledger" and not needs_shell:
        status, output = _run_here(arguments)
    else:
        done = subprocess.run(["bash", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        status, output = done.returncode, done.stdout
    if status != int(expected or 0):
        raise SampleError(f"`{line}` exits {status}. If it should, end it in `# exits {status}`.\n{output}")
    return output


def _run_here(arguments: list[str]) -> tuple[int, str]:
    """A process of its own would spend most of its time on imports."""
    with redirect_stdout(io.StringIO()) as output, redirect_stderr(output):
        try:
            run_command(arguments)
        except SystemExit as ending:
            return int(ending.code or 0), output.getvalue()
    return 0, output.getvalue()


if __name__ == "__main__":
    for page in [Path(name).resolve() for name in sys.argv[1:]] or pages():
        before = page.read_text("utf-8")
        page.write_text(after := refreshed(before), "utf-8")
        print(page.name, "is unchanged" if after == before else "was rewritten")
