"""From an origin's files to validated rows."""

from pathlib import Path

import msgspec

from arcledger.formats.inputs import Input
from arcledger.runtime.caches import DOCUMENTS, READING
from arcledger.runtime.problems import Problem
from arcledger.sources.catalogue import catalogue
from arcledger.sources.origin import Origin
from arcledger.validate.card_checks import read_documents
from arcledger.validate.game_checks import check_games
from arcledger.validate.handed_rows import problem_rows, pull_rows, rows_of
from arcledger.validate.identity.claims import with_logs_named_by_cards
from arcledger.validate.identity.files import File, check_files, name_files
from arcledger.validate.identity.groups import put_in_groups
from arcledger.validate.identity.handover import file_rows, hand_over
from arcledger.validate.identity.leftovers import without_leftovers
from arcledger.validate.identity.pieces import find_parts, find_recorded_plays
from arcledger.validate.identity.rules import identify
from arcledger.validate.metadata_checks import check_revisions
from arcledger.validate.own_baselines import with_ducks_baselines
from arcledger.validate.reading import read_recordings
from arcledger.validate.replays import add_judgements
from arcledger.validate.shards import Shards
from arcledger.validate.validated import Validated
from arcledger_schemas.codes import FindingCode


def validate(origin: Origin, kept: Path | None = None) -> Validated:
    """Reads and checks the inputs. What is read goes into the origin's cache.

    `kept` is a folder with the buckets of an earlier call, and is left as it is. With it, the lines come in buckets.
    """
    shards = Shards(READING.cache_in(origin.caches), READING.key, [kept] if kept else [])
    recordings, documents, revisions = (
        [item for item in origin.inputs if item.kind in kinds]
        for kinds in (("recording",), ("scorecard", "config"), ("metadata",))
    )
    contents, recordings_read = read_recordings(recordings, shards, origin)
    contents_of_documents = read_documents(documents, DOCUMENTS.cache_in(origin.caches) / "contents.msgpack")
    files = name_files(recordings + documents, contents + contents_of_documents, origin.sources)
    files.sort(key=lambda file: (file.item.source, file.item.path))  # So that the order of the pulls cannot matter.
    files, joined = _with_parts_joined(files, shards, origin)
    files = with_logs_named_by_cards(without_leftovers(files))
    put_in_groups(files, origin.params.groups)
    tables = {"catalogue": catalogue(), "verified": rows_of("verified", [])}
    published = dict(tables["catalogue"].select("game_id", "levels").iter_rows())
    check_files(files, published)

    metadata, metadata_problems = check_revisions(revisions)
    metadata = tables["metadata"] = with_ducks_baselines(metadata, files, published)
    hashes = {str(file.contents.sha256) for file in files if file.contents.steps and not file.part_of}
    validated = Validated(tables, shards.line_files(hashes), recordings_read + joined)
    if origin.params.validate.replay:
        _replay(files, validated, origin)
    game_ids = {*published, *metadata["game_id"]}
    identity = identify(files, find_recorded_plays(files, shards), origin.withdrawn, game_ids)
    blanks = {file for play in identity.plays for file in play.blanks}
    validated.passed_over = sum(file.contents.is_foreign and file not in blanks for file in files)
    files = [file for file in files if not file.contents.is_foreign or file in blanks]
    tables |= hand_over(files, identity)
    tables["pulls"] = pull_rows(origin.pulls())
    tables["problems"] = problem_rows(
        [*_problems_of(files), *metadata_problems, *check_games(origin.inputs, metadata), *origin.problems]
    )
    if kept:
        validated.lines = shards.buckets({found.sha256 for found in contents if found.sha256} | hashes)
    return validated


def _problems_of(files: list[File]) -> list[tuple[Input, Problem]]:
    return [(file.item, problem) for file in files for problem in file.problems]


def _with_parts_joined(files: list[File], shards: Shards, origin: Origin) -> tuple[list[File], int]:
    """Reads each split session again as one recording, which its first part then stands for."""
    chains = find_parts(files, shards)
    items = [
        msgspec.structs.replace(first.item, continued_in=tuple(part.item for part in rest)) for first, *rest in chains
    ]
    contents, recordings_read = read_recordings(items, shards, origin)
    wholes = {}
    for (first, *rest), whole in zip(chains, name_files(items, contents, origin.sources), strict=True):
        wholes[first], whole.later_parts = whole, rest
        whole.folder, whole.folder_name = first.folder, first.folder_name
        for part in rest:
            part.part_of, part.problems = whole, []
            part.warn(FindingCode.SESSION_SPLIT, f"the file continues {whole.item.path}, expected a play in one file")
            whole.name = whole.name._replace(agent=whole.name.agent or part.name.agent)
    return [wholes.get(file, file) for file in files], recordings_read


def _replay(files: list[File], validated: Validated, origin: Origin) -> None:
    """Comes before copies are settled, so that a forged file cannot displace the true one."""
    played = [file for file in files if not file.part_of and not file.contents.is_foreign]
    validated.tables["files"] = file_rows(played)
    known = validated.tables["problems"] = problem_rows(_problems_of(played))
    add_judgements(validated, origin)
    by_place = {(file.item.source, file.item.path): file for file in played}
    for source, path, *problem in validated.problems.slice(len(known)).iter_rows():
        by_place[source, path].problems.append(Problem(*problem))
