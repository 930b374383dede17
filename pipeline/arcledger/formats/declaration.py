"""`arcledger.json`, in which a harness or a person says what an evaluation's other files do not."""

from typing import Annotated, Any

import msgspec

from arcledger.formats.about import About, settings_text
from arcledger.formats.documents import line_of_key, parse_fields
from arcledger.runtime.problems import UnreadableError
from arcledger_schemas.codes import FindingCode

_PUBLIC_KEYS = "agent, settings, model, commit, is_dirty, note, is_finished or resumes"
_Text = Annotated[str, msgspec.Meta(pattern=r"\S")]


class Declaration(msgspec.Struct, forbid_unknown_fields=True):
    """A key that was passed over could pool two agents, so an unknown one is an error."""

    agent: _Text | None = None
    settings: dict[str, Any] | None = None
    opaque: dict[str, Any] | None = None  # A card's name for the settings.
    model: _Text | None = None
    commit: Annotated[str, msgspec.Meta(pattern=r"^\s*[0-9a-fA-F]{7,64}\s*$")] | None = None
    is_dirty: bool | None = None
    note: str | None = None
    is_finished: bool | None = None
    resumes: list[str] | str | None = None
    # `arcledger.evaluation` also writes these.
    tags: list[str] | None = None
    changes_hash: str | None = None
    open_at: str | None = None
    operation_mode: str | None = None
    hidden_credentials: list[str] | None = None


def read_declaration(text: bytes) -> About:
    try:
        said = msgspec.convert(parse_fields(text), Declaration)
    except msgspec.ValidationError as error:
        reason, _, place = str(error).partition(" - at `$.")
        key = place.strip("`") or reason.rpartition("`")[0].rpartition("`")[2]
        if "unknown field" in reason:
            message = f"{key!r:.60} is no key of this file, expected {_PUBLIC_KEYS}; a setting goes under `settings`"
        else:
            message = f"{key if place else 'the file'} is wrong: {reason[0].lower()}{reason[1:]}"
        raise UnreadableError(FindingCode.INVALID_FIELD, message, line_of_key(text, key)) from None
    settings = said.opaque if said.settings is None else said.settings
    config = {key: value for key, value in (("model", said.model), ("opaque", settings)) if value is not None}
    return About(
        agent=said.agent,
        model=said.model,
        commit=said.commit and said.commit.strip().lower(),
        tags=tuple(said.tags or ()),
        opened_at=said.open_at,
        config=settings_text(config),
        is_finished=said.is_finished,
        is_dirty=said.is_dirty,
        changes=said.changes_hash,
        note=said.note or None,
        resumes=(said.resumes,) if isinstance(said.resumes, str) else tuple(said.resumes or ()),
        is_competition=said.operation_mode == "competition" or None,
    )
