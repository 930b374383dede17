"""Writing the static site."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from arcledger.read.inputs import Input
from arcledger.report import pages, viewers
from arcledger.report.folder import ReportFolder
from arcledger.report.frames import PACKING_FRAMES, Clip, encode_missing
from arcledger.report.palette import PALETTE
from arcledger.runtime.terminal import count_of, progress
from arcledger.sources.origin import Origin
from arcledger.tables.built import originals_of
from arcledger.tables.database import Connection

_HERE = Path(__file__).parent


def write_site(tables: Connection, origin: Origin, output: Path, most_viewers: int) -> int:
    """Returns the number of runs whose frames had to be packed, because the cache did not have them."""
    frame_cache, compute = PACKING_FRAMES.cache_in(origin.caches), origin.params.compute
    folder = ReportFolder(output)
    for asset in (*sorted((_HERE / "assets").iterdir(), reverse=True), _plotly_script()):
        folder.write(f"assets/{asset.name}", asset.read_bytes())

    games, runs = pages.list_games(tables), viewers.choose_runs(tables, most_viewers)
    templates = _templates(viewed={viewers.page_of_run(run) for run in runs})

    def write_page(name: str, template: str, values: dict[str, Any]) -> None:
        page = templates.get_template(template).render(values, root="../" * name.count("/"))
        folder.write(name, page.encode())

    best_viewed = {run["game_id"]: viewers.page_of_run(run) for run in reversed(runs)}
    write_page("index.html", "overview.html", pages.overview(tables, games) | {"best_viewed": best_viewed})
    write_page("findings.html", "findings.html", pages.findings(tables))
    write_page("baselines.html", "baselines.html", pages.baselines(tables, games))
    recordings = originals_of(tables, origin)
    clips: dict[Clip, Input] = {}
    with progress("Writing pages", len(games) + len(runs)) as advance:
        for game in games:
            write_page(pages.page_of_game(game["game_id"]), "game.html", pages.game(tables, game))
            advance()
        for run in runs:
            viewer = viewers.viewer_of(tables, run)
            write_page(viewers.page_of_run(run), "run.html", {"viewer": viewer, "palette": PALETTE})
            if clip := viewer.clip:
                clips[clip] = recordings[run["recording_hash"]]
            advance()

    packed = encode_missing(clips, frame_cache, compute)
    for clip in clips:
        folder.write(f"frames/{clip.name}", (frame_cache / clip.name).read_bytes())
    folder.remove_stale()
    return packed


def _templates(viewed: set[str]) -> Environment:
    templates = Environment(
        loader=FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    templates.globals.update(
        viewed=viewed,
        most_rows=pages.MOST_ROWS,
        count_of=count_of,
        page_of_game=pages.page_of_game,
        page_of_run=viewers.page_of_run,
    )
    return templates


def _plotly_script() -> Path:
    """Found without importing plotly, whose Python side is not needed."""
    package = find_spec("plotly")
    assert package and package.origin
    return Path(package.origin).with_name("package_data") / "plotly.min.js"
