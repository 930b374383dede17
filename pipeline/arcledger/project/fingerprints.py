"""The parameters that each stage uses, as files for DVC to watch.

DVC fails on a key that `params.yaml` leaves out, and knows nothing of defaults. So only `pull` names that file, and
each later stage depends on a hash of its own parameters. It is a hash because a URL may hold a secret.
"""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

import msgspec

from arcledger.project.folders import CLUTTER, Project
from arcledger.project.params import Params, read_mapping
from arcledger.runtime.caches import PIPELINE
from arcledger.runtime.writing import replacing

_VALIDATED_BY = ("environments", "api", "validate", "groups")


def write_fingerprints(project: Project) -> None:
    params = as_written_out(project.params)
    used = {
        "code.sha256": PIPELINE.key,
        # A strict build also refuses what the findings say of the baselines.
        "params/validate.sha256": (used_in_validating(project), params.score.baselines),
        "params/tables.sha256": (used_in_tables(project), params.validate),
        "params/report.sha256": (params.report, params.control, params.splits),
    }
    for name, values in used.items():
        with replacing(project.data(name), project.scratch) as draft:
            draft.write_text(digest_of(values) + "\n", newline="\n")


def used_in_validating(project: Project) -> dict[str, object]:
    """By parameter. A group is among them because it decides which plays share a scorecard."""
    params = as_written_out(project.params)
    mappings = [read_mapping(project.root, each.mapping).text for each in params.recordings.values() if each.mapping]
    return {name: getattr(params, name) for name in _VALIDATED_BY} | {"recordings": (params.recordings, mappings)}


def used_in_tables(project: Project) -> dict[str, object]:
    params = as_written_out(project.params)
    return {"score": params.score, "splits": params.splits, "extend": _own_files(project)}


def digest_of(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="deterministic")).hexdigest()


def as_written_out(params: Params) -> Params:
    """Converting turns a default of 75 into the 75.0 that the same value gives when it is written out."""
    return msgspec.convert(msgspec.to_builtins(params), Params)


def _own_files(project: Project) -> object:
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
