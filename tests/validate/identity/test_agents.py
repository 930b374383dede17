"""Which plays are one agent's, which are one pass, and which were cut short."""

import shutil
from random import Random

import pytest

from projects import QuickProject
from scripted import A, B, C, D, Play, Result, benchmark_of, card_of, new_id, write_json
from support import cli, cli_rows

UUIDS = new_id(), new_id()


def evaluation(folder, plays, declared=None, **on_card):
    """Returns its scorecard's id."""
    card = card_of(plays, **on_card)
    for play in plays:
        play.save(folder / card["card_id"])
    if on_card:
        write_json(folder / card["card_id"] / "scorecard.json", card)
    if declared:
        write_json(folder / card["card_id"] / "arcledger.json", declared)
    return card["card_id"]


APART = [
    ({"opaque": {"seed": 1}}, {"opaque": {"seed": 2, "memory": True}}),
    ({"tags": []}, {"tags": ["memory"]}),
    ({"tags": []}, {"tags": ["plain"]}),
    ({"opaque": {}}, {"opaque": {"tools": {}}}),
    ({"opaque": {"checkpoint": "2026-07-01"}}, {"opaque": {"checkpoint": "2026-08-15"}}),
    ({"opaque": {"planner": {"passes": 1}}}, {"opaque": {"planner": {"passes": 4}}}),
    ({"opaque": {"action": {"repeat": 1}}}, {"opaque": {"action": {"repeat": 4}}}),
    ({"opaque": {"trained_on": A}}, {"opaque": {"trained_on": B}}),
    ({"opaque": {"adapter": UUIDS[0]}}, {"opaque": {"adapter": UUIDS[1]}}),
    ({"opaque": {"id": "small"}}, {"opaque": {"id": "large"}}),
    ({"opaque": {"limit": None}}, {"opaque": {"limit": float("inf")}}),
    ({"commit": None}, {"commit": "1234abc"}),
    ({"changes_hash": "1111111"}, {"changes_hash": "2222222"}),
]
ALIKE = [
    ({"opaque": {"seed": 1, "n_passes": 3, "games": [A]}}, {"opaque": {"trial": 2}}),
    ({"opaque": {"log": {"run_id": UUIDS[0]}, "made_at": "2026-07-01"}}, {"opaque": {"log": {"run_id": UUIDS[1]}}}),
    ({"tags": [UUIDS[0], "seed=1"]}, {"tags": ["2026-07-01T10:00"]}),
]


def test_any_stated_difference_but_the_listed_ones_makes_two_agents(tmp_path, games):
    for number, pair in enumerate(APART + ALIKE):
        for pace, said in zip((4, 12), pair, strict=True):
            evaluation(tmp_path / "runs", [Play(1, pace=pace)], agent=f"{number:02}", **said)
    means = Result(tmp_path / "runs", games=games).means
    found = [sorted(mean for name, mean in means.items() if name[:2] == f"{n:02}") for n in range(len(APART + ALIKE))]
    assert found == [[1.11, 10]] * len(APART) + [[5.56]] * len(ALIKE)


def test_changing_adding_or_removing_a_setting_gives_two_agents(tmp_path, games):
    chance, names = Random(0), ["rate", "seed", "passes", "date", "games", "model_time", "memory"]
    values = [0, 1, "1a", None, True, "2026-07-01", UUIDS[0], [A], {}]
    for number in range(30):
        outer, key = chance.choice(["planner", "policy"]), chance.choice(names)
        plain = [value for value in values if key not in {"date", "model_time"} or value not in values[5:7]]
        first, second = chance.sample(plain, 2)
        common = {"seed": number, "depth": 3}
        for inner in ({key: first}, chance.choice([{key: second}, {}])):
            settings = common | {outer: {"kind": "x", **inner}}
            evaluation(tmp_path / "runs", [Play(1)], {"agent": f"{number:02}", "settings": settings})
    assert len(Result(tmp_path / "runs", games=games).agents) == 60


@pytest.mark.sampled
@pytest.mark.parametrize("seed", range(2))
def test_however_passes_are_cut_into_scorecards_every_answer_is_the_same(tmp_path, games, seed):
    chance, answers = Random(seed), []
    sides = {name: [[Play(chance.randint(0, 4), game) for game in (A, B, C, D)] for _ in range(3)] for name in "ab"}
    for way, pieces in (("whole", 1), ("cut", 3)):
        for name, passes in sides.items():
            for plays in passes:
                places = [chance.randrange(pieces) for _ in plays]
                for place in set(places):
                    own = [play for play, its in zip(plays, places, strict=True) if its == place]
                    evaluation(tmp_path / way, own, agent=name)
        reading = (tmp_path / way, "--environments", games)
        gate = cli("compare", "a", "b", *reading, "--fail-on-regression", "--format", "json", status=None)
        answers.append((cli_rows("rank", *reading, "--against", "a"), gate.returncode, gate.output))
    assert answers[0] == answers[1]
    assert [row["passes"] for row in answers[1][0]] == [3, 3]
    assert "Missing" not in answers[1][2]


@pytest.mark.parametrize("has_cards", [True, False])
def test_other_agents_folders_change_no_agents_score(tmp_path, games, has_cards):
    chance, on_card = Random(1), {"agent": "ann"} if has_cards else {}
    pool = [evaluation(tmp_path / "pool", [Play(chance.randint(0, 4), pace=5 + n)], **on_card) for n in range(3)]
    alone = []
    for name in ("b", "a", "c"):
        evaluation(tmp_path / "all" / name, [Play(chance.randint(1, 4))], **on_card)
        for card_id in chance.sample(pool, 2):
            shutil.copytree(tmp_path / "pool" / card_id, tmp_path / "all" / name / card_id)
        alone += Result(tmp_path / "all" / name, games=games).means.values()
    shutil.copytree(tmp_path / "pool" / card_id, tmp_path / "all/0-backup" / card_id)
    assert sorted(Result(tmp_path / "all", games=games).means.values()) == sorted(alone)


def duck_run(folder, runs, limit=None, **fields):
    """Each run is a play and what `benchmark.json` adds to it."""
    card = benchmark_of([play for play, _ in runs], **{"end_time": "2026-07-01T10:00:00"} | fields)
    for entry, (_, more) in zip(card["game_runs"], runs, strict=True):
        entry |= more
    write_json(folder / "benchmark.json", card)
    write_json(folder / "run_config.json", {"max_runtime_minutes_per_game": limit, "port": len(str(folder))})


@pytest.mark.parametrize(
    ("more", "ending", "is_interrupted", "note"),
    [
        ({"state": "gave_up", "solver_note": "tokens=12"}, "gave_up", False, None),
        ({"state": "gave_up", "solver_note": "bored"}, "gave_up", False, "bored"),
        ({"state": "cancelled", "final_wallclock_seconds": 599.5}, "out_of_time", False, None),
        ({"state": "cancelled", "final_wallclock_seconds": 500}, "cancelled", True, None),
        ({"state": "playing"}, "playing", True, None),
        ({"state": "crashed", "solver_note": "error: x"}, "cancelled", True, "error: x"),
        (
            {"state": "gave_up", "solver_note": (words := "analyzer failed 3 times consecutively")},
            "cancelled",
            True,
            words,
        ),
    ],
)
def test_how_a_play_ended(tmp_path, games, more, ending, is_interrupted, note):
    duck_run(tmp_path / "run", [(Play(1, pace=8, after=7), more)], limit=10)
    found = Result(tmp_path / "run", games=games)
    assert [(run["ending"], run["is_interrupted"], run["end_note"]) for run in found.runs] == [
        (ending, is_interrupted, note)
    ]
    # At best 25 on level 1, 25 on level 2 with its eighth action, and 115 on each of the others.
    assert found.ranges == [(2.5, 88 if is_interrupted else 2.5)]
    assert (found.agents[0]["is_finished"], "play-interrupted" in found.codes) == (not is_interrupted, is_interrupted)


def test_a_resumed_evaluation_replaces_the_unwon_plays_that_it_played_again(tmp_path, games):
    runs, said = tmp_path / "runs", {"agent": "ann"}
    first = evaluation(runs, [Play(4, A), Play(1, B), Play(3, C)], said | {"is_finished": False})
    second = evaluation(runs, [Play(1, A), Play(0, C)], said | {"is_finished": False, "resumes": [first]})
    columns = ("passes", "mean_score", "is_finished", "interrupted_plays", "replaced_plays")

    def figures():
        (agent,) = Result(runs, games=games).agents
        return [agent[name] for name in columns]

    assert figures() == [1, pytest.approx(110 / 3), False, 3, 1]
    evaluation(runs, [Play(2, C), Play(1, D)], said | {"is_finished": True, "resumes": [second], "note": "Again"})
    assert figures() == [1, 37.5, True, 0, 2]
    cli("bundle", "ann", runs, "--environments", games, "--output", tmp_path / "b.zip")
    assert "37.500" in cli("verify", tmp_path / "b.zip").stdout


def test_declaring_old_folders_in_a_ledger_pools_them_and_begins_no_evaluation(tmp_path, games):
    for name, levels in (("x", 1), ("x-again", 2)):
        duck_run(tmp_path / "runs" / name, [(Play(levels), {"state": "gave_up"})], start_time=f"2026-07-0{levels}")
    project = QuickProject.make(tmp_path / "p", environments=[str(games)], recordings={"runs": {"path": "../runs"}})
    project.build()
    shutil.rmtree(tmp_path / "runs/x-again")
    for note in ("First words", "Longer prompt"):
        for name in ("x", "x-again"):
            write_json(tmp_path / "runs" / name / "arcledger.json", {"agent": "x", "note": note})
        project.build()
    assert project.rows("SELECT agent, passes, mean_score, note FROM agent_scores") == [("x", 2, 20, "Longer prompt")]
    assert project.rows("SELECT scorecard_id FROM scorecard_scores") == [("x",), ("x-again",)]


@pytest.mark.parametrize(
    ("declared", "code", "words"),
    [
        ({"agent": "a", "setings": {}}, "invalid-field", "'setings' is no key"),
        ({"is_finished": "yes"}, "invalid-field", "is_finished is wrong"),
        ({"resumes": ["nowhere"]}, "resume-unknown", "'nowhere'"),
    ],
)
def test_a_wrong_declaration_is_named(tmp_path, games, declared, code, words):
    evaluation(tmp_path / "runs", [Play(1)], declared)
    (finding,) = Result(tmp_path / "runs", games=games).findings
    assert (finding["code"], words in finding["message"]) == (code, True)


def test_a_commit_of_several_families_is_refused_and_a_setting_that_varies_is_shown(tmp_path, games):
    for agent, rate in (("ann", 1), ("ann", 2), ("bob", 1)):
        evaluation(tmp_path / "runs", [Play(1)], {"agent": agent, "commit": "abc1234", "settings": {"rate": rate}})
    reading = (tmp_path / "runs", "--environments", games)
    assert "ann (rate=1), ann (rate=2), bob" in cli("compare", "abc1234", "bob", *reading, status=2).stderr
    assert "rate varying → 1" in cli("compare", "ann", "bob", *reading).stderr


def test_the_published_shapes_of_an_outage_and_of_a_resumed_run(shared):
    outage, resumed = shared.parent / "cases/model-outage", shared.parent / "cases/resumed-run"
    assert "gt01-c0ffee02" in cli("compare", "before", "after", "--fail-on-regression", cwd=outage, status=1).stderr
    rows = cli_rows("rank", "runs", cwd=resumed)
    assert [(row["passes"], round(row["mean_score"], 3)) for row in rows] == [(3, 64.971), (3, 44.117)]
