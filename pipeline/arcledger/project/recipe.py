"""What a build was made from. `validate` begins it, `tables` completes it, and `arc.duckdb` keeps it."""

import hashlib
from pathlib import Path

import msgspec
from msgspec.structs import replace

from arcledger.project.fingerprints import as_written_out, mappings_of, own_files
from arcledger.project.folders import Project
from arcledger.project.lockfile import md5_of
from arcledger.project.params import Params, Resets, Score
from arcledger.runtime.errors import LedgerError
from arcledger.runtime.writing import replacing

_FILE = "recipe.json"


class Recipe(msgspec.Struct, frozen=True):
    index: str | None  # The MD5 of the store's index.
    digests: dict[str, str]  # By parameter. They are hashes because a URL may hold a secret.
    resets: Resets
    score: Score = Score()
    splits: dict[str, tuple[str, ...]] = {}

    @classmethod
    def for_validating(cls, project: Project) -> "Recipe":
        params, index = as_written_out(project.params), project.data("raw") / "index.jsonl"
        used = {name: getattr(params, name) for name in ("environments", "api", "validate", "groups")}
        digests = _digests(used | {"recordings": (params.recordings, mappings_of(project))})
        return cls(md5_of(index.read_bytes()) if index.exists() else None, digests, params.validate.resets)

    def for_tables(self, project: Project) -> "Recipe":
        params = as_written_out(project.params)
        digests = _digests({"score": params.score, "splits": params.splits, "extend": own_files(project)})
        return replace(self, digests=self.digests | digests, score=params.score, splits=params.splits)

    @classmethod
    def open(cls, validated: Path) -> "Recipe":
        try:
            return msgspec.json.decode((validated / _FILE).read_bytes(), type=cls)
        except (OSError, msgspec.DecodeError) as error:
            raise LedgerError(
                f"{validated} is not whole, or another version of arcledger wrote it. Run `dvc repro`."
            ) from error

    def save(self, validated: Path, scratch: Path) -> None:
        with replacing(validated / _FILE, scratch) as draft:
            draft.write_text(self.text, "utf-8")

    @property
    def text(self) -> str:
        return msgspec.json.encode(self, order="deterministic").decode()

    def continues(self, validated: "Recipe") -> bool:
        return self.index == validated.index and self.digests.items() >= validated.digests.items()

    def applied_to(self, params: Params) -> Params:
        return replace(
            params, score=self.score, splits=self.splits, validate=replace(params.validate, resets=self.resets)
        )


def _digests(values: dict[str, object]) -> dict[str, str]:
    encoded = {name: msgspec.json.encode(value, order="deterministic") for name, value in values.items()}
    return {name: hashlib.sha256(text).hexdigest()[:16] for name, text in encoded.items()}
