// The pages of runs, of sessions and of schedules.
import { get } from "./api.js";
import { fill, h, redraw, repeat } from "./dom.js";
import { cost, date, duration, empty, failure, folder, mark, pill, starterOf, table } from "./format.js";

/** Keeps a list up to date. While the server is away, the list stays and says so. */
function watch(signal, trouble, load) {
  return repeat(signal, 1500, async () => {
    try {
      await load();
      fill(trouble);
    } catch (error) {
      if (error.status === 401 || error.status === 404) throw error;
      redraw(trouble, Date.now(), () => failure(`This list may be out of date: ${error.message}`));
    }
  });
}

const runLink = (id, ...label) => h("a", { href: `#/runs/${id}`, "data-key": id }, label);

const runRow = (run) =>
  h("tr.linked", {},
    h("td", {}, runLink(run.run, h("b", {}, run.workflow), " ", h("span.dim", {}, starterOf(run).by)), h("code.dim", {}, run.run)),
    h("td", {}, pill(run.status, run.reason)),
    h("td", { title: run.workspace }, folder(run.workspace)),
    h("td", {}, date(run.started)),
    h("td", {}, run.stopped && duration(new Date(run.stopped) - new Date(run.started))),
    h("td", {}, cost(run.usage)));

const statuses = ["running", "waiting", "interrupted", "failed", "succeeded", "cancelled"];

/** The runs of every project or, with a name, one session's turns and workers. */
export function runsPage(page, { name: session, signal }) {
  let runs = [], limit = 100, only = "";
  const [trouble, tallies, list] = [h("div"), h("div.chips"), h("div.runs")];
  const search = h("input", { type: "search", placeholder: "Filter", "aria-label": "Filter runs", oninput: draw });
  const older = h("button", { hidden: true, onclick: () => load((limit *= 4)) }, "Show older runs");
  fill(page, h("div.heading", {}, h("h1", {}, session ? `Session ${session}` : "Runs"), tallies, search), trouble, list, older);

  function tally(status) {
    const n = runs.filter((run) => run.status === status).length;
    const onclick = () => draw((only = only === status ? "" : status));
    return (n || only === status) && h("button.chip", { "aria-pressed": `${only === status}`, "data-key": status, onclick }, mark(status), `${n} ${status}`);
  }

  function draw() {
    const words = search.value.toLowerCase();
    const shown = runs.filter((run) => (!only || run.status === only) && [run.run, run.workflow, run.workspace, starterOf(run).by].join(" ").toLowerCase().includes(words));
    older.hidden = runs.length < limit;
    redraw(tallies, [runs, only], () => statuses.map(tally));
    redraw(list, [shown, runs.length], () =>
      shown.length ? table(["Workflow", "Status", "Project", "Started", "Took", "Cost"], shown.map(runRow))
        : empty(runs.length ? "No run matches." : ["There are no runs yet. ", h("a", { href: "#/start" }, "Start a workflow"), "."]));
  }

  const load = async () => draw((runs = await get("runs", { limit, session })));
  return watch(signal, trouble, load);
}

const sessionRow = (s) =>
  h("tr.linked", {},
    h("td", {}, h("a", { href: `#/sessions/${s.id}`, "data-key": s.id }, h("b", {}, s.name || s.opening || s.id)), h("code.dim", {}, s.id)),
    h("td", {}, s.live ? h("span.tag.good", {}, "open") : h("span.tag", {}, "closed")),
    h("td", { title: s.workspace }, folder(s.workspace)),
    h("td", {}, date(s.started)),
    h("td", {}, date(s.updated)));

export function sessionsPage(page, { signal }) {
  const [trouble, list] = [h("div"), h("div.runs")];
  fill(page, h("div.heading", {}, h("h1", {}, "Sessions")), trouble, list);
  return watch(signal, trouble, async () => {
    const sessions = await get("sessions");
    redraw(list, sessions, () =>
      sessions.length ? table(["Session", "State", "Project", "Started", "Last used"], sessions.map(sessionRow))
        : empty("There are no sessions. ", h("code", {}, "fleet"), " alone begins one."));
  });
}

function lastFire(last) {
  if (!last) return h("span.dim", {}, "never");
  return last.run ? runLink(last.run, pill(last.status ?? last.outcome, last.reason)) : [last.outcome, h("span.dim", {}, last.message)];
}

const scheduleRow = (s) =>
  h("tr", {},
    h("td", {}, h("b", {}, s.workflow), h("code.dim", {}, s.command)),
    h("td", {}, h("code", {}, s.when), h("span.dim", {}, s.zone)),
    h("td", { title: s.project }, folder(s.project)),
    h("td", {}, new Date(s.next) > 0 ? date(s.next) : "never"),
    h("td", {}, lastFire(s.last)));

export function schedulesPage(page, { signal }) {
  const [trouble, list] = [h("div"), h("div")];
  const idle = h("p.notice.warn", { hidden: true }, "No daemon is running, so none of these will fire. ", h("code", {}, "fleet serve"), " starts one.");
  fill(page, h("div.heading", {}, h("h1", {}, "Schedules")), trouble, idle, list);
  return watch(signal, trouble, async () => {
    const [schedules, { schedules: firing }] = await Promise.all([get("schedules"), get("health")]);
    idle.hidden = firing || !schedules.length;
    redraw(list, schedules, () =>
      schedules.length ? table(["Workflow", "When", "Project", "Next", "Last"], schedules.map(scheduleRow))
        : empty("There are no schedules. ", h("code", {}, "fleet schedule add"), " makes one."));
  });
}
