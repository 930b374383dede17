"""Learning the credentials that some files name, before any file that may repeat them is stored or shown."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from msgspec.structs import replace

from arcledger.formats import limits
from arcledger.formats.inputs import Input, Opener, whole_document
from arcledger.project.folders import Project
from arcledger.project.params import Source
from arcledger.runtime.credentials import Tokens, is_credential, random_tokens, search
from arcledger.runtime.problems import UnreadableError
from arcledger.runtime.workers import Compute, run_jobs
from arcledger.sources.discover import Wanted, discover
from arcledger.sources.jobs import Part, plan_jobs
from arcledger.sources.survey import Survey

_HEADER_LINES = 10  # A title may stand above the header.


def tokens_of_each(items: Sequence[Input], compute: Compute) -> list[Tokens | None]:
    """None for a file that has nothing to blank."""
    found: list[Tokens | None] = []
    jobs = plan_jobs(items, compute, can_stripe=False)
    run_jobs(_learn, jobs, found.extend, compute, "Looking for credentials", more_follow=True)
    return found


def tokens_of(items: Sequence[Input], compute: Compute) -> Tokens:
    return frozenset(chain.from_iterable(filter(None, tokens_of_each(items, compute))))


def tokens_in_survey(survey: Survey) -> Tokens:
    """The credentials that a source names. They may be written nowhere, so their files are read each time."""
    source, holders, items = survey.source, [], []
    files = survey.opened | {found.path: source.inputs_in(found) for found in survey.unopened_with_credentials}
    for path, own in files.items():
        for item in own:
            if item.kind != "recording" or not source.is_excluded(item.path):
                holders.append(path)
                items.append(item)
    found = tokens_of_each(items, Compute(source.project.params.compute.workers))
    survey.now.with_credentials = {path for path, tokens in zip(holders, found, strict=True) if tokens}
    return frozenset(chain.from_iterable(filter(None, found)))


def tokens_in_sources(project: Project) -> Tokens:
    """All that the project's local sources show now."""
    params, items = project.params, []
    kinds: dict[Wanted, dict[str, Source]] = {
        "environments": params.environment_sources,
        "recordings": params.recordings,
    }
    for wanted, sources in kinds.items():
        for name, source in sources.items():
            if not source.is_url and (root := project.root / Path(source.path).expanduser()).exists():
                items += discover(root, name, wanted, source.match)
    return tokens_of(items, Compute(params.compute.workers))


def with_known_tokens(tokens: Tokens, items: Iterable[Input]) -> list[Input]:
    return [replace(item, known_tokens=tokens) for item in items] if tokens else list(items)


def searched(items: Sequence[Input], found: Iterable[Tokens | None]) -> dict[Input, Input]:
    """Each document that has nothing to blank, marked so. A recording may grow in the meantime."""
    clean = (item for item, tokens in zip(items, found, strict=True) if tokens is None and not item.is_read_by_lines)
    return {item: replace(item, is_searched=True) for item in clean}


def _learn(job: list[Part]) -> list[Tokens | None]:
    with Opener() as opener:
        found = [[each for each in _tokens_in(part.item, opener) if each is not None] for part in job]
    return [frozenset(chain.from_iterable(own)) if own else None for own in found]


def _tokens_in(item: Input, opener: Opener) -> Iterator[Tokens | None]:
    try:
        if not item.is_read_by_lines:
            yield search(whole_document(opener.blocks(item)), item.kind)
            return
        for _, block in opener.blocks(item):
            yield search(block, item.kind)
        if item.kind == "log":
            yield random_tokens(map(str.encode, _cells_of_credentials(item, opener)))
    except (UnreadableError, csv.Error):  # It gets its finding later.
        yield frozenset()


def _cells_of_credentials(item: Input, opener: Opener) -> Iterator[str]:
    """In a table, the name stands above the value."""
    csv.field_size_limit(limits.LINE_BYTES)
    texts = (block.decode("utf-8-sig", "replace") for _, block in opener.blocks(item))
    lines = (line for text in texts for line in io.StringIO(text, newline=None))
    for line in islice(filter(str.strip, lines), _HEADER_LINES):
        for delimiter in ",;\t|":
            header = [cell.strip(' "\n') for cell in line[: 2**16].split(delimiter)]
            if len(header) > 1 and all(len(cell.split()) <= 3 for cell in header) and any(map(is_credential, header)):
                columns = [number for number, name in enumerate(header) if is_credential(name)]
                for row in csv.reader(lines, delimiter=delimiter):
                    yield from (row[number] for number in columns if number < len(row))
                return
