"""The manual's commands and queries work, and it names all that a user can meet."""

import json
import re
from pathlib import Path

import msgspec
import pytest
import typer

from arcledger.cli.app import app_for
from arcledger.project.params import Params
from arcledger_schemas.codes import CODES
from docs import samples
from support import (
    DEMO,
    INTO_LAVA,
    NEW,
    RESET,
    ROOT,
    UP,
    column,
    fetch,
    load,
    read_lines,
    record,
    rewrite,
    winning,
    write_lines,
)
from writers import as_writer

DOCS = ROOT / "docs/reference"
PAGES = sorted(ROOT.glob("docs/*/*.md"))
TRANSCRIPT = "[SYSTEM PROMPT]\nPlay well.\n[THINKING]\nTry the right switch.\n"
COOKBOOK = (DOCS / "python.md").read_text().partition("\n## Queries\n")[2].partition("\n## ")[0]
QUERIES = dict(re.findall(r"^### (.+?)\n.*?```sql\n(.+?)```", COOKBOOK, re.DOTALL | re.MULTILINE))


def test_every_column_and_finding_that_a_user_can_meet_is_documented(tables):
    sections = {text.partition("\n")[0]: text for text in (DOCS / "tables.md").read_text().split("\n## ")[1:]}
    for table in column(tables, "SHOW TABLES"):
        assert re.findall(r"^\| `(\w+)` \|", sections[table], re.MULTILINE) == column(tables, f"DESCRIBE {table}")
    assert set(re.findall(r"^\| `(.+?)` \|", (DOCS / "findings.md").read_text(), re.MULTILINE)) == set(CODES)


def test_every_command_option_and_parameter_is_documented():
    commands, pipeline = (DOCS / "commands.md").read_text(), (DOCS / "pipeline.md").read_text()
    for name, command in typer.main.get_command(app_for()).commands.items():
        assert f"\narcledger {name}" in commands
        for option in (option for parameter in command.params for option in parameter.opts):
            assert option in commands or not option.startswith("--")
    for section, values in json.loads(msgspec.json.encode(Params())).items():
        for name in [f"{section}.{key}" for key in values or ()] or [section]:
            assert f"`{name}" in pipeline


def test_only_stale_output_is_rewritten():
    page = """```console
$ cd data
$ ls demo/recordings
{}$ seq 3; false  # exits 1
1
...
```

```python
print(6 * 7)
```

```text
{}```
"""
    assert samples.refreshed(page.format("stale\n", "")) == page.format("careful\nfaulty\nhasty\n", "42\n")
    with pytest.raises(samples.SampleError, match="exits 2"):
        samples.refreshed("```console\n$ arcledger score nowhere\n...\n```")


def test_the_score_worked_by_hand_is_the_products():
    page = (DOCS / "scoring.md").read_text().partition("## A score by hand")[2]
    (file,) = DEMO.glob("recordings/hasty/*/*-19fac67a-*.jsonl")
    completed = [line["data"]["levels_completed"] for line in read_lines(file)]
    assert f"has {len(completed)} lines" in page
    assert "rises on lines {}, {} and {}".format(*(completed.index(level) + 1 for level in (1, 2, 3))) in page

    tables = load(file)
    rows = re.findall(r"^\| (\d) \| (\d+) \| (\d+) \|.*\| ([\d.]+) \|$", page, re.MULTILINE)
    query = "SELECT level, baseline_actions, actions, round(score, 3) FROM level_scores"
    assert [tuple(map(float, row)) for row in rows] == tables.execute(query).fetchall()
    mean, cap = re.findall(r"^> (.+) = ([\d.]+)$", page, re.MULTILINE)
    for working, result in (mean, cap):
        assert eval(working.replace("×", "*")) == pytest.approx(float(result), abs=1e-3)
    assert column(tables, "SELECT round(score, 3) FROM runs") == [min(float(mean[1]), float(cap[1]))]


def test_links_lead_somewhere():
    for page in (ROOT / "README.md", ROOT / "CHANGELOG.md", *PAGES):
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
            linked = page.parent / target if target else page
            assert linked.exists(), f"{page.name}: {target}"
            if anchor:
                headings = re.findall(r"^#+ (.+)", linked.read_text(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
                assert anchor in anchors, f"{page.name}: {target}#{anchor}"


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[.+?\]\(docs/(.+?)\)", (ROOT / "README.md").read_text(), re.MULTILINE)
    assert sorted(listed) == [f"{page.parent.name}/{page.name}" for page in PAGES]


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("queries")
    (file,), _ = record(folder / "own", [UP, UP, *INTO_LAVA, RESET], reasoning={"why": "Hurry.", "total_tokens": 40})
    events = as_writer("duck", read_lines(file))
    events[4]["analysis_step"] = 1
    events.append({"type": "analysis", "action_num": 10, "analysis_step": 1, "transcript": TRANSCRIPT})
    write_lines(folder / "duck" / f"{NEW}_p0_events.jsonl", events)
    rewrite(file, lambda lines: lines[-1]["data"].update(available_actions=[1]))
    record(folder / "testers", winning(), [UP, *winning()], frames=False)
    return load(DEMO / "recordings", folder / "own", folder / "duck", humans=folder / "testers")


@pytest.mark.parametrize("question", QUERIES)
def test_each_query_has_an_answer(tables, question):
    assert fetch(tables, QUERIES[question])


def test_the_answers_are_right(tables):
    def answer(words):
        (query,) = (query for question, query in QUERIES.items() if words in question)
        return tables.execute(query).fetchall()

    assert [row[2:4] for row in answer("changed nothing") if row[0] == "own" and row[3]] == [("ACTION1", 2)]
    assert [row[1:] for row in answer("available actions")] == [(4 + len(INTO_LAVA), 1, [1, 2, 3, 4, 6, 7], [1])]
    assert answer("at this line") == [("ACTION4", "change", 5, "Try the right switch.")]
    assert [row[1:] for row in answer("when it lost") if "own" in Path(row[0]).parts] == [(10, 1, "ACTION3", "Hurry.")]
    assert {row[0]: row[2] for row in answer("pass cost") if row[2]} == {"own": 40}
    what_ifs = {tuple(row[2]): row[4] for row in answer("What if")}
    assert what_ifs[7, 165, 104, 0] == pytest.approx((115 + 2 * 100 * (15 / 20) ** 2 + 3 * 100 * (24 / 104) ** 2) / 10)
    trends = [(row[0], row[4]) for row in answer("getting better") if row[3].startswith("recordings")]
    assert [sum(passes for trend, passes in trends if trend == each) for each in (1, 2)] == [1, 8]
    slower = [len(winning(level + 1, start=level)) + (level == 0) for level in range(4)]
    assert answer("my testers") == [(NEW, slower, 2)]
