"""Writing into the store what a survey found."""

from collections.abc import Iterator

from msgspec.structs import replace

from arcledger.formats.names import read_name
from arcledger.runtime.credentials import Tokens
from arcledger.runtime.terminal import count_of
from arcledger.sameness.signs import signs_of_excluded
from arcledger.sources.clone_memory import remember
from arcledger.sources.editions import earlier_declarations, in_editions
from arcledger.sources.intake import take_all
from arcledger.sources.learning import with_known_tokens
from arcledger.sources.outcome import PullOutcome
from arcledger.sources.survey import Survey
from arcledger.store.entries import OUTPUT, Metadata, Recording, StoredFile, Withdrawal, evaluation_folder
from arcledger.store.migrations import in_todays_edition


def store_changes(survey: Survey, tokens: Tokens) -> PullOutcome:
    """Stores what changed, notes what is gone, and remembers what was seen."""
    source, store, outcome = survey.source, survey.store, PullOutcome(survey.source.name)
    if not source.exists:
        kept = count_of(sum(bool(entry.sha256) for entry in survey.history.latest()), "stored file")
        outcome.notes.append(f"{source.params.path} is not here, so the tables keep its {kept}.")
        return outcome
    taken = take_all(with_known_tokens(tokens, survey.changed), source.project, store, "Storing")
    entries = [replace(entry, source_key=source.key) for entry in taken]
    survey.now.identities |= {entry.path: entry.identity for entry in entries}
    survey.history.append(_with_editions(survey, entries))
    outcome.entries = entries + store.append(departures(survey))
    store.append(_withdrawals(survey))
    remember(source, survey.now)
    if survey.outrun:
        outcome.notes.append(
            f"Another clone has since changed or removed {count_of(len(survey.outrun), 'file')} that "
            f"{source.params.path} has here, such as {next(iter(survey.outrun))}. The tables follow that clone."
        )
    return outcome


def store_downloads(survey: Survey) -> PullOutcome:
    """Comes after every source is pulled, since any of them may have brought a second list."""
    entries = take_all(survey.deciding_downloads(), survey.source.project, survey.store, "Storing")
    return PullOutcome(survey.source.name, survey.store.append(entries, always=True) if entries else [])


def _with_editions(survey: Survey, entries: list[StoredFile]) -> list[StoredFile]:
    fresh = {entry.path: entry for entry in entries if not survey.source.is_output(entry.path)}
    outputs = [replace(entry, edition=OUTPUT) for entry in entries if entry.path not in fresh]
    if survey.source.is_of_games or not fresh:
        return [*outputs, *fresh.values()]
    folders, present = set(map(evaluation_folder, fresh)), []
    for path, identity in survey.now.identities.items():
        # A file that another clone has moved on from stays as that clone left it.
        if evaluation_folder(path) in folders and (entry := fresh.get(path) or survey.history.holding(path, identity)):
            present.append(entry)
    history = survey.history.all()
    declarations = earlier_declarations(history, survey.now.identities, fresh.values())
    return [*outputs, *declarations, *in_editions(survey.store, history, present, set(fresh))]


def departures(survey: Survey) -> Iterator[StoredFile]:
    """A recording that is gone stays in the tables, unless it only moved or a stage wrote it.

    A game's file becomes history.
    """
    source, stored, present = survey.source, survey.history.latest(), survey.now.identities
    if not stored:
        # Notes that the source exists, which tells a teammate's missing folder from a misspelt one.
        yield (Metadata if source.is_of_games else Recording)(source.name, "", source_key=source.key)
    doubtful = [
        entry for entry in stored if entry.exists and (entry.path not in present or source.is_output(entry.path))
    ]
    hashes_here = {entry.sha256 for entry in stored if doubtful and present.get(entry.path) == entry.identity}
    for entry in doubtful:
        if source.is_output(entry.path):
            yield from _departure_of_output(survey, entry)
        elif not _was_here(survey, entry):
            continue
        elif source.is_of_games or (entry.sha256 and entry.sha256 in hashes_here):
            yield entry.gone()
        elif entry.problem:
            yield _last_readable(survey, entry) or entry.gone()


def _departure_of_output(survey: Survey, entry: StoredFile) -> list[StoredFile]:
    """What was pulled from its folder before that became an output has another edition, and stays."""
    if moved := in_todays_edition(entry, survey.source.was_output):
        return moved
    is_on_disk = survey.history.holding(entry.path, survey.now.identities.get(entry.path)) is entry
    return [entry.gone()] if entry.edition in {OUTPUT, None} and not is_on_disk else []


def _was_here(survey: Survey, entry: StoredFile) -> bool:
    """A file that only a teammate has is not gone, and neither is one that was not looked for."""
    was_seen = survey.before is not None and survey.before.identities.get(entry.path) == entry.identity
    return (was_seen or entry.clone == survey.store.clone) and not survey.source.is_excluded(entry.path)


def _last_readable(survey: Survey, entry: StoredFile) -> StoredFile | None:
    past = reversed(survey.history.by_path[entry.path])
    return next((each for each in past if each.edition == entry.edition and each.sha256), None)


def _withdrawals(survey: Survey) -> Iterator[Withdrawal]:
    """Which plays the excluded recordings hold, whether they are on disk or only in the store."""
    source, store = survey.source, survey.store
    if not source.params.exclude:
        return
    noted = {entry.path for entry in store.history if isinstance(entry, Withdrawal) and entry.source_key == source.key}
    stored = [entry for entry in survey.history.latest() if entry.sha256 and source.is_excluded(entry.path)]
    for item in [store.input_of(entry) for entry in stored if entry.path not in noted] + survey.excluded:
        if item.kind == "recording" and ((signs := signs_of_excluded(item)) or read_name(item.path).duck_pass):
            yield Withdrawal(source.name, item.path, source.key, signs=signs)
