// Which part of the graph is in view. `x` and `y` are the point at the middle of the canvas.

const FARTHEST = 0.03, NEAREST = 8, NEAREST_FIT = 2, MARGIN = 52, EASING = 90; // pixels; ms

export class Camera {
  x = 0;
  y = 0;
  zoom = 1;
  width = 1;
  height = 1;
  #goal = null;

  get isMoving() {
    return this.#goal !== null;
  }

  /** How much larger than their radius nodes are drawn. */
  get swell() {
    return this.zoom ** (this.zoom > 1 ? 0.5 : 0.75);
  }

  screenX(x) {
    return (x - this.x) * this.zoom + this.width / 2;
  }

  screenY(y) {
    return (y - this.y) * this.zoom + this.height / 2;
  }

  toWorld(x, y) {
    return {
      x: (x - this.width / 2) / this.zoom + this.x,
      y: (y - this.height / 2) / this.zoom + this.y,
    };
  }

  pan(dx, dy) {
    this.#goal = null;
    this.x -= dx / this.zoom;
    this.y -= dy / this.zoom;
  }

  /** The point of the canvas at x, y stays where it is. */
  scale(factor, x = this.width / 2, y = this.height / 2) {
    const fixed = this.toWorld(x, y);
    this.zoom = Math.min(Math.max(this.zoom * factor, FARTHEST), NEAREST);
    this.pan(x - this.screenX(fixed.x), y - this.screenY(fixed.y));
  }

  lookAt({ x, y }, zoom = this.zoom) {
    this.#goal = { x, y, zoom };
  }

  fit(nodes) {
    if (!nodes.length) return;
    let [left, right, top, bottom] = [Infinity, -Infinity, Infinity, -Infinity];
    for (const { x, y } of nodes) {
      [left, right] = [Math.min(left, x), Math.max(right, x)];
      [top, bottom] = [Math.min(top, y), Math.max(bottom, y)];
    }
    const across = this.width - 2 * Math.min(MARGIN, this.width / 16);
    const zoom = Math.min(NEAREST_FIT, across / (right - left + 1),
      (this.height - 2 * MARGIN) / (bottom - top + 1));
    this.lookAt({ x: (left + right) / 2, y: (top + bottom) / 2 }, Math.max(zoom, FARTHEST));
  }

  /** Move toward the goal, as far as `ms` allow. */
  advance(ms) {
    const goal = this.#goal, share = 1 - Math.exp(-ms / EASING);
    if (!goal) return;
    for (const key of ["x", "y", "zoom"]) this[key] += (goal[key] - this[key]) * share;
    const left = Math.hypot(goal.x - this.x, goal.y - this.y) * this.zoom;
    if (left < 0.3 && Math.abs(goal.zoom / this.zoom - 1) < 0.002) {
      Object.assign(this, goal);
      this.#goal = null;
    }
  }
}
