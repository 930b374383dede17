"""Writing the static site."""

import html
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import msgspec
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from arcledger.analysis.names import short_names
from arcledger.analysis.notes import notes_on
from arcledger.analysis.ranking import Ranking, rank_with_control
from arcledger.project.params import Report
from arcledger.report import addresses, figures
from arcledger.report.folder import FRONT_PAGE, ReportFolder
from arcledger.report.pages.agents import agent_pages
from arcledger.report.pages.baselines import baselines, revised_since_played
from arcledger.report.pages.comparison import comparison
from arcledger.report.pages.findings import findings
from arcledger.report.pages.frontier import frontier
from arcledger.report.pages.games import game_pages, list_games
from arcledger.report.pages.guide import guide
from arcledger.report.pages.overview import overview
from arcledger.report.pages.people import people
from arcledger.report.pages.standings import Standings, Values
from arcledger.report.palette import PALETTE
from arcledger.report.run_lists import write_run_lists
from arcledger.report.trend import trend_csv
from arcledger.report.viewer_choice import MOST_LINES, named_runs, other_runs
from arcledger.report.viewers import Viewers
from arcledger.runtime.database import Connection, limit_memory
from arcledger.runtime.personal import public_text
from arcledger.runtime.terminal import count_of
from arcledger.sources.origin import Origin
from arcledger.tables.losses import describe_tie, shares_by_side

_HERE = Path(__file__).parent
_MOST_ROWS = 200
_MOST_TEXTS = 4096  # Names and figures repeat all through the pages.
_SPARE_BYTES = 2_000  # For what is written once the viewers are known.


@dataclass(frozen=True)
class SiteRequest:
    limits: Report
    runs: Sequence[str] = ()  # Ids that get a viewer whatever the limits.
    restore: bool = False
    command: str = "arcledger report"  # What reads the same input again, for the pages' advice.
    compare_options: str = ""  # What makes `compare` read it too.
    is_project: bool = True
    lacks_environments: bool = False
    splits: Mapping[str, Sequence[str]] = field(default_factory=dict)
    local_folders: Sequence[str] = ()  # No page may name them.
    control: str | None = None


class Written(NamedTuple):
    viewers: int
    recorded_runs: int
    packed: int  # The runs whose viewer the folder did not have yet.
    size: int
    ranking: Ranking | None

    def describe(self) -> str:
        runs = count_of(self.recorded_runs, "recorded play")
        return f"{self.viewers:,} of {runs} {'has' if self.viewers == 1 else 'have'} a viewer"


def write_site(tables: Connection, origin: Callable[[], Origin], folder: ReportFolder, request: SiteRequest) -> Written:
    """`origin` is called only if frames must be packed."""
    public = lru_cache(_MOST_TEXTS)(partial(public_text, folders=request.local_folders))

    def render(name: str, template: str, values: Values) -> bytes:
        return templates.get_template(template).render(values, root="../" * name.count("/")).encode()

    def write_page(name: str, template: str, values: Values) -> None:
        folder.write(name, render(name, template, values))

    limit_memory(tables)  # Otherwise DuckDB would keep all the thoughts that it has read.
    named = named_runs(tables, request.runs)
    standings, games = Standings(tables, rank_with_control(tables, request.control)), list_games(tables)
    templates = _templates(standings, public)
    has_people = templates.globals["has_people_page"] = bool(tables.execute("FROM human_plays LIMIT 1").fetchall())
    for asset in (*sorted((_HERE / "assets").iterdir()), _plotly_script()):
        folder.write(f"assets/{asset.name}", asset.read_bytes())
    folder.write("trend.csv", trend_csv(tables))
    write_page("findings.html", "findings.html", findings(tables, games))
    write_page("frontier.html", "frontier.html", frontier(tables, games))
    revised = revised_since_played(tables)
    write_page("baselines.html", "baselines.html", baselines(tables, games, revised))
    write_page("guide.html", "guide.html", guide(tables, standings))
    write_page("pair.html", "pair.html", {})
    write_page("compare.html", "compare.html", comparison(tables, standings, request.splits))
    if has_people:
        write_page("people.html", "people.html", people(tables, games))
    for values in game_pages(tables, standings, games):
        write_page(addresses.page_of_game(values["game"]["game_id"]), "game.html", values)
    write_run_lists(tables, folder, games, standings.budget, public)
    shares = shares_by_side(tables, standings.sides)
    for values in agent_pages(tables, standings, shares):
        write_page(addresses.page_of_agent(values["agent"]["agent"]), "agent.html", values)

    front = overview(tables, standings, games, revised)
    taken = len(render(FRONT_PAGE, "overview.html", front | {"viewers": 0})) + len(_script(standings, request, []))
    viewers = Viewers(tables, origin, folder, templates, request.restore)
    room = request.limits.megabytes * 1e6 - folder.size - taken - _SPARE_BYTES
    viewed = viewers.write(named, other_runs(tables, request.limits.viewers, request.runs), room)
    folder.write("assets/site.js", _script(standings, request, viewed))
    write_page(FRONT_PAGE, "overview.html", front | {"viewers": len(viewed)})
    folder.finish()
    return Written(len(viewed), front["totals"]["recorded_runs"], viewers.packed, folder.size, standings.ranking)


def _script(standings: Standings, request: SiteRequest, viewed: list[str]) -> bytes:
    """What may change without a page having to."""
    short, public = short_names(standings.colours), partial(public_text, folders=request.local_folders)
    agents = [
        {"name": public(name), "short": public(short[name]), "page": addresses.page_of_agent(name), "colour": colour}
        for name, colour in standings.colours.items()
    ]
    site = {
        "agents": agents,
        "command": public(request.command),
        "compareOptions": public(request.compare_options),
        "isProject": request.is_project,
        "lacksSources": request.lacks_environments,
        "palette": PALETTE,
        "viewers": viewed,
    }
    return b"const site = %b;\n" % msgspec.json.encode(site)


def _templates(standings: Standings, public: Callable[[str], str]) -> Environment:
    """Every text that a page shows passes through `public`."""
    templates = Environment(
        loader=FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=lambda value: public(value) if type(value) is str else value,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.policies["json.dumps_function"] = lambda value, **options: public(json.dumps(value, **options))
    templates.filters.update(
        score=figures.score,
        signed=figures.signed,
        total=figures.total,
        number=figures.number,
        share=figures.share,
        dollars=figures.dollars,
        duration=figures.duration,
        moment=figures.moment,
        shade=figures.shade,
        rate_shade=figures.rate_shade,
        axis_end=figures.axis_end,
        dots=figures.dots,
    )
    templates.globals.update(
        standings=standings,
        most_rows=_MOST_ROWS,
        most_lines=MOST_LINES,
        count_of=count_of,
        notes_on=notes_on,
        describe_tie=describe_tie,
        links_to_games=_linker(public),
        id_of_run=addresses.id_of_run,
        page_of_agent=addresses.page_of_agent,
        page_of_comparison=addresses.page_of_comparison,
        page_of_game=addresses.page_of_game,
        page_of_scorecard=addresses.page_of_scorecard,
        script_of_game=addresses.script_of_game,
    )
    return templates


def _linker(public: Callable[[str], str]) -> Callable[[str, str, list[tuple[str | None, float | None, float]]], Markup]:
    """Links a scorecard's games. A template would take half a second over the thousands that a large project has."""

    @lru_cache(_MOST_TEXTS)
    def page_and_name(game_id: str | None) -> tuple[str, str]:
        return addresses.page_of_game(game_id), html.escape(public(game_id or "An unknown game"))

    def links(root: str, scorecard_id: str, games: list[tuple[str | None, float | None, float]]) -> Markup:
        end = addresses.narrowed(scorecard=public(scorecard_id))
        shown = ((*page_and_name(game_id), figures.total(score, ceiling)) for game_id, score, ceiling in games)
        return Markup("".join(f'<a href="{root}{page}{end}">{name} <b>{total}</b></a>' for page, name, total in shown))

    return links


def _plotly_script() -> Path:
    """Found without importing plotly, whose Python side is not needed."""
    package = find_spec("plotly")
    assert package and package.origin
    return Path(package.origin).with_name("package_data") / "plotly.min.js"
