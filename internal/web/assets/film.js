// A run at any one of its events. The server's machine has said what each event changed;
// this only lays those changes over one another, and knows no rule of how a run proceeds.

const keyOf = (path = "", stage) => `${path}/${stage}`;
const underWay = ["running", "waiting"];

export class Film {
  constructor({ head, moments, graphs }) {
    Object.assign(this, { head, moments, graphs });
    this.#rewind();
    this.seek(moments.length);
  }

  /** The last event that has been laid on. */
  get moment() { return this.moments[this.position - 1]; }
  get atEnd() { return this.position === this.moments.length; }
  get ended() { return ["succeeded", "failed", "cancelled"].includes(this.head.status); }
  get live() { return this.atEnd && this.head.status === "running"; }
  get began() { return this.moments[0].time; }
  /** The time that is shown. */
  get now() { return this.live ? Math.max(Date.now(), this.moment.time) : this.moment.time; }
  /** The same, on a clock that stands still while no process drives the run. */
  get elapsed() { return this.moment.elapsed + this.now - this.moment.time; }

  /** Takes an update, and moves with it unless the past is being shown. */
  extend({ head, moments }) {
    const following = this.atEnd;
    this.head = head;
    for (const moment of moments) this.moments.push(moment);
    if (following) this.seek(this.moments.length);
  }

  seek(position) {
    position = Math.max(1, Math.min(position, this.moments.length));
    if (position < this.position) this.#rewind();
    while (this.position < position) this.#lay(this.moments[this.position++]);
  }

  stage(path, name) { return this.stages.get(keyOf(path, name)) ?? { status: "pending" }; }
  stepsOf(path, name) { return this.byStage.get(keyOf(path, name)) ?? []; }
  graphAt(path) { return this.graphs[path ? this.steps.get(path).calls : 0]; }

  /** The step that says most of a stage: the last of this visit to share its status, or else the latest. */
  keyStep(path, name) {
    const steps = this.stepsOf(path, name), { status, visits } = this.stage(path, name);
    return steps.findLast((step) => step.visit === visits && step.status === status) ?? steps.at(-1);
  }

  /** What a stage or step shows: nothing runs in a run whose process has died. */
  statusOf({ status }) {
    return status === "running" && this.atEnd && this.head.status === "interrupted" ? "interrupted" : status;
  }

  /** How long a step has taken so far. */
  took(step) { return (underWay.includes(step.status) ? this.now : step.changed) - step.began; }

  /** When a step began and ended, on the clock of elapsed. */
  span(step) { return [step.from, underWay.includes(step.status) ? this.elapsed : step.to]; }

  #rewind() {
    Object.assign(this, { position: 0, usage: null, stages: new Map(), steps: new Map(), byStage: new Map(), order: [] });
  }

  #lay({ time, elapsed, usage, stages = [], steps = [] }) {
    this.usage = usage ?? this.usage;
    for (const state of stages) this.stages.set(keyOf(state.path, state.stage), state);
    for (const state of steps) {
      const step = this.steps.get(state.at) ?? this.#begin(state, { began: time, from: elapsed });
      Object.assign(step, { reason: undefined, changed: time, to: elapsed }, state);
    }
  }

  #begin({ at, path, stage }, step) {
    const key = keyOf(path, stage);
    if (!this.byStage.has(key)) this.byStage.set(key, []);
    this.byStage.get(key).push(step);
    this.steps.set(at, step);
    this.order.push(step);
    return step;
  }
}

/** Names a step's visit, as diff and fork take it. */
export const visitOf = ({ path, stage, visit }) => `${path ? `${path}/` : ""}${stage}@${visit}`;
