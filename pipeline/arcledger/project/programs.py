"""Running git and DVC."""

import os
import subprocess
import sys
from pathlib import Path

from arcledger.runtime.errors import LedgerError

DVC = (sys.executable, "-m", "dvc")


def git(folder: Path, *arguments: str) -> None:
    _require(_run(folder, "git", *arguments), "git", *arguments)


def ask_git(folder: Path, *arguments: str, given: bytes | None = None) -> bytes | None:
    """What git prints, or None if it fails."""
    done = _run(folder, "git", *arguments, given=given)
    return None if done.returncode else done.stdout


def dvc(folder: Path, *arguments: str) -> None:
    _require(_run(folder, *DVC, *arguments), "dvc", *arguments)


def _run(folder: Path, *command: str, given: bytes | None = None) -> subprocess.CompletedProcess[bytes]:
    # DVC would report its first command before its settings exist.
    environment = os.environ | {"DVC_NO_ANALYTICS": "1"}
    try:
        return subprocess.run(command, cwd=folder, env=environment, input=given, capture_output=True, check=False)
    except FileNotFoundError as error:
        return subprocess.CompletedProcess(command, 127, b"", f"{error.filename} cannot be found".encode())


def _require(done: subprocess.CompletedProcess[bytes], *shown: str) -> None:
    if done.returncode:
        raise LedgerError(f"`{' '.join(shown)}` failed: {done.stderr.decode(errors='replace').strip()}")
