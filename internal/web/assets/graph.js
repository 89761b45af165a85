// The stage graph. Only what is in view is on the page, so any size draws alike.
import { fill, h, onView, redraw, svg } from "./dom.js";
import { count, duration, mark } from "./format.js";
import { NODE, layout, pathOf } from "./layout.js";

const LEAST_ZOOM = 0.65, OVERSCAN = 300, MOST_EDGES = 300, MOST_ITEMS = 24;

/** Gives each item of a forEach the status of its latest step. */
function itemsOf(film, state, steps) {
  const items = Array(Math.min(state.items ?? 0, MOST_ITEMS)).fill("pending");
  for (const step of steps) if (step.item <= items.length) items[step.item - 1] = film.statusOf(step);
  return items;
}

function describe(film, path, stage) {
  const state = film.stage(path, stage.name), status = film.statusOf(state);
  const steps = film.stepsOf(path, stage.name).filter((step) => step.visit === state.visits);
  const end = steps.reduce((latest, step) => Math.max(latest, step.began + film.took(step)), 0);
  const ran = steps.length && status !== "pending" && status !== "skipped";
  return {
    status, items: ran ? itemsOf(film, state, steps) : [], visits: state.visits,
    does: ran && state.items ? `${count(state.items, "item")} · ${stage.does}` : stage.does,
    aside: state.reason ?? (ran && status !== "waiting" ? duration(end - steps[0].began) : status !== "pending" && status),
  };
}

const nodeBody = (name, { status, items, visits, does, aside }) => [
  mark(status),
  h("span.name", {}, h("b", {}, name), visits > 1 && h("span.tag", {}, `×${visits}`)),
  h("span.aside", {}, aside),
  h("span.does", {}, does),
  items.length && h("span.items", {}, items.map((item) => h("i", { "data-status": item }))),
];

function edgeLine(film, path, edge, labelX) {
  const { from, to, route, index, labelY } = edge;
  const taken = route ? film.stage(path, from.stage.name).taken?.[index] : film.stage(path, to.stage.name).status !== "pending";
  const kind = route?.kind ?? "after", lit = taken ? (route ? "route" : "passed") : "idle";
  return svg("g", { class: `edge ${kind} ${lit}` },
    svg("path", { d: pathOf(edge), "marker-end": `url(#${lit})` }),
    route && svg("title", {}, `${kind} on ${route.on}${route.when ? `, if ${route.when}` : ""}`),
    labelY && svg("text", { x: labelX, y: labelY }, `on ${route.on}${route.when ? ", if…" : ""}`, taken && ` · taken ${count(taken, "time")}`));
}

const arrowheads = () =>
  svg("defs", {}, ["idle", "passed", "route"].map((id) =>
    svg("marker", { id, class: `edge ${id}`, viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 7, markerHeight: 7, markerUnits: "userSpaceOnUse", orient: "auto" },
      svg("polygon", { points: "0,0 8,4 0,8" }))));

export function graphView(film, view) {
  const lines = svg("svg", { "aria-hidden": "true" }), origin = h("div.origin", {}, lines), canvas = h("div.canvas", {}, origin);
  const scroller = h("div.graph", { role: "group", "aria-label": "Stages", onkeydown }, canvas);
  const buttons = new Map();
  let graph, plan;

  function onkeydown(event) {
    const by = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key], names = [...plan.nodes.keys()];
    const next = by && names[names.indexOf(event.target.dataset.stage) + by];
    if (!next) return;
    event.preventDefault();
    view.select({ path: view.path, stage: next });
    buttons.get(next).focus();
  }

  function arrange() {
    if (graph === film.graphAt(view.path)) return;
    plan = layout((graph = film.graphAt(view.path)));
    Object.assign(canvas.style, { width: `${plan.width}px`, height: `${plan.height}px` });
    origin.style.left = `${-plan.left}px`;
    buttons.clear();
    fill(origin, lines);
    scroller.scrollTop = 0;
  }

  /** Shrinks a wide graph somewhat, and returns the part of it that is in view, in its own units. */
  function fit() {
    const zoom = (canvas.style.zoom = Math.max(LEAST_ZOOM, Math.min(1, scroller.clientWidth / plan.width)));
    const [left, top, width, height] = [scroller.scrollLeft, scroller.scrollTop, scroller.clientWidth, scroller.clientHeight].map((pixels) => pixels / zoom);
    return { zoom, left: left + plan.left, top, width, height };
  }

  function drawNode({ stage, x, y }) {
    if (!buttons.has(stage.name)) {
      const style = { left: `${x}px`, top: `${y}px`, width: `${NODE.width}px`, height: `${NODE.height}px` };
      const onclick = () => view.select({ path: view.path, stage: stage.name });
      buttons.set(stage.name, origin.appendChild(h("button.node", { style, onclick, "data-stage": stage.name, title: stage.does })));
    }
    const button = buttons.get(stage.name), shown = describe(film, view.path, stage);
    button.dataset.status = shown.status;
    button.ariaLabel = `${stage.name}, ${shown.status}`;
    button.ariaPressed = view.stage === stage.name;
    redraw(button, shown, () => nodeBody(stage.name, shown));
  }

  function draw() {
    arrange();
    const seen = fit(), [top, bottom] = [seen.top - OVERSCAN, seen.top + seen.height + OVERSCAN];
    const inView = (node) => top < node.y && node.y < bottom;
    for (const [name, button] of buttons) {
      if (inView(plan.nodes.get(name))) continue;
      button.remove();
      buttons.delete(name);
    }
    for (const node of plan.nodes.values()) if (inView(node)) drawNode(node);
    const edges = plan.edges.filter(({ from, to }) => Math.max(from.y, to.y) > top && Math.min(from.y, to.y) < bottom);
    fill(lines, arrowheads(), edges.slice(0, MOST_EDGES).map((edge) => edgeLine(film, view.path, edge, plan.labelX)));
  }

  /** Scrolls to a stage that is out of view. */
  function reveal(name) {
    arrange();
    const { x, y } = plan.nodes.get(name) ?? {}, { zoom, left, top, width, height } = fit();
    if (y < top || y + NODE.height > top + height) scroller.scrollTop = zoom * (y - (height - NODE.height) / 2);
    if (x < left || x + NODE.width > left + width) scroller.scrollLeft = zoom * (x - plan.left - (width - NODE.width) / 2);
  }

  onView(scroller, draw);
  return { element: scroller, draw, reveal };
}
