"""`arcledger score` beside the scripts that people write."""

import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.inputs import fill, fill_one_file, fill_with_duck_logs, fill_with_side_files
from benchmarks.measure import Command, Measure, alternate, measure, middle, spread, walls_of
from benchmarks.setting import ROUNDS, Setting, peer, size_of


def _score(setting: Setting, folder: Path) -> Command:
    return setting.ours("score", folder, "--format", "csv")


def _race(
    setting: Setting, folder: Path, script: Command, size: str, build: Callable[[Path, int], Path]
) -> Iterator[str]:
    score = _score(setting, folder)
    own_runs, script_runs = alternate(ROUNDS, score, script)
    ours, theirs = middle(own_runs), middle(script_runs)
    counted = measure(*setting.ours("sql", "SELECT sum(actions) FROM runs", folder, "--format", "csv")).output
    if counted.split()[-1] != theirs.output.split()[-1]:
        raise SystemExit(f"The script counted {theirs.output} actions and arcledger {counted}.")
    yield f"{size}: {ours}"
    yield f"script: {theirs.wall:.1f} s, {spread(walls_of(script_runs), walls_of(own_runs))} ours"
    yield from _tenfold(setting, folder, ours, build)


def _tenfold(setting: Setting, folder: Path, once: Measure, build: Callable[[Path, int], Path]) -> Iterator[str]:
    if setting.grows_tenfold:
        shutil.rmtree(folder)
        large = measure(*_score(setting, build(folder, 10)))
        yield f"ten times the input: {large}, {large.wall / once.wall:.1f} times as long"


def framed(setting: Setting, work: Path) -> Iterator[str]:
    def build(folder: Path, times: int) -> Path:
        return fill(folder, setting.framed, size=2e9 * setting.scale * times)

    folder = build(work / "input", 1)
    hashing = ("find", folder, "-type", "f", "-exec", "md5sum", "{}", "+")
    ours, md5sum, duckdb = map(middle, alternate(ROUNDS, _score(setting, folder), hashing, peer("duckdb", folder)))
    yield f"DuckDB: {duckdb.wall:.1f} s, {duckdb.wall / ours.wall:.1f} times ours"
    yield f"md5sum: {md5sum.cpu:.1f} s of CPU; ours is {ours.cpu / md5sum.cpu:.2f} times that"
    script = (sys.executable, setting.script, folder)
    yield from _race(setting, folder, script, f"{size_of(folder) / 1e6:,.0f} MB", build)


def frameless(setting: Setting, work: Path) -> Iterator[str]:
    def build(folder: Path, times: int) -> Path:
        return fill(folder, setting.frameless, lines=1.5e6 * setting.scale * times)

    folder = build(work / "input", 1)
    script = (sys.executable, setting.script, folder)
    yield from _race(setting, folder, script, f"{1.5e6 * setting.scale:,.0f} lines", build)


def duck(setting: Setting, work: Path) -> Iterator[str]:
    if not (logs := setting.duck_logs):
        yield "skipped, since it needs --duck"
        return

    def build(folder: Path, times: int) -> Path:
        return fill_with_duck_logs(folder, logs, times)

    folder = build(work / "input", 1)
    yield from _race(setting, folder, peer("duck", folder), f"{size_of(folder) / 1e6:,.0f} MB", build)


def side_files(setting: Setting, work: Path) -> Iterator[str]:
    if not (logs := setting.duck_logs):
        yield "skipped, since it needs --duck"
        return
    alone, beside = (fill_with_duck_logs(work / name / "input", logs, 1) for name in ("alone", "beside"))
    fill_with_side_files(beside)
    with_files, without = alternate(ROUNDS, _score(setting, beside), _score(setting, alone))
    if with_files[0].output.partition("For the totals")[0] != without[0].output.partition("For the totals")[0]:
        raise SystemExit("The side files changed the scores.")
    yield f"{middle(with_files)}, {spread(walls_of(with_files), walls_of(without))} as long as the logs alone"


def one_file(setting: Setting, work: Path) -> Iterator[str]:
    def build(folder: Path, times: int) -> Path:
        return fill_one_file(folder, setting.framed, 770e6 * setting.scale * times)

    folder = build(work / "input", 1)
    ours = middle(*alternate(ROUNDS, _score(setting, folder)))
    yield f"{size_of(folder) / 1e6:,.0f} MB: {ours}, {ours.cpu / ours.wall:.1f} cores busy"
    yield from _tenfold(setting, folder, ours, build)


def tiny_files(setting: Setting, work: Path) -> Iterator[str]:
    files = round(10_000 * setting.scale)
    folder = fill(work, [sample.head(20) for sample in setting.frameless], files=files)
    ours = middle(*alternate(ROUNDS, _score(setting, folder)))
    yield f"{files:,} files of 20 lines: {ours}, {ours.cpu / ours.wall:.1f} cores busy"


def start_up(setting: Setting, work: Path) -> Iterator[str]:
    folder = fill(work, [min(setting.frameless, key=lambda sample: len(sample.content))], files=1)
    importing = (sys.executable, "-c", "import pandera.polars, duckdb")
    ours, imports = map(middle, alternate(15, setting.ours("check", folder), importing))
    yield f"check: {ours.wall:.2f} s, {ours.wall / imports.wall:.2f} times the {imports.wall:.2f} s of the imports"


CASES = (framed, frameless, duck, side_files, one_file, tiny_files, start_up)
