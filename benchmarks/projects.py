"""`dvc repro` in a large ledger, beside one that does nothing."""

import json
import re
import shutil
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from statistics import mean, median

from benchmarks.duck_runs import fill_with_duck_runs
from benchmarks.inputs import fill
from benchmarks.measure import Command, alternate, measure, middle, spread, walls_of
from benchmarks.setting import ROUNDS, Setting, size_of

_STEPS_A_RECORDING = 2e6 / 3_000
_STAGES = ("pull", "validate", "tables", "report")
_DUCK_RUNS = 28


class _Ledger:
    """A built ledger, with a trivial DVC pipeline beside it as the yardstick."""

    def __init__(self, work: Path, recordings: Path, environments: Path) -> None:
        self.root, self._trivial = work / "ledger", work / "trivial"
        self._games = Path(shutil.copytree(environments, work / "games"))
        for folder in (self.root, self._trivial):
            measure("arcledger", "init", folder, "--recordings", recordings, "--environments", self._games)
        (self._trivial / "dvc.yaml").write_text("stages:\n  only: {cmd: cp in out, deps: [in], outs: [out]}\n")
        (self._trivial / "in").touch()
        measure("dvc", "repro", cwd=self._trivial)
        first = measure("dvc", "repro", cwd=self.root)
        recordings_read, steps = self.row("SELECT count(DISTINCT recording_hash), count(*) FROM steps")
        self.first_build = f"first build, of {recordings_read} recordings and {steps} steps: {first}"
        (self._revised,) = self.row("SELECT game_id FROM runs GROUP BY ALL ORDER BY sum(score) DESC, game_id LIMIT 1")

    def row(self, query: str) -> list[str]:
        answer = measure("arcledger", "sql", query, "--format", "json", cwd=self.root).output
        return list(map(str, json.loads(answer)[0].values()))

    def revise_baseline(self) -> None:
        """That of the game with the most points, so that scores move."""
        for file in self._games.rglob("metadata.json"):
            if (metadata := json.loads(file.read_text()))["game_id"] == self._revised:
                metadata["baseline_actions"] = [actions + 1 for actions in metadata["baseline_actions"]]
                file.write_text(json.dumps(metadata))

    def repro(self, what: str, change: Callable[[], object]) -> str:
        ours, idle, cached = [], [], size_of(self.root / ".dvc/cache")
        for _ in range(ROUNDS):
            change()
            before = measure("dvc", "repro", cwd=self._trivial).wall
            ours.append(measure("dvc", "repro", cwd=self.root))
            idle.append(mean([before, measure("dvc", "repro", cwd=self._trivial).wall]))
        run, added = middle(ours), (size_of(self.root / ".dvc/cache") - cached) / ROUNDS
        read = "".join(re.findall(r"Read ([\d,]+) recording", run.output)[:1]) or "none"
        return (
            f"{what}: {run}, {read} read, {added / 1e6:.1f} MB more in DVC's cache; "
            f"{spread(walls_of(ours), idle)} a trivial pipeline's {median(idle):.2f} s with nothing to do"
        )

    def stages(self) -> str:
        walls = {name: measure("dvc", "repro", "--single-item", name, cwd=self.root).wall for name in _STAGES}
        return ", ".join(f"{name} {wall:.1f} s" for name, wall in walls.items())


def project(setting: Setting, work: Path) -> Iterator[str]:
    for times in (1, 10) if setting.grows_tenfold else (1,):
        yield from _of_toolkit_recordings(setting, work / "toolkit", round(3_000 * setting.scale * times))
        shutil.rmtree(work / "toolkit")
    runs = setting.duck_logs or fill_with_duck_runs(work / "runs", setting.frameless, round(_DUCK_RUNS * setting.scale))
    yield from (f"Duck runs, {line}" for line in _of_duck_runs(setting, work, runs.resolve()))


def _of_toolkit_recordings(setting: Setting, work: Path, files: int) -> Iterator[str]:
    samples = sorted(setting.frameless, key=lambda sample: sample.lines)
    while len(samples) > 1 and mean(sample.lines for sample in samples) < _STEPS_A_RECORDING:
        del samples[0]
    recordings = fill(work / "recordings", samples, files=files)
    ledger = _Ledger(work, recordings, setting.environments)
    yield ledger.first_build
    yield ledger.repro("unchanged", lambda: None)
    yield ledger.repro("one more recording", lambda: fill(recordings, setting.framed, files=1))
    yield ledger.repro("a baseline revision", ledger.revise_baseline)
    fill(recordings, setting.framed, files=1)
    yield f"one more recording, a stage at a time: {ledger.stages()}"


def _of_duck_runs(setting: Setting, work: Path, runs: Path) -> Iterator[str]:
    hashing = ("find", runs, "-type", "f", "-name", "*.json*", "-exec", "md5sum", "{}", "+")
    ours, md5sum = alternate(ROUNDS, setting.ours("score", runs), hashing)
    yield f"score: {middle(ours)}, {spread(walls_of(ours), walls_of(md5sum))} md5sum of the JSON files"
    ledger = _Ledger(work, runs, setting.environments)
    yield ledger.first_build
    yield ledger.repro("a baseline revision", ledger.revise_baseline)
    ledger.revise_baseline()
    yield f"a baseline revision, a stage at a time: {ledger.stages()}"
    yield from _commands(ledger, work)


def _commands(ledger: _Ledger, work: Path) -> Iterator[str]:
    """Each runs once."""
    best, worst = ledger.row("SELECT arg_max(agent, mean_score), arg_min(agent, mean_score) FROM agent_scores")
    outputs = (work / f"output-{number}" for number in count())
    commands: list[Command] = [
        ("sql", "FROM agent_scores"),
        ("check",),
        ("score", "--by", "agent"),
        ("rank",),
        ("plan", "--detect", "1"),
        ("compare", worst, best),
        ("explain", best),
        ("changes", "--as-played"),
        ("export", "--output", next(outputs).with_suffix(".parquet")),
        ("bundle", best, "--output", next(outputs).with_suffix(".zip")),
        ("report", "--output", next(outputs)),
        ("verify",),
    ]
    for command in commands:
        yield f"{command[0]}: {measure('arcledger', *command, cwd=ledger.root)}"


def store(setting: Setting, work: Path) -> Iterator[str]:
    recordings = fill(work / "recordings", setting.framed, size=2e9 * setting.scale)
    measure("arcledger", "init", work / "project", "--recordings", recordings)
    measure("dvc", "repro", "pull", cwd=work / "project")
    yield f"1/{size_of(recordings) / size_of(work / 'project/data/raw'):.0f} of {size_of(recordings) / 1e6:,.0f} MB"


CASES = (project, store)
