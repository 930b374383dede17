// What every page shares. `site.js`, which is generated, has set `site`.
"use strict";

const byId = (id) => document.getElementById(id);
const root = document.body.dataset.root;
const viewable = new Set(site.viewers);
const isWatchable = (run) => run.is_recorded && viewable.has(run.id);
const hasBoards = (run) => isWatchable(run) && Boolean(run.has_frames);
const framedFirst = (runs) => runs.toSorted((one, other) => hasBoards(other) - hasBoards(one));
const addressed = () => new URLSearchParams(location.hash.slice(1));
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const shown = (number) => number?.toLocaleString("en") ?? "–";
const stateText = (state) => (state ? state[0] + state.slice(1).toLowerCase().replace("_", " ") : "–");

// Children that are strings become text, so nothing that a user wrote is read as markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child !== null && child !== false));
  return made;
}

function agentLink(name) {
  const agent = site.agents.find((each) => each.name === name);
  if (!agent) return name;
  return element("a", { className: "agent", href: root + agent.page, style: `--agent: ${agent.colour}` }, name);
}

function scorecardLink(run, text = run.scorecard) {
  const agent = site.agents.find((each) => each.name === run.owner);
  return agent
    ? element("a", { href: `${root}${agent.page}#scorecard=${encodeURIComponent(run.scorecard)}` }, text)
    : "–";
}

// A run's levels come as short lists, since they are most of a game's script.
function levelsOf(run) {
  return (run.levels ?? []).map(([level, actions, score, lost, idle, repeated, abandoned]) => ({
    level,
    actions,
    score,
    lost,
    idle,
    repeated,
    abandoned,
  }));
}

const levelIn = (run, level) => levelsOf(run).find((each) => each.level === level) ?? {};

const STOP_TEXTS = { stalled: "Stalled", interrupted: "Interrupted", empty: "No action" };
const stopText = (run) => `${STOP_TEXTS[run.stop]} on level ${run.stalled}`;

function outcomeAt(run, level) {
  if (run.completed === null) return "–";
  if (level > run.completed + 1) return "Not reached";
  if (level === run.stalled) return level <= run.completed ? "Over the budget" : `${STOP_TEXTS[run.stop]} here`;
  if (run.stalled && level > run.stalled) return "After the budget";
  return level <= run.completed ? "Completed" : "Not completed";
}

// "pass 3", or the start of a scorecard's id, and the run's number if its file has several.
function passOf(run) {
  const [pass, number] = [run.scorecard?.match(/\/p(\d+)$/)?.[1], run.id.split("-")[1]];
  const id = run.scorecard?.replace(/^([0-9a-f]{8})-[0-9a-f-]{27}$/, "$1");
  const name = run.is_human ? `play ${run.id.slice(0, 6)}` : pass ? `pass ${pass}` : `scorecard ${id}`;
  return number === "1" ? name : `${name}, run ${number}`;
}

const playerOf = (run) => (run.is_human ? "A person" : run.agent);

const shortName = (name) => site.agents.find((agent) => agent.name === name)?.short ?? name;

// A name from the word where it first differs from another.
function nameBeside(name, other) {
  let shared = 0;
  while (shared < name.length && name[shared] === other[shared]) shared++;
  const start = name.slice(0, shared).replace(shared < name.length ? /[\p{L}\p{N}.]*$/u : /[\p{L}\p{N}.]*\W*$/u, "");
  return start ? `…${name.slice(start.length).replace(/^([^(]*)\)$/, "$1")}` : name;
}

// Writes to the address without adding to the history. A value that is empty takes its name out.
function setAddress(values) {
  const state = addressed();
  for (const [name, value] of Object.entries(values))
    value || value === 0 ? state.set(name, value) : state.delete(name);
  history.replaceState(null, "", `#${state}`);
}

function commandOf(...parts) {
  // Each word is a box, so that no line ends inside an option.
  const words = parts.filter(Boolean).join(" ").split(/( )/);
  const boxes = words.map((word) => (word === " " ? word : element("span", {}, word)));
  const gap =
    words.some((word) => word.includes("PATH_TO/")) &&
    element("p", {}, "A report names no local folder, so replace each PATH_TO with the folder that holds what follows it.");
  return element("div", {}, element("pre", { className: "command", tabIndex: 0 }, ...boxes), gap);
}

// Each run gets a folder of its own, since a report replaces the one that is in its folder.
const commandFor = (runIds, ...options) =>
  commandOf(site.command, ...options, ...runIds.map((id) => `--run ${id}`), "--viewers 0 --output", `run-${runIds[0]}`);

// A link to a run leads to its row on the game's page, unless it has a viewer.
for (const link of document.querySelectorAll("a[data-run]")) {
  if (viewable.has(link.dataset.run)) link.href = `${root}runs/${link.dataset.run}.html#${link.dataset.at}`;
}

// A table that is wider than the page says so, and the keyboard can scroll it.
const sideways = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    const box = target.closest(".scroll");
    const isWide = box.scrollWidth > box.clientWidth + 1;
    box.previousElementSibling.hidden = !isWide;
    box.classList.toggle("wide", isWide);
    box.tabIndex = isWide ? 0 : -1;
  }
});
for (const box of document.querySelectorAll(".scroll")) {
  box.before(element("p", { className: "sideways", hidden: true }, "Scroll sideways for more columns →"));
  sideways.observe(box);
  sideways.observe(box.firstElementChild);
}

function openScorecard() {
  const wanted = addressed().get("scorecard");
  const card = [...document.querySelectorAll("details[data-scorecard]")].find(
    (each) => each.dataset.scorecard === wanted,
  );
  if (!card) return;
  card.open = true;
  card.scrollIntoView({ block: "center" });
  card.firstElementChild.focus({ preventScroll: true });
}
addEventListener("hashchange", openScorecard);
openScorecard();
