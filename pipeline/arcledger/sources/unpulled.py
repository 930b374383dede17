"""Whether a pull would have news. This opens no recording, and changes nothing."""

from pathlib import PurePosixPath

from arcledger.formats.inputs import Input
from arcledger.runtime.filenames import ARCHIVE, COMPRESSED
from arcledger.sources.discover import DiskFile, may_hold_plays
from arcledger.sources.storing import departures
from arcledger.sources.survey import Survey
from arcledger.store.entries import OUTPUT, StoredFile


def unpulled_paths(survey: Survey) -> list[str]:
    source = survey.source
    if not source.exists:
        return []
    if source.is_of_games:
        survey.look(set())
        news: list[Input | StoredFile] = [*survey.changed, *survey.deciding_downloads(), *departures(survey)]
        return [each.path for each in news if each.path]
    files = [found for found in source.files() if not source.is_excluded(found.path)]
    paths = {found.path for found in files}
    outputs = [entry.path for entry in survey.history.latest() if entry.edition == OUTPUT and entry.sha256]
    gone = [path for path in outputs if paths.isdisjoint((path, *map(str, PurePosixPath(path).parents)))]
    return [found.path for found in files if _seems_new(survey, found)] + gone


def _seems_new(survey: Survey, found: DiskFile) -> bool:
    before, by_path = survey.before, survey.history.by_path
    if before and found.path in before.files:
        stamp, paths = before.files[found.path]
        if stamp == found.stamp:
            return not all(survey.is_accounted_for(path, before.identities[path]) for path in paths)
        # It may be another program's file, which changes all the time.
        return bool(paths or survey.source.inputs_in(found))
    # This clone has not pulled it, so there are only its name and size to go by.
    if ARCHIVE.search(found.path):
        return not any(path.startswith(found.path) for path, past in by_path.items() if past)
    if sizes := {entry.bytes for entry in by_path[found.path] if entry.exists}:
        return found.stamp[0] not in sizes and not COMPRESSED.search(found.path)
    return before is not None or may_hold_plays(found.path, survey.source.params.match)
