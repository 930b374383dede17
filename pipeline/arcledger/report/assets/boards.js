// A run's grids: unpacking them, as `packed_boards.py` describes, and drawing them.
"use strict";

const SIDE = 64;
const CELLS = SIDE * SIDE;
const GRIDS_BETWEEN_COPIES = 64;
const CLICK_COLOUR = "#00f0ff"; // No cell has it.

class Boards {
  constructor(buffer) {
    let offset = 0;
    const take = (Type, length) => {
      const array = new Type(buffer, offset, length);
      offset += array.byteLength;
      return array;
    };
    const [frames, grids, changes] = take(Uint32Array, 3);
    const [lines, lengths] = [take(Uint32Array, frames), take(Uint32Array, frames)];
    this.counts = take(Uint16Array, grids);
    this.distances = take(Uint16Array, changes);
    this.values = take(Uint8Array, changes);

    this.frames = new Map();
    let first = 0;
    lines.forEach((line, at) => {
      this.frames.set(line, { first, length: lengths[at], last: first + lengths[at] - 1 });
      first += lengths[at];
    });
    // A copy of the board now and then lets any grid be rebuilt at once, without holding them all.
    this.copies = [];
    const cursor = { cells: new Uint8Array(CELLS), change: 0 };
    for (let grid = 0; grid < grids; grid++) {
      if (grid % GRIDS_BETWEEN_COPIES === 0) this.copies.push(structuredClone(cursor));
      this.apply(grid, cursor);
    }
  }

  apply(grid, cursor) {
    for (let left = this.counts[grid], place = 0; left > 0; left--, cursor.change++) {
      place += this.distances[cursor.change];
      cursor.cells[place] = this.values[cursor.change];
    }
  }

  grid(wanted) {
    const copy = Math.floor(wanted / GRIDS_BETWEEN_COPIES);
    const cursor = structuredClone(this.copies[copy]);
    for (let grid = copy * GRIDS_BETWEEN_COPIES; grid <= wanted; grid++) this.apply(grid, cursor);
    return cursor.cells;
  }
}

const cellColours = site.palette.map((hex) => [...[1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16)), 255]);

function drawBoard(canvas, cells) {
  const image = new ImageData(SIDE, SIDE);
  cells?.forEach((cell, at) => image.data.set(cellColours[cell], at * 4));
  canvas.getContext("2d").putImageData(image, 0, 0);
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

// Black beneath a bright line shows over every colour of the palette.
function stroke(context, path, colour, width) {
  for (const pen of [
    { strokeStyle: "#000", lineWidth: width + 3 },
    { strokeStyle: colour, lineWidth: width },
  ]) {
    Object.assign(context, pen).stroke(path);
  }
}

function drawOverlay(canvas, changed, click) {
  const context = canvas.getContext("2d");
  const size = canvas.width / SIDE;
  context.clearRect(0, 0, canvas.width, canvas.height);
  Object.assign(context, { lineCap: "square", lineJoin: "round" });
  stroke(context, outline(changed ?? [], size), "#fff", 2);
  if (!click) return;
  const [x, y, sight] = [(click.x + 0.5) * size, (click.y + 0.5) * size, new Path2D()];
  for (const radius of [2 * size, size / 6]) {
    sight.moveTo(x + radius, y);
    sight.arc(x, y, radius, 0, 2 * Math.PI);
  }
  for (const [right, down] of [
    [1, 0],
    [-1, 0],
    [0, 1],
    [0, -1],
  ]) {
    sight.moveTo(x + right * size * 1.2, y + down * size * 1.2);
    sight.lineTo(x + right * size * 3, y + down * size * 3);
  }
  stroke(context, sight, CLICK_COLOUR, 4);
  const [isLeft, width] = [click.x < SIDE / 2, 3.6 * size];
  Object.assign(context, {
    font: "bold 30px sans-serif",
    textBaseline: "middle",
    textAlign: isLeft ? "left" : "right",
  });
  const label = ["click", isLeft ? x + width : x - width, Math.max(18, Math.min(canvas.height - 18, y))];
  Object.assign(context, { strokeStyle: "#000", lineWidth: 7 }).strokeText(...label);
  Object.assign(context, { fillStyle: CLICK_COLOUR }).fillText(...label);
}

// A run's steps with their grids, as both viewers show them.
class Footage {
  static async unpack(packed) {
    const boards = packed.boards ? new Boards(await (await inflated(packed.boards)).arrayBuffer()) : null;
    const footage = Object.assign(new Footage(), await unpackSteps(packed.steps), { boards });
    return Object.assign(footage, { end: footage.findEnd() });
  }

  // The index of the step that the run ends on. What was sent after a win or a loss gets no board in reply.
  findEnd() {
    const isVoid = (at) =>
      !this.frameAt(at)?.length && (!this.steps[at].is_counted || this.steps[at - 1].state === "WIN");
    let end = this.steps.length - 1;
    while (this.boards && end > 0 && isVoid(end)) end--;
    return end;
  }

  frameAt(index) {
    return this.boards?.frames.get(this.steps[index].line);
  }

  // The number of the grid that the step's action was taken on, if there is one. An uncounted step changes nothing.
  gridBefore(index) {
    for (let at = index - 1; at >= 0 && !this.steps[at + 1].follows_gap; at--) {
      if (this.frameAt(at)) return this.frameAt(at).last;
      if (this.steps[at].is_counted) break;
    }
    return null;
  }

  opensLevel(index) {
    return this.steps[index].kind === "level" && this.steps[index].state !== "WIN";
  }

  // A click may move or replace the board, so the board that was clicked comes first, and is the one shown.
  gridsAt(index) {
    const { first, length } = this.frameAt(index) ?? { length: 0 };
    const own = Array.from({ length }, (_, at) => first + at);
    const isClick = length > 0 && this.steps[index].x !== null && this.gridBefore(index) !== null;
    const grids = isClick ? [this.gridBefore(index), ...own] : own;
    return { grids, isClick, usual: isClick ? 0 : Math.max(0, length - 1) };
  }

  // The level whose board that grid is.
  levelAt(index, grid) {
    const { level } = this.steps[index];
    return level && level + (this.opensLevel(index) && grid >= this.gridsAt(index).grids.length - 1);
  }

  // Draws one of the step's grids, and returns the number of cells that the step has changed in it.
  draw(screen, index, grid, isOutlined = true) {
    const [step, { grids, isClick }, previous] = [this.steps[index], this.gridsAt(index), this.gridBefore(index)];
    const cells = grids.length ? this.boards.grid(grids[grid]) : null;
    // On the board that was clicked, the outline is of what the click will change.
    const isClicked = isClick && grid === 0;
    const outcome = isClicked ? grids.length - 1 : grid;
    const before = cells && previous !== null && this.boards.grid(previous);
    const changed = before ? this.boards.grid(grids[outcome]).map((cell, at) => cell !== before[at]) : null;
    const notice = this.boards
      ? `This step has no frame.${step.is_counted ? "" : " It was not counted."}`
      : "This recording has no frames.";
    Object.assign(screen.querySelector(".no-frame"), { hidden: Boolean(cells), textContent: notice });
    drawBoard(screen.querySelector(".board"), cells);
    // On a new level everything has changed, and outlines would only mislead.
    const isNewLevel = this.opensLevel(index) && outcome === grids.length - 1;
    drawOverlay(screen.querySelector(".overlay"), isOutlined && !isNewLevel ? changed : null, isClicked && step);
    return changed && changed.reduce((count, isChanged) => count + isChanged, 0);
  }
}
