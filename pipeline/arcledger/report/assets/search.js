// Finding a word in a run's thoughts. The final thought counts as the last step's.
"use strict";

class ThoughtSearch {
  constructor(viewer) {
    const { steps, finalThought, end } = viewer.footage;
    const thoughts = [...new Set(steps.map((step) => step.thought))].filter(Boolean);
    this.final = finalThought ? { text: finalThought, first: end } : null;
    Object.assign(this, { viewer, thoughts: this.final ? [...thoughts, this.final] : thoughts });
    Object.assign(this, { word: "", matches: [], current: -1 });
    byId("search").hidden = !this.thoughts.length;
  }

  find(word) {
    const pattern = new RegExp(word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"), "giu");
    const matchesIn = (thought) =>
      [...thought.text.matchAll(pattern)].map(({ index, 0: text }) => ({ thought, start: index, end: index + text.length }));
    Object.assign(this, { word, matches: word.trim() ? this.thoughts.flatMap(matchesIn) : [], current: -1 });
    byId("find").value = word;
  }

  isInView({ thought }) {
    const { steps, current } = this.viewer;
    return thought === this.final ? current >= thought.first : thought === steps[current].thought;
  }

  // From the match that is shown, or else from the step that is. Past either end it starts at the other.
  walk(direction) {
    const isAhead = (match) => this.isInView(match) || match.thought.first > this.viewer.current;
    const ahead = this.matches.findIndex(isAhead);
    const next = this.current >= 0 ? this.current + direction : (ahead < 0 ? 0 : ahead) - (direction < 0);
    this.goTo((next + this.matches.length) % this.matches.length);
  }

  goTo(number) {
    const match = this.matches[number];
    this.current = match ? number : -1;
    this.viewer.pauseAt(!match || this.isInView(match) ? this.viewer.current : match.thought.first);
    const mark = document.querySelector("mark.current");
    if (!mark) return;
    const [box, { top }] = [byId("reading"), mark.getBoundingClientRect()];
    box.scrollTop += top - box.getBoundingClientRect().top - box.clientHeight / 3;
    // On a narrow screen the thought is below the board.
    if (mark.getBoundingClientRect().bottom > innerHeight) byId("search").scrollIntoView();
  }

  // An address names a match by its number, by the step whose thought has it, or as `final`. Otherwise it is the first.
  follow(state) {
    this.find(state.get("find") ?? "");
    const hasPlace = ["step", "line", "level"].some((name) => state.has(name));
    const isWanted = (match) => (state.has("final") ? match.thought === this.final : !hasPlace || this.isInView(match));
    this.goTo(state.has("match") ? state.get("match") - 1 : this.matches.findIndex(isWanted));
  }

  get address() {
    const state = new URLSearchParams({ find: this.word, match: this.current + 1 });
    return this.word ? `&${state}` : "";
  }

  // Called whenever a step is shown.
  show() {
    if (this.current >= 0 && !this.isInView(this.matches[this.current])) this.current = -1;
    const count = this.matches.length;
    byId("found").textContent = !this.word.trim()
      ? ""
      : this.current < 0
        ? `${shown(count)} found`
        : `${shown(this.current + 1)} of ${shown(count)}`;
    for (const which of ["first", "previous", "next"]) byId(`${which}-match`).disabled = !count;
    this.mark(byId("thought"), this.viewer.steps[this.viewer.current].thought);
    this.mark(byId("final-thought"), this.final);
  }

  mark(box, thought) {
    for (const old of box.querySelectorAll("mark")) old.replaceWith(...old.childNodes);
    box.normalize();
    const own = this.matches.filter((match) => match.thought === thought);
    const walker = document.createTreeWalker(box, NodeFilter.SHOW_TEXT);
    const texts = [];
    for (let start = 0; own.length && walker.nextNode(); start += walker.currentNode.length)
      texts.push([walker.currentNode, start]);
    // From the end, so that marking one match moves none that is still to come.
    for (const match of own.toReversed()) {
      for (const [node, start] of texts) {
        const [from, to] = [Math.max(0, match.start - start), Math.min(node.length, match.end - start)];
        if (from >= to) continue;
        const part = node.splitText(from);
        part.splitText(to - from);
        const mark = element("mark", { className: match === this.matches[this.current] ? "current" : "" });
        part.replaceWith(mark);
        mark.append(part);
      }
    }
  }

  listen() {
    byId("find").oninput = ({ target }) => {
      this.find(target.value);
      this.walk(1);
    };
    byId("find").onkeydown = (event) => {
      if (event.key === "Enter") this.walk(event.shiftKey ? -1 : 1);
      if (event.key !== "Escape") return;
      event.preventDefault();
      event.target.blur();
    };
    byId("first-match").onclick = () => this.goTo(0);
    byId("previous-match").onclick = () => this.walk(-1);
    byId("next-match").onclick = () => this.walk(1);
  }
}
