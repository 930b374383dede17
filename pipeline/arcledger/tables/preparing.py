"""Readying an origin for `validate`, so that each of its plays is an ordinary recording or card with a game id."""

import dataclasses
from functools import cache

from arcledger.project.params import Params
from arcledger.sources.origin import Origin
from arcledger.tables.ledger import ledger_of
from arcledger.translate.histories import with_histories
from arcledger.translate.logs import with_logs_mapped
from arcledger.translate.versions import with_versions
from arcledger.validate.played import with_results


def prepared(origin: Origin) -> Origin:
    if origin.is_prepared:
        return origin
    versions = cache(lambda given=origin: _current_versions(given))
    origin = with_histories(with_logs_mapped(origin))
    if origin.params.validate.replay:
        origin = with_results(origin, versions)
    return dataclasses.replace(with_versions(origin, versions), is_prepared=True)


def _current_versions(origin: Origin) -> dict[str, str]:
    """Each game's current id. The metadata goes ahead of the plays for this, as far as the table `games`."""
    metadata, scratch = [item for item in origin.inputs if item.kind == "metadata"], origin.scratch / "versions"
    with ledger_of(Origin(metadata, origin.sources, Params(), scratch, scratch)) as ledger:
        return {game["game"]: game["game_id"] for game in ledger.rows("games") if game["is_current"]}
