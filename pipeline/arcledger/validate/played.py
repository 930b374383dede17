"""Letting the engine add the results and the boards to plays that lack them. This runs the games' Python."""

import dataclasses
from collections import defaultdict
from contextlib import suppress
from functools import partial

import msgspec
import polars as pl
from msgspec.structs import replace

from arcledger.formats.inputs import Input, Opener, WrittenOut
from arcledger.formats.kinds import ENVIRONMENT_KINDS
from arcledger.formats.lines import Notes, decode_block
from arcledger.project.params import Validate
from arcledger.replay.judgements import Case, Judgement, Run, judge
from arcledger.runtime.memo import Memo
from arcledger.runtime.problems import UnreadableError
from arcledger.runtime.terminal import count_of, say
from arcledger.runtime.writing import draft_in
from arcledger.sources.origin import Origin
from arcledger.translate.shelf import Shelf
from arcledger.translate.versions import Versions, assumed
from arcledger.validate.replays import Replayer
from arcledger.validate.validating import validate

_CHUNK_BYTES = 2**20


def with_results(origin: Origin, versions: Versions) -> Origin:
    """A play that the engine cannot bear out stays as it is, and `validate` says why."""
    folder = (shelf := Shelf(origin.caches, "played")).folder
    if not (wanted := _unplayed(origin.inputs, Memo(folder / "lists.msgpack", dict[str, bool]))):
        return origin
    games = [item for item in origin.inputs if item.kind in ENVIRONMENT_KINDS]
    params = replace(origin.params, validate=Validate())
    validated = validate(Origin(games + wanted, origin.sources, params, folder, origin.scratch))
    files = validated.files.filter(pl.col("steps") > 0, ~pl.col("has_outcomes") | (pl.col("made_from").list.len() > 0))
    current = versions().values() if not files["game_id"].str.contains("-").all() else ()
    work = partial(_played, shelf=shelf, origin=origin)
    replayer = Replayer(validated, origin, folder, files=files, work=work, preferred=set(current))
    replayer.still_holds = lambda judgement: not judgement.written or shelf.has(judgement.written[0])
    results = replayer.replay_all()
    if played := sum(result.was_played and result.judgement.written is not None for result in results):
        say(f"The engine played {count_of(played, 'list')} of actions.")

    outcomes = defaultdict(set)
    for result in results:
        outcomes[result.recording_hash].add(result.judgement.written)
    rows = {(row["source"], row["path"]): row for row in files.iter_rows(named=True)}
    completed, problems = dict[tuple[str, str], Input](), list(origin.problems)
    for item, sha256, named, judgement in ((r.item, str(r.recording_hash), r.game_id, r.judgement) for r in results):
        if judgement.written:
            row = rows[item.source, item.path]
            written_out = item.written_out or WrittenOut(row["writer"], (item.sha256 or sha256, *row["continued_in"]))
            proof = msgspec.json.encode(replace(judgement, status="verified"))
            item = replace(item, written_out=replace(written_out, game_id=judgement.fits_game_id), judgement=proof)
            item = shelf.holding(item, *judgement.written)
            # The same bytes may lie under the names of two games, and then cannot stand for both.
            is_one_play = len(outcomes[sha256]) == 1
            completed[item.source, item.path] = (
                replace(item, sha256=sha256, played_hash=item.sha256) if is_one_play else item
            )
            if judgement.fits_game_id != named:
                problems.append(assumed(item, str(named), f"it was played on {judgement.fits_game_id}"))
    joined = {place for place, row in rows.items() if (row["source"], row["part_of"]) in completed}
    places = ((item, (item.source, item.path)) for item in origin.inputs)
    inputs = [completed.get(place, item) for item, place in places if place not in joined]
    return dataclasses.replace(origin, inputs=inputs, problems=problems)


def _unplayed(inputs: list[Input], memo: Memo[dict[str, bool]]) -> list[Input]:
    """The plays that were written out, and the recordings that begin without results."""
    known, found = dict[str, bool](), []
    with Opener() as opener:
        for item in (item for item in inputs if item.kind == "recording" and not item.problem):
            is_list = True if item.written_out else memo.known.get(item.sha256 or "")
            if is_list is None:
                is_list = _begins_without_results(item, opener)
            known |= {item.sha256: is_list} if item.sha256 and not item.written_out else {}
            if is_list:
                found.append(item)
    memo.save(known)
    return found


def _begins_without_results(item: Input, opener: Opener) -> bool:
    with suppress(UnreadableError):
        for first_line, block in opener.jsonl(item):
            if steps := decode_block(block, first_line, Notes()).steps:
                return steps[0].data.levels_completed is None and steps[0].data.score is None
    return False


def _played(case: Case, run: Run, shelf: Shelf, origin: Origin) -> Judgement:
    """A game without a version is played on each. The first that bears out the most levels is taken."""
    game_ids = list(dict.fromkeys(source.game_id for source in case.sources))
    judgements = []
    for game_id in [case.game_id] if "-" in case.game_id or case.game_id in game_ids or not game_ids else game_ids:
        own = [source for source in case.sources if source.game_id == game_id]
        with draft_in(origin.scratch) as draft:
            one = dataclasses.replace(
                case, game_id=game_id, sources=own, output=draft.resolve(), adds_only_results=True
            )
            if (judgement := judge(one, run)).resets:
                with draft.open("rb") as lines:
                    judgement.written = shelf.put(iter(partial(lines.read, _CHUNK_BYTES), b""))
        if judgement.is_transient or judgement.status == "verified":
            return judgement
        judgements.append(judgement)
    return max(judgements, key=lambda judgement: (judgement.written is not None, judgement.levels_completed))
