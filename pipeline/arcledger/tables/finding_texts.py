"""Findings in words."""

from collections import Counter
from pathlib import PurePosixPath

from arcledger.formats.kinds import Kind
from arcledger.project.params import API_SOURCE, Params
from arcledger.runtime.database import Row
from arcledger.runtime.filenames import ARCHIVE, is_of_file
from arcledger.runtime.terminal import count_of


def locate(finding: Row, params: Params | None = None) -> str:
    """`file:line`. In a project, the file is shown where its source has it."""
    path, source = finding["path"], params.recordings.get(finding["source"]) if params else None
    if params and finding["source"] != API_SOURCE and not (source and source.is_url):
        root = PurePosixPath(source.path if source else finding["source"])
        is_file = is_of_file(path, root.name) or (ARCHIVE.search(root.name) and path.startswith(root.name))
        path = (root.parent if is_file else root) / path
    return f"{path}:{finding['line']}" if finding["line"] else str(path)


def describe_finding(finding: Row, params: Params | None = None) -> str:
    severity = " (warning)" if finding["severity"] == "warning" else ""
    return f"{locate(finding, params)} {finding['code']}{severity}: {finding['message']}\n    {finding['fix']}"


def tally_findings(findings: list[Row], kinds: Counter[Kind]) -> str:
    severities = Counter(finding["severity"] for finding in findings)
    errors, warnings = count_of(severities["error"], "error"), count_of(severities["warning"], "warning")
    nouns: dict[Kind, str] = {"recording": "recording", "scorecard": "card file", "metadata": "metadata file"}
    files = ", ".join(count_of(kinds[kind], noun) for kind, noun in nouns.items() if kinds[kind])
    return f"Checked {files or 'no file'}: {errors}, {warnings}."
