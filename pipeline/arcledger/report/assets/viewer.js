// The run viewer. The page holds the steps and grids, and the game's script, which sets `game`, holds the scores.
"use strict";

const GRID_MS = 40;
const LONGEST_ANIMATION_MS = 1500;
const SOLVED_BOARD_MS = 700;
const ADDRESS_MS = 250; // Browsers limit how often the address may change.

class Viewer {
  constructor(footage, run) {
    const { steps, boards } = footage;
    Object.assign(this, {
      footage,
      steps,
      boards,
      run,
      current: 0,
      grid: 0,
      isPlaying: false,
      isAtFinal: false,
      timer: null,
      addressTimer: null,
    });
    this.timeline = new Timeline(steps, this);
    this.actions = new ActionList(steps, this);
    this.search = new ThoughtSearch(this);
  }

  show(index, grid) {
    this.current = Math.max(0, Math.min(this.steps.length - 1, index));
    const step = this.steps[this.current];
    this.isAtFinal = false;
    byId("link").textContent = `${step.number ?? `after ${step.actions}`} of ${this.steps.at(-1).actions}`;
    byId("sent").textContent = sentText(step);
    byId("action").textContent = actionText(step);
    Object.assign(byId("effect"), { textContent: KIND_TEXTS[step.kind], className: step.kind });
    byId("level").textContent = step.level ?? "–";
    byId("state").textContent = stateText(step.state);
    byId("line").textContent = step.line;
    this.showThought(step);
    this.search.show();
    byId("link").href = this.address;
    this.timeline.show(this.current);
    this.actions.show(this.current);
    if (this.boards) this.showGrid(grid ?? this.footage.gridsAt(this.current).usual);
  }

  showThought(step) {
    const { thought, total_tokens: tokens, cost_usd: cost, follows_gap: followsGap } = step;
    const recorded = JSON.parse(step.reasoning);
    drawThought(byId("thought"), step, missingThought(this.run));
    byId("reasoning").parentElement.hidden = !thought || recorded === null || recorded === thought.text;
    byId("reasoning").replaceChildren(readable(recorded));
    byId("final").hidden = !this.footage.finalThought || this.current < this.footage.end;
    const [first, last] = [thought?.first, thought?.last].map((at) => this.steps[at]?.actions);
    byId("about-thought").textContent = [
      last > first && `led to steps ${first} to ${last}`,
      tokens !== null && counted(tokens, "token"),
      cost !== null && `$${cost.toFixed(4)}`,
      followsGap && "a line is missing before this step",
    ]
      .filter(Boolean)
      .join(" · ");
  }

  showFinalThought() {
    this.pauseAt(this.footage.end);
    if (!this.footage.finalThought) return;
    this.isAtFinal = true;
    byId("link").href = this.address;
    byId("reading").scrollTop +=
      byId("final").getBoundingClientRect().top - byId("reading").getBoundingClientRect().top;
    // On a narrow screen the thought is below the board.
    byId("reading").scrollIntoView({ block: "nearest" });
  }

  showGrid(wanted) {
    const { grids, isClick } = this.footage.gridsAt(this.current);
    const { length } = grids;
    this.grid = Math.max(0, Math.min(length - 1, wanted));
    const changed = this.footage.draw(
      byId("board").parentElement,
      this.current,
      this.grid,
      byId("show-changes").checked,
    );
    byId("changed").textContent = changed ?? "–";
    Object.assign(byId("grid"), { max: Math.max(1, length), value: this.grid + 1, disabled: length < 2 });
    byId("animate").disabled = length < 2;
    byId("grid-number").textContent = 
      isClick && !this.grid ? "As clicked" : length ? `Grid ${this.grid + !isClick} of ${length - isClick}` : "No grid";
  }

  // Shows the rest of the step's grids. A long animation skips some, but never the board on which a level was solved.
  animate(then) {
    const { grids, isClick } = this.footage.gridsAt(this.current);
    const { length } = grids;
    if (this.grid >= length - 1) return then();
    const isSolved = this.steps[this.current].kind === "level" && this.grid === length - 2;
    const usualMs = isClick && !this.grid ? Math.max(GRID_MS, 1000 / byId("speed").value) : GRID_MS;
    const stride = this.isPlaying ? Math.ceil((length * GRID_MS) / LONGEST_ANIMATION_MS) : 1;
    this.timer = setTimeout(
      () => {
        this.showGrid(Math.max(this.grid + 1, Math.min(this.grid + stride, length - 2)));
        this.animate(then);
      },
      isSolved ? SOLVED_BOARD_MS : usualMs,
    );
  }

  play() {
    const next = () => {
      if (this.current >= this.footage.end) return this.pause();
      this.timer = setTimeout(
        () => {
          const isAnimated = byId("show-grids")?.checked;
          this.show(this.current + 1, isAnimated ? 0 : undefined);
          this.remember();
          isAnimated ? this.animate(next) : next();
        },
        1000 / byId("speed").value,
      );
    };
    if (this.current >= this.footage.end) this.show(0);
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

  get address() {
    return addressOf(this.steps[this.current]) + (this.isAtFinal ? "&final" : "") + this.search.address;
  }

  writeAddress() {
    clearTimeout(this.addressTimer);
    this.addressTimer = null;
    history.replaceState(null, "", this.address);
  }

  follow() {
    const state = addressed();
    this.goTo(location.hash);
    if (state.has("find")) this.search.follow(state);
    const isOnFinalMatch = this.search.matches[this.search.current]?.thought === this.search.final;
    if (state.has("final") && !isOnFinalMatch) this.showFinalThought();
  }

  goTo(hash) {
    this.pauseAt(this.indexOf(hash));
    // A level on which nothing was done has only its first board, the last grid of the step that led to it.
    if (new URLSearchParams(hash.slice(1)).get("level") > this.steps[this.current].level) this.pauseAtGrid(Infinity);
  }

  // The two-run page counts steps from the start of a level.
  compareWith(other) {
    const { level } = this.steps[this.current];
    const passed = this.steps.slice(0, this.current + 1).filter((step) => step.number && (!level || step.level === level));
    const state = { game: game.file.split("/")[1], a: this.run.id, b: other, ...(level > 1 && { level }) };
    this.writeAddress();
    location.assign(`${root}pair.html#${new URLSearchParams({ ...state, step: passed.length })}`);
  }

  // The step that an address names by `step`, `line` or `level`. A level never played gives the last step.
  indexOf(hash) {
    const wanted = new URLSearchParams(hash.slice(1));
    const [name, field] =
      [
        ["line", "line"],
        ["level", "level"],
        ["step", "actions"],
      ].find(([each]) => wanted.has(each)) ?? [];
    const index = name ? this.steps.findIndex((step) => step[field] >= (parseInt(wanted.get(name)) || 0)) : 0;
    return index < 0 ? this.footage.end : index;
  }

  onClick(event) {
    const link = event.target.closest("a[href]");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (link.getAttribute("href").startsWith("#")) {
      event.preventDefault();
      if (link.id !== "link") this.goTo(link.hash);
      // On a narrow screen the list of actions is far below the board.
      if (link.closest("#by-level, #actions") && byId("now").getBoundingClientRect().top < 0)
        byId("now").scrollIntoView();
    }
    this.writeAddress();
  }

  listen() {
    byId("scrub").max = this.steps.length - 1;
    byId("scrub").oninput = (event) => this.pauseAt(Number(event.target.value));
    byId("previous").onclick = () => this.pauseAt(this.current - 1);
    byId("next").onclick = () => this.pauseAt(this.current + 1);
    byId("play").onclick = () => (this.isPlaying ? this.pause() : this.play());
    byId("previous-thought").onclick = () => this.toThought(-1);
    byId("next-thought").onclick = () => this.toThought(1);
    byId("thought-buttons").hidden = !this.steps.some((step) => step.thought);
    Object.assign(byId("to-final"), { hidden: !this.footage.finalThought, onclick: () => this.showFinalThought() });
    byId("final-thought").append(...thoughtParts(this.footage.finalThought ?? ""));
    const offerComparing = () => (byId("compare").disabled = !byId("other").value);
    byId("other").onchange = offerComparing;
    // After Back, the browser puts the choice back without a change event, before or after the steps are unpacked.
    addEventListener("pageshow", () => setTimeout(offerComparing));
    offerComparing();
    byId("compare").onclick = () => this.compareWith(byId("other").value);
    if (this.boards) {
      const isAnimated = this.steps.some((_, at) => this.footage.gridsAt(at).grids.length > 1);
      byId("grid").parentElement.hidden = byId("show-grids").parentElement.hidden = !isAnimated;
      byId("show-changes").onchange = () => this.showGrid(this.grid);
      byId("grid").oninput = (event) => this.pauseAtGrid(event.target.value - 1);
      byId("animate").onclick = () => {
        this.pauseAtGrid(0);
        this.animate(() => {});
      };
    }
    listenForKeys({
      " ": () => (this.isPlaying ? this.pause() : this.play()),
      ArrowLeft: (stride) => this.pauseAt(this.current - stride),
      ArrowRight: (stride) => this.pauseAt(this.current + stride),
      Home: () => this.pauseAt(0),
      End: () => this.pauseAt(this.footage.end),
      ",": () => this.pauseAtGrid(this.grid - 1),
      ".": () => this.pauseAtGrid(this.grid + 1),
      p: () => this.toThought(-1),
      n: () => this.toThought(1),
      i: () => this.timeline.walk("idle", 1),
      I: () => this.timeline.walk("idle", -1),
      r: () => this.timeline.walk("repeated", 1),
      R: () => this.timeline.walk("repeated", -1),
      s: () => this.run.stalled && byId("stalled").click(),
      "/": () => byId("find").select(),
      f: () => this.footage.finalThought && this.showFinalThought(),
    });
    addEventListener("click", (event) => this.onClick(event));
    this.search.listen();
    addEventListener("hashchange", () => this.follow());
    addEventListener("pagehide", () => this.setPlaying(false));
  }
}

function describeRun(run) {
  byId("pass").textContent = `, ${passOf(run)}`;
  document.title = document.title.replace(/ · [^·]*$/, (end) => `, ${passOf(run)}${end}`);
  const others = watchableRuns();
  byId("other").append(...runChoices(others));
  byId("other").querySelector(`[value="${run.id}"]`).disabled = true;
  byId("other").hidden = byId("compare").hidden = others.length < 2;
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
      textContent: stopText(run),
    });
  }
  byId("restoring")?.append(...restoringAdvice([run.id], byId("viewer").dataset.failure));

  const rows = levelsOf(run).map(({ level, actions, score, lost, idle, repeated, abandoned }) => {
    const name = actions || level === run.stalled ? element("a", { href: `#level=${level}` }, `Level ${level}`) : `Level ${level}`;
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

// How the recording falls short of the run's count of actions, or exceeds it.
function shortfallText(run, steps) {
  const recorded = steps.at(-1).actions;
  const missing = run.actions - recorded;
  if (run.actions === null || !missing) return "";
  if (missing < 0) return ` by its card, and ${shown(recorded)} in the recording`;
  const byLevel = Map.groupBy(steps.filter((step) => step.is_counted), (step) => step.level);
  const isShort = ([level, own]) => level < steps.at(-1).level && own.length < levelIn(run, level).actions;
  const isAtEnd = !steps.some((step) => step.follows_gap) && ![...byLevel].some(isShort);
  const which = isAtEnd ? `the last${missing > 1 ? ` ${shown(missing)}` : ""}` : shown(missing);
  return `, of which ${which} ${missing > 1 ? "are" : "is"} missing from the recording`;
}

async function start() {
  const packed = { steps: byId("packed-steps").textContent, boards: byId("packed-boards")?.textContent };
  // A page on disk may not fetch, so `pair.js` gets a run by opening its viewer in a frame. No other site may.
  if (location.hash === "#packed") return parent.postMessage(packed, location.protocol === "file:" ? "*" : "/");
  const run = game.runs.find((each) => each.is_recorded && each.id === byId("viewer").dataset.run);
  describeRun(run);
  const viewer = new Viewer(await Footage.unpack(packed), run);
  if (!byId("viewer").dataset.isCut) byId("by-card").textContent = shortfallText(run, viewer.steps);
  viewer.listen();
  viewer.follow();
  document.body.dataset.ready = "true";
}

start();
