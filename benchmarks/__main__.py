"""Builds inputs from a folder of toolkit recordings, and times arcledger beside its peers on them."""

import argparse
import compileall
import tempfile
from pathlib import Path

from benchmarks import projects, scoring, tools
from benchmarks.setting import Setting

CASES = {case.__name__.replace("_", "-"): case for module in (scoring, projects, tools) for case in module.CASES}

_ROOT = Path(__file__).parents[1]
_DEMO = _ROOT / "data" / "demo"

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("recordings", nargs="?", type=Path, default=_DEMO / "recordings")
parser.add_argument("--environments", type=Path, default=_DEMO / "environment_files", help="metadata and game sources")
parser.add_argument("--duck", type=Path, metavar="DIR", help="logs of the Duck harness, for the cases that need them")
parser.add_argument("--script", type=Path, default=_ROOT / "benchmarks" / "peer_script.py", help="the script to race")
parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES), help="the benchmarks to run")
parser.add_argument("--scale", type=float, default=1, help="multiplies the size of each input")
parser.add_argument("--tenfold", action="store_true", help="also time ten times each input; needs 21 GB of disk")
arguments = parser.parse_args()

# An installed package has its bytecode. A clone may not.
for package in ("pipeline", "schemas"):
    compileall.compile_dir(_ROOT / package, quiet=1)

setting = Setting(
    arguments.recordings,
    arguments.environments.resolve(),
    arguments.duck,
    arguments.script,
    arguments.scale,
    arguments.tenfold,
)
for name in arguments.only:
    with tempfile.TemporaryDirectory(prefix="arcledger-benchmark-") as work:
        for figure in CASES[name](setting, Path(work).resolve()):
            print(f"{name}: {figure}", flush=True)
