"""How to advise a setting. It is an option where paths are read, and a parameter in a project."""

from contextvars import ContextVar

# The options that decide how files are read, which a project has done already.
PARAMETERS = {
    "environments": "`environments`",
    "resets": "`validate.resets`",
    "replay": "`validate.replay`",
    "group": "`groups`",
    **{name: f"a source's `{name}`" for name in ("agent", "exclude", "mapping", "match")},
}

is_of_a_project = ContextVar("is_of_a_project", default=False)  # Whether the tables that were last opened are.


def how_to_set(option: str, value: str = "") -> str:
    """It starts in lower case, and has no full stop."""
    if is_of_a_project.get():
        return f"set {PARAMETERS[option]} to {value or 'true'} in params.yaml, and run `dvc repro`"
    return f"add --{option} {value}".rstrip()
