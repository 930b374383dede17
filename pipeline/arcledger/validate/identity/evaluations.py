"""Giving each file its scorecard, and each scorecard its agent."""

import json
from collections import defaultdict
from dataclasses import dataclass, field

from arcledger.read.about import About
from arcledger.read.names import stem_of
from arcledger.read.writers import toolkit
from arcledger.validate.identity.cards import Claim, play_key_of
from arcledger.validate.identity.files import Evidence, File, Folder, Label
from arcledger_schemas.codes import FindingCode


@dataclass
class Evaluation:
    files: list[File] = field(default_factory=list)  # Its recordings.
    cards: dict[File, list[About]] = field(default_factory=lambda: defaultdict(list))
    agent: str = ""

    @property
    def about(self) -> About:
        """The first that any of its cards says of each thing, and all of their settings."""
        abouts = list(dict.fromkeys(about for each in self.cards.values() for about in each))
        merged = {
            name: next(filter(None, (getattr(a, name) for a in abouts)), None) for name in About.__struct_fields__
        }
        config = {key: value for each in reversed(abouts) for key, value in json.loads(each.config or "{}").items()}
        text = json.dumps(config, sort_keys=True, ensure_ascii=False, separators=(",", ":")) if config else None
        return About(**merged | {"config": text, "tags": merged["tags"] or ()})  # type: ignore[arg-type]


def name_folders(files: list[File]) -> dict[Folder, str]:
    """A folder goes by its name, unless another with something in it that counts has that name too."""
    namesakes = defaultdict(set)
    for file in files:
        if not file.copy_of and not (file.folder.is_scorecard_id and file.is_card):
            namesakes[file.folder.name].add(file.folder)

    def is_clear(folder: Folder) -> bool:
        return len(namesakes[folder.name]) <= 1 if folder.is_scorecard_id else namesakes[folder.name] <= {folder}

    return {folder: folder.name if is_clear(folder) else folder.path for folder in {file.folder for file in files}}


def place_files(
    files: list[File], claims: dict[str, list[Claim]], folder_ids: dict[Folder, str]
) -> dict[str, Evaluation]:
    """A recording's scorecard is the card that names it, else its folder. People are on no scorecard."""
    runs = [claim for card in claims.values() for claim in card]
    recordings = [file for file in files if not file.is_card and not file.is_human]
    _name_cards(runs, folder_ids)
    for file in recordings:
        cards = [claims.get(play_key_of(file, play, claims), []) for play in file.contents.plays]
        file.scorecard_id = min((card[0].scorecard_id for card in cards if card and card[0].scorecard_id), default=None)
    _place_by_folder([file for file in recordings if not file.scorecard_id], runs, folder_ids)
    for file in recordings:
        if counted := file.copy_of or file.part_of:
            file.scorecard_id = counted.scorecard_id

    evaluations: dict[str, Evaluation] = defaultdict(Evaluation)
    for file in recordings:
        if file.scorecard_id:
            evaluations[file.scorecard_id].files.append(file)
    for claim in runs:
        if (scorecard_id := claim.scorecard_id or claim.file.scorecard_id) and not claim.file.is_human:
            evaluations[scorecard_id].cards[claim.file].append(claim.run.about)
    settings = {file.folder: file for file in files if file.contents.settings}
    for evaluation in evaluations.values():
        for folder in dict.fromkeys(file.folder for file in (*evaluation.files, *evaluation.cards)):
            if folder in settings:
                evaluation.cards[settings[folder]] = settings[folder].abouts
        _name_agent(evaluation)
    return evaluations


def _name_cards(claims: list[Claim], folder_ids: dict[Folder, str]) -> None:
    """A card with no id takes its folder's, and its own name and number where the folder has several."""
    nameless = [c for c in claims if c.file.is_card and not c.run.card_id and c.run.duck_pass is None]
    cards: dict[Folder, dict[File, set[int]]] = defaultdict(lambda: defaultdict(set))
    for claim in claims:
        claim.scorecard_id = claim.run.card_id
    for claim in nameless:
        cards[claim.file.folder][claim.file].add(claim.run.card_number)
    for claim in nameless:
        beside = cards[claim.file.folder]
        own = stem_of(claim.file.item.path) if len(beside) > 1 else None
        number = str(claim.run.card_number + 1) if len(beside[claim.file]) > 1 else None
        claim.scorecard_id = _joined(folder_ids[claim.file.folder], own, number)


def _place_by_folder(files: list[File], claims: list[Claim], folder_ids: dict[Folder, str]) -> None:
    """Several agents or passes in one folder are separate evaluations. Merged, they would score their best of N."""
    played = [file for file in files if file.writer and not (file.copy_of or file.part_of)]
    _adopt_agents(played)
    agents, passes, cards = defaultdict(set), defaultdict(set), defaultdict(set)
    players = _players(played)
    for file in played:
        agents[file.folder].add(players[file])
        passes[file.folder].add(file.duck_pass)
    for claim in claims:
        if claim.run.duck_pass is not None:
            passes[claim.file.folder].add(claim.run.duck_pass)
        elif claim.file.is_card:
            cards[claim.file.folder].add(claim.scorecard_id)

    def scorecard_of(file: File, duck_pass: int | None) -> str:
        has_passes = len(passes[file.folder] - {None}) > 1 and duck_pass is not None
        agent = players.get(file, file.label.agent) if len(agents[file.folder]) > 1 and duck_pass is None else None
        how = file.contents.derived.how if file.contents.derived else None
        return _joined(folder_ids[file.folder], agent, f"p{duck_pass}" if has_passes else None, how)

    for file in files:
        # A file too damaged to show its guid belongs to the card beside it, whose total must not look whole.
        if not file.writer and len(cards[file.folder]) == 1:
            (file.scorecard_id,) = cards[file.folder]
        else:
            file.scorecard_id = scorecard_of(file, file.duck_pass)
            file.is_placed_by_folder = not (file.folder.is_scorecard_id or file.duck_card)
    for claim in claims:
        if claim.run.duck_pass is not None:
            claim.scorecard_id = scorecard_of(claim.file, claim.run.duck_pass)
    _warn_of_namesakes(played, folder_ids)


def _players(files: list[File]) -> dict[File, str]:
    """A name that the user gives joins a folder's agents, unless they played the same game."""
    named = defaultdict(set)
    for file in files:
        if file.named_agent:
            named[file.folder, file.game_id].add(file.named_agent)
    contested = {folder for (folder, _), agents in named.items() if len(agents) > 1}
    return {file: (file.folder in contested and file.named_agent) or file.label.agent for file in files}


def _adopt_agents(files: list[File]) -> None:
    """Some writers put the agent only in the file's name, which a rename can lose."""
    named = defaultdict(set)
    for file in files:
        if file.label.evidence is Evidence.FILE_NAME:
            named[file.folder].add(file.label)
    for file in files:
        could_have_lost_it = file.writer is not toolkit.WRITER and any(play.guid for play in file.contents.plays)
        if file.label.evidence is Evidence.SOURCE_NAME and could_have_lost_it and (beside := named[file.folder]):
            if len(beside) == 1 and file.writer and file.writer.names_its_agent:
                (file.label,) = beside
            message = f"its name gives no agent, expected one as the files beside it have; taken as {file.label.agent}"
            file.warn(FindingCode.GROUPING_GUESSED, message)


def _warn_of_namesakes(files: list[File], folder_ids: dict[Folder, str]) -> None:
    split: dict[tuple[str, str], dict[Folder, File]] = defaultdict(dict)
    for file in files:
        if file.folder.is_scorecard_id and folder_ids[file.folder] != file.folder.name:
            split[file.folder.name, file.label.agent].setdefault(file.folder, file)
    for firsts in (firsts for firsts in split.values() if len(firsts) > 1):
        for file in firsts.values():
            message = f"{len(firsts)} folders are called {file.folder.name}, expected one; each is taken as a scorecard"
            file.warn(FindingCode.GROUPING_GUESSED, message)


def _name_agent(evaluation: Evaluation) -> None:
    about = evaluation.about if evaluation.cards else About()
    played = [file for file in evaluation.files if file.writer and not file.copy_of]
    labels = [file.label for file in played or [*evaluation.files, *evaluation.cards]]
    labels += [Label(Evidence.CONTENT, about.agent)] if about.agent else []
    best = min(labels, key=lambda label: (-label.evidence, label.agent))

    def in_full(label: Label, file: File | None) -> Label:
        agent = label.agent.replace("{tags}", ",".join(about.tags) or "untagged")
        mark = f" ({file.contents.derived.how})" if file and file.contents.derived else ""
        return Label(
            label.evidence, (agent if label.evidence is Evidence.USER else label.agent).removesuffix(mark) + mark
        )

    evaluation.agent = in_full(best, played[0] if played else None).agent
    for file in evaluation.files:
        file.label = in_full(max(file.label, best, key=lambda label: label.evidence), file)


def _joined(*parts: str | None) -> str:
    return "/".join(filter(None, parts))
