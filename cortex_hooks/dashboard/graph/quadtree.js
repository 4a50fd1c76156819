// Barnes-Hut: from far enough away, the bodies in a cell push as one.

const OPENING = 1.0; // a cell counts as one body from this many of its widths away, squared
const SMALLEST = 0.01, SOFTENING = 30;
const [X, Y, MASS, REACH, NEXT] = [0, 1, 2, 3, 4], FIELDS = 5;

/** Cells are in one array, each before its children; NEXT leads past those. */
export class Quadtree {
  #cells = new Float64Array(1024);
  #end = 0;
  #xs;
  #ys;

  rebuild(nodes) {
    if (this.#xs?.length !== nodes.length) {
      this.#xs = new Float64Array(nodes.length);
      this.#ys = new Float64Array(nodes.length);
      this.#cells = new Float64Array(2 * FIELDS * nodes.length);
    }
    let half = 1;
    nodes.forEach(({ x, y }, n) => {
      this.#xs[n] = x;
      this.#ys[n] = y;
      half = Math.max(half, Math.abs(x), Math.abs(y));
    });
    this.#end = 0;
    this.#add(0, nodes.length, 0, 0, half);
  }

  /** Add to a node's speed the push of all the others. */
  repel(node, strength) {
    const cells = this.#cells, end = this.#end, { x, y } = node;
    let pushX = 0, pushY = 0;
    for (let at = 0; at < end;) {
      const dx = x - cells[at + X], dy = y - cells[at + Y], square = dx * dx + dy * dy;
      if (square < cells[at + REACH]) {
        at += FIELDS;
        continue;
      }
      const push = cells[at + MASS] / (square + SOFTENING);
      pushX += dx * push;
      pushY += dy * push;
      at = cells[at + NEXT] | 0;
    }
    node.vx += pushX * strength;
    node.vy += pushY * strength;
  }

  #add(from, to, x, y, half) {
    if (from === to) return;
    const isLeaf = to - from === 1 || half < SMALLEST;
    let quarters = [];
    if (!isLeaf) {
      const middle = this.#split(this.#ys, from, to, y);
      const cuts = [
        from, this.#split(this.#xs, from, middle, x),
        middle, this.#split(this.#xs, middle, to, x), to,
      ];
      const q = half / 2;
      quarters = [0, 1, 2, 3].filter((n) => cuts[n] < cuts[n + 1])
        .map((n) => [cuts[n], cuts[n + 1], x + (n & 1 ? q : -q), y + (n & 2 ? q : -q), q]);
      // A cell with one child is that child, so there are fewer cells than twice the bodies.
      if (quarters.length === 1) return void this.#add(...quarters[0]);
    }
    const cells = this.#cells, at = this.#end;
    this.#end += FIELDS;
    let sumX = 0, sumY = 0;
    for (let n = from; n < to; n++) (sumX += this.#xs[n]), (sumY += this.#ys[n]);
    cells[at + X] = sumX / (to - from);
    cells[at + Y] = sumY / (to - from);
    cells[at + MASS] = to - from;
    cells[at + REACH] = isLeaf ? 0 : 4 * half * half * OPENING;
    for (const quarter of quarters) this.#add(...quarter);
    cells[at + NEXT] = this.#end;
  }

  /** Put the bodies that lie below `limit` on this axis first, and say where the others start. */
  #split(axis, from, to, limit) {
    const xs = this.#xs, ys = this.#ys;
    for (let n = from; n < to; n++) {
      if (axis[n] >= limit) continue;
      const x = xs[n], y = ys[n];
      xs[n] = xs[from];
      ys[n] = ys[from];
      xs[from] = x;
      ys[from++] = y;
    }
    return from;
  }
}
