// A run's grids: unpacking them, as `boards.py` describes, and drawing them.
"use strict";

const SIDE = 64;
const CELLS = SIDE * SIDE;
const GRIDS_BETWEEN_COPIES = 64;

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

function drawOverlay(canvas, changed, click) {
  const context = canvas.getContext("2d");
  const size = canvas.width / SIDE;
  const path = outline(changed ?? [], size);
  if (click) {
    const [x, y] = [(click.x + 0.5) * size, (click.y + 0.5) * size];
    for (const radius of [2 * size, size / 6]) {
      path.moveTo(x + radius, y);
      path.arc(x, y, radius, 0, 2 * Math.PI);
    }
  }
  context.clearRect(0, 0, canvas.width, canvas.height);
  context.lineCap = "square";
  // White on black shows over every colour of the palette.
  for (const [colour, width] of [
    ["#000", 5],
    ["#fff", 2],
  ]) {
    Object.assign(context, { strokeStyle: colour, lineWidth: width });
    context.stroke(path);
  }
}
