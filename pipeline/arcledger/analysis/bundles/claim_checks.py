"""Computing a bundle's claim again, and saying what it rests on."""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from arcledger.analysis.bundles.file_checks import check_files
from arcledger.analysis.bundles.manifest import Claim, GameClaim, Manifest, ScorecardClaim, claim_of, is_same
from arcledger.analysis.bundles.rescoring import scored
from arcledger.analysis.checks import Check, replay_checks
from arcledger.formats.inputs import Input
from arcledger.formats.kinds import ENVIRONMENT_KINDS
from arcledger.formats.names import game_of
from arcledger.project.toolkit_folders import default_environments
from arcledger.runtime.database import Connection, fetch
from arcledger.runtime.errors import UsageError
from arcledger.runtime.terminal import count_of
from arcledger.runtime.workers import Compute
from arcledger.sources.catalogue import catalogue
from arcledger.sources.discover import discover
from arcledger.sources.origin import Origin

# These findings have a check of their own here.
_SAID_ELSEWHERE = ["recording-missing", "baseline-stale", "not-a-recording", "source-missing", "class-missing"]
_FINDINGS = """
    SELECT code, count(*) AS files, min(path) AS path, arg_min(message, path) AS message FROM findings
    WHERE NOT list_contains(?, code) GROUP BY code ORDER BY code
"""
_UNRECORDED = """
    SELECT scorecard_id, count(*) AS runs, list(DISTINCT game_id ORDER BY game_id) FILTER (game_id IS NOT NULL) AS games
    FROM runs WHERE NOT is_recorded GROUP BY scorecard_id ORDER BY scorecard_id
"""


def verify_bundle(
    bundle: Path,
    compute: Compute,
    *,
    replay: bool = False,
    environments: Sequence[Path] = (),
    trusts_sources: bool = False,
) -> list[Check]:
    """`environments` gives the games' sources for the replay, and never a baseline."""
    for path in (bundle, *environments):
        if not path.exists():
            raise UsageError(f"{path} does not exist.")
    if not bundle.is_file():
        raise UsageError(f"{bundle} is no file. Name a zip from `arcledger bundle`, or nothing to verify the ledger.")
    manifest, checks = check_files(bundle)
    if manifest is None:
        return checks
    left_out = manifest.rejected, manifest.excluded
    with scored(bundle, manifest.scoring, compute, *left_out, manifest.written_out, manifest.format) as (
        tables,
        origin,
    ):
        claim = claim_of(tables)
        checks += _claim_checks(manifest, claim)
        checks += _baseline_checks(tables, claim)
        checks += _unplayed_checks(claim)
        checks += _evidence_checks(tables, manifest)
        if replay:
            checks += _replay_checks(origin, _own_games(bundle, environments), trusts_sources)
    return checks


def _shown(value: object) -> str:
    return "nothing" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)


def _claim_checks(manifest: Manifest, computed: Claim) -> list[Check]:
    def fault(subject: str, what: str, claimed: object, found: object) -> list[Check]:
        if is_same(claimed, found):
            return []
        texts = (claimed, found) if _shown(claimed) == _shown(found) else (_shown(claimed), _shown(found))
        return [Check("error", "score", subject, "The claim for {} is {}, and the files give {}.".format(what, *texts))]

    def names(parts: Sequence[ScorecardClaim | GameClaim]) -> str | None:
        return ", ".join(str(p.scorecard_id if isinstance(p, ScorecardClaim) else p.game_id) for p in parts) or None

    claimed = manifest.claim
    faults = fault(manifest.agent, "the mean score", claimed.score, computed.score)
    if claimed.score_ceiling is not None:
        faults += fault(manifest.agent, "the ceiling", claimed.score_ceiling, computed.score_ceiling)
    faults += fault(manifest.agent, "the scorecards", names(claimed.scorecards), names(computed.scorecards))
    cards = {card.scorecard_id: card for card in computed.scorecards}
    for card in (card for card in claimed.scorecards if card.scorecard_id in cards):
        own = cards[card.scorecard_id]
        faults += fault(card.scorecard_id, "the score", card.score, own.score)
        faults += fault(card.scorecard_id, "the games", names(card.games), names(own.games))
        games = {game.game_id: game for game in own.games}
        for game in (game for game in card.games if game.game_id in games):
            for field in GameClaim.__struct_fields__:
                values = getattr(game, field), getattr(games[game.game_id], field)
                faults += fault(card.scorecard_id, f"{field} of {game.game_id}", *values)
    if computed.score is None and not faults:
        return [Check("error", "score", manifest.agent, "The files give no score.")]
    return faults or [Check("ok", "score", None, manifest.summary)]


def _baseline_checks(tables: Connection, claim: Claim) -> list[Check]:
    releases: dict[str, dict[str, list[int]]] = {}
    for game in catalogue().sort("release").iter_rows(named=True):
        releases.setdefault(game["game_id"], {})[game["release"]] = game["baseline_actions"]
    query = "FROM games WHERE list_contains(?, game_id) ORDER BY game_id"
    checks, games = [], fetch(tables, query, claim.game_ids)
    for game in games:
        own, published = game["baseline_actions"], releases.get(game["game_id"], {})
        if not published:
            checks.append(
                Check("warning", "baseline", game["game_id"], f"{own} is the bundle's own. None is published.")
            )
        elif own != (newest := published[max(published)]):
            older = next((f" It is that of release {name}." for name in published if published[name] == own), "")
            message = f"{own} differs from the published {newest}.{older}"
            checks.append(Check("warning", "baseline", game["game_id"], message))
    if same := len(games) - len(checks):
        checks.insert(
            0, Check("ok", "baseline", None, f"The published baseline was used for {count_of(same, 'game')}.")
        )
    return checks


def _unplayed_checks(claim: Claim) -> Iterator[Check]:
    published = catalogue()
    public = set(map(game_of, published.filter(release=published["release"].max())["game_id"]))
    played = {card.scorecard_id: {game_of(g.game_id) for g in card.games if g.game_id} for card in claim.scorecards}
    anywhere = set[str]().union(*played.values())
    if not public & anywhere:
        yield Check("warning", "games", None, f"None of the {len(public)} public games was played.")
    elif unplayed := sorted(public - anywhere):
        yield Check("warning", "games", None, f"Not played, of the {len(public)} public games: {', '.join(unplayed)}.")
    else:
        yield Check("ok", "games", None, f"All {len(public)} public games were played.")
    for card, games in played.items():
        if lacking := sorted(anywhere - games):
            yield Check("warning", "games", card, f"Not played on this scorecard: {', '.join(lacking)}.")


def _evidence_checks(tables: Connection, manifest: Manifest) -> Iterator[Check]:
    for card in fetch(tables, _UNRECORDED):
        message = f"Taken from a card alone, with no recording: {count_of(card['runs'], 'play')} of "
        yield Check(
            "warning", "card-alone", card["scorecard_id"], f"{message}{', '.join(card['games'] or ['no game'])}."
        )
    for each in manifest.rejected:
        game = each.game_id or "an unknown game"
        yield Check(
            "warning", "rejected", each.path, f"This recording of {game} was rejected, and is not in the bundle."
        )
    for each in manifest.excluded:
        yield Check("warning", "excluded", each.path, "Its author excluded it, so no card's count of it is taken.")
    for mapping, plays in sorted(
        Counter(written_out.mapping_hash or "" for written_out in manifest.written_out.values()).items()
    ):
        if mapping:
            message = f"The author's own logs, which are not in the bundle, gave {count_of(plays, 'play')} through it."
            yield Check("warning", "mapping", mapping, message)
    if derived := fetch(tables, "SELECT path FROM recordings WHERE derived_from IS NOT NULL ORDER BY path"):
        message = (
            f"Written by `trim` or `replay --as`, and not played by an agent: {count_of(len(derived), 'recording')}."
        )
        yield Check("warning", "derived", derived[0]["path"], message)
    for row in fetch(tables, _FINDINGS, _SAID_ELSEWHERE):
        others = f" Also in {count_of(row['files'] - 1, 'other file')}." if row["files"] > 1 else ""
        yield Check("warning", "finding", row["path"], f"{row['code']}: {row['message']}.{others}")


def _own_games(bundle: Path, environments: Sequence[Path]) -> list[Input]:
    """An archive counts only if it is named, since one that lies in a folder of games may be anyone's bundle."""
    return [
        item
        for place in environments or default_environments()
        if not place.samefile(bundle)
        for item in discover(place, str(place), "environments")
        if item.member is None or place.is_file()
    ]


def _replay_checks(bundled: Origin, own_games: list[Input], trusts_sources: bool) -> Iterator[Check]:
    """The reader's own copies of the games prove more than the author's, so they come first."""
    plays = [item for item in bundled.inputs if item.kind not in ENVIRONMENT_KINDS]
    origins = [dataclasses.replace(bundled, inputs=own_games + plays)]
    advice = "Pass a folder with your own copy of it as --environments."
    if any(item.kind == "game-source" for item in bundled.inputs):
        if trusts_sources:
            origins.append(bundled)
            yield Check("warning", "replay", None, "The bundle's own Python stands in for any game that you lack.")
        else:
            advice += " --trust-sources would run the bundle's own Python instead."
    yield from replay_checks(*origins, without_source=advice)
