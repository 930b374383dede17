"""Plays and scorecards as the rows that the SQL reads."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import polars as pl

from arcledger.formats.writers.common import TOOLKIT
from arcledger.formats.writers.duck import Spending
from arcledger.project.params import API_SOURCE
from arcledger.read.timestamps import is_without_zone, parse_timestamps
from arcledger.validate.card_checks import card_row
from arcledger.validate.handed_rows import from_columns, in_batches, rows_of
from arcledger.validate.identity.agents import Agent
from arcledger.validate.identity.claims import speaks_of_its_file
from arcledger.validate.identity.endings import Resumptions
from arcledger.validate.identity.files import File
from arcledger.validate.identity.plays import Play
from arcledger.validate.identity.rules import Identity
from arcledger.validate.identity.scorecards import Scorecard, ids_of
from arcledger.validate.identity.statements import Statement
from arcledger_schemas.codes import FindingCode

type _Row = dict[str, object]

_SPENDING = (*Spending._fields, "cost_usd")


def hand_over(files: list[File], identity: Identity) -> dict[str, pl.DataFrame]:
    """Each file that is a copy gets its finding here."""
    plays, statements, resumptions, agents, said = identity
    ids = ids_of(list(agents))
    homes = {play: scorecard for scorecard in reversed(agents) for play in scorecard.plays}
    places = {file: scorecard for scorecard in reversed(agents) for file in scorecard.files}
    counted = [play for play in plays if play in homes or play.is_human]
    originals = _originals(counted, list(agents))
    used = {piece.file for play in counted for piece in play.scored}

    def placed(some: Sequence[File]) -> pl.DataFrame:
        scorecards = [places.get(file.part_of or file) for file in some]
        return file_rows(
            some,
            is_used=[file in used or (file.is_card and file.is_sound) for file in some],
            copy_of=[originals[file].item.path if file in originals else None for file in some],
            is_competition=list(map(said.is_of_a_competition, some)),
            scorecard_id=[each and ids[each] for each in scorecards],
            agent=[
                agents[each].name if each else _own_agent(file) for file, each in zip(some, scorecards, strict=True)
            ],
        )

    entries = (
        {"scorecard_id": ids[scorecard], "play_key": play.key, "game_id": play.game_id, **ending._asdict()}
        | {"is_home": homes[play] is scorecard, "is_open": play.is_open, "is_pass_unknown": play in scorecard.unplaced}
        for scorecard in agents
        for play, ending in resumptions.endings(scorecard).items()
    )
    play_rows, card_runs = _play_rows(counted)
    return {
        "files": in_batches(placed, (file for file in files if file.item.kind != "config")),
        "plays": rows_of("plays", play_rows),
        "card_runs": rows_of("card_runs", card_runs),
        "entries": rows_of("entries", entries),
        "card_files": rows_of("card_files", _card_files(statements, ids)),
        "evaluations": _evaluations(statements, resumptions, agents, ids),
    }


def file_rows(files: Sequence[File], **place: Sequence[object]) -> pl.DataFrame:
    """What is known of each file. The columns that say where it belongs are null until they are given."""
    items, contents = [file.item for file in files], [file.contents for file in files]
    columns: dict[str, Sequence[object]] = {
        "source": [item.source for item in items],
        "path": [item.path for item in items],
        "made_from": [item.written_out.originals if item.written_out else () for item in items],
        "mapping_hash": [item.written_out and item.written_out.mapping_hash for item in items],
        "recording_hash": [found.sha256 for found in contents],
        "bytes": [found.size for found in contents],
        "lines": [found.lines for found in contents],
        "line": [found.first_line for found in contents],
        "steps": [found.steps for found in contents],
        "level_count": [found.level_count for found in contents],
        "most_levels": [found.most_levels for found in contents],
        "derived_from": [found.derived.original if found.derived else None for found in contents],
        "is_whole": [found.is_whole for found in contents],
        "has_frames": [found.has_frames for found in contents],
        "has_outcomes": [found.traits.has_outcomes for found in contents],
        "has_lost_actions": [found.traits.has_lost_actions for found in contents],
        "has_reset_flags": [found.has_reset_flags for found in contents],
        "writer": [file.writer and file.writer.name for file in files],
        "game_id": [file.game_id for file in files],
        "played_game_id": list(map(_played_game_id, files)),
        "emptied_line": list(map(_emptied_line, files)),
        "is_card": [file.is_card for file in files],
        "shows_full_resets": list(map(_shows_full_resets, files)),
        "omits_opening_reset": [bool(file.writer and file.writer.omits_opening_reset) for file in files],
        "part_of": [file.part_of and file.part_of.item.path for file in files],
        "continued_in": [[part.contents.sha256 for part in file.later_parts] for file in files],
        "is_human": [file.is_human for file in files],
        "folder_name": [file.folder_name for file in files],
    }
    return from_columns("files", columns | place)


def _played_game_id(file: File) -> str | None:
    return file.contents.played_game_id if "-" in (file.contents.played_game_id or "") else file.game_id


def _emptied_line(file: File) -> int | None:
    return file.contents.other_line if file.writer and file.writer.must_open_with_reset else None


def _shows_full_resets(file: File) -> bool:
    # Played without a server, so `full_reset` is the engine's own word even where it is never true.
    is_local = file.writer is TOOLKIT and not file.contents.traits.has_action_game_ids
    return is_local or bool(file.writer and file.writer.resets_only_levels)


def _own_agent(file: File) -> str:
    return file.label or file.name.agent or ("human" if file.item.source == API_SOURCE else file.item.source)


def _originals(plays: list[Play], scorecards: list[Scorecard]) -> dict[File, File]:
    """For each file that adds nothing, the one that is counted in its place."""
    pairs = [(play, play) for play in plays if len(play.pieces) > 1]
    for scorecard in (each for each in scorecards if each.copies):
        twins = {play.outline: play for play in scorecard.plays}
        pairs += [(play, twins[play.outline]) for copy in scorecard.copies for play in copy.plays]
    repeats: dict[File, dict[str | None, File]] = defaultdict(dict)
    for play, twin in pairs:
        counted = twin.counted or twin.pieces[:1]
        for file, session in play.pieces if counted else ():
            if all(file is not piece.file for piece in counted):
                repeats[file][session.guid] = counted[0].file
    originals = {}
    for file, holders in repeats.items():
        guid, holder = next(iter(holders.items()))
        if len(holders) == len(file.contents.sessions):
            originals[file], message = holder, f"the file repeats {holder.item.path}, expected it once"
        else:
            message = f"the play {guid} is also in {holder.item.path}, expected it once; it is counted there"
        if file.is_sound:
            file.warn(FindingCode.DUPLICATE, message)
    return originals


def _play_rows(plays: list[Play]) -> tuple[list[tuple[object, ...]], list[_Row]]:
    """`card_key` ties recordings to card runs. It is the play's key, or the file's for a card that names no guid."""
    play_rows: list[tuple[object, ...]] = []
    runs: dict[tuple[File, int], tuple[str, str | None]] = {}
    for play in plays:
        if (claim := play.claim) and not play.is_disproved:
            runs |= {(claim.card.file, position): (play.key, play.key) for position, _ in claim.runs}
        for file, session in play.scored:
            own = [] if claim or file.contents.derived or not file.contents.cards else _last_card_of(file)
            card_key = file.key if own else play.key
            runs |= {(file, position): (card_key, None) for position in own}
            play_rows.append((file.item.source, file.item.path, file.contents.sha256, session.guid, play.key, card_key))
    beside = {play.key: _from_its_other_cards(play) for play in plays if play.claims}
    card_runs = [
        card_row(0, file.contents.cards[position - 1])
        | {"source": file.item.source, "path": file.item.path, "card_hash": file.contents.sha256}
        | {"position": position, "card_key": card_key, "play_key": play_key, "is_card": file.is_card}
        | (beside.get(play_key, {}) if play_key else {})
        for (file, position), (card_key, play_key) in runs.items()
    ]
    return play_rows, card_runs


def _from_its_other_cards(play: Play) -> _Row:
    """Only one of a Duck play's two cards has its times and tokens, and its baseline."""
    row: _Row = {}
    for claim in play.claims:
        for _, run in claim.runs:
            if run.seconds_by_level or run.total_tokens is not None or run.cost_usd is not None:
                row |= {name: getattr(run, name) for name in _SPENDING}
            if run.duck_pass is not None and run.baseline_actions:
                row["baseline_actions"] = run.baseline_actions
    return row


def _last_card_of(file: File) -> list[int]:
    own = {position: run for position, run in enumerate(file.contents.cards, 1) if speaks_of_its_file(file, run)}
    last_line = max((run.line or 0 for run in own.values()), default=0)
    return [position for position, run in own.items() if run.line == last_line]


def _card_files(
    statements: dict[Scorecard, Statement], ids: dict[Scorecard, str]
) -> Iterator[tuple[str, str, str, str]]:
    for scorecard, said in statements.items():
        cards = [*scorecard.files, *(play.claim.card.file for play in scorecard.plays if play.claim), *said.files]
        for file in dict.fromkeys(file for file in cards if file.is_card and file.is_sound):
            kind = "config" if file.item.kind == "config" else "scorecard"
            yield file.item.source, file.item.path, ids[scorecard], kind


def _evaluations(
    statements: dict[Scorecard, Statement],
    resumptions: Resumptions,
    agents: dict[Scorecard, Agent],
    ids: dict[Scorecard, str],
) -> pl.DataFrame:
    def row(scorecard: Scorecard, precedence: int) -> _Row:
        agent, about = agents[scorecard], statements[scorecard].about
        return {
            "scorecard_id": ids[scorecard],
            "pass_id": ids[resumptions.last_of(scorecard)],
            "agent": agent.name,
            "family": agent.family,
            "precedence": precedence,
            "is_pick": agent.is_pick,
            "tags": list(about.tags),
            "is_competition": _is_competition(scorecard),
            "is_local_time": is_without_zone(about.opened_at),
            "is_finished": resumptions.is_stated_finished(scorecard),
            **{key: getattr(about, key) for key in ("commit", "is_dirty", "model", "source_url", "config", "note")},
        }

    rows = rows_of("evaluations", (row(scorecard, place) for place, scorecard in enumerate(agents, 1)))
    opened = pl.Series([statements[scorecard].about.opened_at for scorecard in agents], dtype=pl.String)
    return rows.with_columns(opened_at=parse_timestamps(opened))


def _is_competition(scorecard: Scorecard) -> bool:
    claims = (claim for play in scorecard.plays for claim in play.claims if claim.card in scorecard.cards)
    return any(claim.card.file.is_card and claim.runs[0][1].is_competition for claim in claims)
