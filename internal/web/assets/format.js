// How values are written, and the small pieces that every page shares.
import { h } from "./dom.js";

export function duration(ms) {
  const s = Math.round(ms / 1000);
  if (ms < 1000) return `${Math.max(0, Math.round(ms))} ms`;
  if (s < 60) return `${(ms / 1000).toFixed(1)} s`;
  if (s < 3600) return `${Math.floor(s / 60)} min ${s % 60} s`;
  return `${Math.floor(s / 3600)} h ${Math.floor(s / 60) % 60} min`;
}

export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

export const bytes = (n) => (n < 1e3 ? `${n} B` : n < 1e6 ? `${(n / 1e3).toFixed(0)} kB` : `${(n / 1e6).toFixed(1)} MB`);

export const date = (when) => new Date(when).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export const folder = (path) => path.split(/[\\/]/).at(-1) || path;

/** Says what started a run, and names the session that it is part of. */
export function starterOf({ starter = "" }) {
  const [kind, id, part] = starter.split("/");
  if (kind === "turn") return { session: id, by: "the coordinator" };
  if (kind === "session") return { session: id, by: part };
  return { by: { schedule: `schedule ${id}`, serve: "from the dashboard or API", mcp: "through MCP" }[kind] };
}

export const text = (value) => (typeof value === "string" ? value : JSON.stringify(value, null, 2));

export function cost(usage) {
  if (!usage?.agentCalls) return "";
  const dollars = `$${usage.costUsd.toFixed(usage.costUsd > 0 && usage.costUsd < 0.01 ? 4 : 2)}`;
  if (!usage.costUnknown) return dollars;
  return usage.costUsd ? `at least ${dollars}` : "cost unknown";
}

export function spend(usage) {
  if (!usage?.agentCalls) return [];
  const tokens = usage.inputTokens + usage.outputTokens;
  return [count(usage.agentCalls, "agent call"), tokens && count(tokens, "token"), cost(usage)];
}

/** A status's mark. Each has a shape of its own as well as a colour. */
export const mark = (status) => h("i.mark", { "data-status": status, "aria-hidden": "true" });

export const pill = (status, reason) => h("span.pill", { "data-status": status }, mark(status), reason ? `${status} · ${reason}` : status);

export const facts = (...items) => h("p.facts", {}, items.flat().map((item) => item && h("span", {}, item)));

export const failure = (message) => h("pre.notice.bad", { role: "alert" }, message);

export const empty = (...words) => h("p.empty", {}, words);

export const table = (headings, rows) =>
  h("div.card.scrolls", {}, h("table", {}, h("thead", {}, h("tr", {}, headings.map((name) => h("th", {}, name)))), h("tbody", {}, rows)));
