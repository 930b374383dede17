"""`replay` beside the bare engine, and `report` beside scoring."""

import json
import re
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from arcledger.runtime.terminal import count_of
from benchmarks.inputs import fill, fill_with_thoughts
from benchmarks.measure import measure, middle
from benchmarks.setting import ROUNDS, Setting, peer, size_of

_LISTS = """
    SELECT path AS play, entry.key AS game, generate_subscripts(entry.value, 1) AS step,
        unnest(entry.value)[1] AS action, unnest(entry.value)[2] AS x, unnest(entry.value)[3] AS y
    FROM (SELECT path, unnest(map_entries(text::JSON::MAP(TEXT, INTEGER[][]))) AS entry FROM files)
"""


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


def lists(setting: Setting, work: Path) -> Iterator[str]:
    """Each set ends its plays in another number of spare actions, so that no cache can answer for a second set."""
    (logs := work / "logs").mkdir()
    plays = [sample.without_frames() for sample in setting.framed]
    sets = max(1, round(10 * setting.scale))
    for number in range(sets):
        games = {play.game_id: [*play.actions(), *[[1]] * number] for play in plays}
        (logs / f"set-{number}.json").write_text(json.dumps(games))
    (mapping := work / "lists.sql").write_text(_LISTS)
    actions = fill(work / "frameless", plays, files=sets * len(plays))
    with ThreadPoolExecutor() as pool:
        engine = pool.submit(measure, *peer("engine", actions, setting.environments))
        reading = "--mapping", str(mapping), "--match", "*.json", "--replay", "--workers", "1"
        ours = measure(*setting.ours("score", logs, *reading, "--by", "agent", "--format", "json"))
    score = re.findall(r'"mean_score":([\d.]+)', ours.output)[0]
    ratio = ours.cpu / float(engine.result().output)
    yield f"{sets} sets score {float(score):.3f}: {ours}, {ratio:.2f} times the bare engine's CPU time"


def report(setting: Setting, work: Path) -> Iterator[str]:
    folder = setting.duck_logs or fill(work / "input", setting.framed, files=len(setting.framed))
    # A site that is already there would be reused.
    sites = [work / f"site-{number}" for number in range(ROUNDS)]
    runs = [
        (measure(*setting.ours("report", folder, "--output", site)), measure(*setting.ours("score", folder)))
        for site in sites
    ]
    ours, scoring = (middle(column) for column in zip(*runs, strict=True))
    yield f"{size_of(sites[0]) / 1e6:.1f} MB from {size_of(folder) / 1e6:,.0f} MB. {ours.output.splitlines()[0]}"
    yield f"{ours}, {ours.wall / scoring.wall:.1f} times the {scoring.wall:.1f} s of scoring"


def thoughts(setting: Setting, work: Path) -> Iterator[str]:
    for size, files in ((300e6, 1), (400e6, 100), *[(3e9, 1)] * setting.grows_tenfold):
        folder = fill_with_thoughts(work / "input", setting.frameless[0], size * setting.scale, files)
        scoring = measure(*setting.ours("score", folder))
        reporting = measure(*setting.ours("report", folder, "--output", folder / "site"))
        yield f"{size * setting.scale / 1e6:,.0f} MB in {count_of(files, 'file')}: score {scoring}; report {reporting}"
        shutil.rmtree(folder)


CASES = (replay, lists, report, thoughts)
