// The run viewer. The page holds the steps and grids, and the game's script, which sets `game`, holds the scores.
"use strict";

const GRID_MS = 40;
const LONGEST_ANIMATION_MS = 1500;
const SOLVED_BOARD_MS = 700;
const ADDRESS_MS = 250; // Browsers limit how often the address may change.

class Viewer {
  constructor(steps, boards, run) {
    Object.assign(this, { steps, boards, run, current: 0, grid: 0, isPlaying: false, timer: null, addressTimer: null });
    this.timeline = new Timeline(steps, this);
    this.actions = new ActionList(steps, this);
  }

  frameAt(index) {
    return this.boards?.frames.get(this.steps[index].line);
  }

  // The board that the step's action was taken on, if the recording has it. An uncounted step changes nothing.
  boardBefore(index) {
    for (let at = index - 1; at >= 0 && !this.steps[at + 1].follows_gap; at--) {
      if (this.frameAt(at)) return this.boards.grid(this.frameAt(at).last);
      if (this.steps[at].is_counted) break;
    }
    return null;
  }

  show(index, grid = Infinity) {
    this.current = Math.max(0, Math.min(this.steps.length - 1, index));
    const step = this.steps[this.current];
    Object.assign(byId("link"), {
      href: `#step=${this.current + 1}`,
      textContent: `${this.current + 1} of ${this.steps.length}`,
    });
    byId("action").textContent = actionText(step);
    Object.assign(byId("effect"), { textContent: KIND_TEXTS[step.kind], className: step.kind });
    byId("level").textContent = step.level ?? "–";
    byId("state").textContent = stateText(step.state);
    byId("line").textContent = step.line;
    this.showThought(step);
    this.timeline.show(this.current);
    this.actions.show(this.current);
    if (this.boards) this.showGrid(grid);
  }

  showThought({ thought, reasoning, total_tokens: tokens, cost_usd: cost, follows_gap: followsGap }) {
    const recorded = JSON.parse(reasoning);
    const parts = thought ? thoughtParts(thought.text) : recorded === null ? [] : [readable(recorded)];
    byId("thought").replaceChildren(...parts);
    byId("reasoning").parentElement.hidden = !thought || recorded === null || recorded === thought.text;
    byId("reasoning").replaceChildren(readable(recorded));
    byId("reading").scrollTop = 0;
    byId("about-thought").textContent = [
      thought && thought.last > thought.first && `led to steps ${thought.first + 1} to ${thought.last + 1}`,
      tokens !== null && counted(tokens, "token"),
      cost !== null && `$${cost.toFixed(4)}`,
      followsGap && "a line is missing before this step",
    ]
      .filter(Boolean)
      .join(" · ");
  }

  showGrid(wanted) {
    const [step, frame] = [this.steps[this.current], this.frameAt(this.current)];
    const length = frame?.length ?? 0;
    this.grid = Math.max(0, Math.min(length - 1, wanted));
    const cells = frame && this.boards.grid(frame.first + this.grid);
    const before = frame && this.boardBefore(this.current);
    const changed = before && cells.map((cell, at) => cell !== before[at]);
    byId("changed").textContent = changed ? changed.reduce((count, isChanged) => count + isChanged, 0) : "–";
    byId("no-frame").hidden = Boolean(frame);
    byId("no-frame").textContent = `This step has no frame.${step.is_counted ? "" : " It was not counted."}`;
    drawBoard(byId("board"), cells);
    // On a new level everything has changed, and outlines would only hide it.
    const isOutlined =
      byId("show-changes").checked && !(step.kind === "level" && step.state !== "WIN" && this.grid === length - 1);
    drawOverlay(byId("overlay"), isOutlined ? changed : null, frame && step.x !== null ? step : null);
    Object.assign(byId("grid"), { max: Math.max(1, length), value: this.grid + 1, disabled: length < 2 });
    byId("animate").disabled = length < 2;
    byId("grid-number").textContent = length ? `Grid ${this.grid + 1} of ${length}` : "No grid";
  }

  // Shows the rest of the step's grids. A long animation skips some, but never the board on which a level was solved.
  animate(then) {
    const length = this.frameAt(this.current)?.length ?? 1;
    if (this.grid >= length - 1) return then();
    const isSolved = this.steps[this.current].kind === "level" && this.grid === length - 2;
    const stride = this.isPlaying ? Math.ceil((length * GRID_MS) / LONGEST_ANIMATION_MS) : 1;
    this.timer = setTimeout(
      () => {
        this.showGrid(Math.max(this.grid + 1, Math.min(this.grid + stride, length - 2)));
        this.animate(then);
      },
      isSolved ? SOLVED_BOARD_MS : GRID_MS,
    );
  }

  play() {
    const next = () => {
      if (this.current === this.steps.length - 1) return this.pause();
      this.timer = setTimeout(
        () => {
          this.show(this.current + 1, byId("show-grids")?.checked ? 0 : Infinity);
          this.remember();
          this.animate(next);
        },
        1000 / byId("speed").value,
      );
    };
    if (this.current === this.steps.length - 1) this.show(0);
    this.setPlaying(true);
    this.animate(next);
  }

  setPlaying(isPlaying) {
    clearTimeout(this.timer);
    this.isPlaying = isPlaying;
    byId("play").textContent = isPlaying ? "Pause" : "Play";
  }

  pause() {
    this.setPlaying(false);
    this.remember();
  }

  pauseAt(index) {
    this.pause();
    this.show(index);
  }

  pauseAtGrid(grid) {
    this.pause();
    if (this.boards) this.showGrid(grid);
  }

  toThought(direction) {
    const starts = [...this.steps.keys()].filter((at) => this.steps[at].thought?.first === at);
    const target = direction > 0 ? starts.find((at) => at > this.current) : starts.findLast((at) => at < this.current);
    this.pauseAt(target ?? this.current);
  }

  // The address follows the step without adding to the history, so Back leaves the viewer at once.
  remember() {
    this.addressTimer ??= setTimeout(() => this.writeAddress(), ADDRESS_MS);
  }

  writeAddress() {
    clearTimeout(this.addressTimer);
    this.addressTimer = null;
    history.replaceState(null, "", `#step=${this.current + 1}`);
  }

  // The step that an address names by `step`, `line` or `level`. A level never played gives the last step.
  indexOf(hash) {
    const wanted = new URLSearchParams(hash.slice(1));
    const name = ["line", "level"].find((each) => wanted.has(each));
    if (!name) return (parseInt(wanted.get("step")) || 1) - 1;
    const index = this.steps.findIndex((step) => step[name] >= Number(wanted.get(name)));
    return index < 0 ? this.steps.length - 1 : index;
  }

  onKey(event) {
    const { key, target } = event;
    const isTaken =
      target.matches("select") ||
      (key === " " && target.matches("button, summary, [type=checkbox], #reading")) ||
      (["Home", "End"].includes(key) && target.matches("#reading")) ||
      (key !== " " && target.matches("#grid, .scroll"));
    if (isTaken || event.altKey || event.ctrlKey || event.metaKey) return;
    const stride = event.shiftKey ? 10 : 1;
    const act = {
      " ": () => (this.isPlaying ? this.pause() : this.play()),
      ArrowLeft: () => this.pauseAt(this.current - stride),
      ArrowRight: () => this.pauseAt(this.current + stride),
      Home: () => this.pauseAt(0),
      End: () => this.pauseAt(Infinity),
      ",": () => this.pauseAtGrid(this.grid - 1),
      ".": () => this.pauseAtGrid(this.grid + 1),
      p: () => this.toThought(-1),
      n: () => this.toThought(1),
      s: () => this.run.stalled && byId("stalled").click(),
    }[key];
    if (!act) return;
    act();
    event.preventDefault();
  }

  onClick(event) {
    const link = event.target.closest("a[href]");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (link.getAttribute("href").startsWith("#")) {
      event.preventDefault();
      this.pauseAt(this.indexOf(link.hash));
      if (link.closest("#by-level")) scrollTo({ top: 0 });
    }
    this.writeAddress();
  }

  listen() {
    byId("scrub").max = this.steps.length;
    byId("scrub").oninput = (event) => this.pauseAt(event.target.value - 1);
    byId("previous").onclick = () => this.pauseAt(this.current - 1);
    byId("next").onclick = () => this.pauseAt(this.current + 1);
    byId("play").onclick = () => (this.isPlaying ? this.pause() : this.play());
    byId("previous-thought").onclick = () => this.toThought(-1);
    byId("next-thought").onclick = () => this.toThought(1);
    byId("thought-buttons").hidden = !this.steps.some((step) => step.thought);
    if (this.boards) {
      const isAnimated = this.boards.counts.length > this.boards.frames.size;
      byId("grid").parentElement.hidden = byId("show-grids").parentElement.hidden = !isAnimated;
      byId("show-changes").onchange = () => this.showGrid(this.grid);
      byId("grid").oninput = (event) => this.pauseAtGrid(event.target.value - 1);
      byId("animate").onclick = () => {
        this.pauseAtGrid(0);
        this.animate(() => {});
      };
    }
    // A clicked button takes no focus, so that Space goes on meaning play.
    addEventListener("mousedown", (event) => {
      if (!event.target.closest("button")) return;
      event.preventDefault();
      document.activeElement.blur();
    });
    addEventListener("keydown", (event) => this.onKey(event));
    addEventListener("click", (event) => this.onClick(event));
    addEventListener("hashchange", () => this.pauseAt(this.indexOf(location.hash)));
    addEventListener("pagehide", () => this.setPlaying(false));
  }
}

function describeRun(run) {
  if (!run.is_human) {
    byId("agent").replaceChildren(agentLink(run.agent));
    byId("game").hash = `agent=${encodeURIComponent(run.agent)}`;
    byId("scorecard").replaceChildren(scorecardLink(run));
  }
  byId("score").textContent = run.score ?? "unknown";
  byId("outcome").textContent = [
    game.budget && `budget ${game.budget}×`,
    stateText(run.state),
    run.completed !== null && `${run.completed}${game.baseline ? ` of ${game.baseline.length}` : ""} levels completed`,
    run.actions !== null && counted(run.actions, "action"),
  ]
    .filter(Boolean)
    .join(" · ");
  if (run.stalled) {
    Object.assign(byId("stalled"), {
      hidden: false,
      href: `#level=${run.stalled}`,
      textContent: `Stalled on level ${run.stalled}`,
    });
  }
  byId("restoring")?.append(commandFor(run.id, "--restore", site.sources));
  if (site.sources)
    byId("restoring")?.append(element("p", {}, "In place of DIR, name the folder of the games' sources."));

  const rows = levelsOf(run).map(({ level, actions, score, lost, idle, repeated, abandoned }) => {
    const name = actions ? element("a", { href: `#level=${level}` }, `Level ${level}`) : `Level ${level}`;
    const outcome = outcomeAt(run, level);
    const figures = [
      shown(actions),
      shown(game.baseline?.[level - 1]),
      score ?? "–",
      lost ?? "–",
      ...[idle, repeated, abandoned].map(shown),
    ];
    return element(
      "tr",
      {},
      element("th", { className: "whole" }, name),
      element("td", { className: "whole" }, outcome),
      ...figures.map((text) => element("td", { className: "n" }, text)),
    );
  });
  byId("by-level").tBodies[0].append(...rows);
}

async function start() {
  const run = game.runs.find((each) => each.is_recorded && each.id === byId("viewer").dataset.run);
  describeRun(run);
  const boards = byId("packed-boards") ? new Boards(await (await inflated("packed-boards")).arrayBuffer()) : null;
  const viewer = new Viewer(await unpackSteps(), boards, run);
  viewer.listen();
  viewer.show(viewer.indexOf(location.hash));
  document.body.dataset.ready = "true";
}

start();
