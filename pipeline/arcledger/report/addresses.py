"""Where each page is. Any name gives a safe file name of its own."""

import hashlib
import re
from functools import cache
from urllib.parse import quote, urlencode

from arcledger.runtime.database import Row
from arcledger.runtime.personal import public_text

# A run's id in SQL, as `id_of_run` gives it.
RUN_ID = "left(recording_hash, 16) || '-' || run"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@cache
def file_of_game(game_id: str | None) -> str:
    """Without its ending."""
    if game_id is None:
        return "games/_unknown"
    return f"games/{game_id if re.fullmatch('[a-z0-9-]{1,80}', game_id) else _digest(game_id)}"


def page_of_game(game_id: str | None, **filters: object) -> str:
    return f"{file_of_game(game_id)}.html" + (narrowed(**filters) if filters else "")


def narrowed(**filters: object) -> str:
    """The end of an address that narrows what its page shows, such as a game's runs by agent or level."""
    return "#" + urlencode({key: public_text(str(value)) for key, value in filters.items()}, quote_via=quote)


def script_of_game(game_id: str | None) -> str:
    """The game's runs and their scores, which its page and its viewers share."""
    return f"{file_of_game(game_id)}.js"


@cache
def page_of_agent(agent: str) -> str:
    words = re.findall("[a-z0-9]+", public_text(agent).lower()[:60])
    return f"agents/{'-'.join([*words, _digest(agent)[:10]])}.html"


def page_of_scorecard(scorecard: Row) -> str:
    return page_of_agent(scorecard["agent"]) + narrowed(scorecard=scorecard["scorecard_id"])


def id_of_run(run: Row) -> str:
    return f"{run['recording_hash'][:16]}-{run['run']}"


def page_of_run(run_id: str) -> str:
    return f"runs/{run_id}.html"


def page_of_comparison(a: str, b: str) -> str:
    return "compare.html" + narrowed(a=a, b=b)
