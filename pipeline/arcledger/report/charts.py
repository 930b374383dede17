"""Plotly figures, as plain data. `assets/charts.js` gives them the page's theme, and the page shows their legends."""

import html
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from arcledger.report.addresses import page_of_game, page_of_scorecard
from arcledger.report.figures import moment
from arcledger.report.palette import AGENT_COLOURS, GOLDEN_RATIO
from arcledger.runtime.database import Row
from arcledger.runtime.terminal import count_of
from arcledger.tables.curves import Curve

type Figure = dict[str, Any]

_BLUE, _ORANGE = AGENT_COLOURS[:2]
_NEUTRAL = "#8A8F98"
_FAINT = "rgba(138, 143, 152, 0.45)"
_LEVEL_AXIS = {"title": {"text": "Level"}, "dtick": 1, "showgrid": False}
_EFFICIENCY_AXIS = {
    "type": "log",
    "tickvals": [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30],
    "tickangle": 0,
    "title": {"text": "Baseline ÷ actions"},
}
_HOVER_WIDTH = 30  # In characters, which a phone has room for.
_MOST_BARS = 4  # Of agents, on one level. More would be too thin to read, so they become dots.


class Key(NamedTuple):
    """An entry of a legend. It stands for the traces whose `legendgroup` is `group`."""

    group: str
    name: str
    colour: str


BASELINE_KEY = Key("baseline", "Baseline", _NEUTRAL)
PEOPLE_KEY = Key("people", "People", _FAINT)
SOLVABILITY_KEYS = (Key("completed", "Completed it", _BLUE), Key("stopped", "Stopped here", _ORANGE))


def agent_key(agent: str, colours: Mapping[str, str]) -> Key:
    return Key(f"agent {agent}", agent, colours.get(agent, _NEUTRAL))


def _text(text: str) -> str:
    """Plotly reads tags in its texts, so users' text is escaped. It is wrapped, never cut."""
    lines = textwrap.wrap(text, _HOVER_WIDTH) if len(text) > _HOVER_WIDTH else [text]
    return "<br>".join(html.escape(line, quote=False) for line in lines)


def _hover(texts: Iterable[str]) -> dict[str, Any]:
    return {"hovertext": list(texts), "hoverinfo": "text"}


def _axis(title: str, **settings: Any) -> dict[str, Any]:
    return {"title": {"text": title}, "rangemode": "tozero", **settings}


def _rows_axis(names: Iterable[str]) -> dict[str, Any]:
    """Rows by number, so that names which look alike or look like dates stay apart and in order."""
    labels = [_text(name) for name in names]
    ticks = {"tickvals": list(range(len(labels))), "ticktext": labels, "ticklabelstandoff": 6}
    return {**ticks, "range": [len(labels) - 0.5, -0.5], "showgrid": False}


def _column(rows: Iterable[Row], name: str) -> list[Any]:
    return [row[name] for row in rows]


def _figure(data: list[dict[str, Any]], height: int = 320, **layout: Any) -> Figure:
    return {"data": data, "layout": {"height": height, **layout}}


def trend(scorecards: Sequence[Row], colour: str) -> Figure:
    """`scorecards` have a date and a score. One that is incomplete, or lacks some of the agent's games, is hollow."""
    points = {
        "mode": "markers",
        "x": [card["started_at"].isoformat() for card in scorecards],
        "y": _column(scorecards, "score"),
        "customdata": [page_of_scorecard(card) for card in scorecards],
        "marker": {
            "color": colour,
            "size": 10,
            "symbol": ["circle" if card["is_whole"] else "circle-open" for card in scorecards],
            "line": {"width": 1.5, "color": colour},
        },
        **_hover(
            f"<b>{card['score']:.2f}</b> over {count_of(card['games'], 'game')}<br>"
            f"{moment(card)}<br>{_text(card['scorecard_id'])}"
            for card in scorecards
        ),
    }
    return _figure(
        [points], 260, xaxis={"type": "date", "showgrid": False, "title": {"text": "Began"}}, yaxis=_axis("Score")
    )


def spending(curve: Curve, unit: str, colour: str) -> Figure:
    spent, scores = curve.thinned()
    line = {
        "mode": "lines",
        "x": spent,
        "y": [round(score, 6) for score in scores],
        "line": {"color": colour, "shape": "hv"},
    }
    hover = {"hovertemplate": f"%{{y:.2f}} within %{{x}} {unit}<extra></extra>"}
    x_axis = _axis(f"{unit.capitalize()} a play", range=[0, 1.05 * max(spent) or 1])  # So that the last rise shows.
    return _figure([line | hover], 240, xaxis=x_axis, yaxis=_axis("Score"))


def median_by_level(levels: list[Row]) -> Figure:
    bars = {
        "type": "bar",
        "x": _column(levels, "level"),
        "y": _column(levels, "median_actions"),
        "texttemplate": "%{y}",
        "textposition": "outside",
        "cliponaxis": False,
        "marker": {"color": _BLUE},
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
        "marker": {"color": _BLUE},
        "hoverinfo": "skip",
    }
    rows = _rows_axis(_column(games, "game_id"))
    return _figure([bars], 70 + 22 * len(games), xaxis=_axis("Total baseline, in actions"), yaxis=rows)


def actions_by_level(baseline: list[int], runs: Sequence[Row], colours: Mapping[str, str]) -> Figure:
    def bars(key: Key, counts: list[int], completed: int) -> dict[str, Any]:
        levels = range(1, len(counts) + 1)
        pattern = {"shape": ["" if level <= completed else "/" for level in levels], "fillmode": "overlay"}
        texts = (
            f"<b>{_text(key.name)}</b><br>Level {level}: {count_of(count, 'action')}"
            + ("<br>Not completed" if level > completed else "")
            for level, count in zip(levels, counts, strict=True)
        )
        marker = {"color": key.colour, "pattern": pattern}
        return {"type": "bar", "legendgroup": key.group, "x": [*levels], "y": counts, "marker": marker, **_hover(texts)}

    def dots(number: int, run: Row) -> dict[str, Any]:
        key, completed = agent_key(run["agent"], colours), run["levels_completed"]
        trace = bars(key, run["level_actions"][: completed + 1], completed)
        symbols = ["circle" if level <= completed else "circle-open" for level in trace["x"]]
        marker = {"color": key.colour, "size": 8, "symbol": symbols, "line": {"width": 1.5, "color": key.colour}}
        places = [round(level + 0.6 * (number / (len(runs) - 1) - 0.5), 3) for level in trace["x"]]
        return trace | {"type": "scatter", "mode": "markers", "x": places, "marker": marker}

    data = [bars(BASELINE_KEY, baseline, len(baseline))] if baseline else []
    if len(runs) > _MOST_BARS:
        data = [trace | {"opacity": 0.35} for trace in data] + [dots(*each) for each in enumerate(runs)]
    else:
        data += [bars(agent_key(run["agent"], colours), run["level_actions"], run["levels_completed"]) for run in runs]
    return _figure(data, xaxis=_LEVEL_AXIS, yaxis=_axis("Actions"))


def progression(baseline: list[int], runs: Sequence[Row], people: Sequence[Row], colours: Mapping[str, str]) -> Figure:
    def trace(key: Key, counts: list[int], completed: int, **line: Any) -> dict[str, Any]:
        actions, levels = list(accumulate(counts[:completed], initial=0)), list(range(completed + 1))
        if sum(counts) > actions[-1]:
            actions, levels = [*actions, sum(counts)], [*levels, completed]
        texts = (
            f"<b>{_text(key.name)}</b><br>{count_of(level, 'level')} after {count_of(spent, 'action')}"
            for spent, level in zip(actions, levels, strict=True)
        )
        hover = {"hoverinfo": "skip"} if key is PEOPLE_KEY else _hover(texts)
        line |= {"shape": "hv", "color": key.colour}
        return {"mode": "lines", "legendgroup": key.group, "x": actions, "y": levels, "line": line, **hover}

    data = [trace(PEOPLE_KEY, play["level_actions"], play["levels_completed"], width=1) for play in people]
    if baseline:
        data.append(trace(BASELINE_KEY, baseline, len(baseline), dash="dot", width=3))
    for run in runs:
        data.append(trace(agent_key(run["agent"], colours), run["level_actions"], run["levels_completed"], width=2.5))
    x_axis, y_axis = _axis("Actions so far", showgrid=False), _axis("Levels completed", dtick=1, showgrid=False)
    return _figure(data, xaxis=x_axis, yaxis=y_axis)


def solvability(levels: Sequence[Row]) -> Figure:
    counts = _column(levels, "completed"), [level["reached"] - level["completed"] for level in levels]
    texts = [f"Level {level['level']}: {level['completed']} of {level['reached']} completed it" for level in levels]
    common = {"type": "bar", "x": _column(levels, "level"), **_hover(texts)}
    return _figure(
        [
            {**common, "legendgroup": key.group, "y": people, "marker": {"color": key.colour}}
            for key, people in zip(SOLVABILITY_KEYS, counts, strict=True)
        ],
        barmode="stack",
        xaxis=_LEVEL_AXIS,
        yaxis=_axis("People", tickformat=",d", nticks=min(7, levels[0]["reached"] + 1)),
    )


def _completion_text(completion: Row) -> str:
    return (
        f"<b>{_text(completion['game_id'])}, level {completion['level']}</b><br>"
        f"{count_of(completion['actions'], 'action')}, efficiency {completion['efficiency']:.2f}"
    )


def efficiency(completions: Sequence[Row]) -> Figure:
    boxes = {
        "type": "box",
        "x": _column(completions, "level"),
        "y": _column(completions, "efficiency"),
        "boxpoints": "all",
        "pointpos": 0,
        "jitter": 0.4,
        "marker": {"color": _BLUE, "size": 5},
        "line": {"width": 1.5},
        "hoveron": "points",
        **_hover(map(_completion_text, completions)),
    }
    return _figure([boxes], xaxis=_LEVEL_AXIS, yaxis=_EFFICIENCY_AXIS)


def study(completions: Sequence[Row]) -> Figure:
    """Every level that a person completed, with a row for each game."""
    rows = {game_id: row for row, game_id in enumerate(dict.fromkeys(_column(completions, "game_id")))}
    points = {
        "mode": "markers",
        "x": _column(completions, "efficiency"),
        "y": [
            round(rows[each["game_id"]] + 0.6 * (number * GOLDEN_RATIO % 1 - 0.5), 2)
            for number, each in enumerate(completions)
        ],
        "customdata": [page_of_game(each["game_id"]) for each in completions],
        "marker": {
            "color": [_BLUE if each["efficiency"] >= 1 else _ORANGE for each in completions],
            "size": 6,
            "opacity": 0.65,
        },
        **_hover(map(_completion_text, completions)),
    }
    baseline = {"type": "line", "x0": 1, "x1": 1, "yref": "paper", "y0": 0, "y1": 1, "line": {"color": _NEUTRAL}}
    return _figure([points], 110 + 26 * len(rows), xaxis=_EFFICIENCY_AXIS, yaxis=_rows_axis(rows), shapes=[baseline])
