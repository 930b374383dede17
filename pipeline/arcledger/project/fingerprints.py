"""The parameters that each stage uses, as files for DVC to watch.

DVC fails on a key that `params.yaml` leaves out, and knows nothing of defaults. So only `pull` names that file, and
each later stage depends on a hash of its own parameters. It is a hash because a URL may hold a secret.
"""

import hashlib
import os
from collections.abc import Iterator
from operator import attrgetter
from pathlib import Path

import msgspec

from arcledger.project.folders import CLUTTER, Project
from arcledger.project.params import Params, read_mapping
from arcledger.runtime.caches import PIPELINE
from arcledger.runtime.writing import replacing

_USED = {
    "validate": attrgetter("environments", "recordings", "api", "validate", "score.baselines"),
    "tables": attrgetter("score", "validate.resets"),
    "report": attrgetter("report", "control"),
}


def write_fingerprints(project: Project) -> None:
    # Every `dvc.yaml`, however old, watches this file. So it also stands for what the first releases did not have.
    is_declared = b"data/params" in (project.root / "dvc.yaml").read_bytes()
    others = project.params.splits, project.params.groups, project.params.validate.strict
    control = None if is_declared else project.params.control
    code = hashlib.sha256(
        msgspec.json.encode([PIPELINE.key, own_files(project), mappings_of(project), *others, control])
    )
    with replacing(project.data("code.sha256"), project.scratch) as draft:
        draft.write_text(code.hexdigest() + "\n", newline="\n")
    if not is_declared:
        return  # This pipeline does not declare them, so git would be left with them.
    params = as_written_out(project.params)
    for stage, used in _USED.items():
        digest = hashlib.sha256(msgspec.json.encode(used(params), order="deterministic")).hexdigest()
        with replacing(project.data("params") / f"{stage}.sha256", project.scratch) as draft:
            draft.write_text(digest + "\n", newline="\n")


def as_written_out(params: Params) -> Params:
    """Converting turns a default of 75 into the 75.0 that the same value gives when it is written out."""
    return msgspec.convert(msgspec.to_builtins(params), Params)


def mappings_of(project: Project) -> list[str]:
    return [read_mapping(project.root, s.mapping).text for s in project.params.recordings.values() if s.mapping]


def own_files(project: Project) -> object:
    """The team's own SQL, and the hashes of the files that it may read."""
    own = [
        (kind, {name: file.read_bytes() for name, file in project.own_sql(kind).items()})
        for kind in ("tables", "checks")
    ]
    return own, [list(_digests_in(folder)) for folder in project.own_folders]


def _digests_in(folder: Path) -> Iterator[tuple[bytes, str]]:
    for file in sorted(folder.rglob("*")):
        if file.is_file() and file.name not in CLUTTER:
            with file.open("rb") as stream:
                yield (
                    os.fsencode(file.relative_to(folder).as_posix()),
                    hashlib.file_digest(stream, "sha256").hexdigest(),
                )
