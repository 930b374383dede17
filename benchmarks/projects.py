"""`dvc repro` in a large project, beside one that does nothing."""

import json
import re
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean, median

from benchmarks.inputs import fill
from benchmarks.measure import measure, middle, spread, walls_of
from benchmarks.setting import ROUNDS, Setting, size_of

_STEPS_A_RECORDING = 2e6 / 3_000
_STAGES = ("pull", "validate", "tables", "report")


def project(setting: Setting, work: Path) -> Iterator[str]:
    for times in (1, 10) if setting.grows_tenfold else (1,):
        yield from _changes(setting, work / "project", round(3_000 * setting.scale * times))
        shutil.rmtree(work / "project")


def _changes(setting: Setting, work: Path, files: int) -> Iterator[str]:
    samples = sorted(setting.frameless, key=lambda sample: sample.lines)
    while len(samples) > 1 and mean(sample.lines for sample in samples) < _STEPS_A_RECORDING:
        del samples[0]
    recordings = fill(work / "recordings", samples, files=files)
    games = Path(shutil.copytree(setting.environments, work / "games"))
    root, trivial = work / "ledger", work / "trivial"
    for folder in (root, trivial):
        measure("arcledger", "init", folder, "--recordings", recordings, "--environments", games)
    (trivial / "dvc.yaml").write_text("stages:\n  only: {cmd: cp in out, deps: [in], outs: [out]}\n")
    (trivial / "in").touch()
    measure("dvc", "repro", cwd=trivial)

    def add_recording() -> None:
        fill(recordings, setting.framed, files=1)

    def revise_baseline() -> None:
        file = min(games.rglob("metadata.json"))
        metadata = json.loads(file.read_text())
        metadata["baseline_actions"][0] += 1
        file.write_text(json.dumps(metadata))

    def repro(what: str, change: Callable[[], None]) -> str:
        ours, idle = [], []
        for _ in range(ROUNDS):
            change()
            before = measure("dvc", "repro", cwd=trivial).wall
            ours.append(measure("dvc", "repro", cwd=root))
            idle.append(mean([before, measure("dvc", "repro", cwd=trivial).wall]))
        run = middle(ours)
        read = "".join(re.findall(r"Read ([\d,]+) recording", run.output)[:1]) or "none"
        ratio = spread(walls_of(ours), idle)
        return f"{what}: {run}, {read} read; {ratio} a trivial project's {median(idle):.2f} s with nothing to do"

    first = measure("dvc", "repro", cwd=root)
    size = measure(
        "arcledger", "sql", "SELECT count(DISTINCT recording_hash), count(*) FROM steps", "--format", "csv", cwd=root
    )
    yield "first run on {} recordings and {} steps: {}".format(*size.output.split()[-1].split(","), first)
    yield repro("unchanged", lambda: None)
    yield repro("one more recording", add_recording)
    yield repro("a baseline revision", revise_baseline)
    add_recording()
    stages = (f"{name} {measure('dvc', 'repro', '--single-item', name, cwd=root).wall:.1f} s" for name in _STAGES)
    yield f"one more recording, a stage at a time: {', '.join(stages)}"


def store(setting: Setting, work: Path) -> Iterator[str]:
    recordings = fill(work / "recordings", setting.framed, size=2e9 * setting.scale)
    measure("arcledger", "init", work / "project", "--recordings", recordings)
    measure("dvc", "repro", "pull", cwd=work / "project")
    yield f"1/{size_of(recordings) / size_of(work / 'project/data/raw'):.0f} of {size_of(recordings) / 1e6:,.0f} MB"


CASES = (project, store)
