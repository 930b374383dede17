import pytest

from projects import QuickProject


@pytest.mark.parametrize(
    ("change", "stages"),
    [
        ({"splits": {"held": ["ft09"]}}, {"tables", "report"}),
        ({"groups": {"both": ["a", "b"]}}, {"validate"}),
        ({"extend": {"checks": "checks"}}, {"tables"}),
        ({"score": {"budget": 5}}, {"tables"}),
        ({"validate": {"strict": True}}, {"validate", "tables"}),
        ({"control": "a"}, {"report"}),
        ({"compute": {"workers": 2}}, set()),
    ],
)
def test_a_parameter_moves_only_the_fingerprints_of_the_stages_that_use_it(tmp_path, change, stages):
    project = QuickProject.make(tmp_path / "p", recordings={})
    (project.root / "checks").mkdir()

    def fingerprints():
        project.pull()
        return {file.stem: file.read_text() for file in (project.root / "data").rglob("*.sha256")}

    before = fingerprints()
    project.params(**change)
    assert {name for name, digest in fingerprints().items() if digest != before[name]} == stages
