"""The `report` stage."""

from arcledger.project.folders import Project
from arcledger.report.site import write_site
from arcledger.report.summary import summarise_project
from arcledger.runtime.terminal import count_of, printable, say
from arcledger.sources.stored import origin_of_project
from arcledger.tables.built import open_built


def run(project: Project) -> None:
    with open_built(project) as tables:
        packed = write_site(tables, origin_of_project(project), project.data("report"), project.params.report.viewers)
        frames = f"Packed the frames of {count_of(packed, 'run')}" if packed else "No frames had to be packed"
        say(f"Wrote data/report. {frames}.\n")
        print(printable(summarise_project(tables, project.params)), end="\n\n")
