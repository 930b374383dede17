"""The list of a bundle's files, its rules, and the scores that it claims."""

import hashlib
import re
from collections.abc import Sequence
from typing import Annotated

import msgspec

from arcledger.formats.inputs import WrittenOut
from arcledger.project.params import Resets, Rules
from arcledger.runtime.database import Connection, fetch
from arcledger.runtime.errors import LedgerError
from arcledger.runtime.terminal import count_of
from arcledger.tables.totals import as_range, total_of

FORMAT = 3
MANIFEST = "manifest.json"
RECORDINGS = "recordings"
ENVIRONMENTS = "environment_files"

_PART = r"(?!\.\.?(/|$))[^/\\\x00-\x1f]+"
_NAME = re.compile(rf"({RECORDINGS}|{ENVIRONMENTS})(/{_PART}){{2,}}")
_DECIMALS = 9


class ManifestError(LedgerError):
    """The manifest is not one that `bundle` writes."""


class Digest(msgspec.Struct, frozen=True):
    sha256: str
    bytes: int


class GameClaim(msgspec.Struct, frozen=True):
    game_id: str | None
    baseline_hash: str | None
    runs: int
    unrecorded_runs: int
    levels_completed: int | None
    actions: int | None
    score: float | None


class ScorecardClaim(msgspec.Struct, frozen=True):
    scorecard_id: str
    score: float | None
    games: tuple[GameClaim, ...]


class Claim(msgspec.Struct, frozen=True):
    score: float | None  # The agent's.
    scorecards: tuple[ScorecardClaim, ...]
    score_ceiling: float | None = None  # Format 1 has none.

    @property
    def game_ids(self) -> list[str]:
        """Those that have a score."""
        games = (game for card in self.scorecards for game in card.games)
        return sorted({game.game_id for game in games if game.game_id and game.score is not None})


class LeftOut(msgspec.Struct, frozen=True):
    """A recording that was excluded, or rejected. What cannot be read cannot be cleared of secrets."""

    path: str
    game_id: str | None
    guids: tuple[str, ...] = ()


class Scoring(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    rules: Rules
    budget: Annotated[float, msgspec.Meta(gt=0)] | None
    resets: Resets


class _Header(msgspec.Struct, frozen=True):
    format: int


class Manifest(_Header, frozen=True, forbid_unknown_fields=True):
    arcledger: str  # The version that wrote it.
    agent: str
    scoring: Scoring
    has_thoughts: bool
    claim: Claim
    rejected: tuple[LeftOut, ...]
    files: dict[str, Digest]
    excluded: tuple[LeftOut, ...] = ()
    # Of the files that arcledger wrote out from the author's.
    written_out: dict[str, WrittenOut] = msgspec.field(default_factory=dict, name="made")

    @property
    def summary(self) -> str:
        scoring, claim = self.scoring, self.claim
        terms = [f"rules {scoring.rules}"]
        terms += [f"a budget of {scoring.budget:g} times the baseline"] if scoring.budget else []
        if scoring.resets == "level-only":
            terms.append("level-only resets")
        played = {game.game_id for card in claim.scorecards for game in card.games}
        unrecorded = sum(game.unrecorded_runs for card in claim.scorecards for game in card.games)
        caveats = [f"takes {count_of(unrecorded, 'play')} from a card alone"] if unrecorded else []
        if self.rejected:
            caveats.append(f"has {count_of(len(self.rejected), 'rejected recording')}")
        if self.excluded:
            caveats.append(f"leaves out {count_of(len(self.excluded), 'excluded recording')}")
        return (
            f"{self.agent} scores {as_range(claim.score, claim.score_ceiling, 3)} "
            f"over {count_of(len(claim.scorecards), 'scorecard')} and {count_of(len(played), 'game')}, "
            f"with {' and '.join(terms)}."
        ) + (f" That {' and '.join(caveats)}." if caveats else "")

    @property
    def games_without_source(self) -> list[str]:
        homes = {name.rpartition("/")[0] for name in self.files if name.endswith(".py")}
        return [game_id for game_id in self.claim.game_ids if f"{ENVIRONMENTS}/{folder_of(game_id)}" not in homes]

    def encoded(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"


def folder_of(game_id: str) -> str:
    """The toolkit's layout, unless the id would not make a safe path."""
    if re.fullmatch(r"\w+(-\w[\w.-]*)?", game_id):
        return game_id.replace("-", "/", 1)
    return hashlib.sha256(game_id.encode()).hexdigest()[:16]


def read_manifest(text: bytes) -> Manifest:
    try:
        if (found := msgspec.json.decode(text, type=_Header).format) > FORMAT:
            raise ManifestError(f"It has format {found}, and this arcledger reads {FORMAT}. Upgrade it.")
        manifest = msgspec.json.decode(text, type=Manifest)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise ManifestError(f"It is damaged: {error}.") from error
    for name in (*manifest.files, *(each.path for each in (*manifest.rejected, *manifest.excluded))):
        if not _NAME.fullmatch(name):
            raise ManifestError(f"It lists {name}, which is no path in a folder of {RECORDINGS} or {ENVIRONMENTS}.")
    return manifest


def claim_of(tables: Connection, scorecard_ids: Sequence[str] | None = None) -> Claim:
    """What the tables say of these scorecards, or of all."""
    games: dict[str, list[GameClaim]] = {}
    for row in fetch(tables, "FROM game_scores ORDER BY scorecard_id, game_id"):
        if scorecard_ids is None or row["scorecard_id"] in scorecard_ids:
            games.setdefault(row["scorecard_id"], []).append(msgspec.convert(row, GameClaim))
    totals = dict(tables.execute("SELECT scorecard_id, score FROM scorecard_scores").fetchall())
    cards = tuple(ScorecardClaim(card, totals[card], tuple(claims)) for card, claims in games.items())
    total = total_of(tables, list(games)) if games else {}
    return Claim(total.get("score"), cards, total.get("score_ceiling"))


def is_same(claimed: object, computed: object) -> bool:
    """Another processor may round a score's last digits differently."""
    if isinstance(claimed, float) and isinstance(computed, float):
        return not round(claimed - computed, _DECIMALS)
    return claimed == computed
