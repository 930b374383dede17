// The run viewer. The page embeds the steps, and a script of their own sets `window.packedFrames`.
"use strict";

const SIDE = 64;
const CELLS = SIDE * SIDE;
const LISTED_ACTIONS = 7;

const byId = (id) => document.getElementById(id);
const { steps, palette } = JSON.parse(byId("run").textContent);
const colours = palette.map((hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)));

let grids = null;
let current = 0;
let timer = null;

async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const cells = new Uint8Array(await new Response(stream).arrayBuffer());
  for (let at = CELLS; at < cells.length; at++) cells[at] ^= cells[at - CELLS];
  return cells;
}

const gridAt = (index) => grids.subarray(index * CELLS, (index + 1) * CELLS);

function drawBoard(grid) {
  const image = new ImageData(SIDE, SIDE);
  grid.forEach((cell, at) => image.data.set([...colours[cell], 255], at * 4));
  byId("board").getContext("2d").putImageData(image, 0, 0);
}

// The border around the changed cells, not each cell's, so that the board stays visible.
function outline(changed, size) {
  const path = new Path2D();
  const edge = (x, y, width, height) => {
    path.moveTo(x * size, y * size);
    path.lineTo((x + width) * size, (y + height) * size);
  };
  changed.forEach((isChanged, at) => {
    if (!isChanged) return;
    const [x, y] = [at % SIDE, Math.floor(at / SIDE)];
    if (!changed[at - SIDE]) edge(x, y, 1, 0);
    if (!changed[at + SIDE]) edge(x, y + 1, 1, 0);
    if (x === 0 || !changed[at - 1]) edge(x, y, 0, 1);
    if (x === SIDE - 1 || !changed[at + 1]) edge(x + 1, y, 0, 1);
  });
  return path;
}

function drawOverlay(step, changed) {
  const canvas = byId("overlay");
  const context = canvas.getContext("2d");
  const size = canvas.width / SIDE;
  const path = byId("show-changes").checked ? outline(changed, size) : new Path2D();
  if (step.x !== null) {
    const [x, y] = [(step.x + 0.5) * size, (step.y + 0.5) * size];
    for (const radius of [2 * size, size / 6]) {
      path.moveTo(x + radius, y);
      path.arc(x, y, radius, 0, 2 * Math.PI);
    }
  }
  context.clearRect(0, 0, canvas.width, canvas.height);
  context.lineCap = "square";
  // White on black shows over every colour of the palette.
  for (const [colour, width] of [["#000", 5], ["#fff", 2]]) {
    Object.assign(context, { strokeStyle: colour, lineWidth: width });
    context.stroke(path);
  }
}

function actionText(step) {
  return (step.action ?? "Not recorded") + (step.x === null ? "" : ` (${step.x}, ${step.y})`);
}

function reasoningText(step) {
  const reasoning = JSON.parse(step.reasoning);
  if (reasoning === null) return "";
  return typeof reasoning === "string" ? reasoning : JSON.stringify(reasoning, null, 2);
}

function eventAt(index) {
  const step = steps[index];
  if (step.levels_completed > (steps[index - 1]?.levels_completed ?? 0)) {
    return { kind: "level", sign: "▲", text: `Level ${step.levels_completed} completed` };
  }
  if (step.is_counted && step.state === "GAME_OVER") return { kind: "over", sign: "✕", text: "Game over" };
  if (step.is_counted && step.action === "RESET") return { kind: "reset", sign: "●", text: "Reset" };
  return null;
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function listActions() {
  const first = Math.max(0, Math.min(current - (LISTED_ACTIONS >> 1), steps.length - LISTED_ACTIONS));
  const items = steps.slice(first, first + LISTED_ACTIONS).map((step, offset) => {
    const index = first + offset;
    const note = eventAt(index)?.text ?? (step.is_counted ? "" : "Not counted");
    const cells = [index + 1, actionText(step), note].map((text) => element("span", {}, text));
    return element("li", {}, element("a", { href: `#step=${index + 1}`, ariaCurrent: index === current ? "step" : null }, ...cells));
  });
  byId("actions").replaceChildren(...items);
}

function show(index) {
  current = Math.max(0, Math.min(steps.length - 1, index));
  const step = steps[current];
  byId("scrub").value = current + 1;
  Object.assign(byId("link"), { href: `#step=${current + 1}`, textContent: `${current + 1} of ${steps.length}` });
  byId("action").textContent = actionText(step);
  byId("level").textContent = step.level;
  byId("state").textContent = step.state[0] + step.state.slice(1).toLowerCase().replace("_", " ");
  byId("line").textContent = step.line;
  byId("reasoning").textContent = reasoningText(step);
  listActions();
  if (grids) {
    const [grid, before] = [gridAt(current), gridAt(Math.max(0, current - 1))];
    const changed = grid.map((cell, at) => cell !== before[at]);
    byId("changed").textContent = changed.reduce((count, isChanged) => count + isChanged, 0);
    drawBoard(grid);
    drawOverlay(step, changed);
  }
}

// Browsers limit how often the address may change, so it is set only once the steps come to rest.
let addressTimer = null;
function pauseAt(index) {
  clearInterval(timer);
  timer = null;
  byId("play").textContent = "Play";
  show(index);
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(null, "", `#step=${current + 1}`), 150);
}

function play() {
  if (current === steps.length - 1) show(0);
  clearInterval(timer);
  timer = setInterval(() => (current < steps.length - 2 ? show : pauseAt)(current + 1), 1000 / byId("speed").value);
  byId("play").textContent = "Pause";
}

const togglePlay = () => (timer ? pauseAt(current) : play());
const linkedStep = () => Number(/^#step=(\d+)$/.exec(location.hash)?.[1] ?? 1) - 1;

function addMarks() {
  steps.forEach((_, index) => {
    const event = eventAt(index);
    if (!event) return;
    const title = `${event.text}, step ${index + 1}`;
    const mark = element("button", { className: event.kind, title, ariaLabel: title, onclick: () => pauseAt(index) }, event.sign);
    mark.style.left = `${(100 * index) / Math.max(1, steps.length - 1)}%`;
    byId("marks").append(mark);
  });
}

function onKey(event) {
  const isTaken = event.target.matches("select") || (event.key === " " && event.target.matches("[type=checkbox]"));
  if (isTaken || event.altKey || event.ctrlKey || event.metaKey) return;
  const stride = event.shiftKey ? 10 : 1;
  const target = { ArrowLeft: current - stride, ArrowRight: current + stride, Home: 0, End: steps.length }[event.key];
  if (event.key === " ") togglePlay();
  else if (target !== undefined) pauseAt(target);
  else return;
  event.preventDefault();
}

async function start() {
  if (window.packedFrames) grids = await unpack(window.packedFrames);
  addMarks();
  byId("previous").onclick = () => pauseAt(current - 1);
  byId("next").onclick = () => pauseAt(current + 1);
  byId("play").onclick = togglePlay;
  byId("scrub").oninput = (event) => pauseAt(event.target.value - 1);
  byId("speed").onchange = () => timer && play();
  byId("show-changes")?.addEventListener("change", () => show(current));
  addEventListener("keydown", onKey);
  addEventListener("hashchange", () => pauseAt(linkedStep()));
  show(linkedStep());
  document.body.dataset.ready = "true";
}

start();
