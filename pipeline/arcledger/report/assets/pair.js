// Two runs of a game, side by side. The address has `game`, `a` and `b`, and may have `level` and `step`.
// `a` and `b` are ids of runs, or names of agents. `step` counts from the start of `level`, if that is given.
// `asked` is a later level that the reader asked for, and that one of the runs never reached.
"use strict";

const PLAY_MS = 250;
const GRACE_MS = 1000;
const PATIENCE_MS = 15000;
const footages = new Map();
const narrow = matchMedia("(max-width: 600px)");

// Gives null if the viewer's file is missing. A viewer answers before it has finished loading.
function footageOf(id) {
  const load = (resolve) => {
    const giveUpAfter = (delay) => setTimeout(() => resolve(null), delay);
    const frame = element("iframe", { hidden: true, src: `runs/${id}.html#packed`, onload: () => giveUpAfter(GRACE_MS) });
    addEventListener("message", function take({ source, data }) {
      if (source !== frame.contentWindow) return;
      removeEventListener("message", take);
      frame.remove();
      resolve(Footage.unpack(data));
    });
    giveUpAfter(PATIENCE_MS);
    document.body.append(frame);
  };
  return footages.get(id) ?? footages.set(id, new Promise(load)).get(id);
}

class Side {
  constructor(name) {
    Object.assign(this, { name, box: byId(`side-${name}`), reading: byId(`thought-${name}`) });
    this.part = (selector) => this.box.querySelector(selector);
  }

  take(run, footage, other) {
    Object.assign(this, { run, footage, final: footage?.finalThought && { text: footage.finalThought } });
    const label = `${shortName(playerOf(run))}, ${passOf(run)}`;
    const own = isWatchable(run) ? [] : [element("option", { value: run.id }, label)];
    this.part(".choice").replaceChildren(...own, ...runChoices(watchableRuns()));
    this.part(".choice").value = run.id;
    if (!narrow.matches) return;
    // A phone has room for a dozen letters, so they are those that tell the two runs apart.
    const [name, otherName] = [run, other].map(playerOf);
    const parts = name === otherName ? [passOf(run), shortName(name)] : [nameBeside(name, otherName), passOf(run)];
    const [chosen] = this.part(".choice").selectedOptions;
    chosen.textContent = chosen.textContent.replace(label, () => parts.join(", "));
  }

  // The index of each step from the start of the level. The first is the one that left the board at that start.
  lineUp(level) {
    const steps = this.footage?.steps ?? [];
    const numbered = [...steps.keys()].filter((at) => steps[at].number !== null);
    const all = steps[0]?.number === 0 ? numbered : [undefined, ...numbered];
    const start = level > 1 ? all.findIndex((at) => steps[at]?.levels_completed >= level - 1) : 0;
    this.all = this.footage ? all : [];
    this.indices = start < 0 ? [] : this.all.slice(start);
    this.isBehind = Boolean(this.footage) && start < 0;
  }

  stepAt(place) {
    return this.footage?.steps[this.indices[place]];
  }

  show(place, level, asked) {
    const last = this.indices.length - 1;
    // A run that never reached the level stays on its last board.
    const index = this.isBehind ? this.all.at(-1) : this.indices[Math.min(place, last)];
    const step = this.footage?.steps[index];
    const isActing = step && place > 0 && place <= last;
    const href = step && `runs/${this.run.id}.html#step=${step.number}`;
    Object.assign(this.part(".step"), { textContent: step ? `Step ${step.number}` : "" }, href && { href });
    this.part(".action").textContent = !step ? "" : isActing ? actionText(step) : place || this.isBehind ? "Ended" : "Start";
    const kind = isActing ? step.kind : "";
    const note = ["", "change", "unknown"].includes(kind) ? "" : KIND_TEXTS[kind];
    Object.assign(this.part(".effect"), { className: `effect ${kind}`, textContent: note });
    let onLevel = null;
    if (step) {
      const { grids, usual } = this.footage.gridsAt(index);
      const grid = isActing && !byId("after").checked ? usual : grids.length - 1;
      this.footage.draw(this.part(".screen"), index, grid, isActing);
      onLevel = isActing && !grids.length ? step.level : this.footage.levelAt(index, grid);
    } else {
      Object.assign(this.part(".no-frame"), { hidden: false }).replaceChildren(...this.absence());
    }
    const result = (each) =>
      outcomeAt(this.run, each) === "Not reached" ? "not reached" : `scored ${levelIn(this.run, each).score ?? "–"}`;
    this.part(".on-level").textContent = [...new Set([onLevel, asked || level])]
      .filter(Boolean)
      .map((each) => `${each === onLevel ? "On level" : "Level"} ${each}: ${result(each)}`)
      .join(" · ");

    // At the start, the thought is the one that it had while looking at this board.
    const next = place <= last && this.stepAt(Math.max(place, 1));
    const lastThought = this.isBehind && !this.final && step;
    const when = !this.footage ? "" : lastThought ? ", at its last action" : !next ? ", after its last action" : place ? "" : ", before its next action";
    this.reading.firstChild.textContent = `${this.name.toUpperCase()}: ${shortName(playerOf(this.run))}${when}`;
    const said = next || lastThought || { thought: this.final || null, reasoning: null };
    const absent = next || lastThought ? missingThought(this.run) : this.footage ? "The play has ended." : "";
    drawThought(this.reading.lastChild, said, absent);
  }

  absence() {
    if (!this.run.is_recorded) return ["This play has no recording."];
    if (!isWatchable(this.run)) return ["The report had no room for this play. This opens it:", commandFor([this.run.id])];
    if (!this.footage) return [`This copy of the report lacks runs/${this.run.id}.html. Copy its whole folder.`];
    return ["The recording lacks its opening board."];
  }
}

// The first place at which two lists of steps send different actions, and where in the game that is.
function partingOf(one, other) {
  const sent = (step) => (step ? sentText(step) : null);
  const longer = one.length < other.length ? other : one;
  const place = longer.findIndex((_, at) => at > 0 && sent(one[at]) !== sent(other[at]));
  if (place < 0) return {};
  const steps = one[place] ? one : other;
  const { level } = steps[place];
  const action = steps.slice(1, place + 1).filter((step) => step.level === level).length;
  return { place, where: level ? `action ${action} of level ${level}` : `step ${place}` };
}

class Pair {
  constructor() {
    Object.assign(this, { sides: [new Side("a"), new Side("b")], place: 0, timer: null, addressTimer: null, turn: 0 });
  }

  async follow() {
    const [state, turn] = [addressed(), ++this.turn];
    this.hold();
    const names = this.sides.map(({ name }) => state.get(name));
    let [level, asked] = ["level", "asked"].map((name) => parseInt(state.get(name)) || 0);
    const runs = chooseRuns(names, level);
    const lacking = runs.indexOf(undefined);
    if (lacking >= 0 && names[lacking]) byId("nothing").textContent = `This report has no play of ${names[lacking]} on ${game.id}.`;
    byId("nothing").hidden = lacking < 0;
    byId("pair").hidden = lacking >= 0;
    if (lacking >= 0) return (document.body.dataset.ready = "true");
    // A level that an agent's run never reached has nothing to watch. It was lost where that run stalled.
    const stalled = Math.min(...runs.map((run, at) => (run.id === names[at] ? Infinity : (run.stalled ?? Infinity))));
    if (stalled < level) [level, asked] = [stalled, level];
    const footage = await Promise.all(runs.map((run) => (isWatchable(run) ? footageOf(run.id) : null)));
    if (turn !== this.turn) return; // The reader has chosen again.
    Object.assign(this, { level, asked, isLoading: false });
    this.sides.forEach((side, at) => side.take(runs[at], footage[at], runs[1 - at]));
    for (const side of this.sides) side.lineUp(this.level);
    this.describeGaps();
    const levels = Math.min(
      game.baseline?.length ?? Infinity,
      Math.max(this.level, ...runs.map((run) => (run.completed ?? 0) + 1)),
    );
    const starts = Array.from({ length: levels - 1 }, (_, at) =>
      element("option", { value: at + 2 }, `From level ${at + 2}`),
    );
    byId("from").replaceChildren(element("option", { value: "" }, "From the start"), ...starts);
    byId("from").value = this.level > 1 ? this.level : "";
    // One place more than the longer run has, for what it thought after its last action.
    this.end = Math.max(0, ...this.sides.map((side) => side.indices.length - !side.footage?.finalThought));
    byId("scrub").max = this.end;
    this.describeParting();
    this.pauseAt(parseInt(state.get("step")) || 0);
    document.title = `${runs.map(playerOf).join(" and ")} on ${game.id ?? "an unknown game"} · arcledger`;
    document.body.dataset.ready = "true";
  }

  // Until the chosen runs are there, nothing may move on or rewrite the address.
  hold() {
    clearInterval(this.timer);
    clearTimeout(this.addressTimer);
    Object.assign(this, { timer: null, addressTimer: null, isLoading: true });
  }

  describeGaps() {
    const weaker = this.asked && this.sides.find(({ run }) => run.stalled === this.level);
    const how = ({ run }) => (run.stop === "interrupted" ? "was interrupted" : "stalled");
    byId("detour").textContent = weaker
      ? `${weaker.name.toUpperCase()} never reached level ${this.asked}, so this opens on level ${this.level}, where it ${how(weaker)}. `
      : "";
    for (const side of this.sides.filter(({ isBehind }) => isBehind)) {
      const level = (side.footage.steps.findLast((step) => step.levels_completed !== null)?.levels_completed ?? 0) + 1;
      const onclick = () => this.change({ level, asked: this.level, step: 0 });
      // A card can count levels that the recording lost.
      const fate =
        side.run.completed >= level
          ? `'s recording ends on level ${level}. `
          : ` never reached level ${this.level}. It ${how(side)} on level ${level}, and its last board is shown. `;
      const button = element("button", { className: "plain", onclick }, `Line them up at level ${level}`);
      byId("detour").append(side.name.toUpperCase() + fate, button, " ");
    }
    const bare = this.sides.filter(({ footage }) => footage && !footage.boards);
    const ids = this.sides.filter(({ run }) => run.is_recorded).map(({ run }) => run.id);
    const lead = `${bare.map(({ name }) => name.toUpperCase()).join(" and ")} ${bare.length > 1 ? "have" : "has"} no frames.`;
    const hasClicks = this.sides.some(({ footage }) => footage?.boards && footage.steps.some((step) => step.x !== null));
    byId("after").parentElement.hidden = !hasClicks;
    byId("restoring").hidden = !bare.length;
    byId("restoring").replaceChildren(element("p", {}, element("strong", {}, lead)), ...restoringAdvice([...new Set(ids)]));
  }

  describeParting() {
    const partingIn = (list) => partingOf(...this.sides.map((side) => side[list].map((at) => side.footage.steps[at])));
    const canPart = this.sides.every((side) => side.indices.length);
    const [first, here] = [this.sides.every((side) => side.footage) && partingIn("all"), canPart && partingIn("indices")];
    this.parting = here.place;
    byId("part").disabled = this.parting === undefined;
    // Lined up at a later level, they may have parted before it.
    const isEarlier = canPart && this.sides.some((side) => first.place <= side.all.length - side.indices.length);
    const since = here.where ? `they part at ${here.where}` : "their actions are the same";
    byId("parting").textContent = [
      first && (first.where ? `They first part at ${first.where}.` : "Their actions are the same."),
      isEarlier && `From level ${this.level} on, ${since}.`,
    ]
      .filter(Boolean)
      .join(" ");
  }

  show(place) {
    if (this.isLoading) return;
    this.place = Math.max(0, Math.min(this.end, place));
    byId("scrub").value = this.place;
    for (const side of this.sides) side.show(this.place, this.level, this.asked);
    // Browsers limit how often the address may change.
    this.addressTimer ??= setTimeout(() => this.writeAddress(), PLAY_MS);
  }

  writeAddress(changes = {}) {
    clearTimeout(this.addressTimer);
    this.addressTimer = null;
    const [{ level, asked }, [a, b]] = [this, this.sides.map((side) => side.run?.id)];
    const shownNow = { a, b, level: level || null, asked: asked || null, step: this.place };
    setAddress({ ...(!this.isLoading && shownNow), ...changes });
  }

  change(changes) {
    this.pauseAt(this.place);
    this.writeAddress(changes);
    this.follow();
  }

  pauseAt(place) {
    clearInterval(this.timer);
    this.timer = null;
    byId("play").textContent = "Play";
    this.show(place);
  }

  toggle() {
    if (this.timer) return this.pauseAt(this.place);
    if (this.place === this.end) this.show(0);
    byId("play").textContent = "Pause";
    this.timer = setInterval(
      () => (this.place < this.end ? this.show(this.place + 1) : this.pauseAt(this.end)),
      PLAY_MS,
    );
  }

  listen() {
    const toParting = () => this.parting && this.pauseAt(this.parting);
    byId("previous").onclick = () => this.pauseAt(this.place - 1);
    byId("next").onclick = () => this.pauseAt(this.place + 1);
    byId("play").onclick = () => this.toggle();
    const showClicks = (isAfter) => {
      byId("after").checked = isAfter;
      this.show(this.place);
    };
    byId("after").onchange = ({ target }) => showClicks(target.checked);
    byId("part").onclick = toParting;
    byId("scrub").oninput = (event) => this.pauseAt(Number(event.target.value));
    byId("from").onchange = (event) => this.change({ level: event.target.value, asked: null, step: 0 });
    for (const side of this.sides)
      side.part(".choice").onchange = (event) => this.change({ [side.name]: event.target.value });
    addEventListener("click", (event) => event.target.closest("a[href]") && this.addressTimer && this.writeAddress());
    listenForKeys({
      " ": () => this.toggle(),
      ArrowLeft: (stride) => this.pauseAt(this.place - stride),
      ArrowRight: (stride) => this.pauseAt(this.place + stride),
      Home: () => this.pauseAt(0),
      End: () => this.pauseAt(Infinity),
      ",": () => showClicks(false),
      ".": () => showClicks(true),
      d: toParting,
    });
  }
}

function start() {
  const [file, pair] = [addressed().get("game") ?? "", new Pair()];
  const giveUp = () => {
    byId("nothing").hidden = false;
    document.body.dataset.ready = "true";
  };
  const onload = () => {
    Object.assign(byId("game"), { href: `${game.file}.html`, textContent: game.id ?? "an unknown game" });
    pair.listen();
    pair.follow();
  };
  // A page can hold one game's script only.
  addEventListener("hashchange", () => (addressed().get("game") === file ? pair.follow() : location.reload()));
  if (!/^[\w-]+$/.test(file)) return giveUp();
  document.head.append(element("script", { src: `games/${file}.js`, onload, onerror: giveUp }));
}

start();
