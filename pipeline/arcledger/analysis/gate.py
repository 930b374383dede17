"""Whether a comparison should stop a change."""

from dataclasses import dataclass, field

from arcledger.analysis.compare import Comparison
from arcledger.analysis.results import UNITS
from arcledger.runtime.advising import how_to_set
from arcledger.runtime.terminal import passes, points


@dataclass
class Ruling:
    failures: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)  # What a pass must not keep quiet about.
    is_undecided: bool = False  # It fails only for want of data.

    @property
    def headline(self) -> str:
        if self.failures:
            return "The gate fails, undecided" if self.is_undecided else "The gate fails"
        return "The gate passes, with a warning" if self.cautions else "The gate passes"

    @property
    def columns(self) -> dict[str, object]:
        outcome = "passes" if not self.failures else "undecided" if self.is_undecided else "fails"
        return {"gate": outcome, "gate_reasons": self.reasons}

    @property
    def reasons(self) -> list[str]:
        return self.failures + self.cautions


@dataclass(frozen=True)
class Gate:
    on_regression: bool = False
    max_drop: float | None = None
    allows_missing: bool = False

    @property
    def is_set(self) -> bool:
        return self.on_regression or self.max_drop is not None

    def judge(self, comparison: Comparison) -> Ruling:
        ruling = Ruling()
        if comparison.missing:
            names = ", ".join(each.name for each in comparison.missing)
            if self.allows_missing:
                ruling.cautions.append(f"Missing from B, and allowed to be: {names}.")
            else:
                ruling.failures.append(f"Missing from B: {names}. Play them again, or add --allow-missing.")
        if not (verdict := comparison.verdict):
            ruling.failures.append(
                "The gate cannot decide, as no game has a score on both sides, against one baseline and under the same "
                f"rules. If a game has no baseline, {how_to_set('environments', 'FOLDER')}."
            )
            return ruling
        for side in comparison.cut_short:
            ruling.cautions.append(f"{side} did not finish or has empty plays, so it may have scored less than it can.")
        loss, unit = -verdict.difference, UNITS[comparison.measure]
        if self.max_drop is not None and round(loss - self.max_drop, 9) > 0:
            ruling.failures.append(f"B lost {points(loss)} {unit}, and --max-drop allows {self.max_drop:g}.")
        elif round(comparison.unknown_of_a, 9) and (worst := round(loss + comparison.unknown_of_a, 9)) > 0:
            doubt = f"A's score is only known as a range, so B may have lost up to {points(worst)} {unit}."
            is_decisive = round(worst - (self.max_drop or 0), 9) > 0 and not self.allows_missing
            (ruling.failures if is_decisive else ruling.cautions).append(
                doubt + (" Repair or resume A's plays, or pass --allow-missing." if is_decisive else "")
            )
        if not self.on_regression:
            return ruling
        if verdict.word == "worse":
            ruling.failures.append(f"B is worse by {points(loss)} {unit}, which is more than chance explains.")
        elif not verdict.interval and loss <= 0:
            ruling.cautions.append("B lost nothing, but there is too little data: no loss could have been shown.")
        elif not verdict.is_decidable and loss > 0:
            doubt = f"B lost {points(loss)} {unit}, and there is too little data to tell that from chance."
            if self.max_drop is None:
                ruling.is_undecided = not ruling.failures
                remedy = f"About {passes(comparison.passes_to_decide)} a side would decide it, and so would --max-drop."
                ruling.failures.append(f"The verdict is undecided. {doubt} {remedy}")
            else:
                ruling.cautions.append(f"{doubt} The test cannot decide, so --max-drop does.")
        elif loss > 0 and not comparison.is_noise_known and self.max_drop is None:
            ruling.cautions.append(
                f"B lost {points(loss)} {unit}, and one pass cannot show how much of that is noise. "
                "Play more passes, or set --max-drop."
            )
        return ruling
