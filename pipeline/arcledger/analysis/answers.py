"""What a comparison and a ranking share, for a notebook."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from arcledger.runtime.database import Row


@dataclass
class Answer:
    rows: list[Row]  # Those of the command under `--format json`.
    notes: list[str]  # The sentences that it prints with them.

    def pl(self) -> pl.DataFrame:
        return pl.DataFrame(self.rows, infer_schema_length=None)

    def df(self) -> Any:
        """A pandas data frame."""
        return self.pl().to_pandas()

    def __str__(self) -> str:
        return "\n".join(self.notes)
