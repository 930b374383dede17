"""`trim` and `replay --as`: deriving recordings, and setting each run beside what became of it."""

import dataclasses
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import polars as pl
from msgspec.structs import replace

from arcledger.formats.names import game_of
from arcledger.replay.derivations import Original, play_as, trim
from arcledger.replay.judgements import Case, Judgement, Run
from arcledger.runtime.database import Row
from arcledger.runtime.errors import UsageError
from arcledger.sources.origin import Origin
from arcledger.sources.paths import Request, origin_of_paths
from arcledger.tables.ledger import Ledger, ledger_of
from arcledger.validate.replays import Replayer, Result

CURRENT = "current"
_NO_RUNS = {
    True: "it has errors, which `arcledger check` lists",
    False: "it has only actions; --replay adds their results",
}


class _Change(NamedTuple):
    """A recorded run, and the run that was derived from it. A file without runs has neither."""

    result: Result
    before: Row
    after: Row

    def row(self, status: str, **more: object) -> Row:
        return {
            "path": self.result.item.path,
            "run": self.before.get("run"),
            "game_id": self.result.game_id,
            "status": status if self.after else self.result.judgement.status,
            "message": None if self.after else self.result.judgement.message,
            "line": self.result.judgement.line,
            "output": str(self.result.output) if self.result.output else None,
            **{
                f"{name}_{side}": run.get(column)
                for name, column in (("levels", "levels_completed"), ("actions", "actions"), ("score", "score"))
                for side, run in (("before", self.before), ("after", self.after))
            },
            **more,
        }


def trim_runs(ledger: Ledger, origin: Origin, output: Path, steps_a_level: int, *, force: bool) -> list[Row]:
    """One row a run. The lists of actions are of its completed levels."""
    changes = _derive(
        ledger, origin, output, lambda case, run, original: trim(case, run, original, steps_a_level), force
    )
    return [
        change.row(
            "trimmed" if change.after.get("actions") != change.before.get("actions") else "unchanged",
            level_actions_before=_completed_level_actions(change.before),
            level_actions_after=_completed_level_actions(change.after),
            has_run_out=change.result.judgement.unfinished_searches > 0,
        )
        for change in changes
    ]


def _completed_level_actions(run: Row) -> list[int] | None:
    return run["level_actions"][: run["levels_completed"]] if run else None


def replay_runs_as(ledger: Ledger, origin: Origin, output: Path, version: str, *, force: bool) -> list[Row]:
    """One row a run. `version` is a game id, or `CURRENT`."""
    current = {game["game"]: game["game_id"] for game in ledger.rows("games") if game["is_current"]}
    game_ids = {game_id: game_of(game_id) for game_id in ledger.validated.files["game_id"].drop_nulls()}
    if version == CURRENT:
        targets = {game_id: current.get(game, game_id) for game_id, game in game_ids.items()}
    else:
        targets = {game_id: version for game_id, game in game_ids.items() if game == game_of(version)}
    if not targets and version != CURRENT:
        raise UsageError(f"no recording is of the game {game_of(version)}. --as takes `{CURRENT}` or a game id.")

    def work(case: Case, run: Run, original: Original) -> Judgement:
        return play_as(case, run, original, targets[case.game_id])

    is_wanted = pl.col("game_id").is_in(list(targets)) | (version == CURRENT)
    rows = []
    for change in _derive(ledger, origin, output, work, force, is_wanted):
        holds = bool(change.after) and _progress(change.after) >= _progress(change.before)
        row = change.row(
            "holds" if holds else "breaks", as_game_id=targets.get(change.result.game_id), result_line=None
        )
        if parting := change.result.judgement.partings.get(row["run"]):
            row |= {"line": parting.line, "result_line": parting.result_line, "message": parting.difference}
        rows.append(row)
    return rows


def _progress(run: Row) -> tuple[bool, int]:
    """A win holds even if the new version has fewer levels."""
    return (True, 0) if run["state"] == "WIN" else (False, run["levels_completed"])


def _derive(
    ledger: Ledger,
    origin: Origin,
    output: Path,
    work: Callable[[Case, Run, Original], Judgement],
    force: bool,
    is_wanted: pl.Expr | bool = True,
) -> Iterator[_Change]:
    before = _runs_by_path(ledger)
    originals = {
        runs[0]["recording_hash"]: Original(runs[0]["agent"], {run["first_line"]: run["run"] for run in runs})
        for runs in before.values()
    }

    def derive_one(case: Case, run: Run) -> Judgement:
        if original := originals.get(case.recording_hash):
            return work(case, run, original)
        return Judgement("not replayable", _NO_RUNS[case.has_outcomes])

    files = ledger.validated.files
    # What an earlier call wrote is replaced, where the output lies within the input.
    made_here = files.filter(pl.col("derived_from").is_in(list(originals)))["path"]
    earlier = {path for path in made_here if Path(path).resolve().is_relative_to(output.resolve())}
    origin = dataclasses.replace(origin, inputs=[item for item in origin.inputs if item.path not in earlier])
    files = files.filter(is_wanted, ~pl.col("path").is_in(earlier), pl.col("copy_of").is_null())
    results = Replayer(ledger.validated, origin, output=output, force=force, files=files, work=derive_one).replay_all()

    after = _runs_written([result.output for result in results if result.output], origin)
    for result in results:
        old, new = before[result.item.path], after[result.output.resolve()] if result.output else []
        for index, run in enumerate(old or [{}]):
            yield _Change(result, run, new[index] if index < len(new) else {})


def _runs_written(files: list[Path], origin: Origin) -> dict[Path, list[Row]]:
    """Reads and scores the new files like any others, with the same games and parameters."""
    if not files:
        return {}
    games = [item for item in origin.inputs if item.kind in {"metadata", "game-source"}]
    checks = replace(origin.params.validate, replay=False)
    with origin_of_paths(Request(files, params=replace(origin.params, validate=checks))) as written:
        inputs = games + [item for item in written.inputs if item.kind == "recording"]
        with ledger_of(dataclasses.replace(written, inputs=inputs)) as ledger:
            runs = _runs_by_path(ledger)
    return {Path(item.file).resolve(): runs[item.path] for item in inputs}


def _runs_by_path(ledger: Ledger) -> dict[str, list[Row]]:
    runs: dict[str, list[Row]] = defaultdict(list)
    for run in sorted(ledger.rows("runs"), key=lambda run: run["run"]):
        if run["is_recorded"]:
            runs[run["path"]].append(run)
    return runs
