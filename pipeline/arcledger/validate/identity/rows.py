"""Placed files as the rows that the SQL reads."""

import polars as pl

from arcledger.read.timestamps import parse_timestamps
from arcledger.read.writers import toolkit
from arcledger.validate.cards import card_row
from arcledger.validate.identity.cards import Claim, play_key_of
from arcledger.validate.identity.evaluations import Evaluation
from arcledger.validate.identity.files import File, Folder
from arcledger.validate.validated import rows_of


def file_rows(files: list[File], folder_ids: dict[Folder, str]) -> pl.DataFrame:
    return rows_of("files", (_file_row(file, folder_ids[file.folder]) for file in files if file.item.kind != "config"))


def _file_row(file: File, folder_id: str) -> dict[str, object]:
    found, writer = file.contents, file.writer
    # Played without a server, so `full_reset` is the engine's own word even where it is never true.
    is_local = writer is toolkit.WRITER and not found.traits.has_action_game_ids
    return {
        "source": file.item.source,
        "path": file.item.path,
        "recording_hash": found.sha256,
        "bytes": found.size,
        "lines": found.lines,
        "line": found.first_line,
        "steps": found.steps,
        "writer": writer and writer.name,
        "game_id": file.game_id,
        "played_game_id": found.played_game_id if "-" in (found.played_game_id or "") else file.game_id,
        "level_count": found.level_count,
        "most_levels": found.most_levels,
        "derived_from": found.derived.original if found.derived else None,
        "is_card": file.is_card,
        "is_whole": found.is_whole,
        "has_frames": found.has_frames,
        "has_outcomes": found.traits.has_outcomes,
        "has_lost_actions": found.traits.has_lost_actions,
        "has_reset_flags": found.has_reset_flags,
        "shows_full_resets": is_local or bool(writer and writer.resets_only_levels),
        "is_used": file.is_used,
        "copy_of": file.copy_of and file.copy_of.item.path,
        "part_of": file.part_of and file.part_of.item.path,
        "continued_in": [part.contents.sha256 for part in file.later_parts],
        "is_human": file.is_human,
        "agent": file.label.agent,
        "folder_id": folder_id,
        "scorecard_id": file.scorecard_id,
        "is_placed_by_folder": file.is_placed_by_folder,
    }


def play_rows(files: list[File], claims: dict[str, list[Claim]]) -> pl.DataFrame:
    return rows_of(
        "plays",
        (
            (file.contents.sha256, play.guid, play_key_of(file, play, claims))
            for file in files
            if file.is_used
            for play in file.contents.plays
            if play.guid not in file.repeated_guids
        ),
    )


def card_run_rows(claims: dict[str, list[Claim]]) -> pl.DataFrame:
    return rows_of(
        "card_runs",
        (
            card_row(number, claim.run)
            | {name: getattr(claim, name) for name in ("position", "play_key", "scorecard_id", "is_by_file")}
            | {"card_hash": claim.file.contents.sha256, "is_card": claim.file.is_card}
            for number, card in enumerate(claims.values())
            for claim in card
        ),
    )


def card_file_rows(evaluations: dict[str, Evaluation]) -> pl.DataFrame:
    return rows_of(
        "card_files",
        (
            (file.item.source, file.item.path, scorecard_id, "config" if file.item.kind == "config" else "scorecard")
            for scorecard_id, evaluation in evaluations.items()
            for file in evaluation.cards
            if file.is_card
        ),
    )


def evaluation_rows(evaluations: dict[str, Evaluation]) -> pl.DataFrame:
    abouts = [evaluation.about for evaluation in evaluations.values()]
    rows = (
        (scorecard_id, evaluation.agent, None, list(about.tags), about.source_url, about.config)
        for (scorecard_id, evaluation), about in zip(evaluations.items(), abouts, strict=True)
    )
    opened = pl.Series([about.opened_at for about in abouts], dtype=pl.String)
    return rows_of("evaluations", rows).with_columns(opened_at=parse_timestamps(opened))
