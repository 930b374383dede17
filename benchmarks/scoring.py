"""`arcledger score` beside the scripts that people write."""

import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from benchmarks.inputs import fill, fill_one_file, fill_with_duck_logs
from benchmarks.measure import Command, Measure, alternate, measure
from benchmarks.setting import ROUNDS, Setting, peer, size_of

_PAIRS = 11  # Two releases differ by less than a shared machine drifts, so this takes more than the usual rounds.


def _score(setting: Setting, folder: Path) -> Command:
    return setting.ours("score", folder, "--format", "csv")


def _against_script(setting: Setting, folder: Path, ours: Measure, script: Measure) -> str:
    counted = measure(*setting.ours("sql", "SELECT sum(actions) FROM runs", folder, "--format", "csv")).output
    if counted.split()[-1] != script.output.split()[-1]:
        raise SystemExit(f"The script counted {script.output} actions and arcledger {counted}.")
    return f"script: {script.wall:.1f} s, {script.wall / ours.wall:.1f} times ours"


def _against_earlier(setting: Setting, folder: Path) -> Iterator[str]:
    if setting.earlier:
        ours = _score(setting, folder)
        commands = [ours, (setting.earlier, *ours[1:])]
        ratios = []
        for _ in range(_PAIRS):
            commands.reverse()  # They take turns to go first.
            seconds = {command[0]: measure(*command).wall for command in commands}
            ratios.append(seconds[ours[0]] / seconds[setting.earlier])
        yield f"{median(ratios):.2f} times ({min(ratios):.2f} to {max(ratios):.2f}) as long as the earlier release"


def _tenfold(setting: Setting, folder: Path, once: Measure, build: Callable[[Path, int], Path]) -> Iterator[str]:
    if setting.grows_tenfold:
        shutil.rmtree(folder)
        large = measure(*_score(setting, build(folder, 10)))
        yield f"ten times the input: {large}, {large.wall / once.wall:.1f} times as long"


def framed(setting: Setting, work: Path) -> Iterator[str]:
    def build(folder: Path, times: int) -> Path:
        return fill(folder, setting.framed, size=2e9 * setting.scale * times)

    folder = build(work / "input", 1)
    ours, md5sum, script, duckdb = alternate(
        ROUNDS,
        _score(setting, folder),
        ("find", folder, "-type", "f", "-exec", "md5sum", "{}", "+"),
        (sys.executable, setting.script, folder),
        peer("duckdb", folder),
    )
    yield f"{size_of(folder) / 1e6:,.0f} MB: {ours}"
    yield _against_script(setting, folder, ours, script)
    yield f"DuckDB: {duckdb.wall:.1f} s, {duckdb.wall / ours.wall:.1f} times ours"
    yield f"md5sum: {md5sum.cpu:.1f} s of CPU; ours is {ours.cpu / md5sum.cpu:.2f} times that"
    yield from _against_earlier(setting, folder)
    yield from _tenfold(setting, folder, ours, build)


def frameless(setting: Setting, work: Path) -> Iterator[str]:
    def build(folder: Path, times: int) -> Path:
        return fill(folder, setting.frameless, lines=1.5e6 * setting.scale * times)

    folder = build(work / "input", 1)
    ours, script = alternate(ROUNDS, _score(setting, folder), (sys.executable, setting.script, folder))
    yield f"{1.5e6 * setting.scale:,.0f} lines: {ours}"
    yield _against_script(setting, folder, ours, script)
    yield from _against_earlier(setting, folder)
    yield from _tenfold(setting, folder, ours, build)


def duck(setting: Setting, work: Path) -> Iterator[str]:
    if not (logs := setting.duck_logs):
        yield "skipped, since it needs --duck"
        return

    def build(folder: Path, times: int) -> Path:
        return fill_with_duck_logs(folder, logs, times)

    folder = build(work / "input", 1)
    ours, script = alternate(ROUNDS, _score(setting, folder), peer("duck", folder))
    yield f"{size_of(folder) / 1e6:,.0f} MB: {ours}"
    yield _against_script(setting, folder, ours, script)
    yield from _against_earlier(setting, folder)
    yield from _tenfold(setting, folder, ours, build)


def one_file(setting: Setting, work: Path) -> Iterator[str]:
    def build(folder: Path, times: int) -> Path:
        return fill_one_file(folder, setting.framed, 770e6 * setting.scale * times)

    folder = build(work / "input", 1)
    (ours,) = alternate(ROUNDS, _score(setting, folder))
    yield f"{size_of(folder) / 1e6:,.0f} MB: {ours}, {ours.cpu / ours.wall:.1f} cores busy"
    yield from _tenfold(setting, folder, ours, build)


def tiny_files(setting: Setting, work: Path) -> Iterator[str]:
    files = round(10_000 * setting.scale)
    folder = fill(work, [sample.head(20) for sample in setting.frameless], files=files)
    (ours,) = alternate(ROUNDS, _score(setting, folder))
    yield f"{files:,} files of 20 lines: {ours}, {ours.cpu / ours.wall:.1f} cores busy"


def start_up(setting: Setting, work: Path) -> Iterator[str]:
    folder = fill(work, [min(setting.frameless, key=lambda sample: len(sample.content))], files=1)
    ours, imports = alternate(
        15, setting.ours("check", folder), (sys.executable, "-c", "import pandera.polars, duckdb")
    )
    yield f"check: {ours.wall:.2f} s, {ours.wall / imports.wall:.2f} times the {imports.wall:.2f} s of the imports"


CASES = (framed, frameless, duck, one_file, tiny_files, start_up)
