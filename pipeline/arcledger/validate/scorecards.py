"""Checking scorecard files."""

import hashlib

from arcledger.read.cards import read_scorecard
from arcledger.read.documents import line_of_key, parse_fields, refuse_other_formats
from arcledger.read.inputs import Input, Opener
from arcledger.read.problems import Problem, UnreadableError, once_per_code
from arcledger.validate.cards import card_failures
from arcledger.validate.contents import Contents


def check_scorecards(items: list[Input]) -> list[Contents]:
    contents = []
    with Opener() as opener:
        for item in items:
            found = Contents(None, 0, 0, [])
            contents.append(found)
            try:
                text = opener.document(item)
                found.sha256, found.size = hashlib.sha256(text).hexdigest(), len(text)
                refuse_other_formats(text)
                found.cards = read_scorecard(parse_fields(text))
                for run in found.cards:
                    run.line = line_of_key(text, run.guid or run.game_id)
            except UnreadableError as error:
                found.problems.append(error.problem)
    problems: dict[int, list[Problem]] = {}
    for failure in card_failures({number: found.cards for number, found in enumerate(contents)}):
        problems.setdefault(failure.file, []).append(failure.problem)
    for number, found_problems in problems.items():
        contents[number].problems = once_per_code(found_problems)
    return contents
