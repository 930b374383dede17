"""A project's store as an origin."""

from arcledger.project.folders import Project
from arcledger.read.inputs import Input
from arcledger.sources.origin import Origin
from arcledger.store.index import Entry, Store, object_file
from arcledger.store.selection import selected, sources_of


def origin_of_project(project: Project) -> Origin:
    params, store = project.params, Store(project.data("raw"), project.scratch)
    inputs = [as_input(store, entry) for entry in selected(store, params)]
    return Origin(inputs, sources_of(params), params, project.state("cache"), project.scratch)


def as_input(store: Store, entry: Entry) -> Input:
    file = object_file(store.root, entry.sha256) if entry.sha256 else ""
    return Input(entry.kind, entry.source, entry.path, file, entry.bytes, sha256=entry.sha256, problem=entry.problem)
