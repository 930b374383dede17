// A run's steps: unpacking them, as `steps.py` describes, and putting each into words.
"use strict";

async function inflated(id) {
  const bytes = Uint8Array.from(atob(byId(id).textContent), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

async function unpackSteps() {
  const { columns, steps: rows } = await (await inflated("packed-steps")).json();
  const steps = rows.map((row) => Object.fromEntries(columns.map((name, at) => [name, row[at]])));
  const thoughts = new Map();
  let completed = 0;
  steps.forEach((step, index) => {
    if (step.thought !== null) thoughts.set(step.thought_line, { text: step.thought, first: index });
    step.thought = thoughts.get(step.thought_line) ?? null;
    if (step.thought) step.thought.last = index;
    step.kind = kindOf(step, completed);
    completed = step.levels_completed ?? completed;
  });
  return steps;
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

function actionText(step) {
  return (step.action ?? "Not recorded") + (step.x === null ? "" : ` (${step.x}, ${step.y})`);
}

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
