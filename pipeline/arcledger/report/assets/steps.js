// A run's steps: unpacking them, as `packed_steps.py` describes, and putting each into words.
"use strict";

async function inflated(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

// Step n is the nth counted action, as in `arcledger diff`. An opening RESET is step 0, and other lines have no number.
async function unpackSteps(packed) {
  const { columns, steps: rows, final_thought: finalThought } = await (await inflated(packed)).json();
  const steps = rows.map((row) => Object.fromEntries(columns.map((name, at) => [name, row[at]])));
  const thoughts = new Map();
  let [completed, actions] = [0, 0];
  steps.forEach((step, index) => {
    step.number = step.is_counted ? ++actions : index === 0 ? 0 : null;
    step.actions = actions;
    if (step.thought !== null) thoughts.set(step.thought_line, { text: step.thought, first: index });
    step.thought = thoughts.get(step.thought_line) ?? null;
    if (step.thought) step.thought.last = index;
    step.kind = kindOf(step, completed);
    completed = step.levels_completed ?? completed;
  });
  // No thought leads to the opening board. The first one was had while looking at it.
  if (steps[0]?.number === 0 && !steps[0].thought && !steps[0].reasoning) steps[0].thought = steps[1]?.thought ?? null;
  return { steps, finalThought };
}

function kindOf(step, completedBefore) {
  if (!step.is_counted) return "uncounted";
  if (step.levels_completed > completedBefore) return "level";
  if (step.action === "RESET") return "reset";
  if (step.state === "GAME_OVER") return "over";
  return { none: "idle", revisit: "repeated", change: "change" }[step.effect] ?? "unknown";
}

const KIND_TEXTS = {
  uncounted: "Not counted",
  level: "Completed",
  reset: "Reset",
  over: "Game over",
  idle: "Idle",
  repeated: "Repeated",
  change: "New board",
  unknown: "–",
};

// What the actions usually mean, in the words that agents use for them.
const ACTION_WORDS = {
  ACTION1: "UP",
  ACTION2: "DOWN",
  ACTION3: "LEFT",
  ACTION4: "RIGHT",
  ACTION5: "SPACE",
  ACTION6: "CLICK",
  ACTION7: "UNDO",
};

function actionText(step) {
  const word = ACTION_WORDS[step.action] ?? step.action ?? "Not recorded";
  return step.x === null ? word : `${word} row ${step.y}, col ${step.x}`;
}

const sentText = (step) => (step.action ?? "Action") + (step.x === null ? "" : ` x=${step.x} y=${step.y}`);

// Tokens and cost are shown beside the action, and are no thought.
function withoutUsage(recorded) {
  if (recorded?.constructor !== Object) return recorded;
  const { usage, cost, ...rest } = recorded;
  return Object.keys(rest).length ? rest : null;
}

const missingThought = (run) =>
  run.lacks_log
    ? "This play's log is missing, and its thoughts with it. These actions come from the history in benchmark.json."
    : "No thought was recorded for this step.";

// Draws a step's thought, unless it is the one that is there. Its reader then keeps their place.
function drawThought(box, { thought, reasoning }, absent) {
  box.dataset.absent = absent;
  const wanted = thought ?? reasoning;
  if (box.drawn === wanted) return;
  const recorded = withoutUsage(JSON.parse(reasoning));
  box.drawn = wanted;
  box.replaceChildren(...(thought ? thoughtParts(thought.text) : recorded === null ? [] : [readable(recorded)]));
  box.closest(".reading").scrollTop = 0;
}

// Calls the action of each key. A control that was reached with Tab keeps its own keys, and a clicked one does not.
function listenForKeys(actions) {
  let isTabbing = false;
  addEventListener("pointerdown", () => (isTabbing = false));
  // A clicked button takes no focus, so that Space goes on meaning play.
  addEventListener("mousedown", (event) => {
    if (!event.target.closest("button")) return;
    event.preventDefault();
    document.activeElement.blur();
  });
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    isTabbing ||= key === "Tab";
    const isTaken =
      target.matches("[type=search]") ||
      (isTabbing && target.matches(key === " " ? "select, [type=checkbox]" : "select, #grid")) ||
      (key === " " && target.matches("button, summary, .reading")) ||
      (["Home", "End"].includes(key) && target.matches(".reading")) ||
      (key !== " " && target.matches(".scroll"));
    if (isTaken || event.altKey || event.ctrlKey || event.metaKey || !Object.hasOwn(actions, key)) return;
    if (!isTabbing && target.matches("select, input")) target.blur();
    actions[key](event.shiftKey ? 10 : 1);
    event.preventDefault();
  });
}

// After a failure, only a missing source is something that another command can mend.
function restoringAdvice(runIds, failure) {
  const paragraph = (text) => element("p", {}, text);
  if (failure && !failure.includes("no source"))
    return [paragraph("The game's source does not bear this recording out.")];
  const needsSource = Boolean(failure) || site.lacksSources;
  const first =
    needsSource && site.isProject
      ? "Add the game's source under environments in params.yaml, and run dvc repro. Then run"
      : "Run";
  const isNamed = needsSource && !site.isProject;
  return [
    paragraph(
      `A replay restores the grids. It runs the game's source. ${first} this in the folder where the report was made:`,
    ),
    commandFor(runIds, "--restore", isNamed && "--environments DIR"),
    isNamed ? paragraph("In place of DIR, name the folder that holds this game's source.") : "",
  ];
}

// The runs that have a viewer, as choices, by who played them. Those with frames come first, and then the best.
function runChoices(runs) {
  const best = runs.find((run) => !run.is_human);
  const groups = Map.groupBy(framedFirst(runs), (run) => (run.is_human ? "People" : run.agent));
  return [...groups].map(([label, own]) => {
    const marks = (run) => `${run === best ? " (the best)" : ""}${run.has_frames ? " · frames" : ""}`;
    const text = (run) => `${shortName(playerOf(run))}, ${passOf(run)}: ${run.score ?? "no score"}${marks(run)}`;
    return element("optgroup", { label }, ...own.map((run) => element("option", { value: run.id }, text(run))));
  });
}

const watchableRuns = () => game.runs.filter(isWatchable);

// JSON as people read it: a field a line, and strings without quotes or escapes.
function readable(value) {
  if (typeof value === "string" && /^\s*[{[]/.test(value)) {
    try {
      return readable(JSON.parse(value));
    } catch {
      return value;
    }
  }
  if (value === null || typeof value !== "object") return String(value);
  if (Object.values(value).every((item) => typeof item === "number")) return JSON.stringify(value);
  const fields = Object.entries(value).flatMap(([name, item]) => [
    element("dt", {}, name),
    element("dd", {}, readable(item)),
  ]);
  return element("dl", { className: "fields" }, ...fields);
}

// The text stays as it is. A harness's headings, such as [THINKING], and blocks of code only get a style.
function thoughtParts(text) {
  return text
    .split(/(^\[[A-Z][A-Z ]+(?:: [^\]\n]*)?\]$|^```[^]*?^```$|^<tool_call>[^]*?^<\/tool_call>$)/m)
    .map((part, at) => {
      if (at % 2 === 0) return part;
      return element(part.startsWith("[") ? "strong" : "code", {}, part);
    });
}
