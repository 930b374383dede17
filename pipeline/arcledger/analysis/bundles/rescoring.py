"""Scoring a bundle's files by the same path as any others, straight from the zip."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from arcledger.analysis.bundles.manifest import ENVIRONMENTS, FORMAT, RECORDINGS, LeftOut, Scoring
from arcledger.formats.inputs import Input, WrittenOut
from arcledger.formats.names import read_name
from arcledger.project.params import Params, Score, Source, Validate
from arcledger.runtime.database import Connection
from arcledger.runtime.problems import Problem
from arcledger.runtime.workers import Compute
from arcledger.sources.discover import DiskFile, inputs_in
from arcledger.sources.origin import Origin, Withdrawn
from arcledger.tables.ledger import ledger_of
from arcledger.tables.publish import in_memory
from arcledger_schemas.codes import FindingCode

_TABLES = ("recordings", "findings", "runs", "games", "game_scores", "scorecard_plays", "scorecard_scores")
_AGENT = "bundled"  # One label for all files. The manifest's is only for people to read.
_UNREAD = Input(
    "recording", "", "", "", 0, problem=Problem(FindingCode.NOT_A_RECORDING, "its author could not read it")
)


@contextmanager
def scored(
    bundle: Path,
    scoring: Scoring,
    compute: Compute,
    rejected: Sequence[LeftOut],
    excluded: Sequence[LeftOut],
    written_out: Mapping[str, WrittenOut],
    bundle_format: int = FORMAT,
) -> Iterator[tuple[Connection, Origin]]:
    """Paths in the tables are the names in the zip. Only the bundle's own baselines are used."""
    params = Params(
        score=Score(scoring.rules, "local", scoring.budget), validate=Validate(resets=scoring.resets), compute=compute
    )
    with tempfile.TemporaryDirectory(prefix="arcledger-") as folder:
        # An archive is known by its ending, which a download may have lost.
        archive = DiskFile(str(bundle), "bundle.zip", (bundle.stat().st_size, 0, 0), is_root=True)
        inputs = [
            replace(item, path=item.member)
            for item in inputs_in(archive, ENVIRONMENTS, "environments")
            if item.member and item.member.startswith(f"{ENVIRONMENTS}/")
        ]
        packed = (item for item in inputs_in(archive, RECORDINGS, "recordings") if item.member)
        plays = [_placed(item, str(item.member)) for item in packed if str(item.member).startswith(f"{RECORDINGS}/")]
        plays += [_placed(_UNREAD, each.path if each.path in written_out else _telling_name(each)) for each in rejected]
        plays = [replace(item, written_out=written_out.get(item.path)) for item in plays]
        if bundle_format < 3:  # Its claim takes every mapped play to lie at the top of its source.
            plays = [
                _at_the_top(item) if item.written_out and item.written_out.mapping_hash else item for item in plays
            ]
        withdrawn = [Withdrawn(_placed(_UNREAD, each.path), each.guids) for each in excluded]
        sources = {item.source: Source(f"{RECORDINGS}/{item.source}", _AGENT) for item in plays}
        origin = Origin(inputs + plays, sources, params, Path(folder, "caches"), Path(folder), withdrawn=withdrawn)
        with ledger_of(origin) as ledger, in_memory(ledger, origin.scratch, _TABLES) as tables:
            yield tables, origin


def _placed(item: Input, path: str) -> Input:
    source = path.split("/")[1]
    return replace(item, source=source, path=path, prefix=f"{RECORDINGS}/{source}/")


def _at_the_top(item: Input) -> Input:
    return replace(item, prefix=f"{item.path_of_file.rpartition('/')[0]}/")


def _telling_name(rejected: LeftOut) -> str:
    """Its content is not in the bundle, so its name must say which play it was."""
    name, folder = read_name(rejected.path), rejected.path.rpartition("/")[0]
    if rejected.guids and (name.uuid, name.game_id) != (rejected.guids[0], rejected.game_id):
        return f"{folder}/{rejected.game_id}-{rejected.guids[0]}.jsonl"
    return (
        rejected.path
        if name.game_id or not rejected.game_id
        else f"{folder}/{rejected.game_id} {rejected.path.rpartition('/')[2]}"
    )
