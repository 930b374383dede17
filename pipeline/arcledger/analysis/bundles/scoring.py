"""Scoring a bundle's files by the same path as any others, straight from the zip."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from arcledger.analysis.bundles.manifest import ENVIRONMENTS, RECORDINGS, Scoring
from arcledger.project.params import Params, Score, Source, Validate
from arcledger.runtime.workers import Compute
from arcledger.sources.discover import discover
from arcledger.sources.origin import Origin
from arcledger.tables.database import Connection
from arcledger.tables.ledger import ledger_of
from arcledger.tables.publish import in_memory

_TABLES = ("recordings", "findings", "runs", "games", "game_scores", "scorecard_scores")
_AGENT = "bundled"  # One label for all files. The manifest's is only for people to read.


@contextmanager
def scored(bundle: Path, scoring: Scoring, compute: Compute) -> Iterator[tuple[Connection, Origin]]:
    """Paths in the tables are the names in the zip. Only the bundle's own baselines are used."""
    params = Params(
        score=Score(scoring.rules, "local", scoring.budget), validate=Validate(resets=scoring.resets), compute=compute
    )
    with tempfile.TemporaryDirectory(prefix="arcledger-") as folder:
        # An archive is known by its ending, which a download may have lost.
        (archive := Path(folder, "bundle.zip")).symlink_to(bundle.resolve())
        inputs = [
            replace(item, path=item.member)
            for item in discover(archive, ENVIRONMENTS, "environments")
            if item.member and item.member.startswith(f"{ENVIRONMENTS}/")
        ]
        sources = {}
        for item in discover(archive, RECORDINGS, "recordings"):
            if item.member and item.member.startswith(f"{RECORDINGS}/"):
                name = item.member.split("/")[1]
                sources[name] = Source(f"{RECORDINGS}/{name}", _AGENT)
                inputs.append(replace(item, source=name, path=item.member, prefix=f"{RECORDINGS}/{name}/"))
        origin = Origin(inputs, sources, params, Path(folder, "caches"), Path(folder))
        with ledger_of(origin) as ledger, in_memory(ledger, origin.scratch, _TABLES) as tables:
            yield tables, origin
