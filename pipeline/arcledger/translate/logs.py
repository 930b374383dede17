"""Turning the logs that a mapping reads into one recording or card for each play."""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, groupby
from operator import itemgetter
from posixpath import dirname
from typing import Any
from urllib.parse import quote

import msgspec
from msgspec.structs import replace

from arcledger.formats import limits
from arcledger.formats.inputs import Input, Made
from arcledger.formats.writers.common import MAPPING
from arcledger.project.params import MappingFile, read_mapping
from arcledger.runtime.errors import UsageError
from arcledger.runtime.models import failures
from arcledger.runtime.problems import Problem
from arcledger.sources.intake import take
from arcledger.sources.jobs import Part
from arcledger.sources.origin import Origin
from arcledger.store.index import ENVIRONMENT_KINDS, Kind
from arcledger.store.selection import matching
from arcledger.translate.sandbox import KEY, PlayKey, QueryError, Sandbox
from arcledger.translate.shelf import Action, Shelf
from arcledger_schemas.codes import FindingCode
from arcledger_schemas.domain import RESET
from arcledger_schemas.mapped import MappedAction

type _Row = dict[str, Any]

_NO_ROW = Problem(FindingCode.INVALID_ROW, "the mapping gives no row for it, expected a play in each file that matches")
_TOO_LARGE = Problem(FindingCode.TOO_LARGE, f"the file is over {limits.LOG_BYTES >> 20} MB, the limit for a mapping")


def with_logs_mapped(origin: Origin) -> Origin:
    shelf, inputs = Shelf(origin.caches), origin.inputs
    for name, source in ((name, source) for name, source in origin.sources.items() if source.mapping):

        def is_matched(item: Input, name: str = name, match: str | None = source.match) -> bool:
            return item.source == name and matching(match)(item.path.removeprefix(item.prefix))

        logs = sorted((item for item in inputs if item.kind == "log" and is_matched(item)), key=lambda log: log.path)
        if not logs and not any(is_matched(each.item) for each in origin.withdrawn):
            raise UsageError(f"no file in {name} matches {source.match}, so {source.mapping} has nothing to read.")
        mapping = read_mapping(origin.root, str(source.mapping))
        plays = shelf.remembered(name, (mapping, logs), partial(_plays, mapping, logs, shelf, origin))
        inputs = [item for item in inputs if not is_matched(item) or item.kind in ENVIRONMENT_KINDS] + plays
    return dataclasses.replace(origin, inputs=[item for item in inputs if item.kind != "log"])


def _plays(mapping: MappingFile, logs: list[Input], shelf: Shelf, origin: Origin) -> list[Input]:
    """A file that cannot be read, or that gives no play, comes back as a rejected recording."""
    entries = iter(take([Part(0, log) for log in logs if not log.sha256]))
    hashes, faults, largest = {}, {}, 0
    for log in logs:
        entry = None if log.sha256 else next(entries)
        sha256, size, problem = (entry.sha256, entry.bytes, entry.problem) if entry else (log.sha256, log.size, None)
        hashes[log.path] = sha256
        if problem or size > limits.LOG_BYTES:
            faults[log.path] = problem or _TOO_LARGE
        else:
            largest = max(largest, size)

    def made(files: Iterable[Input], game: str | None = None, scorecard: str | None = None) -> Made:
        originals = tuple(filter(None, (hashes[log.path] for log in files)))
        return Made(MAPPING.name, originals, game, mapping.hash, scorecard and quote(scorecard, " :"))

    plays = []
    with Sandbox(mapping, origin.scratch / "mapping", largest) as sandbox:
        homes = _run(sandbox, [log for log in logs if log.path not in faults], faults)
        damaged = {dirname(path): path for path in faults}
        for (scorecard, play, game), group in groupby(_checked_rows(sandbox), itemgetter(*KEY)):
            files, first = homes[scorecard, play, game], next(rows := iter(group))
            problems = _lost_part(files, first.get("step"), damaged)
            sound = _sound_rows(chain([first], rows), problems, files)
            content = shelf.put(_steps(sound) if sandbox.model is MappedAction else [_card(list(sound))])
            label = ",".join(quote(part, " :/?") for part in (scorecard, play, game or "?") if part)
            kind: Kind = "recording" if sandbox.model is MappedAction or problems else "scorecard"
            item = replace(files[0], kind=kind, path=f"{files[0].path}#{label}", made=made(files, game, scorecard))
            plays.append(_rejected(item, problems[0]) if problems else shelf.holding(item, *content))
    return plays + [_rejected(replace(log, made=made([log])), faults[log.path]) for log in logs if log.path in faults]


def _lost_part(files: list[Input], first_step: str | None, damaged: dict[str, str]) -> list[Problem]:
    """A play that spans files, or lacks its start, may have had a part in a file beside it that gave nothing."""
    neighbour = next(filter(None, (damaged.get(dirname(log.path)) for log in files)), None)
    if neighbour and (len(files) > 1 or (first_step and first_step.isdecimal() and int(first_step) > 1)):
        return [Problem(FindingCode.INVALID_ROW, f"a part of the play may be in {neighbour}, expected all of it")]
    return []


def _rejected(item: Input, problem: Problem) -> Input:
    return replace(item, kind="recording", sha256=None, problem=problem)


def _run(sandbox: Sandbox, logs: list[Input], faults: dict[str, Problem]) -> dict[PlayKey, list[Input]]:
    """Runs the query, and returns the files of each play. It learns them by giving the query each file alone."""
    alone, errors = dict[str, Iterable[PlayKey]](), dict[str, QueryError]()
    for log in logs:
        try:
            alone[log.path] = sandbox.plays_in([log])
        except QueryError as error:
            errors[log.path] = error
    try:
        together = sandbox.plays_in(logs) if len(alone) < len(logs) or not all(alone.values()) else None
    except QueryError as error:
        if len(errors) in {0, len(logs)}:
            raise UsageError(f"{error}\nThat was while it read {next(iter(errors), 'the files together')}.") from error
        faults |= {path: Problem(FindingCode.INVALID_ROW, f"it fails in {found}") for path, found in errors.items()}
        together = sandbox.plays_in(logs := [log for log in logs if log.path in alone])

    # A file that gives no play by itself may be one that the query joins to the others.
    players, helpers = ([log for log in logs if bool(alone.get(log.path)) == plays] for plays in (True, False))
    if helpers and together == sandbox.plays_in(players):
        faults |= dict.fromkeys((log.path for log in helpers), _NO_ROW)
        helpers = []
    sandbox.run(logs)
    homes: dict[PlayKey, list[Input]] = defaultdict(list)
    for log in players:
        for key in alone[log.path]:
            homes[key].append(log)
    return defaultdict(lambda: players + helpers, {key: files + helpers for key, files in homes.items()})


def _checked_rows(sandbox: Sandbox) -> Iterator[_Row]:
    """A row that pandera refuses has a `problem`."""
    for batch in sandbox.batches():
        problems = {(each.file, each.problem.line): each.problem for each in failures(sandbox.model, batch)}
        for row in batch.iter_rows(named=True):
            yield row | {"problem": problems.get((row["file"], row["line"]))}


def _sound_rows(rows: Iterable[_Row], problems: list[Problem], files: list[Input]) -> Iterator[_Row]:
    """Ends at the first fault, which it adds to `problems`."""
    for row in rows:
        if problem := row["problem"]:
            place = [f"{name} {row[name]}" for name in ("game", "play", "step") if row.get(name)]
            if len(files) > 1:
                place.append(f"from {len(files):,} files up to {files[-1].path}")
            problems.append(Problem(FindingCode.INVALID_ROW, f"{', '.join(place)}: {problem.message}"))
            return
        yield row


def _steps(rows: Iterator[_Row]) -> Iterator[bytes]:
    if (first := next(rows, None)) is None:
        return
    if first["action"] != RESET:
        levels = None if first["levels_completed"] is None else 0
        opening = Action(RESET, None, None, first["state"] and "NOT_FINISHED", levels, timestamp=first["timestamp"])
        yield opening.line(first["game"])
    for row in chain([first], rows):
        numbers = {name: _number(row[name]) for name in ("x", "y", "levels_completed", "total_tokens", "cost_usd")}
        texts = {name: row[name] for name in ("action", "state", "thought", "timestamp")}
        yield Action(**texts, **numbers).line(row["game"])


def _card(rows: list[_Row]) -> bytes:
    """It names its play, so that two plays with equal counts stay two."""
    runs = []
    for row in rows:
        counts = [_number(count) for count in re.findall(r"[\d.]+", row["level_actions"])]
        run = {"level_actions": counts, "actions": sum(counts), "levels_completed": _number(row["levels_completed"])}
        runs.append(run | {"mapped_tokens": _number(row["total_tokens"]), "mapped_cost_usd": _number(row["cost_usd"])})
    games = [{"id": row["game"], "play": row["play"], "of": row["scorecard"], "runs": runs} for row in rows[:1]]
    return msgspec.json.encode({"environments": games})


def _number(text: str | None) -> Any:
    return text and (int(number) if (number := float(text)).is_integer() else number)
