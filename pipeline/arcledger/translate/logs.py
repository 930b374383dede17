"""Turning the logs that a mapping reads into one recording or card for each play."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from posixpath import dirname
from typing import Any
from urllib.parse import quote

import msgspec
from msgspec.structs import replace

from arcledger.formats import limits
from arcledger.formats.inputs import Input, WrittenOut
from arcledger.formats.kinds import ENVIRONMENT_KINDS
from arcledger.formats.mapped_plays import MappedPlay, Row, counts_of, plays_of
from arcledger.formats.sandbox import KEY, PlayKey, QueryError, Sandbox
from arcledger.formats.writers.common import MAPPING
from arcledger.project.params import MappingFile, read_mapping
from arcledger.runtime.errors import UsageError
from arcledger.runtime.problems import Problem
from arcledger.sources.intake import take
from arcledger.sources.jobs import Part
from arcledger.sources.origin import Origin
from arcledger.store.selection import is_named_by, matching
from arcledger.translate.shelf import Action, Shelf
from arcledger_schemas.codes import FindingCode
from arcledger_schemas.domain import RESET
from arcledger_schemas.mapped import MappedAction

type _Alone = dict[Input, dict[PlayKey, tuple[int, int]]]  # What the query gives for each file by itself.

_NO_ROW = Problem(
    FindingCode.INVALID_ROW,
    "the mapping gives no row for it, expected a play in each file that matches; "
    "for a play with no actions, return one row with its `game`, and with null for `step` and `action`",
)
_FAILS = "it fails in "
_TOO_LARGE = Problem(FindingCode.TOO_LARGE, f"the file is over {limits.LOG_BYTES >> 20} MB, the limit for a mapping")


def with_logs_mapped(origin: Origin) -> Origin:
    shelf, inputs, given = Shelf(origin.caches), origin.inputs, defaultdict[MappingFile, list[Input]](list)
    for name, source in ((name, source) for name, source in origin.sources.items() if source.mapping):

        def is_matched(item: Input, name: str = name, match: str | None = source.match) -> bool:
            return item.source == name and matching(match)(item.path_in_source)

        logs = sorted((item for item in inputs if item.kind == "log" and is_matched(item)), key=lambda log: log.path)
        if not logs and not any(is_matched(each.item) for each in origin.withdrawn):
            raise UsageError(f"no file in {name} matches {source.match}, so {source.mapping} has nothing to read.")
        mapping = read_mapping(origin.root, str(source.mapping))
        if (plays := shelf.recall(name, (mapping, logs))) is None:
            plays = shelf.keep(name, (mapping, logs), _plays(mapping, logs, shelf, origin))
        given[mapping] += plays
        inputs = [item for item in inputs if not is_matched(item) or item.kind in ENVIRONMENT_KINDS]
        inputs += [play for play in plays if not is_named_by(source.exclude, play)]
    for plays in given.values():
        _refuse_if_it_only_fails(plays)
    return dataclasses.replace(origin, inputs=[item for item in inputs if item.kind != "log"])


def _refuse_if_it_only_fails(plays: list[Input]) -> None:
    """Then the query is more likely at fault than every one of its files."""
    messages = [play.problem.message if play.problem else "" for play in plays]
    if plays and all(message.startswith(_FAILS) for message in messages):
        raise UsageError(f"{messages[0].removeprefix(_FAILS)}\nThat was while it read {plays[0].path}.")


def _plays(mapping: MappingFile, logs: list[Input], shelf: Shelf, origin: Origin) -> list[Input]:
    """A file that cannot be read, or that gives no play, comes back as a rejected recording."""
    entries = iter(take([Part(0, log) for log in logs if not log.sha256]))
    hashes, faults, largest = {}, {}, 0
    for log in logs:
        entry = None if log.sha256 else next(entries)
        sha256, size, problem = (entry.sha256, entry.bytes, entry.problem) if entry else (log.sha256, log.size, None)
        hashes[log] = sha256
        if problem or size > limits.LOG_BYTES:
            faults[log] = problem or _TOO_LARGE
        else:
            largest = max(largest, size)

    def written_out(files: Iterable[Input]) -> WrittenOut:
        return WrittenOut(MAPPING.name, tuple(filter(None, map(hashes.get, files))), mapping_hash=mapping.hash)

    plays, names = [], Counter[str]()
    with Sandbox(mapping, origin.scratch / "mapping", largest) as sandbox:
        alone = _alone(sandbox, [log for log in logs if log not in faults], faults)
        for files, play in _plays_with_files(sandbox, alone):
            names[path := f"{files[0].path}#{_label(play.first)}"] += 1  # Each row of a summary is a play.
            item = replace(
                files[0], path=f"{path},{names[path]}" if names[path] > 1 else path, written_out=written_out(files)
            )
            item = _written(item, play, shelf, is_summary=sandbox.model is not MappedAction)
            if fault := _fault_of(play, files, faults, sandbox):
                item = _rejected(item, Problem(FindingCode.INVALID_ROW, fault))
            plays.append(item)
    return plays + [
        _rejected(replace(log, written_out=written_out([log])), faults[log]) for log in logs if log in faults
    ]


def _label(row: Row) -> str:
    return ",".join(quote(part, " :/?") for part in (*(row[name] for name in KEY[:-1]), row["game"] or "?") if part)


def _rejected(item: Input, problem: Problem) -> Input:
    return replace(item, kind="recording", sha256=None, problem=problem)


def _fault_of(play: MappedPlay, files: list[Input], faults: Iterable[Input], sandbox: Sandbox) -> str | None:
    if play.fault:
        header = sandbox.sheets and sandbox.sheets.headers[files[0].path]
        columns = f"; the file's columns are {', '.join(header)}" if header and "is missing" in play.fault else ""
        return f"{play.fault}{columns}" + (
            f"; it is in {len(files):,} files, up to {files[-1].path}" if files[1:] else ""
        )
    folders = {dirname(log.path) for log in files}
    if files[1:] and (damaged := next((log.path for log in faults if dirname(log.path) in folders), None)):
        return f"a part of the play may be in {damaged}, expected all of it"
    return None


def _alone(sandbox: Sandbox, logs: list[Input], faults: dict[Input, Problem]) -> _Alone:
    """Adds to `faults` each file that the query fails on, or has no use for.

    One that stays though it gives no play by itself is one that the query joins to the others.
    """
    alone: _Alone = {}
    errors: dict[Input, QueryError] = {}
    for log in logs:
        try:
            alone[log] = sandbox.plays_in([log])
        except QueryError as error:
            errors[log] = error
    try:
        together = sandbox.plays_in(logs) if errors or not all(alone.values()) else None
        alone |= {log: {} for log in errors}
    except QueryError as error:
        if not errors:
            raise UsageError(f"{error}\nThat was while it read the files together.") from error
        faults |= {log: Problem(FindingCode.INVALID_ROW, f"{_FAILS}{found}") for log, found in errors.items()}
        together = sandbox.plays_in(list(alone))
    players = {log: plays for log, plays in alone.items() if plays}
    if len(players) < len(alone) and together == sandbox.plays_in(list(players)):
        faults |= dict.fromkeys(alone.keys() - players.keys(), _NO_ROW)
        return players
    return alone


def _plays_with_files(sandbox: Sandbox, alone: _Alone) -> Iterator[tuple[list[Input], MappedPlay]]:
    joined = [log for log, plays in alone.items() if not plays]
    for players in _rounds(alone) if alone else ():
        sandbox.run(sorted(players + joined, key=lambda log: log.path))
        homes: dict[PlayKey, list[Input]] = defaultdict(list)
        for log in players:
            for key, (rows, _) in alone[log].items():
                homes[key] += [log] if sandbox.model is MappedAction else [log] * rows
        for play in plays_of(sandbox):
            own = homes.get(tuple(play.first[name] for name in sandbox.key)) or players
            if sandbox.model is not MappedAction and own is not players:
                own = [own.pop(0)]
            yield own + joined, play


def _rounds(alone: _Alone) -> list[list[Input]]:
    """The files that the query gets together.

    Two folders that give a play of one name hold two plays, so they part. So do two files that give the same rows.
    """
    folders, twins = defaultdict[object, list[Input]](list), Counter[object]()
    for log in (log for log, plays in alone.items() if plays):
        twins[content := (dirname(log.path), frozenset(alone[log].items()))] += 1
        folders[dirname(log.path), twins[content]].append(log)
    rounds: list[tuple[list[Input], set[PlayKey]]] = [([], set())]
    for logs in folders.values():
        keys = {key for log in logs for key in alone[log]}
        if not (free := next((each for each in rounds if keys.isdisjoint(each[1])), None)):
            rounds.append(free := ([], set()))
        free[0].extend(logs)
        free[1].update(keys)
    return [logs for logs, _ in rounds]


def _written(item: Input, play: MappedPlay, shelf: Shelf, *, is_summary: bool) -> Input:
    about: dict[str, str] = {}

    def rows() -> Iterator[Row]:
        """A log may name its model or its commit on only some of them."""
        for row in play:
            about.update({name: row[name] for name in ("model", "commit") if row[name] and name not in about})
            yield row

    content = shelf.put(_card(rows(), item) if is_summary else _steps(rows()))
    scorecard, agent, _, game = (play.first[name] for name in KEY)
    if scorecard and item.earlier:  # The evaluation that took its place may go by the same name.
        scorecard = f"{scorecard}~{item.earlier[1]}"
    assert item.written_out
    written_out = replace(item.written_out, game_id=game, scorecard=scorecard, agent=agent, **about)
    return shelf.holding(
        replace(item, kind="scorecard" if is_summary else "recording", written_out=written_out), *content
    )


def _steps(rows: Iterator[Row]) -> Iterator[bytes]:
    if (first := next(rows, None)) is None:
        return
    if first["action"] != RESET:
        levels = None if first["levels_completed"] is None and not first["is_empty"] else 0
        opening = Action(RESET, None, None, first["state"] and "NOT_FINISHED", levels, timestamp=first["timestamp"])
        if first["is_empty"]:  # A model may have been paid, and given no action.
            spent = {name: _number(first[name]) for name in ("total_tokens", "cost_usd")}
            opening = opening._replace(**spent, thought=first["thought"])
        yield opening.line(first["game"])
    for row in (row for row in chain([first], rows) if not row["is_empty"]):
        numbers = {name: _number(row[name]) for name in ("x", "y", "levels_completed", "total_tokens", "cost_usd")}
        texts = {name: row[name] for name in ("action", "state", "thought", "timestamp")}
        yield Action(**texts, **numbers).line(row["game"])


def _card(rows: Iterator[Row], item: Input) -> Iterator[bytes]:
    """It names its play, so that two plays with equal counts stay two."""
    for row in rows:
        completed = _number(row["levels_completed"])
        counts = counts_of(row) or ([] if completed else [0])
        run = {"level_actions": counts, "actions": sum(counts), "levels_completed": completed}
        run |= {"mapped_tokens": _number(row["total_tokens"]), "mapped_cost_usd": _number(row["cost_usd"])}
        run |= {} if counts_of(row) else {"mapped_without_counts": True}
        play = f"{item.source}/{item.path.removeprefix(item.prefix)}"
        yield msgspec.json.encode({"environments": [{"id": row["game"], "play": play, "runs": [run]}]})


def _number(text: str | None) -> Any:
    return text and (int(number) if (number := float(text)).is_integer() else number)
