"""From scored runs to the totals of games, scorecards and agents."""

from datetime import datetime

from pytest import approx

from planted import FILE, UNUSED, each, planted, table

GAMES = table(
    "game_id game is_current is_public version_rank",
    ("a-old", "a", False, True, 2),
    ("a-new", "a", True, True, 1),
    ("b-1", "b", True, True, 1),
    ("c-1", "c", True, True, 1),
    ("own-1", "own", True, False, 1),
    is_available=True,
    baseline_actions=[10],
    is_superseded=False,
)
RANKS = {game["game_id"]: game["version_rank"] for game in GAMES}
CARD = {"scorecard_id": "c", "agent": "ann"}


def best_of(*runs):
    common = {"play_key": "k", "game_id": "b-1", "is_disputed": False}
    rows = table("run score_floor is_recorded actions", *((n, *run) for n, run in enumerate(runs, 1)), **common)
    found = planted("scorecard_plays", "run, is_best", scored_runs=rows, in_entries=[{"play_key": "k"}])
    return [run for run, is_best in found if is_best]


def test_the_best_run_has_the_highest_score_then_a_recording_then_more_actions():
    assert best_of((5, True, 99), (10, False, 9)) == [2]
    assert best_of((10, False, 19), (10, True, 10)) == [2]
    assert best_of((0, True, 0), (0, True, 50)) == [2]
    assert best_of((None, True, 5)) == []


def test_a_play_that_is_unread_disputed_or_unfinished_is_a_range():
    entries = table(
        "play_key game_id is_open", ("disputed", "b-1", False), ("open", "b-1", True), ("unread", "a", False)
    )
    runs = table("play_key is_disputed", ("disputed", True), ("open", False), score_floor=30, score_ceiling=30)
    columns = "play, game_id, score, score_ceiling"
    assert planted("scorecard_plays", columns, in_entries=entries, scored_runs=runs, games=GAMES) == [
        ("disputed", "b-1", None, 30),
        ("open", "b-1", 30, 100),
        ("unread", "a-new", None, 100),
    ]


def test_a_game_takes_its_best_score_and_its_highest_ceiling():
    plays = table("run score score_ceiling", (1, 10, 10), (2, 5, 60), (3, 0, 0), recording_hash="a", scorecard_id="c")
    runs = table("run is_on_trust actions", (1, False, 5), (2, True, 7), (3, True, 0), recording_hash="a")
    columns = "runs, score, score_ceiling, actions, unrecorded_runs"
    assert planted("game_scores", columns, scorecard_plays=plays, scored_runs=runs, in_evaluations=[CARD]) == [
        (3, 10, 60, 12, 1)
    ]


def scorecard(columns, *scores, card=None, **inputs):
    ends = ((game_id, score, 100 if score is None else score, RANKS.get(game_id)) for game_id, score in scores)
    played = table("game_id score score_ceiling play_rank", *ends, scorecard_id="c", unrecorded_runs=1)
    cards = [CARD | (card or {})]
    (row,) = planted("scorecard_scores", columns, game_scores=played, games=GAMES, in_evaluations=cards, **inputs)
    return row


def test_a_scorecard_is_the_mean_of_all_its_games():
    columns = "score, score_ceiling, games, unscored_games, unrecorded_runs, is_current"
    assert scorecard(columns, ("a-new", 30), ("b-1", 20), ("c-1", 0), ("?", None)) == (12.5, 37.5, 4, 1, 4, False)
    assert scorecard("score, score_ceiling", ("b-1", None)) == (None, 100)


def test_in_competition_a_game_counts_once_and_an_unplayed_one_scores_zero():
    assert scorecard("score, competition_score", ("a-new", 30), ("a-old", 90)) == (60, 10)
    assert scorecard("competition_score", ("own-1", 30)) == 30
    assert scorecard("competition_score", ("a-new", 30), card={"is_competition": True}) == 30


def test_copies_and_parts_are_no_unscored_recordings():
    common = FILE | {"scorecard_id": "c", "most_levels": 1, "game_id": "a-new"}
    files = each(common, {}, UNUSED | {"copy_of": "a"}, UNUSED | {"part_of": "a"}, UNUSED)
    assert scorecard("unscored_recordings", ("a-new", 30), in_files=files) == 1


def test_a_pick_is_on_no_agents_side():
    cards = table("scorecard_id is_pick", ("c", False), ("best", True), agent="ann")
    assert planted("sides", "side, scorecard_id", scorecard_scores=cards) == [("ann", "c")]


def passes(*plays):
    return planted(
        "side_passes",
        "scorecard_id, game_id, weight",
        sides=table("scorecard_id", "1", "2", side="ann"),
        scorecard_scores=table("scorecard_id pass_id precedence", ("1", "1", 1), ("2", "2", 2)),
        scorecard_plays=table("scorecard_id game_id play version_rank", *((*play, RANKS[play[1]]) for play in plays)),
        games=GAMES,
    )


def test_each_game_weighs_the_same_and_each_of_its_passes():
    expected = [("1", "b-1", 0.25), ("1", "c-1", 0.5), ("2", "b-1", 0.25)]
    assert passes(("1", "b-1", "x"), ("1", "c-1", "y"), ("2", "b-1", "z")) == expected


def test_a_play_counts_once_and_a_game_by_its_current_version():
    assert passes(("1", "b-1", "x"), ("2", "b-1", "x")) == [("1", "b-1", 1)]
    assert passes(("1", "a-old", "x"), ("2", "a-new", "y")) == [("2", "a-new", 1)]
    assert passes(("1", "a-old", "x")) == [("1", "a-old", 1)]


PASSES = table(
    "scorecard_id game game_id score score_ceiling weight started_at",
    ("1", "a", "a", 40, 40, 0.25, datetime(2026, 5, 1)),
    ("2", "a", "a", 20, 20, 0.25, datetime(2026, 5, 2)),
    ("1", "b", "b", 60, 60, 0.25, datetime(2026, 5, 1)),
    ("0", "b", "b", None, 100, 0.25, datetime(2026, 4, 1)),
    side="ann",
)
PASSES = [row | {"pass": number} for row, number in zip(PASSES, (1, 2, 2, 1), strict=True)]


def test_a_game_is_the_mean_of_its_passes_with_zero_for_an_unscored_one():
    columns = "game_id, passes, score, score_ceiling, weight"
    assert planted("agent_game_scores", columns, side_passes=PASSES) == [("a", 2, 30, 30, 0.5), ("b", 2, 30, 80, 0.5)]


def side_games():
    columns = "side, game, game_ids, is_stray, part, latest, best"
    return table(columns.replace(",", ""), *planted("side_games", columns, side_passes=PASSES))


def test_a_total_is_the_mean_of_its_games():
    columns = "games, score, score_ceiling, latest_score, best_of_n_score, low"
    assert planted("side_totals", columns, side_games=side_games()) == [(2, 30, 55, 40, 50, None)]


def test_a_split_has_each_game_that_it_names_once():
    splits = table("split game", ("one", "b"), ("both", "a"), ("both", "b"), ("both", "b"), ("none", "c"))
    assert planted(
        "split_scores", "split, games, mean_score, score_ceiling", side_games=side_games(), in_splits=splits
    ) == [
        ("both", 2, 30, 55),
        ("one", 1, 30, 80),
    ]


def test_progress_is_a_run_as_it_stood_at_each_completed_level():
    run = {"recording_hash": "a", "run": 1}
    levels = table(
        "level total_tokens ended_at", (1, None, datetime(2026, 1, 1, 0, 1)), (2, 70, datetime(2026, 1, 1, 0, 3))
    )
    scored = {
        "baseline_actions": [10] * 3,
        "rules": "2026-04",
        "level_actions": [10, 20, 5],
        "scored_levels": 2,
        "score": 25,
    }
    assert planted(
        "progress",
        "level, score, actions, seconds, total_tokens, cost_usd",
        runs=[run | scored | {"is_human": False, "is_recorded": True, "total_tokens": 70}],
        recounted_levels=each(run | {"started_at": datetime(2026, 1, 1)}, *levels),
    ) == [(1, approx(100 / 6), 10, 60, 0, None), (2, approx(25), 30, 180, 70, None)]


def test_agents_on_the_same_games_share_a_game_set():
    scores = ("ann", 20, "a"), ("ann", 30, "b"), ("ann", 90, "old"), ("bob", 5, "c"), ("cy", 0, "d")
    cards = table("agent score scorecard_id", *scores, is_pick=False)
    cards.append({"agent": "ann", "score": 99, "is_pick": True})
    ann, bob, cy = planted(
        "agent_scores",
        "agent, scorecards, mean_score, stddev_score, max_score, has_same_games, game_set",
        scorecard_scores=cards,
        side_passes=table(
            "side scorecard_id game pass score",
            *(("ann", "a", "a", 1, 20), ("ann", "b", "a", 2, 30), ("ann", "b", "a", 3, 99)),
            *(("bob", "c", "a", 1, 5), ("cy", "d", "a", 1, 0)),
            game_id="a",
        ),
        side_totals=table("side score passes most_passes", ("ann", 27, 2, 3), ("bob", 5, 1, 1), ("cy", 0, 1, 1)),
        agent_game_scores=table("agent game_id", ("ann", "a"), ("ann", "b"), ("bob", "a"), ("cy", "b"), ("cy", "a")),
    )
    assert ann[:-1] == ("ann", 2, 27, approx(50**0.5), 30, False)
    assert bob[:-1] == ("bob", 1, 5, None, 5, True)
    assert ann[-1] == cy[-1] != bob[-1]


def test_an_agents_tokens_say_how_many_runs_they_leave_out():
    runs = table("run actions total_tokens", (1, 5, 70), (2, 5, 30), (3, 5, None), (4, 0, None), recording_hash="a")
    assert planted(
        "agent_scores",
        "total_tokens, cost_usd, unmetered_runs",
        scorecard_scores=[CARD | {"is_pick": False}],
        side_totals=[{"side": "ann"}],
        agent_game_scores=[{"agent": "ann"}],
        sides=table("scorecard_id", "c", "d", side="ann"),
        scorecard_plays=[
            {"scorecard_id": card, "recording_hash": "a", "run": run} for card in "cd" for run in range(5)
        ],
        scored_runs=runs,
    ) == [(100, None, 1)]
