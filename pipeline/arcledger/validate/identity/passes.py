"""Duck's passes. Its logs name neither game nor pass, and it plays each game once in a pass."""

from collections import defaultdict
from itertools import chain, count

from arcledger.read.cards import CardRun
from arcledger.read.writers import duck
from arcledger.validate.identity.files import DuckCard, File, Folder, Slot
from arcledger_schemas.codes import FindingCode

_LOG_FOLDER = "/artifacts"


def is_log(file: File) -> bool:
    return file.writer is duck.WRITER


def evaluation_of(folder: Folder) -> str:
    """The logs lie one folder below `benchmark.json` and `run_config.json`."""
    return folder.path.removesuffix(_LOG_FOLDER)


def slot_of_log(file: File) -> Slot:
    return evaluation_of(file.folder), file.game_id, file.duck_pass


def slot_of_run(file: File, run: CardRun) -> Slot:
    return evaluation_of(file.folder), run.game_id, run.duck_pass


def match_logs_to_cards(files: list[File]) -> None:
    """A log that its name ties to no card takes its pass from a spare card with the same counts."""
    runs = [(file, run) for file in files if file.is_sound for run in file.contents.cards if run.duck_pass is not None]
    runs.sort(key=lambda pair: (pair[1].score is not None, pair[1].events or 0))  # So the latest of a slot is kept.
    logs, by_slot = list(filter(is_log, files)), {slot_of_run(file, run): run for file, run in runs}
    for log in logs:
        if (slot := slot_of_log(log)) in by_slot:
            log.duck_card = DuckCard(slot, by_slot[slot], log)
    taken = {slot_of_log(log) for log in logs}
    spare = defaultdict(list)
    for file, run in runs:
        spare[run.actions, run.levels_completed].append((file, run))
    for log in (log for log in logs if not log.duck_card):
        for file, run in spare[log.contents.plays[0].actions, log.contents.most_levels]:
            slot = slot_of_run(file, run)
            is_near = slot[0] == evaluation_of(log.folder)
            is_sure = run.events == log.contents.lines
            fits_name = log.game_id in {None, run.game_id} and log.duck_pass in {None, run.duck_pass}
            if slot not in taken and fits_name and (is_sure or (is_near and log.game_id)):
                log.folder = log.folder if is_near else file.folder
                log.game_id, log.duck_pass, log.duck_card = run.game_id, run.duck_pass, DuckCard(slot, run, log)
                taken.add(slot)
                break


def fill_passes(files: list[File]) -> None:
    """A counted log with no pass of its own takes the first one that lacks its game."""
    logs = [file for file in files if is_log(file) and file.is_used]
    passes: dict[str, set[int]] = defaultdict(set)
    for file in files:
        stated = (file.duck_pass, *(run.duck_pass for run in file.contents.cards))
        passes[evaluation_of(file.folder)].update(number for number in stated if number is not None)
    by_slot = defaultdict(list)
    for log in sorted(logs, key=lambda log: (len(log.item.path), log.item.path)):
        by_slot[slot_of_log(log)].append(log)
    crowded = {slot[0] for slot, rivals in by_slot.items() if len(rivals) > 1}
    taken = set(by_slot)
    for (evaluation, game_id, stated_pass), rivals in by_slot.items():
        for log in rivals if stated_pass is None else rivals[1:]:
            known = passes[evaluation]
            log.duck_pass = next(n for n in chain(sorted(known), count()) if (evaluation, game_id, n) not in taken)
            taken.add(slot_of_log(log))
            known.add(log.duck_pass)
            if len(known) > 1 or evaluation in crowded:
                message = f"the log has no pass of its own, expected `_p<n>` in its name; taken as pass {log.duck_pass}"
                log.warn(FindingCode.GROUPING_GUESSED, message)


def gather_evaluations(files: list[File]) -> None:
    """Gives `benchmark.json` and `run_config.json` the folder of their logs."""
    homes = {evaluation_of(file.folder): file.folder for file in files if file.folder.path.endswith(_LOG_FOLDER)}
    for file in files:
        if is_log(file) or file.item.kind == "config" or any(run.duck_pass is not None for run in file.contents.cards):
            file.folder = homes.get(evaluation_of(file.folder), file.folder)
