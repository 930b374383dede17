"""Whether a file that changed still holds the same play or evaluation."""

from arcledger.formats.inputs import Input
from arcledger.project.folders import Project
from arcledger.sameness.marks import contradict, marks_of
from arcledger.sameness.signs import signs_of_log


def are_two_plays(old: Input, new: Input, project: Project) -> bool:
    """Both are stored. A file that grew or was repaired is the same play, and so is one that says nothing yet."""
    if not (old.sha256 and new.sha256 and old.sha256 != new.sha256 and old.kind == new.kind):
        return False
    if old.kind != "log":
        return contradict(marks_of(old), marks_of(new))
    before, now = signs_of_log(old, project), signs_of_log(new, project)
    return bool(before and now and now.reached and not now.goes_on_from(before.ends))


def has_a_play(item: Input, project: Project) -> bool:
    """A log that is being written again passes through states that are too short, or too broken, to have one."""
    return item.kind != "log" or bool(item.sha256 and (signs := signs_of_log(item, project)) and signs.ends)
