// The canvas and what is on it. It draws only while something changes.

import { on } from "../core/events.js";
import { stillness } from "../core/theme.js";
import { Camera } from "./camera.js";
import { Layout } from "./layout.js";
import { Painter } from "./paint.js";

const LAYOUT_MS = 5, STEPS_A_FRAME = 4, FLASH_MS = 6000, MOST_FLASHES = 50, REST_MS = 150;

export class Stage {
  camera = new Camera();
  model = null;
  focus = null; // under the pointer, or reached by keyboard
  selected = null; // open in the side panel
  matches = null;
  flashes = new Map();
  /** The camera keeps to this until the reader moves it: "all", a node's id, or nothing. */
  following = "all";
  #frame = 0;
  #drawnAt = 0;
  #movedAt = -Infinity;

  /** `onframe` is called after each one. */
  constructor(canvas, signal, onframe) {
    Object.assign(this, { canvas, signal, onframe, painter: new Painter(canvas) });
    const observer = new ResizeObserver(() => this.#resize());
    observer.observe(canvas);
    signal.addEventListener("abort", () => observer.disconnect());
    on("theme", () => (this.painter.forgetColours(), this.redraw()), signal);
  }

  /** Returns the notes that are new. */
  show(model, heat) {
    const before = this.model, twin = (node) => model.byId.get(node?.id) ?? null;
    const fresh = before ? model.nodes.filter((n) => !n.isGhost && !before.byId.has(n.id)) : [];
    const flashes = [...this.flashes].map(([node, since]) => [twin(node), since]);
    flashes.push(...fresh.slice(0, MOST_FLASHES).map((node) => [node, performance.now()]));
    this.flashes = new Map(flashes.filter(([node]) => node));
    Object.assign(this, { model, focus: twin(this.focus), selected: twin(this.selected) });
    const shape = heat < 1 ? this.layout.shape : this.camera.width / this.camera.height;
    this.layout = new Layout(model, Math.max(heat, this.layout?.heat ?? 0), shape);
    this.redraw();
    return fresh;
  }

  follow(what) {
    this.following = what;
    this.redraw();
  }

  /** The reader has moved the camera. */
  moved() {
    this.#movedAt = performance.now();
    this.follow(null);
  }

  nodeAt(x, y) {
    let found = null, nearest = 5; // pixels of grace
    for (const node of this.model?.nodes ?? []) {
      const gap = Math.hypot(node.sx - x, node.sy - y) - node.sr;
      if (gap < nearest) [found, nearest] = [node, gap];
    }
    return found;
  }

  redraw() {
    this.canvas.ariaBusy = "true";
    this.#frame ||= requestAnimationFrame((now) => this.#draw(now));
  }

  #resize() {
    const { canvas, camera } = this;
    if (!canvas.clientWidth || !canvas.clientHeight) return;
    Object.assign(camera, { width: canvas.clientWidth, height: canvas.clientHeight });
    canvas.width = Math.round(camera.width * devicePixelRatio);
    canvas.height = Math.round(camera.height * devicePixelRatio);
    this.#draw(performance.now()); // resizing has blanked it
  }

  #draw(now) {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    const { model, layout, camera } = this, isStill = stillness.matches;
    if (this.signal.aborted) return;
    if (!model) return void this.painter.paint({ ...this, model: { ranked: [], edges: [] } }, now);
    layout.advance(isStill ? 2 * LAYOUT_MS : LAYOUT_MS, isStill ? Infinity : STEPS_A_FRAME);
    // With reduced motion, the graph is shown once it has come to rest.
    if (isStill && !layout.isSettled) return void this.redraw();
    const followed = model.byId.get(this.following);
    if (followed) camera.lookAt(followed, Math.max(camera.zoom, 1.3));
    else if (this.following === "all") camera.fit(model.nodes);
    camera.advance(isStill || !this.#drawnAt ? Infinity : Math.min(now - this.#drawnAt, 50));
    this.#drawnAt = now;
    for (const [node, since] of this.flashes) if (now - since > FLASH_MS) this.flashes.delete(node);
    const focus = this.focus ?? (this.matches ? null : this.selected);
    const lit = this.focus ? new Set([focus, ...focus.near]) : this.matches;
    const isMoving = !layout.isSettled || camera.isMoving || now - this.#movedAt < REST_MS;
    const isBusy = isMoving || this.flashes.size > 0;
    this.painter.paint({ ...this, focus, lit, isMoving: isBusy, isStill }, now);
    this.onframe();
    if (isBusy) this.redraw();
    this.canvas.ariaBusy = isMoving;
  }
}
