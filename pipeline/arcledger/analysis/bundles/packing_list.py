"""Which files go into a bundle, and under what names. No name says where a file lay on this machine."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

import msgspec

from arcledger.analysis.bundles.manifest import ENVIRONMENTS, RECORDINGS, LeftOut, folder_of
from arcledger.analysis.results import results_of
from arcledger.analysis.sides import Side
from arcledger.formats.about import GIT_FILES
from arcledger.formats.inputs import Input, WrittenOut
from arcledger.formats.names import read_name
from arcledger.replay.sources import game_sources
from arcledger.runtime.database import Connection, Row, fetch
from arcledger.runtime.errors import LedgerError, UsageError
from arcledger.runtime.filenames import ARCHIVE, COMPRESSED, is_of_file
from arcledger.runtime.personal import public_name, public_text
from arcledger.sameness.marks import guids_in
from arcledger.sources.origin import Origin
from arcledger.validate.metadata_checks import check_revisions

# Copies are packed too, since a copy's name, folder or card line may be what places the counted file.
_FILES = """
    SELECT source, path, false AS is_copy FROM runs
    SEMI JOIN (FROM scorecard_plays WHERE list_contains($1, scorecard_id)) USING (recording_hash, run)
    UNION SELECT source, path, false FROM cards WHERE list_contains($1, scorecard_id)
    UNION SELECT source, path, copy_of IS NOT NULL FROM recordings
    WHERE list_contains($1, scorecard_id) AND status <> 'rejected'
    ORDER BY is_copy, source, path
"""
_GAMES = """
    SELECT game_id, title, tags, baseline_actions FROM games
    WHERE game_id IN (
        SELECT game_id FROM game_scores WHERE list_contains($1, scorecard_id)
        UNION SELECT game_id FROM recordings WHERE list_contains($1, scorecard_id)
    )
    ORDER BY game_id
"""
_UNSAFE = re.compile(r"[\\\x00-\x1f]|^\.")


class PackingList:
    def __init__(self, tables: Connection, origin: Origin, side: Side) -> None:
        self._tables, self._origin, self._side = tables, origin, side
        self._inputs = {(item.source, item.path): item for item in origin.inputs}
        self._folders: dict[str, str] = {}
        self._rejected = results_of([side])[0].rejected

    @property
    def agent(self) -> str:
        agents = sorted({card["agent"] for card in self._side.scorecards})
        if len(agents) > 1 and len(families := {card["family"] for card in self._side.scorecards}) == 1:
            agents = list(families)
        if len(agents) > 1:
            raise UsageError(
                f"a bundle holds one agent, and {self._side.name} has {', '.join(agents)}. "
                "Name one of them, followed by the path if there is one."
            )
        # An agent that was named after its source may have been named by a path.
        is_path = agents[0] in self._origin.sources and ("/" in agents[0] or agents[0] in {".", ".."})
        return self._root_name(agents[0]) if is_path else public_text(agents[0])

    def recordings_and_cards(self) -> dict[str, Input]:
        named: dict[str, Input] = {}
        for row in fetch(self._tables, _FILES, self._side.ids):
            name = self.name_of(row["source"], row["path"])
            if name in named and not row["is_copy"]:
                raise UsageError(f"{row['path']} and {named[name].path} would have one name in the bundle. Rename one.")
            named.setdefault(name, self._inputs[row["source"], row["path"]])
        return named

    def rejected(self) -> tuple[LeftOut, ...]:
        rejected = self._rejected
        items = [self._inputs[each.source, each.path] for each in rejected]
        return tuple(
            LeftOut(self._name(item), each.game_id, guids_in(item)) for item, each in zip(items, rejected, strict=True)
        )

    def written_out(self) -> dict[str, WrittenOut]:
        rejected = (self._inputs[each.source, each.path] for each in self._rejected)
        named = self.recordings_and_cards() | {self._name(item): item for item in rejected}
        return {name: _public(item.written_out) for name, item in named.items() if item.written_out}

    def withdrawn(self) -> tuple[LeftOut, ...]:
        """Those of the bundled sources, so the recordings must have been named first."""
        own = (each for each in self._origin.withdrawn if each.item.source in self._folders)
        return tuple(LeftOut(self._name(item), read_name(item.path).game_id, guids) for item, guids in own)

    def name_of(self, source: str, path: str) -> str:
        if (item := self._inputs.get((source, path))) is None:
            raise LedgerError("the tables do not match data/raw and params.yaml. Run `dvc pull` or `dvc repro` first.")
        return self._name(item)

    def _name(self, item: Input) -> str:
        """The path below the source is kept, because folders and names decide what belongs to one scorecard."""
        source, path = item.source, item.path
        if source not in self._folders:
            name = self._root_name(source, path)
            taken = set(self._folders.values())
            candidates = (name, *(f"{name}-{number}" for number in range(2, len(taken) + 2)))
            self._folders[source] = next(each for each in candidates if each not in taken)
        *folders, file = PurePosixPath(path.removeprefix(item.prefix)).parts
        if (
            folders
            and folders[0] == PurePosixPath(self._origin.sources[source].path).name
            and ARCHIVE.search(folders[0])
        ):
            del folders[0]
        file = COMPRESSED.sub("", file)
        # Only a file that was named on its own can have any ending.
        if not file.lower().endswith((".jsonl", ".ndjson", ".json", *GIT_FILES)) and not ARCHIVE.search(file):
            file += ".jsonl" if item.kind == "recording" else ".json"
        return "/".join([RECORDINGS, *(_UNSAFE.sub("_", part) for part in (self._folders[source], *folders, file))])

    def _root_name(self, source: str, path: str = "") -> str:
        """The name of the source's own folder, after which a scorecard at its top is called."""
        settings = self._origin.sources[source]
        root = PurePosixPath(settings.path)
        name = root.parent.name if is_of_file(path, root.name) else root.name
        return ARCHIVE.sub("", PurePosixPath(source).name if settings.is_url or name in {"", ".."} else name) or "agent"

    def games(self, *, with_sources: bool) -> Iterator[tuple[str, bytes]]:
        """Each played game's baseline as a `metadata.json` of its own, whether it was published or pulled."""
        inputs = self._origin.inputs if with_sources else []
        metadata, _ = check_revisions([item for item in inputs if item.kind == "metadata"])
        sources = [source for versions in game_sources(inputs, metadata).values() for source in versions]
        for game in fetch(self._tables, _GAMES, self._side.ids):
            folder = folder_of(game["game_id"])
            own = [source for source in sources if source.game_id == game["game_id"]]
            if not own:
                yield f"{ENVIRONMENTS}/{folder}/metadata.json", _metadata(game)
            # One version can have several sources, and the replay finds the one that fits.
            for number, source in enumerate(own, 1):
                home = f"{ENVIRONMENTS}/{folder}" if number == 1 else f"{ENVIRONMENTS}/source-{number}/{folder}"
                stem = re.sub(r"[^\w-]", "_", (source.class_name or source.game_id.partition("-")[0]).lower())
                yield f"{home}/metadata.json", _metadata(game | {"class_name": source.class_name})
                yield f"{home}/{stem}.py", source.code


def _public(written_out: WrittenOut) -> WrittenOut:
    texts = {name: getattr(written_out, name) for name in ("scorecard", "agent", "model")}
    return msgspec.structs.replace(
        written_out, **{name: public_name(name, text) for name, text in texts.items() if text}
    )


def _metadata(game: Row) -> bytes:
    known = {key: value for key, value in game.items() if value is not None}
    return msgspec.json.format(msgspec.json.encode(known | {"title": public_text(game["title"])})) + b"\n"
