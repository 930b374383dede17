"""The benchmarks. Each builds its input in an empty folder and yields lines of figures."""

import json
import re
import shutil
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from benchmarks.inputs import Sample, fill, fill_one_file, samples_in
from benchmarks.measure import Measure, alternate, measure

_HERE = Path(__file__).parent
_ROUNDS = 3


@dataclass
class Setting:
    recordings: Path
    environments: Path
    scale: float
    grows_tenfold: bool

    @cached_property
    def framed(self) -> list[Sample]:
        return samples_in(self.recordings, self.environments, framed=True)

    @cached_property
    def frameless(self) -> list[Sample]:
        return samples_in(self.recordings, self.environments, framed=False)

    def ours(self, command: str, *arguments: str | Path) -> tuple[str | Path, ...]:
        return "arcledger", command, *arguments, "--environments", self.environments

    def score(self, folder: Path, rounds: int = _ROUNDS) -> Measure:
        return alternate(rounds, self.ours("score", folder, "--format", "csv"))[0]


def _peer(name: str, *arguments: Path) -> Measure:
    return measure(sys.executable, _HERE / f"peer_{name}.py", *arguments)


def _size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def _cost(run: Measure) -> str:
    return f"{run.wall:.1f} s, {run.cpu:.1f} s of CPU, {run.peak_bytes / 1e6:.0f} MB"


def _against_script(setting: Setting, folder: Path, ours: Measure) -> str:
    script = _peer("script", folder)
    counted = measure(*setting.ours("sql", "SELECT sum(actions) FROM runs", folder, "--format", "csv")).output.split()[
        -1
    ]
    if counted != script.output.split()[-1]:
        raise SystemExit(f"The script counted {script.output} actions and arcledger {counted}.")
    return f"script: {script.wall:.1f} s, {script.wall / ours.wall:.1f} times ours"


def _tenfold(setting: Setting, folder: Path, once: Measure, build: Callable[[Path, int], Path]) -> Iterator[str]:
    if setting.grows_tenfold:
        shutil.rmtree(folder)
        large = setting.score(build(folder, 10), rounds=1)
        yield f"ten times the input: {_cost(large)}, {large.wall / once.wall:.1f} times as long"


def framed(setting: Setting, work: Path) -> Iterator[str]:
    def build(folder: Path, times: int) -> Path:
        return fill(folder, setting.framed, size=2e9 * setting.scale * times)

    folder = build(work / "input", 1)
    ours = setting.score(folder)
    yield f"{_size(folder) / 1e6:,.0f} MB: {_cost(ours)}"
    yield _against_script(setting, folder, ours)
    duckdb = _peer("duckdb", folder)
    yield f"DuckDB: {duckdb.wall:.1f} s, {duckdb.wall / ours.wall:.1f} times ours"
    md5sum = measure("find", folder, "-type", "f", "-exec", "md5sum", "{}", "+")
    yield f"md5sum: {md5sum.cpu:.1f} s of CPU; ours is {ours.cpu / md5sum.cpu:.1f} times that"
    yield from _tenfold(setting, folder, ours, build)


def frameless(setting: Setting, work: Path) -> Iterator[str]:
    def build(folder: Path, times: int) -> Path:
        return fill(folder, setting.frameless, lines=1.5e6 * setting.scale * times)

    folder = build(work / "input", 1)
    ours = setting.score(folder)
    yield f"{1.5e6 * setting.scale:,.0f} lines: {_cost(ours)}"
    yield _against_script(setting, folder, ours)
    yield from _tenfold(setting, folder, ours, build)


def one_file(setting: Setting, work: Path) -> Iterator[str]:
    def build(folder: Path, times: int) -> Path:
        return fill_one_file(folder, setting.framed, 770e6 * setting.scale * times)

    folder = build(work / "input", 1)
    ours = setting.score(folder)
    yield f"{_size(folder) / 1e6:,.0f} MB: {_cost(ours)}, {ours.cpu / ours.wall:.1f} cores busy"
    yield from _tenfold(setting, folder, ours, build)


def tiny_files(setting: Setting, work: Path) -> Iterator[str]:
    files = round(10_000 * setting.scale)
    ours = setting.score(fill(work, [sample.head(20) for sample in setting.frameless], files=files))
    yield f"{files:,} files of 20 lines: {_cost(ours)}, {ours.cpu / ours.wall:.1f} cores busy"


def start_up(setting: Setting, work: Path) -> Iterator[str]:
    folder = fill(work, [min(setting.frameless, key=lambda sample: len(sample.content))], files=1)
    ours, imports = alternate(
        15, setting.ours("check", folder), (sys.executable, "-c", "import pandera.polars, duckdb")
    )
    yield f"check: {ours.wall:.2f} s, {ours.wall / imports.wall:.2f} times the {imports.wall:.2f} s of the imports"


def project(setting: Setting, work: Path) -> Iterator[str]:
    files = round(5_000 * setting.scale)
    recordings = fill(work / "recordings", [sample.head(20) for sample in setting.framed], files=files)
    games = Path(shutil.copytree(setting.environments, work / "games"))
    root, trivial = work / "project", work / "trivial"
    for folder in (root, trivial):
        measure("arcledger", "init", folder, "--recordings", recordings, "--environments", games)
    (trivial / "dvc.yaml").write_text("stages:\n  only: {cmd: echo 1 > out, outs: [out]}\n")
    measure("dvc", "repro", cwd=trivial)

    def repro(what: str) -> str:
        run = measure("dvc", "repro", cwd=root)
        return f"{what}: {run.wall:.1f} s, {re.findall(r'Read ([\d,]+) recording', run.output)[0]} read"

    yield repro(f"first run on {files:,} recordings")
    ours, other = alternate(5, ("dvc", "repro"), ("dvc", "repro"), cwds=(root, trivial))
    yield f"unchanged: {ours.wall:.1f} s, {ours.wall / other.wall:.1f} times a trivial project's {other.wall:.1f} s"
    fill(recordings, setting.framed, files=1)
    yield repro("one more recording")
    file = next(games.rglob("metadata.json"))
    metadata = json.loads(file.read_text())
    metadata["baseline_actions"][0] += 1
    file.write_text(json.dumps(metadata))
    yield repro("a baseline revision")


def store(setting: Setting, work: Path) -> Iterator[str]:
    recordings = fill(work / "recordings", setting.framed, size=2e9 * setting.scale)
    measure("arcledger", "init", work / "project", "--recordings", recordings)
    measure("dvc", "repro", "pull", cwd=work / "project")
    yield f"1/{_size(recordings) / _size(work / 'project/data/raw'):.0f} of {_size(recordings) / 1e6:,.0f} MB"


def replay(setting: Setting, work: Path) -> Iterator[str]:
    with_frames = fill(work / "framed", setting.framed, files=len(setting.framed))
    actions = fill(work / "frameless", [each.without_frames() for each in setting.framed], files=len(setting.framed))
    ratios = []
    for _ in range(_ROUNDS):
        # Side by side, a core each: on a shared machine, CPU time drifts by more than the difference between them.
        with ThreadPoolExecutor() as pool:
            engine = pool.submit(_peer, "engine", actions, setting.environments)
            ours = measure(*setting.ours("replay", with_frames, "--workers", "1"))
        ratios.append(ours.cpu / float(engine.result().output))
    yield f"{', '.join(f'{ratio:.2f}' for ratio in sorted(ratios))} times the bare engine's CPU time"


def report(setting: Setting, work: Path) -> Iterator[str]:
    site = work / "site"
    folder = fill(work / "input", setting.framed, files=len(setting.framed))
    ours, scoring = alternate(_ROUNDS, setting.ours("report", folder, "--output", site), setting.ours("score", folder))
    viewers = len(list((site / "runs").iterdir()))
    yield f"{_size(site) / 1e6:.1f} MB with {viewers} viewers, from {_size(folder) / 1e6:,.0f} MB"
    yield f"{ours.wall:.1f} s, {ours.wall / scoring.wall:.1f} times the {scoring.wall:.1f} s of scoring"


CASES = {
    case.__name__.replace("_", "-"): case
    for case in (framed, frameless, one_file, tiny_files, start_up, project, store, replay, report)
}
