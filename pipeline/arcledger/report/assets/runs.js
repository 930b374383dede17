// A game's list of runs. Its filters and its order live in the address, so links and the Back button can set them.
"use strict";

const ROWS_AT_FIRST = 100;
const FILTERS = ["agent", "scorecard", "level", "result", "recorded"];
const PEOPLE = "(people)";
const AGENTS = "(agents)";
const stoppedAs = (stop) => (run, level) => run.stop === stop && (!level || run.stalled === level);
const RESULTS = {
  won: (run) => run.state === "WIN",
  stalled: stoppedAs("stalled"),
  interrupted: stoppedAs("interrupted"),
  completed: (run, level) => (level ? outcomeAt(run, level) === "Completed" : run.state === "WIN" && !run.stalled),
};

const figure = (name, value, text = shown) => ({ name, value, text, isNumber: true });
const decimal = (name, text) =>
  figure(
    name,
    (run) => (text(run) === null ? null : Number(text(run))),
    (value) => value?.toFixed(2) ?? "–",
  );

function total(run, name) {
  const counts = levelsOf(run)
    .map((level) => level[name])
    .filter((count) => count !== null);
  return counts.length ? counts.reduce((sum, count) => sum + count, 0) : null;
}

function outcomeText(run, level) {
  if (level) return outcomeAt(run, level);
  return run.stalled ? stopText(run) : stateText(run.state);
}

function columnsFor(level) {
  const own = (name) => (run) => (level ? (levelIn(run, level)[name] ?? null) : total(run, name));
  return {
    agent: {
      name: "Agent",
      value: playerOf,
      cell: (run) => (run.is_human ? element("span", { className: "whole" }, "A person") : agentLink(run.agent)),
    },
    score: decimal(level ? "Play's score" : "Score", (run) => run.score),
    viewer: { name: "Viewer", cell: (run) => watchLink(run, level) },
    result: {
      name: level ? `Level ${level}` : "Result",
      value: (run) => run.completed ?? -1,
      cell: (run) => outcomeText(run, level),
    },
    ...(level && { "level-score": decimal("Level's score", own("score")) }),
    actions: figure("Actions", level ? own("actions") : (run) => run.actions),
    idle: figure("Idle", own("idle")),
    repeated: figure("Repeated", own("repeated")),
    abandoned: figure("Abandoned", own("abandoned")),
    ...(!level && game.runs.some((run) => run.tokens !== null) && { tokens: figure("Tokens", (run) => run.tokens) }),
    scorecard: { name: "Scorecard", value: (run) => run.scorecard, cell: (run) => scorecardLink(run) },
  };
}

const badge = (topic, kind = "") =>
  element("a", { className: `badge ${kind}`, href: `${root}guide.html#${topic}` }, topic);

function watchLink(run, level) {
  if (!run.is_recorded) return badge("unrecorded", "warning");
  // A run can stop before its first action on a level. Its last step then shows the board that it faced.
  if (level && !levelIn(run, level).actions && level !== run.stalled) return "–";
  const link = viewable.has(run.id)
    ? element("a", { className: "watch", href: `${root}runs/${run.id}.html${level ? `#level=${level}` : ""}` }, "Watch")
    : element("button", { className: "plain", onclick: () => explainAbsence(run.id) }, "Get the command");
  const frames = run.has_frames ? element("span", { className: "badge", title: "It has boards to look at" }, "frames") : null;
  return element("span", {}, link, frames, run.is_verified ? badge("verified") : null);
}

function explainAbsence(runId) {
  byId("absent-command").replaceChildren(commandFor([runId]));
  byId("absent").showModal();
}

function matching(state, level) {
  const [agent, scorecard, result, id] = ["agent", "scorecard", "result", "run"].map((name) => state.get(name));
  return game.runs.filter(
    (run) =>
      (!agent || (run.is_human ? agent === PEOPLE : [run.agent, run.owner, AGENTS].includes(agent))) &&
      (!state.get("recorded") || run.is_recorded) &&
      (state.get("recorded") !== "frames" || run.has_frames) &&
      (!scorecard || run.scorecard === scorecard) &&
      (!id || run.id === id) &&
      (!Object.hasOwn(RESULTS, result) || RESULTS[result](run, level)),
  );
}

// Unknown values come last in either direction.
function sorted(runs, column, sign) {
  const compare = (a, b) => (typeof a === "string" ? a.localeCompare(b, "en", { numeric: true }) : a - b);
  return runs
    .map((run) => [column.value(run), run])
    .sort(([a], [b]) => (a === null || b === null ? (a === null) - (b === null) : sign * compare(a, b)))
    .map(([, run]) => run);
}

function change(name, value) {
  setAddress({ run: null, [name]: value });
  drawRuns();
}

function headingOf(key, column, order) {
  const ariaSort = { [key]: "ascending", [`-${key}`]: "descending" }[order] ?? null;
  const first = column.isNumber ? "descending" : "ascending";
  const onclick = () => {
    change("sort", (ariaSort ? ariaSort === "ascending" : first === "descending") ? `-${key}` : key);
    byId(`sort-${key}`).focus();
  };
  const label = column.value ? element("button", { id: `sort-${key}`, onclick }, column.name) : column.name;
  return element("th", { className: column.isNumber ? "n" : "", ariaSort }, label);
}

function rowOf(run, columns) {
  const classes = { agent: "name", score: "n main", scorecard: "id" };
  const cells = Object.entries(columns).map(([key, column]) =>
    element(
      key === "agent" ? "th" : "td",
      { className: classes[key] ?? (column.isNumber ? "n" : "whole") },
      column.cell ? column.cell(run) : column.text(column.value(run)),
    ),
  );
  return element("tr", {}, ...cells);
}

// One that can be watched, an agent's before a person's, and then the one that took the fewest actions.
function drawRunThrough(level) {
  const flaws = (run) => 4 * !isWatchable(run) + 2 * !run.has_frames + run.is_human;
  const [run] = game.runs
    .filter((each) => level && outcomeAt(each, level) === "Completed")
    .sort((a, b) => flaws(a) - flaws(b) || levelIn(a, level).actions - levelIn(b, level).actions);
  const actions = run && levelIn(run, level).actions;
  const found = run && [
    "One that got through: ",
    run.is_human ? "a person" : agentLink(run.agent),
    actions ? `, in ${counted(actions, "action")}. ` : ". ",
    watchLink(run, level),
  ];
  byId("through").hidden = !level;
  byId("through").replaceChildren(...(found ?? [`No agent and no person has completed level ${level}.`]));
}

function drawRuns() {
  const state = addressed();
  const most = state.get("all") ? Infinity : ROWS_AT_FIRST;
  for (const name of FILTERS) byId(`filter-${name}`).value = state.get(name) ?? "";
  if (state.get("agent") === AGENTS && !hasPeople) byId("filter-agent").value = "";
  const level = Number(byId("filter-level").value);
  byId("filter-result").querySelector("[value=completed]").textContent = level
    ? "Completed the level"
    : "Completed every level";
  const columns = columnsFor(level);
  const order = state.get("sort") ?? "";
  const column = columns[order.replace(/^-/, "")];
  const found = matching(state, level);
  // Without an order, those with frames come first, and in a level's list then those that spent the most on it.
  const runs = column?.value
    ? sorted(found, column, order.startsWith("-") ? -1 : 1)
    : framedFirst(level ? sorted(found, columns.actions, -1) : found);
  byId("runs").tHead.replaceChildren(
    element("tr", {}, ...Object.entries(columns).map(([key, each]) => headingOf(key, each, order))),
  );
  byId("runs").tBodies[0].replaceChildren(...runs.slice(0, most).map((run) => rowOf(run, columns)));
  for (const name of document.querySelectorAll("#agents .agent")) {
    name.closest("tr").classList.toggle("chosen", name.textContent === state.get("agent"));
  }
  drawRunThrough(level);
  byId("runs").hidden = !runs.length;
  const baseline = game.baseline?.[level - 1];
  byId("run-count").textContent =
    (runs.length ? "" : "No play fits these filters: ") +
    `${runs.length < game.runs.length ? `${shown(runs.length)} of ` : ""}${counted(game.runs.length, "play")}.` +
    (level
      ? ` The counts are those of level ${level}${baseline ? `, whose baseline is ${counted(baseline, "action")}` : ""}.`
      : "");
  byId("clear").hidden = ![...FILTERS, "run"].some((name) => state.get(name));
  Object.assign(byId("more"), {
    hidden: runs.length <= most,
    textContent: `Show all ${shown(runs.length)}`,
    onclick: () => change("all", 1),
  });
}

function follow() {
  drawRuns();
  const state = addressed();
  if (["level", "scorecard", "run"].some((name) => state.has(name))) byId("run-list").scrollIntoView();
}

function fillFilter(name, values, text = String) {
  const options = [...new Set(values)]
    .filter((value) => value !== null)
    .map((value) => element("option", { value }, text(value)));
  byId(`filter-${name}`).append(...options);
}

const byName = (a, b) => String(a).localeCompare(b, "en", { numeric: true });
fillFilter(
  "agent",
  game.runs
    .filter((run) => !run.is_human)
    .flatMap((run) => [run.agent, run.owner])
    .sort(byName),
);
const hasPeople = game.runs.some((run) => run.is_human);
if (hasPeople) fillFilter("agent", [AGENTS, PEOPLE], (value) => (value === AGENTS ? "Agents only" : "People"));
fillFilter("scorecard", game.runs.map((run) => run.scorecard).sort(byName));
fillFilter(
  "level",
  game.runs.flatMap((run) => levelsOf(run).map(({ level }) => level)).sort(byName),
  (level) => `Level ${level}`,
);
for (const name of FILTERS) byId(`filter-${name}`).onchange = (event) => change(name, event.target.value);
byId("clear").onclick = () => {
  history.replaceState(null, "", "#");
  drawRuns();
};
addEventListener("hashchange", follow);
follow();
