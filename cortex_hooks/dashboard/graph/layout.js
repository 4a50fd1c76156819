// A force layout that can be left off at any moment, so that a frame never waits for it.

import { Quadtree } from "./quadtree.js";

const REPULSION = 110, LENGTH = 26, GRAVITY = 0.06;
const BETWEEN_GROUPS = 0.14; // of a link's pull, so that groups stand apart
const FRICTION = 0.6, FASTEST = 60, COOLING = 0.975, COLD = 0.01, SLICE = 500;

export class Layout {
  #tree = new Quadtree();
  #step = null;

  /** `heat` is 1 to lay out from nothing, and less to adjust. `shape` is width over height. */
  constructor(model, heat, shape) {
    this.shape = Math.min(Math.max(shape, 0.6), 1.8);
    this.model = model;
    this.heat = model.nodes.length ? heat : 0;
  }

  get isSettled() {
    return this.heat < COLD;
  }

  warm(heat) {
    this.heat = Math.max(this.heat, heat);
  }

  /** Work for about `ms`, and for no more than `steps` steps. */
  advance(ms, steps) {
    const until = performance.now() + ms;
    while (!this.isSettled && steps > 0 && performance.now() < until) {
      this.#step ??= this.#slices();
      if (this.#step.next().done) (this.#step = null), steps--;
    }
  }

  *#slices() {
    const { nodes, edges } = this.model;
    this.#tree.rebuild(nodes);
    for (let start = 0; start < nodes.length; start += SLICE) {
      yield;
      const end = Math.min(start + SLICE, nodes.length);
      for (let n = start; n < end; n++) this.#tree.repel(nodes[n], REPULSION * this.heat);
    }
    yield;
    for (const [a, b] of edges) pull(a, b, this.heat);
    for (const node of nodes) move(node, this.heat, this.shape);
    this.heat *= COOLING;
  }
}

/** The end with fewer links gives way more, so that hubs are not torn about. */
function pull(a, b, heat) {
  const dx = b.x - a.x, dy = b.y - a.y, distance = Math.sqrt(dx * dx + dy * dy) || 1;
  const stiffness = (a.group === b.group ? 1 : BETWEEN_GROUPS)
    / Math.min(a.near.length, b.near.length);
  const force = (heat * stiffness * (distance - LENGTH - a.radius - b.radius)) / distance;
  const share = b.near.length / (a.near.length + b.near.length);
  a.vx += dx * force * share;
  a.vy += dy * force * share;
  b.vx -= dx * force * (1 - share);
  b.vy -= dy * force * (1 - share);
}

function move(node, heat, shape) {
  const limit = (speed) => (node.isHeld ? 0 : Math.max(-FASTEST, Math.min(FASTEST, speed)));
  const gravity = GRAVITY * heat * (node.isIsland ? 1.3 : 1);
  node.x += node.vx = limit((node.vx - node.x * gravity) * FRICTION);
  node.y += node.vy = limit((node.vy - node.y * gravity * shape) * FRICTION);
}
