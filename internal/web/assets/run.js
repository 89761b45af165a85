// A run's page. It holds what is chosen, and has its parts draw the film's present state.
import { runButtons, waitCard } from "./actions.js";
import { fill, h, redraw, repeat } from "./dom.js";
import { Film } from "./film.js";
import { count, date, duration, facts, failure, folder, pill, spend, starterOf } from "./format.js";
import { graphView } from "./graph.js";
import { inspectorView } from "./inspector.js";
import { playerView } from "./player.js";
import { timelineView } from "./timeline.js";

const MOST_WAITS = 20;

/** The calls that lead to a workflow, outermost first. */
const callers = (film, path) => (path ? [...callers(film, film.steps.get(path).path), film.steps.get(path)] : []);

/** The stage to show until a person chooses one: where the work is, where it failed, or its only agent. */
function spotlight({ order, atEnd, ended, head, graphs: [{ stages }] }) {
  if (stages.length === 1 && order[0]?.kind === "agent") return { stage: stages[0].name };
  const latest = (...statuses) => order.findLast(({ path, status }) => !path && statuses.includes(status));
  const step = atEnd && ended ? head.status === "failed" && latest("failed") : latest("waiting") ?? latest("running") ?? latest("succeeded", "failed");
  return { stage: step?.stage };
}

export function runView(page, loaded, source, signal) {
  const film = new Film(loaded);
  let chosen = {}, following = true;

  /** What the parts share. A choice that the film has not come to gives way to the nearest that it has. */
  const view = {
    source,
    trouble: h("div"),
    get path() { return film.steps.has(chosen.path) ? chosen.path : ""; },
    get stage() { return view.path === (chosen.path ?? "") ? chosen.stage : undefined; },
    get step() { return film.steps.get(chosen.at) ?? film.keyStep(view.path, view.stage); },
    select({ path, stage, at }) {
      [chosen, following] = [{ path, stage, at }, false];
      graph.reveal(stage);
      draw();
    },
    seek(position) {
      film.seek(position);
      graph.reveal(film.moment.stages?.findLast(({ path = "" }) => path === view.path)?.stage);
      draw();
    },
  };

  const graph = graphView(film, view), inspector = inspectorView(film, view), player = playerView(film, view, signal), timeline = timelineView(film, view);
  const [title, buttons, message, waits, crumbs] = [h("div.title"), h("div.buttons"), h("div"), h("div.waits"), h("nav.crumbs", { "aria-label": "Workflows" })];
  page.className = "run";
  fill(page,
    h("header", {}, title, buttons), h("div.notices", {}, view.trouble, message, waits),
    h("section.card.stages", {}, crumbs, graph.element), inspector.element,
    h("footer.card", {}, player.element, timeline.element));

  /** A shared page has no other pages to lead to. */
  const link = (section, id) => (source.follow ? h("a", { href: `#/${section}/${id}` }, id) : id);

  function drawTitle() {
    const { head } = film, status = film.atEnd ? [head.status, head.reason] : ["replaying"];
    const origin = head.fork && ["forked from ", link("runs", head.fork.run), ` at ${head.fork.at}`];
    const { session, by } = starterOf(head), starter = session ? h("span", {}, `${by}, in session `, link("sessions", session)) : by;
    const took = duration(film.now - film.began);
    document.title = `${head.workflow} · ${head.status} · fleet`;
    redraw(title, [status, took, film.usage], () => [
      h("h1", {}, head.workflow, pill(...status)),
      facts(h("code", {}, head.run), h("span", { title: head.workspace }, folder(head.workspace)), date(head.started), took, spend(film.usage), starter, origin && h("span", {}, origin)),
    ]);
  }

  /** Keeps the card of each question that is still open, with what has been typed into it. */
  function drawWaits() {
    const all = film.atEnd ? (film.head.waiting ?? []) : [], wanted = new Map(all.slice(0, MOST_WAITS).map((wait) => [JSON.stringify(wait), wait]));
    for (const card of [...waits.children]) if (!wanted.delete(card.wait)) card.remove();
    for (const [key, wait] of wanted) waits.append(Object.assign(waitCard(view, wait), { wait: key }));
    const { message: why, outputs: { report } } = film.head; // an autopilot's report says what to do about its failure
    const said = film.atEnd && why && (typeof report === "string" ? `${why}\n${report}`.trimEnd() : why), more = all.length - MOST_WAITS;
    redraw(message, [said, more], () => [said && failure(said), more > 0 && h("p.notice", {}, `${count(more, "more step")} will be shown as these are answered.`)]);
  }

  const crumb = (path, label) => h("button.quiet", { "aria-current": path === view.path && "location", onclick: () => view.select({ path }) }, label);

  function draw() {
    const before = chosen.stage;
    if (following) chosen = spotlight(film);
    drawTitle();
    drawWaits();
    redraw(buttons, [film.atEnd, film.head.status, film.head.reason], () => film.atEnd && runButtons(film, view));
    redraw(crumbs, view.path, () => [crumb("", film.head.workflow), callers(film, view.path).map((call) => crumb(call.at, `${call.at.split("/").at(-1)}: ${call.name}`))]);
    if (chosen.stage !== before) graph.reveal(chosen.stage);
    for (const part of [graph, inspector, player, timeline]) part.draw();
  }

  function follow() {
    const over = new AbortController(), until = AbortSignal.any([signal, over.signal]), offline = h("p.notice");
    const hear = (update) => {
      offline.remove();
      film.extend(update);
      if (film.ended && film.moments.at(-1).status) over.abort();
      draw();
    };
    source.follow(film.moments.length, until, hear, (error) => view.trouble.before(fill(offline, `This may be out of date. Trying to reach the server again: ${error.message}`)));
    repeat(until, 500, () => film.live && draw());
  }

  draw();
  if (source.follow && !film.ended) follow();
}
