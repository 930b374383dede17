import random

from projects import QuickProject
from support import run

PATHS = [
    f"{folder}{name}.jsonl" for folder in ("", "old/", "old/deep/", "new/", "new/old/") for name in ("ls20", "vc33")
]
PATTERNS = ["old", "old/", "/old", "old/**", "old/*", "**/deep", "deep/", "*", "*/", "*ls20*", "*.jsonl", "new/**/vc*"]


def test_exclude_agrees_with_git_in_a_fresh_project_and_after_an_earlier_build(tmp_path):
    plays = tmp_path / "plays"
    for path in PATHS:
        (plays / path).parent.mkdir(parents=True, exist_ok=True)
        (plays / path).write_text(path)
    run("git", "init", plays)
    seasoned = QuickProject.make(tmp_path / "seasoned", recordings={"plays": {"path": "../plays"}})
    seasoned.pull()

    chance = random.Random(0)
    drawn = [["!" * chance.randrange(2) * bool(n) + chance.choice(PATTERNS) for n in range(3)] for _ in range(40)]
    known = [["old", "!*ls20*"], ["*", "!*/", "!*ls20*"], ["old/**", "!old/ls20*"], ["*.jsonl", "!new"]]
    for number, patterns in enumerate(known + drawn):
        (plays / ".git/info/exclude").write_text("\n".join(patterns))
        kept = sorted(run("git", "ls-files", "--others", "--exclude-standard", cwd=plays).stdout.split())
        sources = {"plays": {"path": "../plays", "exclude": patterns}}
        fresh = QuickProject.make(tmp_path / f"fresh-{number}", recordings=sources)
        fresh.pull()
        seasoned.params(recordings=sources)
        assert fresh.paths() == seasoned.paths() == kept, patterns
