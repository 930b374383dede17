// Two agents, from the figures that `comparison.py` put in the page. The choice of them lives in the address.
"use strict";

const figures = JSON.parse(byId("figures").textContent);
const MOST_LEVELS = 10;

const sum = (values) => values.reduce((total, value) => total + value, 0);
const mean = (values) => sum(values) / values.length;
const colourOf = (agent) => site.agents.find((each) => each.name === agent.name).colour;
const quoted = (word) => (/^[\w./=@:,+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

// As Python rounds: a value that lies exactly halfway goes to the even digit.
function fixed(value) {
  const exact = Number(value.toFixed(9));
  const isHalfway = Number.isInteger(exact * 8) && Math.abs(exact * 200) % 4 === 1;
  return (isHalfway ? exact - Math.sign(exact) / 1000 : exact).toFixed(2).replace("-0.00", "0.00");
}
const signed = (value) => (fixed(value).startsWith("-") ? "" : "+") + fixed(value);

function fillRows(section, rows) {
  byId(section).hidden = !rows.length;
  byId(section)
    .querySelector("tbody")
    .replaceChildren(...rows);
}

function differenceRows(rows) {
  const widest = Math.max(1e-9, ...rows.map((row) => Math.abs(row.difference)));
  return rows.map(({ link, difference, a, b }) => {
    const width = (50 * Math.abs(difference)) / widest;
    const style = `left: ${difference < 0 ? 50 - width : 50}%; width: ${width}%`;
    const bar = element("b", { className: difference < 0 ? "loss" : "gain", style });
    return element(
      "tr",
      {},
      element("th", { className: "game" }, link),
      element("td", { className: "n main" }, signed(difference)),
      ...[a, b].map((score) => element("td", { className: "n" }, fixed(score))),
      element(
        "td",
        { className: "spread" },
        element("div", { className: "strip" }, bar, element("i", { style: "left: 50%" })),
      ),
    );
  });
}

function pairLink(a, b, gameId, level) {
  const state = new URLSearchParams({
    game: figures.files[gameId].split("/")[1],
    a: a.name,
    b: b.name,
    ...(level && { level }),
  });
  const name = level ? [`${gameId} `, element("span", { className: "whole" }, `level ${level}`)] : [gameId];
  const lacking = [..."AB"].filter((_, at) => ![a, b][at].games[gameId].isRecorded);
  const note = lacking.length > 0 && element("span", { className: "note whole" }, ` ${lacking.join(" and ")} unrecorded`);
  const link = element(lacking.length < 2 ? "a" : "span", { href: `pair.html#${state}` }, ...name);
  return element("span", {}, link, note);
}

function mainLevels(a, b, shared) {
  const levels = shared.flatMap((id) =>
    a.games[id].levels.slice(0, b.games[id].levels.length).map(([score, lost], at) => ({
      link: pairLink(a, b, id, at + 1),
      a: score,
      b: b.games[id].levels[at][0],
      difference: (lost - b.games[id].levels[at][1]) / shared.length,
    })),
  );
  const size = (level) => Math.abs(level.difference).toFixed(6);
  return levels
    .filter((level) => size(level) > 0)
    .sort((one, other) => size(other) - size(one))
    .slice(0, MOST_LEVELS);
}

const settingRow = (number) =>
  element("tr", {}, ...figures.texts[number].map((text, at) => element(at ? "td" : "th", { className: "setting" }, text)));

function drawSettings(a, b, pair) {
  const [rows, lacking] = [pair?.settings.map(settingRow) ?? [], [..."AB"].filter((_, at) => ![a, b][at].hasSettings)];
  fillRows("settings", rows);
  byId("settings").hidden = false;
  byId("stated").replaceChildren(
    ...Object.entries({ A: a, B: b })
      .filter(([, agent]) => agent.note || agent.commit)
      .map(([letter, { note, commit }]) =>
        element("p", {}, element("strong", {}, letter), commit && ` at commit ${commit}`, note && `: ${note}`),
      ),
  );
  byId("settings").querySelector("table").hidden = !rows.length;
  byId("about-settings").textContent = lacking.length
    ? `The files of ${lacking.join(" and ")} state no settings, so it is unknown which differ.`
    : rows.length || !pair
      ? ""
      : "None of the settings that their files state differs.";
}

// Null unless every game that scored states the measure.
function curveOf(agent, shared, measure) {
  const games = shared.map((id) => agent.games[id]).filter((game) => game.score > 0);
  if (!games.every((game) => game.curves[measure])) return null;
  const gains = games.flatMap(
    ({
      score,
      curves: {
        [measure]: [spent, shares],
      },
    }) => spent.map((amount, at) => [amount, ((shares[at] - (shares[at - 1] ?? 0)) * score) / shared.length]),
  );
  let total = 0;
  return [[0, 0], ...gains.sort(([one], [other]) => one - other).map(([amount, gain]) => [amount, (total += gain)])];
}

function drawCurves(sides, shared) {
  const added = [];
  const boxes = Object.entries(figures.units).flatMap(([measure, unit]) => {
    const curves = sides.map((agent) => curveOf(agent, shared, measure));
    if (!curves.some((curve) => curve?.length > 1)) return [];
    const end = 1.05 * Math.max(...curves.map((curve) => curve?.at(-1)[0] ?? 0));
    const data = curves.flatMap((curve, at) => {
      if (!curve) return [];
      const points = [...curve, [end, curve.at(-1)[1]]];
      return {
        mode: "lines",
        name: `${"AB"[at]}: ${sides[at].name}`,
        x: points.map(([spent]) => spent),
        y: points.map(([, score]) => score),
        line: { color: colourOf(sides[at]), shape: "hv", dash: at ? "solid" : "dot" },
        hovertemplate: `${"AB"[at]}: %{y:.2f} within %{x} ${unit}<extra></extra>`,
      };
    });
    const title = `Score within a limit of ${unit}`;
    const axis = (text) => ({ title: { text }, rangemode: "tozero" });
    const box = element("div", { className: "chart", role: "img", ariaLabel: title, style: "min-height: 260px" });
    added.push({ box, figure: { data, layout: { height: 260, xaxis: axis(`${unit[0].toUpperCase()}${unit.slice(1)} a play`), yaxis: axis("Score") } } });
    const lacking =
      curves.includes(null) &&
      element("p", { className: "note" }, `${"AB"[curves.indexOf(null)]} does not state them.`);
    const outputOnly = [..."AB"].filter((_, at) => measure === "total_tokens" && sides[at].hasOnlyOutputTokens);
    const partial =
      outputOnly.length > 0 &&
      element("p", { className: "note" }, `For ${outputOnly.join(" and ")}, only the model's output is counted.`);
    return element("figure", {}, element("figcaption", {}, element("h3", {}, title), lacking, partial), box);
  });
  for (const old of byId("curves").querySelectorAll(".chart")) Plotly.purge(old);
  byId("spending").hidden = !boxes.length;
  byId("curves").replaceChildren(...boxes);
  byId("curve-keys").replaceChildren(
    ...sides.map((agent, at) => element("span", {}, `${"AB"[at]} `, agentLink(agent.name))),
  );
  addCharts(added);
}

function drawInterval(difference, interval) {
  if (!interval) return byId("drawn").replaceChildren();
  const end = 1.15 * Math.max(0.01, ...interval.map(Math.abs), Math.abs(difference));
  const place = (value) => 50 + (50 * value) / end;
  const [low, high] = interval.map(place);
  byId("drawn").replaceChildren(
    element(
      "div",
      { className: "strip" },
      element("b", { className: "interval", style: `left: ${low}%; width: ${high - low}%` }),
      element("i", { style: "left: 50%" }),
      element("a", { style: `left: ${place(difference)}%; --count: 3` }),
    ),
    element(
      "div",
      { className: "axis note" },
      ...["B is worse", "No difference", "B is better"].map((text) => element("span", {}, text)),
    ),
  );
}

function drawComparison() {
  const state = addressed();
  const [reference, candidate] = figures.opening;
  const first = state.get("a") || (state.get("b") === reference ? candidate : reference);
  const names = [first, state.get("b") || (first === candidate ? reference : candidate)];
  const numbers = [..."ab"].map(
    (side, at) => (byId(side).selectedIndex = figures.agents.findIndex((agent) => agent.name === names[at])),
  );
  const [a, b] = numbers.map((number) => figures.agents[number]);
  const split = (byId("games").value = Object.hasOwn(figures.sets, state.get("games")) ? state.get("games") : "");
  const shared = figures.sets[split].filter((id) => a?.games[id] && b?.games[id]);
  const obstacle =
    ((!a || !b) && `This report has no agent ${state.get(a ? "b" : "a")} with a score. Choose one above.`) ||
    (state.get("games") && !split && `This report has no split ${state.get("games")}. Choose the games above.`) ||
    (a === b && "Choose two different agents.") ||
    (!shared.length && "These two share no scored game here.");
  Object.assign(byId("nothing"), { hidden: !obstacle, textContent: obstacle });
  byId("comparison").hidden = Boolean(obstacle);
  if (obstacle) return;

  const pair = figures.pairs[`${numbers.join(" ")} ${split}`];
  const [scoreA, scoreB] = Object.entries({ a, b }).map(([side, agent], at) => {
    const [score, passes] = [mean(shared.map((id) => agent.games[id].score)), pair?.passes[at]];
    byId(`name-${side}`).replaceChildren(`${side.toUpperCase()} `, agentLink(agent.name));
    byId(`score-${side}`).textContent = fixed(score);
    byId(`passes-${side}`).textContent = pair ? `${shown(passes)} pass${passes === 1 ? "" : "es"}` : "";
    return score;
  });
  byId("difference").textContent = signed(scoreB - scoreA);
  byId("over").textContent = `over ${counted(shared.length, "game")}`;
  const [answer, ...rest] = pair?.sentences ?? [];
  byId("verdict").replaceChildren(
    ...(answer ? [element("p", { id: "answer" }, answer)] : []),
    ...rest.map((text) => element("p", { className: "note" }, text)),
  );
  drawInterval(scoreB - scoreA, pair?.interval);
  byId("unsampled").hidden = Boolean(answer);
  byId("compare-command").replaceChildren(
    commandOf(
      "arcledger compare",
      quoted(a.name),
      quoted(b.name),
      site.compareOptions,
      split && `--games ${quoted(split)}`,
    ),
  );
  byId("limits").replaceChildren(...(pair?.cautions ?? []).map((number) => element("p", {}, figures.texts[number])));
  drawSettings(a, b, pair);
  fillRows("levels", differenceRows(mainLevels(a, b, shared)));
  const games = shared.map((id) => {
    const [ours, theirs] = [a.games[id].score, b.games[id].score];
    return { link: pairLink(a, b, id), a: ours, b: theirs, difference: theirs - ours };
  });
  fillRows("by-game", differenceRows(games.sort((one, other) => one.difference - other.difference)));
  drawCurves([a, b], shared);
}

function choose(a, b) {
  setAddress({ a, b, games: byId("games").value });
  drawComparison();
}

for (const side of "ab")
  byId(side).append(...figures.agents.map(({ name }) => element("option", { value: name }, shortName(name))));
byId("games").append(
  ...Object.keys(figures.sets)
    .filter(Boolean)
    .map((name) => element("option", { value: name }, name)),
);
byId("games").parentElement.hidden = byId("games").length === 1;
for (const name of ["a", "b", "games"]) byId(name).onchange = () => choose(byId("a").value, byId("b").value);
byId("swap").onclick = () => choose(byId("b").value, byId("a").value);
addEventListener("hashchange", drawComparison);
drawComparison();
