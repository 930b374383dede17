"""Writing a bundle. The same inputs give the same bytes."""

import hashlib
import os
import zipfile
from collections import Counter
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

from msgspec.structs import replace

from arcledger.analysis.bundles import manifest
from arcledger.analysis.bundles.file_checks import check_files
from arcledger.analysis.bundles.manifest import Claim, Digest, Manifest, Scoring, claim_of
from arcledger.analysis.bundles.packing_list import PackingList
from arcledger.analysis.bundles.redaction import Redactor
from arcledger.analysis.bundles.rescoring import scored
from arcledger.analysis.sides import Side
from arcledger.formats.inputs import Opener
from arcledger.runtime.database import Connection
from arcledger.runtime.errors import LedgerError, UsageError
from arcledger.runtime.problems import UnreadableError
from arcledger.runtime.terminal import progress
from arcledger.runtime.writing import replacing
from arcledger.sources.origin import Origin

TABLES = ("recordings", "cards", "runs", "games", "game_scores", "scorecard_scores")

_UNIX = 3
_READABLE_FILE = 0o100644


def is_bundle(file: Path) -> bool:
    """Whether it holds exactly what its manifest lists."""
    return check_files(file)[0] is not None


def write_bundle(
    tables: Connection, origin: Origin, side: Side, output: Path, *, with_sources: bool, with_thoughts: bool
) -> Manifest:
    if output.exists() and any(os.path.exists(i.file) and output.samefile(i.file) for i in origin.inputs):  # noqa: PTH110
        raise UsageError(f"{output} is among the files that were read. Write the bundle outside their folder.")
    contents, expected = PackingList(tables, origin, side), claim_of(tables, side.ids)
    agent = contents.agent
    if expected.score is None:
        raise UsageError(f"{side.name} has no score, so there is nothing to claim. `arcledger check` says why.")
    params = origin.params
    scoring = Scoring(params.score.rules, params.score.budget, params.validate.resets)
    with replacing(output, output.parent) as draft:
        with zipfile.ZipFile(draft, "w") as archive:
            files = _add_recordings(archive, contents, with_thoughts)
            files |= {name: _add(archive, name, [text]) for name, text in contents.games(with_sources=with_sources)}
        # The claim is taken from the bundle itself, where a scorecard that is named after a folder has no local path.
        rejected, excluded, written_out = contents.rejected(), contents.withdrawn(), contents.written_out()
        with scored(draft, scoring, params.compute, rejected, excluded, written_out) as (bundled, _):
            claim = claim_of(bundled)
        if _results(claim) != _results(expected):
            raise LedgerError(
                f"the files of {side.name} do not give its scores on their own, so no bundle was written. In a "
                "ledger, run `dvc repro` first. If one card covers several passes, name their agent instead of a pass."
            )
        written = Manifest(
            manifest.FORMAT,
            version("arcledger"),
            agent,
            scoring,
            with_thoughts,
            claim,
            rejected,
            files,
            excluded,
            written_out,
        )
        with zipfile.ZipFile(draft, "a") as archive:
            _add(archive, manifest.MANIFEST, [written.encoded()])
    return written


def _results(claim: Claim) -> tuple[object, ...]:
    """A rejected play has no time in the bundle, so the passes of its folder may be less certain there."""
    games = (game for card in claim.scorecards for game in card.games)
    return round(claim.score or 0, 9), Counter(replace(game, score=None) for game in games)


def _add_recordings(archive: zipfile.ZipFile, contents: PackingList, with_thoughts: bool) -> dict[str, Digest]:
    named, files = contents.recordings_and_cards(), {}
    try:
        redactor = Redactor(keeps_thoughts=with_thoughts)
        with Opener() as opener, progress("Packing", len(named)) as advance:
            for name, item in named.items():
                files[name] = _add(archive, name, redactor.content(item, opener))
                advance()
    except UnreadableError as error:
        raise LedgerError(
            f"a file that was scored cannot be read now: {error.problem.message}. "
            "`arcledger verify` names it in a ledger, and `arcledger check` elsewhere."
        ) from error
    return files


def _add(archive: zipfile.ZipFile, name: str, content: Iterable[bytes]) -> Digest:
    info = zipfile.ZipInfo(name)  # Dated 1980, whenever it is written.
    info.compress_type, info.create_system, info.external_attr = zipfile.ZIP_DEFLATED, _UNIX, _READABLE_FILE << 16
    digest, size = hashlib.sha256(), 0
    with archive.open(info, "w", force_zip64=True) as member:
        for block in content:
            digest.update(block)
            size += member.write(block)
    return Digest(digest.hexdigest(), size)
