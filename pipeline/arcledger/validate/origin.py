"""From an origin's files to validated rows."""

from pathlib import Path

import msgspec
import polars as pl

from arcledger.read.inputs import Input
from arcledger.runtime.caches import READING
from arcledger.runtime.problems import Problem
from arcledger.sources.catalogue import catalogue
from arcledger.sources.origin import Origin
from arcledger.validate.identity import passes, rows
from arcledger.validate.identity.cards import choose_claims
from arcledger.validate.identity.evaluations import name_folders, place_files
from arcledger.validate.identity.files import File, check_files, name_files
from arcledger.validate.identity.sessions import find_parts, mark_copies
from arcledger.validate.metadata import check_revisions
from arcledger.validate.reading import read_recordings
from arcledger.validate.replays import add_verdicts
from arcledger.validate.schemas import conforming
from arcledger.validate.scorecards import check_scorecards
from arcledger.validate.shards import Shards
from arcledger.validate.validated import MODELS, Validated, problem_rows, rows_of
from arcledger_schemas.codes import FindingCode


def validate(origin: Origin, summaries: Path | None = None) -> Validated:
    """Reads and checks the inputs. What was read is kept in the origin's cache, and in `summaries` if that is given."""
    shards = Shards(READING.cache_in(origin.caches), READING.key, [summaries] if summaries else [])
    recordings, documents, revisions = (
        [item for item in origin.inputs if item.kind in kinds]
        for kinds in (("recording",), ("scorecard", "config"), ("metadata",))
    )
    contents, recordings_read = read_recordings(recordings, shards, origin.params.compute)
    files = name_files(recordings + documents, contents + check_scorecards(documents), origin.sources)
    files.sort(key=lambda file: (file.item.source, file.item.path))  # So that the order of the pulls cannot matter.
    recordings_read += _join_parts(files, shards, origin)
    passes.match_logs_to_cards(files)
    check_files(files, dict(catalogue().select("game_id", "levels").iter_rows()))

    metadata, metadata_problems = check_revisions(revisions)
    hashes = {str(file.contents.sha256) for file in files if file.contents.steps and not file.part_of}
    tables = {"metadata": metadata, "verified": rows_of("verified", [])}
    validated = Validated(tables, shards.line_files(hashes), recordings_read)
    if origin.params.validate.replay:
        _replay(files, validated, origin)
    tables |= _identify(files, shards)
    tables["stretches"] = shards.stretches(hashes).sort("recording_hash", "first_line")
    tables["pulls"] = rows_of("pulls", ((number, *pull) for number, pull in enumerate(origin.pulls, 1)))
    tables["problems"] = problem_rows([*_problems_of(files), *metadata_problems, *origin.problems])
    for name, model in MODELS.items():
        conforming(model, tables[name])
    if summaries:
        shards.publish({found.sha256 for found in contents if found.sha256} | hashes, summaries)
        validated.lines = sorted(summaries.glob("*.parquet"))
    return validated


def _problems_of(files: list[File]) -> list[tuple[Input, Problem]]:
    return [(file.item, problem) for file in files for problem in file.problems]


def _join_parts(files: list[File], shards: Shards, origin: Origin) -> int:
    """Reads each split session again as one recording, which its first part then stands for."""
    chains = find_parts(files, shards)
    items = [
        msgspec.structs.replace(first.item, continued_in=tuple(part.item for part in rest)) for first, *rest in chains
    ]
    contents, recordings_read = read_recordings(items, shards, origin.params.compute)
    for (first, *rest), whole in zip(chains, name_files(items, contents, origin.sources), strict=True):
        files[files.index(first)], whole.later_parts = whole, rest
        for part in rest:
            part.part_of, part.problems = whole, []
            part.warn(
                FindingCode.SESSION_SPLIT, f"the file continues {whole.item.path}, expected a session in one file"
            )
            whole.label = max(whole.label, part.label, key=lambda label: label.evidence)
    return recordings_read


def _replay(files: list[File], validated: Validated, origin: Origin) -> None:
    """Comes before copies are settled, so that a forged file cannot displace the true one."""
    played = [file for file in files if not file.part_of]
    validated.tables["files"] = rows.file_rows(played, name_folders(played))
    known = validated.tables["problems"] = problem_rows(_problems_of(played))
    add_verdicts(validated, origin)
    by_place = {(file.item.source, file.item.path): file for file in played}
    for source, path, *problem in validated.problems.slice(len(known)).iter_rows():
        by_place[source, path].problems.append(Problem(*problem))


def _identify(files: list[File], shards: Shards) -> dict[str, pl.DataFrame]:
    mark_copies(files, shards)
    passes.fill_passes(files)
    passes.gather_evaluations(files)
    claims, folder_ids = choose_claims(files), name_folders(files)
    evaluations = place_files(files, claims, folder_ids)
    return {
        "files": rows.file_rows(files, folder_ids),
        "plays": rows.play_rows(files, claims),
        "card_runs": rows.card_run_rows(claims),
        "card_files": rows.card_file_rows(evaluations),
        "evaluations": rows.evaluation_rows(evaluations),
    }
