"""The respects in which a family's scorecards differ, and the words that say so in their agents' names."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from arcledger.formats.about import flat_settings, is_incidental, is_incidental_tag
from arcledger.formats.names import Folder
from arcledger.project.params import API_SOURCE
from arcledger.runtime.filenames import ARCHIVE
from arcledger.runtime.personal import public_name
from arcledger.store.entries import short_hash
from arcledger.validate.identity.files import File, shared_depth
from arcledger.validate.identity.scorecards import Scorecard
from arcledger.validate.identity.statements import Statement

type _Values = frozenset[tuple[str, str]]
type Facts = dict[str, _Values | None]  # For each respect in which scorecards can differ. None is unknown.

COMMON_TAGS = {"agent", "human"}
_TOOLKITS_TAGS = {*COMMON_TAGS, "wrapper"}  # Online, a card gets these unasked.
_RESPECTS = ("run", "model", "commit", "changes", "tags", "settings", "source", "parent", "writer")
_FOLDER = "/"  # The key of a value that is a path.
_MOST_SETTINGS_NAMED = 3
_HASH_DIGITS = 6
_LONGEST_VALUE = 100


def facts_of(scorecard: Scorecard, said: Statement, games: Collection[str], parent: Folder) -> Facts:
    facts: Facts = {}
    for respect, stated in _stated(said, games).items():
        # A card that leaves something out states that there is none. Without a card it is unknown.
        facts[respect] = _values(stated) or (frozenset() if said.has_card else None)
    for respect, shown in _shown(scorecard, parent).items():
        # A folder that declares its agent is known by what it declares alone, wherever it lies.
        facts[respect] = frozenset() if said.declared.agent else _values(shown) or None
    return facts


def _stated(said: Statement, games: Collection[str]) -> dict[str, Mapping[str, str | None]]:
    about, tags = said.about, set(said.about.tags)
    if said.declared.agent:
        about, tags = said.declared, {*said.declared.tags, *said.own_tags} - _TOOLKITS_TAGS
    settings = flat_settings(about.config)
    return {
        "model": {"": about.model},
        "commit": {"": about.code or ("dirty" if about.is_dirty else None)},
        "changes": {"changes" if about.commit else "code": about.changes},
        "tags": {tag: "" for tag in tags if not is_incidental_tag(tag, games)},
        "settings": {key: value for key, value in settings.items() if not is_incidental(key, value)},
        "source": {"": about.source_url},
    }


def _shown(scorecard: Scorecard, parent: Folder) -> dict[str, Mapping[str, str | None]]:
    """By where its files lie, and by how they are written."""
    is_duck_run = scorecard.kind == "duck"
    writers = [file.writer.name for files in scorecard.plays.values() for file in files if file.writer]
    return {
        "run": {_FOLDER: "/".join(scorecard.folder) if is_duck_run else None},
        "parent": {_FOLDER: "/".join(parent) or None},
        "writer": {"": "duck" if is_duck_run else min(writers, default=None)},
    }


def _values(found: Mapping[str, str | None]) -> _Values:
    return frozenset((key, value) for key, value in found.items() if value is not None)


def parents_of(scorecards: list[Scorecard], games: Collection[str]) -> dict[Scorecard, Folder]:
    """The folder that holds each scorecard's own. An archive of one scorecard that lies among others is one of them."""
    parents, archives = {}, {}
    for each in scorecards:
        if each.kind in {"card", "id"} and each.folder[0] != API_SOURCE:
            in_own_folder = next((file for file in each.files if file.folder_name == each.name), None)
            parents[each] = tuple(part for part in (in_own_folder or each).folder[:-1] if part not in games)
            if archive := _archive_in(parents[each], in_own_folder or each.files[0]):
                archives[each] = archive
    scorecards_in = Counter(archives.values())
    unpacked = {parent for each, parent in parents.items() if each not in archives}
    for each, archive in archives.items():
        if scorecards_in[archive] == 1 and archive[:-1] in unpacked:
            parents[each] = archive[:-1]
    return parents


def _archive_in(parent: Folder, file: File) -> Folder | None:
    """The start of the parent, as far as the archive that holds the file. The source itself does not count."""
    names = {ARCHIVE.sub("", part) for part in file.item.path_of_file.split("/") if ARCHIVE.search(part)}
    return next((parent[: depth + 1] for depth in range(1, len(parent)) if parent[depth] in names), None)


def told_apart(
    members: dict[Scorecard, Facts], respects: Sequence[str] = _RESPECTS
) -> Iterator[tuple[list[str], list[Scorecard]]]:
    """Divides them in each respect in which some are shown to differ. Each group comes with the words for that."""
    if not respects:
        yield [], list(members)
        return
    respect, *others = respects
    groups: dict[_Values | None, dict[Scorecard, Facts]] = defaultdict(dict)
    for each, facts in members.items():
        groups[facts[respect]][each] = facts
    shown = [values for values in groups if values is not None]
    if len(shown) < 2:
        yield from told_apart(members, others)
        return
    words = _words_for(shown, "plain" if respect in {"tags", "settings", "run", "parent"} else f"no {respect}")
    for values, group in groups.items():
        for marks, scorecards in told_apart(group, others):
            yield [f"unknown {respect}" if values is None else words[values], *marks], scorecards


def _words_for(shown: list[_Values], nothing: str) -> dict[_Values, str]:
    """What each has that not all have, as briefly as keeps them apart. A folder loses the start that all share."""
    common = frozenset.intersection(*shown)
    start = shared_depth(*(dict(facts).get(_FOLDER, "").split("/")[:-1] for facts in shown if facts))

    def word(key: str, value: str) -> str:
        if key == _FOLDER:
            return "/".join(value.split("/")[start:])
        text = public_name(key, value)
        if len(text) > _LONGEST_VALUE:  # Such as a prompt.
            text = f"{' '.join(text.split())[: _LONGEST_VALUE // 4]}#{short_hash(text)[:_HASH_DIGITS]}"
        return "=".join(filter(None, (key, text)))

    words = {facts: [word(*fact) for fact in sorted(facts - common)] or [nothing] for facts in shown}
    most = _MOST_SETTINGS_NAMED
    while most < max(map(len, words.values())) and len({tuple(each[:most]) for each in words.values()}) < len(words):
        most += 1
    texts = {facts: " ".join(each[:most]) for facts, each in words.items()}
    # Two that differ must not get one name, as the tag `plain` and no tag would.
    namesakes = Counter(texts.values())
    return {
        facts: f"{text}#{short_hash(repr(sorted(facts)))[:_HASH_DIGITS]}" if namesakes[text] > 1 else text
        for facts, text in texts.items()
    }
