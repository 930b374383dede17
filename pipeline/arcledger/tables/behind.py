"""Whether a build is behind its parameters, the checked-out commit or its sources. No recording is opened."""

from arcledger.project.folders import Project
from arcledger.project.lockfile import Lockfile
from arcledger.project.recipe import Recipe
from arcledger.runtime.database import Connection
from arcledger.runtime.errors import LedgerError, UsageError
from arcledger.runtime.terminal import say
from arcledger.sources.local import local_sources
from arcledger.sources.survey import Survey
from arcledger.sources.unpulled import unpulled_paths
from arcledger.store.ancestry import commits_not_included
from arcledger.store.holding import Hold
from arcledger.store.index import Store
from arcledger.tables.built import recipe_of


def tell_if_behind(project: Project, tables: Connection, *, stops: bool = False) -> None:
    """`stops` is for an answer that others will rely on."""
    try:
        lag = _lag_of(project, recipe_of(tables))
    except LedgerError as error:
        lag = f"the tables cannot be checked against the ledger's files, because {error}"
    if lag and stops:
        raise UsageError(lag)
    if lag:
        say(lag[0].upper() + lag[1:])


def _lag_of(project: Project, built: Recipe | None) -> str | None:
    if built:  # An earlier release kept no recipe.
        now, locked = Recipe.for_validating(project).for_tables(project), Lockfile.read(project.root).index
        if locked and locked[0] not in {built.index, now.index}:
            return (
                "the tables are not those of the checked-out commit. Run `dvc pull` or `dvc checkout`, or `dvc repro`."
            )
        if edited := [f"`{name}`" for name, digest in now.digests.items() if built.digests.get(name) != digest]:
            return f"the tables are behind the parameters, in {' and '.join(edited)}. Run `dvc repro`."
        if now.index not in {None, built.index}:
            return "the tables are behind what has been pulled. Run `dvc repro`."
    if not (store := Store(project)).index.exists():
        return None
    if commits_not_included(store) or Hold(store).lacking():
        return "the tables lack files that were pulled or committed before the store was rolled back. Run `dvc repro`."
    for source in local_sources(project):
        if paths := unpulled_paths(Survey(source, store)):
            others = f" and {len(paths) - 1:,} more" if len(paths) > 1 else ""
            return f"the tables are behind the source {source.name}, in {paths[0]}{others}. Run `dvc repro`."
    return None
