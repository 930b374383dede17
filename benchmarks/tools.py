"""`replay` beside the bare engine, and `report` and `rank` beside scoring."""

import json
import random
import re
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from statistics import median

from arcledger.runtime.terminal import count_of
from arcledger.sources.catalogue import catalogue
from benchmarks.inputs import fill, fill_with_thoughts
from benchmarks.measure import alternate, measure, middle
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


def rank(setting: Setting, work: Path) -> Iterator[str]:
    """The agents differ in skill, so that many are dropped one by one. The yardstick ranks nothing."""
    chance, agents = random.Random(0), max(2, round(100 * setting.scale))
    baselines = catalogue().filter(release="2026-04").select("game_id", "baseline_actions").rows()

    def run(baseline: list[int], skill: float) -> dict[str, object]:
        levels = min(len(baseline), int(chance.expovariate(1 / skill)))
        actions = [round(count * chance.uniform(1, 3)) for count in baseline[: levels + 1]]
        counts = {"levels_completed": levels, "level_actions": actions, "actions": sum(actions)}
        return {"guid": f"{chance.getrandbits(128):x}", **counts}

    for passes in (1, 3):
        (folder := work / f"passes-{passes}").mkdir()
        for agent, number in product(range(agents), range(passes)):
            games = [{"id": game_id, "runs": [run(counts, 0.3 + 2 * agent / agents)]} for game_id, counts in baselines]
            card = {"card_id": f"{agent}-{number}", "agent": f"agent-{agent:03}", "environments": games}
            (folder / f"{agent}-{number}.json").write_text(json.dumps(card))
        commands = ("score", folder, "--by", "scorecard"), ("rank", folder), ("rank", folder, "--against", "agent-000")
        plain, *ranked = alternate(ROUNDS, *(setting.ours(*command) for command in commands))
        added = [median(ours.wall - base.wall for ours, base in zip(runs, plain, strict=True)) for runs in ranked]
        is_steady = all(len({run.output for run in runs}) == 1 for runs in ranked)
        yield (
            f"{agents} agents, {len(baselines)} games, passes: {passes}. Scoring takes {middle(plain).wall:.1f} s. "
            f"Ranking adds {added[0]:.1f} s, or {added[1]:.1f} s with --against. The same in each run: {is_steady}"
        )


CASES = (replay, lists, report, thoughts, rank)
