"""`bundle` and `verify`."""

import hashlib
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from arcledger.analysis import audit
from arcledger.analysis.bundles import writing
from arcledger.analysis.bundles.claim_checks import verify_bundle
from arcledger.analysis.checks import Check
from arcledger.cli import options
from arcledger.cli.output import print_rows
from arcledger.cli.side_arguments import open_sides
from arcledger.project.folders import Project
from arcledger.runtime.advising import how_to_set
from arcledger.runtime.database import DAMAGE
from arcledger.runtime.errors import LedgerError, UsageError
from arcledger.runtime.terminal import count_of, say
from arcledger.runtime.workers import Compute
from arcledger.runtime.writing import refuse_foreign_file
from arcledger.tables.behind import tell_if_behind
from arcledger.tables.built import open_built
from arcledger.tables.preparing import prepared


@options.reads(without=["humans", "games"])
def bundle(
    reading: options.Reading,
    agent_name: Annotated[str, typer.Argument(metavar="AGENT", help="An agent, a scorecard id, a source or a path.")],
    output: Annotated[Path, typer.Option(metavar="FILE.zip", help="The bundle to write or replace.")],
    paths: options.OptionalPaths = None,
    sources: Annotated[bool, typer.Option("--sources", help="Include the games' Python, for a replay.")] = False,
    thoughts: Annotated[bool, typer.Option("--thoughts", help="Include the agent's reasoning and logs.")] = False,
    force: options.Force = False,
) -> None:
    """Pack one agent's result into a reproducible zip, with all that is needed to compute it again."""
    options.require_file(output, ".zip")
    refuse_foreign_file(output, writing.is_bundle, force=force)
    with open_sides(
        reading, [agent_name], paths, writing.TABLES, keeps_agents=True, is_published=True, must_be_built=True
    ) as (
        tables,
        origin,
        (side,),
    ):
        origin = prepared(origin)
        manifest = writing.write_bundle(tables, origin, side, output, with_sources=sources, with_thoughts=thoughts)
    say(manifest.summary)
    if sources and (sourceless := manifest.games_without_source):
        say(f"No source was found for {', '.join(sourceless)}. To give it, {how_to_set('environments', 'FOLDER')}.")
    say(f"Wrote {output}, with {count_of(len(manifest.files), 'file')}. Its SHA-256 is {_sha256(output)}.")


def verify(
    file: Annotated[
        Path | None, typer.Argument(metavar="[BUNDLE]", help="A bundle. Without one, the ledger.", readable=False)
    ] = None,
    replay: Annotated[
        bool, typer.Option("--replay", help="Also prove each recording with the engine. This runs the games' Python.")
    ] = False,
    environments: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="DIR", help="Your own copies of the games. Default: ENVIRONMENTS_DIR, or environment_files."
        ),
    ] = None,
    trust_sources: Annotated[
        bool, typer.Option("--trust-sources", help="Run the bundle's own Python for the games that you lack.")
    ] = False,
    workers: options.Workers = None,
    format_name: options.Format = "table",
) -> None:
    """Compute a bundle's claim, or the ledger's tables, again from the originals. Exits 1 if they differ."""
    if environments and not (file and replay):
        raise UsageError("--environments gives the sources for the replay of a bundle. It needs BUNDLE and --replay.")
    if trust_sources and not (file and replay):
        raise UsageError("--trust-sources lets the replay of a bundle run its Python. It needs BUNDLE and --replay.")
    if file:
        checks = verify_bundle(
            file,
            Compute(workers or "auto"),
            replay=replay,
            environments=environments or (),
            trusts_sources=trust_sources,
        )
    else:
        project = Project.find(Path())
        with suppress(LedgerError, *DAMAGE), open_built(project) as tables:  # The checks tell of any damage.
            tell_if_behind(project, tables)
        checks = audit.verify_project(project, Compute(workers) if workers else None, replay=replay)
    print_rows(checks, Check._fields, format_name)
    counts = Counter(check.status for check in checks)
    if counts["error"]:
        say(f"Not verified: {count_of(counts['error'], 'error')}.")
        raise typer.Exit(1)
    warnings = f", with {count_of(counts['warning'], 'warning')}" if counts["warning"] else ""
    say(f"Verified{warnings}." + (f" The bundle's SHA-256 is {_sha256(file)}." if file else ""))


def _sha256(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
