// The page of definitions, by tier, and the page of one's text.
import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { count, facts, failure, folder } from "./format.js";

/** Loads the definitions of the project that a page's address names, with a picker that leads to another's. */
export async function loadProject(query, section) {
  const projects = await get("projects");
  const project = query.get("project") ?? projects[0];
  const onchange = (event) => (location.hash = `/${section}?${new URLSearchParams({ project: event.target.value })}`);
  const options = projects.map((path) => h("option", { value: path, selected: path === project }, `${folder(path)} (${path})`));
  return { project, picker: h("select", { "aria-label": "Project", onchange }, options), definitions: await get("definitions", { project }) };
}

export const startLink = (project, workflow) => `#/start/${encodeURIComponent(workflow)}?${new URLSearchParams({ project })}`;

export const sourceLink = (project, { path }) => `#/definitions/${encodeURIComponent(path)}?${new URLSearchParams({ project })}`;

export function standing(d) {
  if (d.problems) return h("span.tag.bad", {}, "broken");
  if (!d.trusted) return h("span.tag.warn", {}, "untrusted");
  return !d.active && h("span.tag", {}, "replaced");
}

function card(project, d) {
  return h("a.card.tile", { title: d.path, href: sourceLink(project, d) },
    h("h3", {}, d.name, h("span.tag", {}, d.kind), standing(d)),
    h("p", {}, d.description),
    d.problems && failure(d.problems));
}

const highestFirst = ["project", "member", "team", "user", "bundled"];

export async function definitionsPage(page, { query }) {
  const { project, picker, definitions } = await loadProject(query, "definitions");
  const tiers = [...Map.groupBy(definitions, (d) => d.tier)].sort(([a], [b]) => highestFirst.indexOf(a) - highestFirst.indexOf(b));
  fill(page,
    h("div.heading", {}, h("h1", {}, "Definitions"), picker),
    tiers.map(([tier, list]) => [
      h("h2.tier", {}, tier, h("span.dim", {}, count(list.length, "definition"))),
      h("div.tiles", {}, list.map((d) => card(project, d))),
    ]));
}

export async function sourcePage(page, { name: path, query }) {
  const { project, definitions } = await loadProject(query, "definitions");
  const { text } = await get("source", { project, path }), d = definitions.find((listed) => listed.path === path);
  const start = d.kind === "workflow" && d.active && h("a.button", { href: startLink(project, d.name) }, `Start ${d.name}`);
  fill(page,
    h("div.heading", {}, h("h1", {}, d.name, h("span.tag", {}, d.kind), standing(d)), start),
    facts(d.tier, h("code", {}, path), d.commands?.map((command) => `/${command}`) ?? []),
    d.problems && failure(d.problems), h("pre.card.source", {}, text));
}
