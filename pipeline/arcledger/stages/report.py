"""The `report` stage."""

from functools import cache

from jinja2 import FileSystemBytecodeCache

from arcledger.project.folders import Project
from arcledger.report.folder import FRONT_PAGE, ReportFolder
from arcledger.report.site import SiteRequest, write_site
from arcledger.report.summary import summarise_project
from arcledger.runtime.caches import PIPELINE
from arcledger.runtime.terminal import count_of, printable, say
from arcledger.sources.origin import Origin
from arcledger.tables.built import open_built


def run(project: Project) -> None:
    (compiled := PIPELINE.cache_in(project.state("templates"))).mkdir(parents=True, exist_ok=True)
    origin, request = (
        cache(lambda: _origin_of(project)),
        SiteRequest(project.params.report, splits=project.params.splits),
    )
    is_first = not (project.data("report") / FRONT_PAGE).exists()
    folder = ReportFolder(project.data("report"), force=True)  # dvc.yaml gives this folder to the stage.
    with open_built(project) as tables:
        written = write_site(tables, origin, folder, request, FileSystemBytecodeCache(str(compiled)))
        packed = f"Packed {count_of(written.packed, 'run')}" if written.packed else "No run had to be packed"
        say(f"Wrote data/report, where {written.describe()}. {packed}.\n")
        print(printable(summarise_project(tables, project.params, is_first=is_first)), end="\n\n")


def _origin_of(project: Project) -> Origin:
    # A build that packs no run does not pay for these.
    from arcledger.sources.stored import origin_of_project
    from arcledger.translate import translated

    return translated(origin_of_project(project))
