"""The `report` stage."""

from functools import cache

from arcledger.project.folders import Project
from arcledger.report.folder import FRONT_PAGE, ReportFolder
from arcledger.report.site import SiteRequest, write_site
from arcledger.report.summary import summarise_project
from arcledger.runtime.terminal import count_of, printable, say
from arcledger.sources.stored import origin_of_project
from arcledger.tables.built import reading_built
from arcledger.tables.preparing import prepared


def run(project: Project) -> None:
    request = SiteRequest(project.params.report, splits=project.params.splits, control=project.params.control)
    is_first = not (project.data("report") / FRONT_PAGE).exists()
    # dvc.yaml gives this folder to the stage.
    with ReportFolder(project.data("report"), force=True) as folder, reading_built(project) as tables:
        folder.adopt()
        written = write_site(tables, cache(lambda: prepared(origin_of_project(project))), folder, request)
        packed = f"Packed {count_of(written.packed, 'play')}" if written.packed else "No play had to be packed"
        say(f"Wrote data/report, where {written.describe()}. {packed}.\n")
        print(printable(summarise_project(tables, project.params, written.ranking, is_first=is_first)), end="\n\n")
