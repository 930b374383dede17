"""The `validate` stage."""

import shutil

from arcledger.project.folders import Project
from arcledger.project.recipe import Recipe
from arcledger.runtime.caches import READING
from arcledger.runtime.errors import LedgerError
from arcledger.runtime.terminal import count_of, say
from arcledger.sources.stored import origin_of_project
from arcledger.tables.finding_texts import describe_finding
from arcledger.tables.ledger import Ledger
from arcledger.tables.preparing import prepared
from arcledger.validate.validated import LINES_FOLDER, Validated
from arcledger.validate.validating import validate


def run(project: Project) -> None:
    origin = prepared(origin_of_project(project))
    validated = validate(origin, project.data("validated") / LINES_FOLDER)
    known = max(0, sum(item.kind == "recording" for item in origin.inputs) - validated.recordings_read)
    others = f"; {known:,} more needed no reading" if known else ""
    say(f"Read {count_of(validated.recordings_read, 'recording')}{others}.")
    validated.tell_of_bystanders()
    if project.params.validate.strict:
        _refuse_errors(project, validated)
    validated.save(project.data("validated"), project.scratch)
    Recipe.for_validating(project).save(project.data("validated"), project.scratch)
    shutil.rmtree(READING.cache_in(origin.caches))  # All that was read is in its bucket now.


def _refuse_errors(project: Project, validated: Validated) -> None:
    with Ledger(validated, project.params, project.scratch) as ledger:
        errors = [row for row in ledger.rows("findings") if row["severity"] == "error"]
    for finding in errors:
        say(describe_finding(finding, project.params))
    if errors:
        raise LedgerError(f"{count_of(len(errors), 'error')} found, and `validate.strict` is on.")
