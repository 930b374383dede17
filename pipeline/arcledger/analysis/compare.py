"""Comparing two agents or scorecards."""

from collections.abc import Sequence
from dataclasses import dataclass

from arcledger.analysis.answers import Answer
from arcledger.analysis.missing import Missing, describe_missing, missing_games
from arcledger.analysis.noise import NO_NOISE, check_difference, noise_among
from arcledger.analysis.results import UNITS, Basis, LevelMeans, Measure, Results, level_means_of, results_of
from arcledger.analysis.sides import VARYING, Side, has_settings, listed
from arcledger.analysis.verdicts import Verdict, verdict_between
from arcledger.runtime.database import Row, fetch
from arcledger.runtime.terminal import count_of, passes, points, signed
from arcledger.stats.bootstrap import CONFIDENCE
from arcledger.stats.intervals import FEWEST_GAMES, Over
from arcledger.stats.power import POWER, fewest_passes, games_that_differ, passes_needed

TABLES = ("level_scores", "agent_scores")

FIGURES = ("scope", "game_id", "level", "a", "b", "difference", "low", "high")
_OF_THE_WHOLE = ("verdict", "gate", "gate_reasons", "passes_needed", "notes")
_MOST_SETTINGS = 8
_LONGEST_SETTING = 40
_EXPLAINED_SHARE = 0.8
_MOST_LEVELS = 10


@dataclass
class Comparison(Answer):
    """Every difference is B minus A. `notes` are the answer, and then the `cautions`."""

    cautions: list[str]
    missing: list[Missing]
    measure: Measure = "score"
    verdict: Verdict | None = None  # None if the sides share no scored game.
    is_noise_known: bool = False
    cut_short: str = ""  # The letter of each side that did not finish, or has empty plays.
    unknown_of_a: float = 0  # How far A's ceiling lies above its score.
    passes_to_decide: int = 0

    @property
    def difference(self) -> float | None:
        return self.verdict.difference if self.verdict else None

    @property
    def is_regression(self) -> bool:
        return bool(self.verdict and self.verdict.word == "worse")

    @property
    def answer(self) -> list[str]:
        return self.notes[: len(self.notes) - len(self.cautions)]

    @property
    def figures(self) -> tuple[str, ...]:
        return (*FIGURES, "a_score", "b_score") if self.measure == "levels" else FIGURES

    @property
    def columns(self) -> tuple[str, ...]:
        return (*self.figures, *_OF_THE_WHOLE)

    @property
    def moved(self) -> list[Row]:
        """The total, and the rows in which the sides differ."""
        return [row for row in self.rows if row["scope"] == "overall" or round(row["difference"], 9)]


def compare(
    reference: Side,
    candidate: Side,
    seed: int = 0,
    over: Over | None = None,
    measure: Measure = "score",
    detect: float | None = None,
) -> Comparison:
    check_difference(detect)
    a, b = results_of([reference, candidate])
    found = compare_results(a, b, seed, over, measure, detect, _rivals_of(reference, candidate))
    if found.verdict and measure == "score":
        levels = _main_levels(level_means_of([reference, candidate]), a.shared_with(b))
        found.rows += [dict.fromkeys(found.columns) | level for level in levels]
    return found


def compare_results(
    a: Results,
    b: Results,
    seed: int = 0,
    over: Over | None = None,
    measure: Measure = "score",
    detect: float | None = None,
    rivals: int = 0,
) -> Comparison:
    """Without the levels. `rivals` is as `rivals_of_leaders` gives it."""
    shared, missing, cautions = a.shared_with(b), missing_games(a, b), cautions_about(a, b)
    blank = dict.fromkeys((*FIGURES, *(("a_score", "b_score") if measure == "levels" else ()), *_OF_THE_WHOLE))
    if not shared:
        nothing = f"{a.name} and {b.name} share no scored game id, so nothing compares."
        return Comparison(
            [blank | {"scope": "overall", "notes": cautions}], [nothing, *cautions], cautions, missing, measure
        )

    def row(scope: str, game_id: str | None, games: list[Basis]) -> Row:
        beside = {"a_score": a.mean(games), "b_score": b.mean(games)} if measure == "levels" else {}
        return _row(scope, game_id, None, a.mean(games, measure), b.mean(games, measure)) | beside

    verdict = verdict_between(a, b, measure, over or "passes", seed)
    scores, counts = (
        (a.matrix(shared, measure), b.matrix(shared, measure)),
        (a.pass_count(shared), b.pass_count(shared)),
    )
    needed, reach = reach_of(verdict, a, b, measure)
    if detect is not None:
        noise = noise_among(a, [a, b], shared, measure)
        needed, reach = noise.describe_detection(detect, measure) if noise else (None, NO_NOISE)
    sides = f"A is {a.name} ({passes(counts[0])}) and B is {b.name} ({passes(counts[1])})."
    answer = describe_verdict(verdict, len(shared), measure, over or "passes")
    if rivals:
        answer = between_leaders(verdict, answer, rivals)
    overall = row("overall", None, shared) | verdict.columns | {"passes_needed": needed, "notes": cautions}
    games = sorted((row("game", basis.game_id, [basis]) for basis in shared), key=lambda game: game["difference"])
    return Comparison(
        [blank | each for each in (overall, *games)],
        [answer, " ".join([sides, *_describe_settings(a, b)]), *filter(None, [reach]), *cautions],
        cautions,
        missing,
        measure,
        verdict,
        is_noise_known=min(counts) > 1,
        cut_short="".join(letter for letter, side in zip("AB", (a, b), strict=True) if _is_cut_short(side)),
        unknown_of_a=a.unknown(shared, measure),
        passes_to_decide=max(passes_needed(*scores) or fewest_passes(games_that_differ(*scores)), min(counts) + 1),
    )


def describe_verdict(verdict: Verdict, games: int, measure: Measure = "score", over: Over = "passes") -> str:
    where = "on other games like these" if over == "games" else f"on {count_of(games, 'game')}"
    amount = f"B − A is {verdict.difference:+z.2f} {UNITS[measure]} {where}"
    if not verdict.interval:
        lack = f"that takes {FEWEST_GAMES} games" if over == "games" else "there are too few passes"
        return f"There is no verdict, as {lack}: {amount}."
    low, high = verdict.interval
    if verdict.word != "unclear":
        finding = f"B is {verdict.word}"
    elif low == high == 0:
        finding = "The scores are the same"
    else:
        finding = "That may be chance" if verdict.is_decidable else "Too few scores differ to tell"
    return f"{finding}: {amount}, with a {CONFIDENCE:.0%} interval of {signed(low)} to {signed(high)}."


def between_leaders(verdict: Verdict, answer: str, rivals: int) -> str:
    """The test among many is the stricter one."""
    if verdict.word == "unclear":
        return answer
    return f"Among {rivals:,} agents, the two cannot be told apart. Taken alone, {answer}"


def reach_of(verdict: Verdict, a: Results, b: Results, measure: Measure = "score") -> tuple[int | None, str]:
    """Where the passes showed nothing: how many would show this difference, and what these could have shown."""
    if verdict.word != "unclear":
        return None, ""
    shared, sentences = a.shared_with(b), []
    low, high = verdict.interval or (verdict.difference, verdict.difference)
    smallest = verdict.difference - low if verdict.difference > 0 else high - verdict.difference
    if verdict.is_decidable and round(smallest, 2) > 0:
        sentences.append(
            f"The smallest loss that these passes could have shown is about {smallest:.2f} {UNITS[measure]}."
        )
    if needed := passes_needed(a.matrix(shared, measure), b.matrix(shared, measure)):
        difference = points(abs(verdict.difference))
        sentences.append(
            f"Showing a difference of {difference} in {POWER:.0%} of tries takes about {passes(needed)} a side."
        )
    return needed, " ".join(sentences)


def cautions_about(a: Results, b: Results) -> list[str]:
    """The notes on each side, and those on the pair."""
    return [*side_cautions("A", a.notes), *side_cautions("B", b.notes), *pair_cautions(a, b)]


def side_cautions(letter: str, notes: list[str]) -> list[str]:
    return [f"{letter}: {', '.join(notes)}."] if notes else []


def pair_cautions(a: Results, b: Results) -> list[str]:
    cautions = describe_missing(missing_games(a, b))
    if own := [basis.game_id for basis in b.games if basis not in a.games]:
        cautions.append(f"Left out, as only B has a score for them: {listed(own)}.")
    if common := len(a.runs & b.runs):
        cautions.append(f"Both sides hold {count_of(common, 'play')} that the other does, so they look more alike.")
    return cautions


def rivals_of_leaders(agents: Sequence[Row], *names: str) -> int:
    """How many rows of `agent_scores` share the games of these two, if both are leaders among more."""
    sets = [agent["game_set"] for agent in agents if agent["agent"] in names and agent["is_leader"]]
    rivals = sum(sets == [agent["game_set"]] * 2 for agent in agents)
    return rivals if rivals > 2 else 0


def _rivals_of(a: Side, b: Side) -> int:
    names = [name for side in (a, b) for name in {card["agent"] for card in side.scorecards}]
    if a.tables is not b.tables or len(names) > 2:
        return 0
    return rivals_of_leaders(fetch(a.tables, "SELECT agent, game_set, is_leader FROM agent_scores"), *names)


def _is_cut_short(side: Results) -> bool:
    return side.figures["is_finished"] is False or bool(side.figures["empty_games"])


def _row(scope: str, game_id: str | None, level: int | None, a: float, b: float) -> Row:
    return dict(zip(FIGURES, (scope, game_id, level, a, b, b - a, None, None), strict=True))


def settings_between(a: Results, b: Results) -> dict[str, tuple[str, str]]:
    """Those that are known to differ, or that vary within a side."""
    ours, theirs = a.settings, b.settings
    unset = "unset" if has_settings(a.scorecards) and has_settings(b.scorecards) else None
    pairs = {key: (ours.get(key, unset), theirs.get(key, unset)) for key in sorted(ours | theirs)}
    return {
        key: (x, y) for key, (x, y) in pairs.items() if x is not None and y is not None and (x != y or x == VARYING)
    }


def _describe_settings(a: Results, b: Results) -> list[str]:
    def brief(text: str) -> str:
        return text if len(text) <= _LONGEST_SETTING else f"{text[:_LONGEST_SETTING]}…"

    changed = [f"{key} {brief(x)} → {brief(y)}" for key, (x, y) in settings_between(a, b).items()]
    rest = f", and {len(changed) - _MOST_SETTINGS} more" if len(changed) > _MOST_SETTINGS else ""
    return [f"From A to B: {', '.join(changed[:_MOST_SETTINGS])}{rest}."] if changed else []


def _main_levels(sides: list[LevelMeans], shared: list[Basis]) -> list[Row]:
    """The levels that moved the total most. Their `difference` is in points of the total."""
    (a, b), game_ids = sides, {basis.game_id for basis in shared}
    levels = [
        _row("level", x["game_id"], x["level"], x["score"], y["score"])
        | {"difference": (x["lost"] - y["lost"]) / len(shared)}
        for x, y in ((a[key], b[key]) for key in sorted(a.keys() & b.keys()) if key[0] in game_ids)
    ]
    levels.sort(key=lambda row: -round(abs(row["difference"]), 6))
    unexplained = _EXPLAINED_SHARE * sum(abs(row["difference"]) for row in levels)
    main: list[Row] = []
    while unexplained > 1e-9 and len(main) < _MOST_LEVELS:
        main.append(levels[len(main)])
        unexplained -= abs(main[-1]["difference"])
    return main
