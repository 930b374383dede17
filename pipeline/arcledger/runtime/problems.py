"""What is wrong with an input, before it is tied to a path."""

import msgspec

from arcledger_schemas.codes import CODES, FindingCode


class Problem(msgspec.Struct, frozen=True, omit_defaults=True):
    code: str
    message: str
    line: int | None = None
    occurrences: int = 1

    def __post_init__(self) -> None:
        FindingCode(self.code)  # Refuses a code that has no severity.

    @property
    def is_error(self) -> bool:
        return CODES[self.code].severity == "error"


class UnreadableError(Exception):
    """Ends the reading of one line or file. The caller turns it into a finding."""

    def __init__(self, code: str, message: str, line: int | None = None) -> None:
        super().__init__(code, message, line)
        self.problem = Problem(code, message, line)


class CutOffError(UnreadableError):
    """Input that is sound as far as it goes."""


class FieldError(UnreadableError):
    def __init__(self, place: str, reason: str) -> None:
        super().__init__(FindingCode.INVALID_FIELD, f"{place}: {reason}")
        self.key = place.partition("[")[0]


def once_per_code(problems: list[Problem]) -> list[Problem]:
    """Each code at its first line, with the number of times it occurs."""
    merged: dict[str, Problem] = {}
    for problem in sorted(problems, key=lambda problem: problem.line or 0):
        if first := merged.get(problem.code):
            # Several rules of one code may fail on one line.
            occurrences = first.occurrences + problem.occurrences - (problem.line == first.line)
            merged[problem.code] = msgspec.structs.replace(first, occurrences=occurrences)
        else:
            merged[problem.code] = problem
    return list(merged.values())
