"""Which Python source belongs to which game id."""

import hashlib
from collections import defaultdict
from contextlib import suppress
from pathlib import PurePosixPath
from typing import NamedTuple

import polars as pl

from arcledger.formats.inputs import Input, Opener
from arcledger.project.params import API_SOURCE
from arcledger.runtime.problems import UnreadableError


class GameSource(NamedTuple):
    game_id: str
    class_name: str | None
    code: bytes
    sha256: str


def game_sources(items: list[Input], metadata: pl.DataFrame) -> dict[str, list[GameSource]]:
    """The sources of all of each game's versions, the newest first and history last. A version can have several."""
    described = {(row["source"], PurePosixPath(row["path"]).parent): row for row in metadata.iter_rows(named=True)}
    sources: dict[str, list[GameSource]] = defaultdict(list)
    newest_first = [item for item in reversed(items) if item.kind == "game-source"]
    with Opener() as opener:
        for item in sorted(newest_first, key=lambda item: not item.is_present):
            file = PurePosixPath(item.path)
            folder = (item.source / file).parent
            # Without sound metadata the folder decides, as where the toolkit wrote a newer id beside old code.
            row = described.get((item.source, file.parent), {"game_id": f"{folder.parent.name}-{folder.name}"})
            game_id, class_name = row["game_id"], row.get("class_name")
            game = game_id.partition("-")[0]
            if item.source == API_SOURCE or file.stem.lower() in {(class_name or game_id[:4]).lower(), game.lower()}:
                with suppress(UnreadableError):
                    code = opener.document(item)
                    source = GameSource(game_id, class_name, code, hashlib.sha256(code).hexdigest())
                    if source not in sources[game]:
                        sources[game].append(source)
    return sources
