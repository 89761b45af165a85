// The panel beside the graph: the chosen stage and one of its steps, or else the run as a whole.
import { forkButton } from "./actions.js";
import { h, redraw } from "./dom.js";
import { visitOf } from "./film.js";
import { duration, empty, facts, failure, mark, pill, spend } from "./format.js";
import { changes, conversation, fields, log, notes, outcome } from "./panes.js";

const MOST_CHIPS = 60;

const isAgent = (step) => step.kind === "agent" || step.kind === "judge gate";
const isSettled = (step) => step.status === "succeeded" || step.status === "failed";

function tabsOf(step) {
  if (isAgent(step)) return ["Conversation", "Result", "Changes", "Log", "Inputs"];
  return ["ask", "set", "wait", "workflow", "check gate"].includes(step.kind) ? ["Result", "Inputs"] : ["Result", "Log", "Inputs"];
}

function labelOf(step, steps) {
  const varies = (field) => steps.some((other) => other[field] !== step[field]);
  const parts = [varies("visit") && `visit ${step.visit}`, step.item && `item ${step.item - 1}`, step.attempt > 1 && `try ${step.attempt}`, varies("step") && (step.name || step.kind)];
  return parts.filter(Boolean).join(" · ") || step.name || step.kind;
}

export function inspectorView(film, view) {
  const [head, chips, summary, tabs, body] = [h("header"), h("div.chips"), h("div.summary"), h("div.tabs", { role: "tablist" }), h("div.pane", { role: "tabpanel", tabindex: 0 })];
  const element = h("aside.card.inspector", { "aria-label": "Details" }, head, chips, summary, tabs, body);
  let tab, asked, shown, loading = false;

  function drawHead(stage, state) {
    const status = stage && film.statusOf(state);
    redraw(head, [view.path, stage?.name, status, state.reason], () => !stage ? h("h2", {}, "This run") : [
      h("h2", {}, stage.name, pill(status, state.reason)),
      h("button.quiet", { "aria-label": "Back to the whole run", onclick: () => view.select({ path: view.path }) }, "✕"),
      facts(stage.does, stage.notes ?? []),
    ]);
  }

  /** Offers the steps around the chosen one. The timeline has them all. */
  function drawChips(steps, chosen) {
    const first = Math.max(0, Math.min(steps.indexOf(chosen) - MOST_CHIPS / 2, steps.length - MOST_CHIPS));
    const near = steps.length > 1 ? steps.slice(first, first + MOST_CHIPS) : [];
    const chip = (step) => h("button.chip", { "data-key": step.at, "aria-pressed": `${step === chosen}`, onclick: () => view.select(step) }, mark(film.statusOf(step)), labelOf(step, near));
    redraw(chips, [near.map((step) => step.at + film.statusOf(step)), chosen?.at], () => near.map(chip));
  }

  function drawSummary(step) {
    redraw(summary, [step?.at, step?.status], () => step && [
      facts(step.name || step.kind, isSettled(step) ? duration(film.took(step)) : step.reason, spend(step.usage)),
      step.calls && h("button.primary", { onclick: () => view.select({ path: step.at }) }, "Open workflow"),
      forkButton(view, visitOf(step)),
    ]);
  }

  function drawTabs(names) {
    const current = names.includes(tab) ? tab : names[0];
    const button = (name) => h("button", { role: "tab", "data-key": name, "aria-selected": `${name === current}`, onclick: () => draw((tab = name)) }, name);
    redraw(tabs, [names, current], () => names.map(button));
    return current;
  }

  // Each of these returns what a pane depends on, and how to draw it.
  async function runPane(name) {
    if (name === "Params") return [film.head.params, () => (Object.keys(film.head.params ?? {}).length ? fields(film.head.params) : empty("It has no params."))];
    if (!film.atEnd) return [null, () => empty("Choose a stage to see it as it was at this event.")];
    if (name === "Changes") return view.source.diff("").then((diff) => [diff, () => changes(diff)]);
    const { outputs } = film.head;
    return [outputs, () => (Object.keys(outputs).length ? fields(outputs) : empty("Choose a stage to see what it did."))];
  }

  async function stepPane(name, step) {
    const known = film.atEnd || isSettled(step), until = known ? Infinity : film.now;
    if (!known && (name === "Log" || name === "Changes")) return [null, () => empty("It had not finished at this event.")];
    if (name === "Changes") return view.source.diff(visitOf(step)).then((diff) => [diff, () => changes(diff)]);
    const detail = await view.source.step(step.at), message = known && detail.result?.message;
    const draw = {
      Conversation: () => conversation(detail, until),
      Result: () => outcome(detail, known && step.status !== "running", step.kind),
      Inputs: () => (detail.inputs ? fields(detail.inputs) : empty("It has no inputs.")),
      Log: () => log(detail.log, view.source.log && ((to) => view.source.log(step.at, to))),
    }[name];
    const key = name === "Log" ? [detail.log, message] : [{ ...detail, log: null }, until];
    return [key, () => [message && (step.status === "failed" ? failure(message) : notes([message])), notes(detail.omitted?.map((what) => `Left out: ${what}.`)), draw()]];
  }

  /** Asks for one pane at a time, and again if another is wanted by then. */
  async function drawPane(name, step) {
    const working = film.live && step?.status === "running" && name !== "Changes";
    const where = [view.path, view.stage, step?.at, name].join("\n");
    const wanted = [where, step ? step.status : film.head.status, film.atEnd || (step && !isSettled(step) && film.position), working && Math.floor(Date.now() / 700)].join("\n");
    if (wanted === asked || loading) return;
    [asked, loading] = [wanted, true];
    const pending = step ? stepPane(name, step) : view.stage ? Promise.resolve([null, () => empty("None of its steps has started.")]) : runPane(name);
    const [key, paint] = await pending.catch((error) => [error.message, () => failure(error.message)]);
    const atBottom = body.scrollTop + body.clientHeight >= body.scrollHeight - 8;
    redraw(body, [where, key], paint);
    if (where !== shown) body.scrollTop = name === "Log" ? body.scrollHeight : 0;
    else if (working && atBottom) body.scrollTop = body.scrollHeight;
    [shown, loading] = [where, false];
    draw();
  }

  function draw() {
    const stage = view.stage && film.graphAt(view.path).stages.find(({ name }) => name === view.stage), { step } = view;
    drawHead(stage, film.stage(view.path, view.stage));
    drawChips(film.stepsOf(view.path, view.stage), step);
    drawSummary(step);
    drawPane(drawTabs(step ? tabsOf(step) : stage ? [] : ["Outputs", "Params", "Changes"]), step);
  }

  return { element, draw };
}
