"""`replay` beside the bare engine, and `report` beside scoring."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.inputs import fill
from benchmarks.measure import alternate, measure, middle
from benchmarks.setting import ROUNDS, Setting, peer, size_of


def replay(setting: Setting, work: Path) -> Iterator[str]:
    with_frames = fill(work / "framed", setting.framed, files=len(setting.framed))
    actions = fill(work / "frameless", [each.without_frames() for each in setting.framed], files=len(setting.framed))
    ratios = []
    for _ in range(ROUNDS):
        # Side by side, a core each: on a shared machine, CPU time drifts by more than the difference between them.
        with ThreadPoolExecutor() as pool:
            engine = pool.submit(measure, *peer("engine", actions, setting.environments))
            ours = measure(*setting.ours("replay", with_frames, "--workers", "1"))
        ratios.append(ours.cpu / float(engine.result().output))
    yield f"{', '.join(f'{ratio:.2f}' for ratio in sorted(ratios))} times the bare engine's CPU time"


def report(setting: Setting, work: Path) -> Iterator[str]:
    folder = setting.duck_logs or fill(work / "input", setting.framed, files=len(setting.framed))
    # A site that is already there would be reused.
    sites = [work / f"site-{number}" for number in range(ROUNDS)]
    runs = [
        alternate(1, setting.ours("report", folder, "--output", site), setting.ours("score", folder)) for site in sites
    ]
    ours, scoring = (middle(column) for column in zip(*runs, strict=True))
    yield f"{size_of(sites[0]) / 1e6:.1f} MB from {size_of(folder) / 1e6:,.0f} MB. {ours.output.splitlines()[0]}"
    yield f"{ours}, {ours.wall / scoring.wall:.1f} times the {scoring.wall:.1f} s of scoring"


CASES = (replay, report)
