"""Keeping arcledger's stages in a ledger's `dvc.yaml` up to date."""

from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from arcledger.project.folders import Project
from arcledger.project.params import Params
from arcledger.runtime.errors import UsageError
from arcledger.runtime.writing import replacing

# Not named dvc.yaml and params.yaml, which DVC would take for a second pipeline.
TEMPLATES = Path(__file__).with_name("template")
_SECTIONS = Params.__struct_fields__

type _Entry = str | dict[str, Any]  # A path, alone or with DVC's options for it.


def require_todays_stages(project: Project, stage: str) -> None:
    """A stage that does not watch its fingerprint would be skipped after a change of its parameters."""
    text = (project.root / "dvc.yaml").read_bytes()
    later = ("validate", "tables", "report") if stage == "pull" else (stage,)
    listed = [name for name in later if f"arcledger stage {name}".encode() in text]
    if any(f"params/{name}.sha256".encode() not in text for name in listed):
        raise UsageError(
            "dvc.yaml has the stages of an earlier arcledger, which would miss changes to params.yaml. "
            "Run `arcledger renew`, and then `dvc repro`."
        )


def renew_stages(project: Project) -> None:
    """Gives arcledger's stages today's inputs and outputs. All that the user added stays."""
    yaml, file = YAML(), project.root / "dvc.yaml"
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.width = 4096
    todays = YAML(typ="safe", pure=True).load(TEMPLATES / "stages.yaml")["stages"].values()
    try:
        for stage in (pipeline := yaml.load(file))["stages"].values():
            for template in (each for each in todays if each["cmd"] in str(stage.get("cmd"))):
                _renew(stage, template)
    except (YAMLError, KeyError, TypeError, AttributeError, ValueError) as error:
        raise UsageError(f"{file} cannot be read ({error}). Restore it with `git checkout dvc.yaml`.") from error
    with replacing(file, project.scratch) as draft:
        yaml.dump(pipeline, draft)


def _renew(stage: dict[str, Any], template: dict[str, Any]) -> None:
    for key in ("deps", "params", "outs"):
        for entry in template.get(key, ()):
            _take_in(stage.setdefault(key, []), entry)
    # The fingerprints watch these now, and DVC would refuse a params.yaml that leaves one out.
    stage["params"] = [each for each in stage.get("params", ()) if str(each).partition(".")[0] not in _SECTIONS]
    if not stage["params"]:
        del stage["params"]


def _take_in(entries: list[_Entry], entry: _Entry) -> None:
    path, options = _parts(entry)
    for place, (own_path, own_options) in enumerate(map(_parts, entries)):
        if own_path == path:
            if options and not options.items() <= own_options.items():
                entries[place] = {path: own_options | options}
            return
    entries.append(entry)


def _parts(entry: _Entry) -> tuple[str, dict[str, Any]]:
    if isinstance(entry, str):
        return entry, {}
    ((path, options),) = entry.items()
    return path, dict(options) if isinstance(options, dict) else {}
