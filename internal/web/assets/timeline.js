// Every step as a bar against time. Only the rows in view are on the page.
import { h, onView, redraw } from "./dom.js";
import { cost, duration, mark } from "./format.js";

const ROW = 24;

export function timelineView(film, view) {
  const rows = h("div.rows"), element = h("div.timeline", { role: "group", "aria-label": "Timeline" }, rows);
  let tallest = 0;

  function describe(step, index) {
    const whole = Math.max(1, film.elapsed, film.moments.at(-1).elapsed), [from, to] = film.span(step);
    const percent = (ms) => `${((100 * ms) / whole).toFixed(2)}%`;
    return {
      index, at: step.at, name: step.name, status: film.statusOf(step), chosen: step.at === view.step?.at,
      bar: { left: percent(from), width: percent(to - from) },
      took: [step.usage?.costUsd && cost(step.usage), step.status === "waiting" ? step.reason : duration(film.took(step))].filter(Boolean).join(" · "),
    };
  }

  // A row may be redrawn between a press and its release, which would lose the click.
  const choose = (at) => () => view.select(film.steps.get(at));
  const row = ({ index, at, name, status, chosen, bar, took }) =>
    h("button.row", { style: { top: `${index * ROW}px`, height: `${ROW}px` }, "data-key": at, "aria-pressed": `${chosen}`, onmousedown: choose(at), onclick: choose(at) },
      h("span.label", {}, mark(status), at, h("span.dim", {}, name)),
      h("span.track", {}, h("i", { "data-status": status, style: bar })),
      h("span.dim.took", {}, took));

  function draw() {
    const height = film.order.length * ROW, atBottom = element.scrollTop + element.clientHeight >= tallest - ROW;
    rows.style.height = `${height}px`;
    if (height !== tallest && atBottom) element.scrollTop = height;
    tallest = height;
    const first = Math.max(0, Math.floor(element.scrollTop / ROW) - 4);
    const shown = film.order.slice(first, first + Math.ceil(element.clientHeight / ROW) + 8).map((step, i) => describe(step, first + i));
    redraw(rows, shown, () => shown.map(row));
  }

  onView(element, draw);
  return { element, draw };
}
