"""Plotly figures, as plain data. `assets/charts.js` gives them the page's theme."""

import html
from collections.abc import Iterable
from itertools import accumulate, groupby
from typing import Any

from arcledger.tables.database import Row

type Figure = dict[str, Any]

# Okabe and Ito's colours, which stay apart under each kind of colour blindness.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00")
_SCORE_SCALE = [[0, "#E9EEF3"], [0.5, "#8CC1E3"], [0.87, "#0B6FB0"], [1, "#08467A"]]
_NEUTRAL = "#8A8F98"
_FAINT = "rgba(138, 143, 152, 0.7)"
_LEVEL_AXIS = {"title": {"text": "Level"}, "dtick": 1, "showgrid": False}
_LONGEST_LABEL = 32


def _label(text: str) -> str:
    """Plotly reads tags in labels, so users' text is escaped."""
    return html.escape(text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 11]}…{text[-10:]}", False)


def _axis(title: str, **settings: Any) -> dict[str, Any]:
    return {"title": {"text": title}, "rangemode": "tozero", **settings}


def _rows_axis(names: Iterable[str]) -> dict[str, Any]:
    """Rows by number, so that names which look alike or look like dates stay apart and in order."""
    labels = [_label(name) for name in names]
    ticks = {"tickvals": list(range(len(labels))), "ticktext": labels, "ticklabelstandoff": 6}
    return {**ticks, "range": [len(labels) - 0.5, -0.5], "showgrid": False}


def _column(rows: Iterable[Row], name: str) -> list[Any]:
    return [row[name] for row in rows]


def _figure(data: list[dict[str, Any]], height: int = 320, **layout: Any) -> Figure:
    return {"data": data, "layout": {"height": height, **layout}}


def scorecard_spread(agents: list[Row], scorecards: list[Row]) -> Figure:
    place = {agent["agent"]: index for index, agent in enumerate(agents)}
    shown = [card for card in scorecards if card["agent"] in place]
    ticks = {"mode": "markers", "y": list(place.values()), "hovertemplate": "%{x:.2f}"}
    return _figure(
        [
            {
                "name": "A scorecard",
                "mode": "markers",
                "x": _column(shown, "score"),
                "y": [place[card["agent"]] for card in shown],
                "marker": {"color": COLOURS[4], "size": 11, "opacity": 0.75},
                "hovertemplate": "%{x:.2f}",
            },
            {
                **ticks,
                "name": "Mean",
                "x": _column(agents, "mean_score"),
                "marker": {"color": COLOURS[0], "symbol": "line-ns-open", "size": 22, "line": {"width": 3}},
            },
            {
                **ticks,
                "name": "Best of N",
                "x": _column(agents, "best_of_n_score"),
                "marker": {"color": COLOURS[1], "symbol": "diamond-open", "size": 13, "line": {"width": 2}},
            },
        ],
        110 + 42 * len(agents),
        xaxis=_axis("Score"),
        yaxis=_rows_axis(place),
    )


def score_map(cells: list[Row]) -> Figure:
    """`cells` come ordered by game id and level."""
    games = {game_id: _column(rows, "score") for game_id, rows in groupby(cells, lambda cell: cell["game_id"])}
    levels = max(map(len, games.values()))
    heatmap = {
        "type": "heatmap",
        "x": list(range(1, levels + 1)),
        "y": list(range(len(games))),
        "z": [scores + [None] * (levels - len(scores)) for scores in games.values()],
        "text": [[f"{score:.0f}" for score in scores] + [""] * (levels - len(scores)) for scores in games.values()],
        "zmin": 0,
        "zmax": 115,
        "colorscale": _SCORE_SCALE,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "texttemplate": "%{text}",
        "textfont": {"size": 11},
        "hoverongaps": False,
        "hovertemplate": "Level %{x}: %{z:.1f}<extra></extra>",
    }
    columns = {"title": {}, "tickprefix": "L", "dtick": 1, "side": "top", "showgrid": False}
    return _figure([heatmap], 44 + 26 * len(games), xaxis=columns, yaxis=_rows_axis(games))


def median_by_level(levels: list[Row]) -> Figure:
    bars = {
        "type": "bar",
        "x": _column(levels, "level"),
        "y": _column(levels, "median_actions"),
        "texttemplate": "%{y}",
        "textposition": "outside",
        "cliponaxis": False,
        "marker": {"color": COLOURS[0]},
        "hoverinfo": "skip",
    }
    ticks = {
        "tickvals": bars["x"],
        "ticktext": [f"{row['level']}<br>({row['games']})" for row in levels],
        "tickangle": 0,
    }
    x_axis = {**_LEVEL_AXIS, **ticks, "title": {"text": "Level (games that have it)"}}
    return _figure([bars], xaxis=x_axis, yaxis=_axis("Median baseline, in actions"))


def games_by_length(games: list[Row]) -> Figure:
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": _column(games, "total_actions"),
        "y": list(range(len(games))),
        "texttemplate": "%{x:,}",
        "textposition": "auto",
        "marker": {"color": COLOURS[0]},
        "hoverinfo": "skip",
    }
    rows = _rows_axis(_column(games, "game_id"))
    return _figure([bars], 70 + 22 * len(games), xaxis=_axis("Total baseline, in actions"), yaxis=rows)


def actions_by_level(baseline: list[int], runs: list[Row], colours: dict[str, str]) -> Figure:
    def bars(name: str, counts: list[int], marker: dict[str, Any]) -> dict[str, Any]:
        return {"type": "bar", "name": name, "x": list(range(1, len(counts) + 1)), "y": counts, "marker": marker}

    data = [bars("Baseline", baseline, {"color": _NEUTRAL})] if baseline else []
    for run in runs:
        shapes = ["" if level < run["levels_completed"] else "/" for level in range(len(run["level_actions"]))]
        marker = {"color": colours[run["agent"]], "pattern": {"shape": shapes, "fillmode": "overlay"}}
        data.append(bars(_label(run["agent"]), run["level_actions"], marker))
    return _figure(data, xaxis=_LEVEL_AXIS, yaxis=_axis("Actions"), showlegend=True)


def progression(baseline: list[int], runs: list[Row], people: list[Row], colours: dict[str, str]) -> Figure:
    def trace(counts: list[int], completed: int, name: str, line: dict[str, Any], **more: Any) -> dict[str, Any]:
        actions, levels = list(accumulate(counts[:completed], initial=0)), list(range(completed + 1))
        if sum(counts) > actions[-1]:
            actions, levels = [*actions, sum(counts)], [*levels, completed]
        return {"name": name, "mode": "lines", "x": actions, "y": levels, "line": {"shape": "hv", **line}, **more}

    grouped = {"legendgroup": "people", "hoverinfo": "skip"}
    data = [
        trace(play["level_actions"], play["levels_completed"], "People", {"color": _FAINT, "width": 1}, **grouped)
        | {"showlegend": index == 0}
        for index, play in enumerate(people)
    ]
    if baseline:
        data.append(trace(baseline, len(baseline), "Baseline", {"color": _NEUTRAL, "dash": "dot", "width": 3.5}))
    for run in runs:
        line = {"color": colours[run["agent"]], "width": 2.5}
        data.append(trace(run["level_actions"], run["levels_completed"], _label(run["agent"]), line))
    return _figure(
        data,
        xaxis=_axis("Actions so far", showgrid=False),
        yaxis=_axis("Levels completed", dtick=1, showgrid=False),
        showlegend=True,
    )


def solvability(levels: list[Row]) -> Figure:
    common = {"type": "bar", "x": _column(levels, "level")}
    stuck = [level["reached"] - level["completed"] for level in levels]
    return _figure(
        [
            {**common, "name": "Completed it", "y": _column(levels, "completed"), "marker": {"color": COLOURS[0]}},
            {**common, "name": "Stopped here", "y": stuck, "marker": {"color": COLOURS[1]}},
        ],
        barmode="stack",
        xaxis=_LEVEL_AXIS,
        yaxis=_axis("People", tickformat=",d", nticks=min(7, levels[0]["reached"] + 1)),
    )


def efficiency(completions: list[Row]) -> Figure:
    boxes = {
        "type": "box",
        "x": _column(completions, "level"),
        "y": _column(completions, "efficiency"),
        "boxpoints": "all",
        "pointpos": 0,
        "jitter": 0.4,
        "marker": {"color": COLOURS[0], "size": 5},
        "line": {"width": 1.5},
        "hoveron": "points",
        "hovertemplate": "%{y:.2f}<extra></extra>",
    }
    ticks = {
        "type": "log",
        "tickvals": [0.01, 0.03, 0.1, 0.25, 0.5, 1, 2, 4, 10, 30],
        "title": {"text": "Baseline ÷ actions"},
    }
    return _figure([boxes], xaxis=_LEVEL_AXIS, yaxis=ticks)
