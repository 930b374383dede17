"""The manual's commands and queries work, and its generated pages are current."""

import json
import os
import re

import msgspec
import pytest
import typer

from arcledger.cli.app import app
from arcledger.project.params import Params
from docs import generate, samples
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
)

DOCS = ROOT / "docs"
QUERIES = dict(
    re.findall(r"^## (.+?)\n.*?```sql\n(.+?)```", (DOCS / "queries.md").read_text(), re.DOTALL | re.MULTILINE)
)


def test_generated_pages_are_current():
    for name, page in generate.PAGES.items():
        assert (DOCS / name).read_text() == page(), "run docs/generate.py"


def test_every_command_option_and_parameter_is_documented():
    commands, pipeline = (DOCS / "commands.md").read_text(), (DOCS / "pipeline.md").read_text()
    for name, command in typer.main.get_command(app).commands.items():
        assert f"\narcledger {name}" in commands
        for option in (option for parameter in command.params for option in parameter.opts):
            assert option in commands or not option.startswith("--")
    for section, values in json.loads(msgspec.json.encode(Params())).items():
        for name in [f"{section}.{key}" for key in values] or [section]:
            assert f"`{name}" in pipeline


@pytest.mark.parametrize(
    "page", [page for page in samples.pages() if not samples.needs_project(page)], ids=os.path.basename
)
def test_samples_show_real_output(page):
    assert samples.refreshed(page.read_text()) == page.read_text(), "run docs/samples.py"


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
    assert samples.refreshed(page.format("stale\n", "")) == page.format("careful\nhasty\n", "42\n")
    with pytest.raises(samples.SampleError, match="exits 2"):
        samples.refreshed("```console\n$ arcledger score nowhere\n...\n```")


def test_the_score_worked_by_hand_is_the_products():
    page = (DOCS / "worked-score.md").read_text()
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
    for page in (ROOT / "README.md", *DOCS.glob("*.md")):
        for target in re.findall(r"\]\(([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("queries")
    (file,), _ = record(folder / "own", [UP, UP, *INTO_LAVA, RESET])
    rewrite(file, lambda lines: lines[-1]["data"].update(available_actions=[1]))
    record(folder / "testers", winning(), [UP, *winning()], frames=False)
    return load(DEMO / "recordings", folder / "own", humans=folder / "testers")


@pytest.mark.parametrize("question", QUERIES)
def test_each_query_has_an_answer(tables, question):
    assert fetch(tables, QUERIES[question])


def test_the_answers_are_right(tables):
    def answer(words):
        (query,) = (query for question, query in QUERIES.items() if words in question)
        return tables.execute(query).fetchall()

    assert [row[2:4] for row in answer("changed nothing") if row[0] == "own" and row[3]] == [("ACTION1", 2)]
    assert [row[1:] for row in answer("available actions")] == [(4 + len(INTO_LAVA), 1, [1, 2, 3, 4, 6, 7], [1])]
    slower = [len(winning(level + 1, start=level)) + (level == 0) for level in range(4)]
    assert answer("my testers") == [(NEW, slower, 2)]
