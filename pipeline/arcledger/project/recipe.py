"""What a build was made from. `validate` begins it, `tables` completes it, and `arc.duckdb` keeps it."""

from pathlib import Path

import msgspec
from msgspec.structs import replace

from arcledger.project.fingerprints import as_written_out, digest_of, used_in_tables, used_in_validating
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
        index = project.data("raw") / "index.jsonl"
        md5 = md5_of(index.read_bytes()) if index.exists() else None
        return cls(md5, _digests(used_in_validating(project)), project.params.validate.resets)

    def for_tables(self, project: Project) -> "Recipe":
        params, digests = as_written_out(project.params), self.digests | _digests(used_in_tables(project))
        return replace(self, digests=digests, score=params.score, splits=params.splits)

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
    return {name: digest_of(value)[:16] for name, value in values.items()}
