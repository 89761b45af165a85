// The page of definitions, by tier.
import { get } from "./api.js";
import { fill, h } from "./dom.js";
import { count, failure, folder } from "./format.js";

/** Loads the definitions of the project that a page's address names, with a picker that leads to another's. */
export async function loadProject(query, section) {
  const projects = await get("projects");
  const project = query.get("project") ?? projects[0];
  const onchange = (event) => (location.hash = `/${section}?${new URLSearchParams({ project: event.target.value })}`);
  const options = projects.map((path) => h("option", { value: path, selected: path === project }, `${folder(path)} (${path})`));
  return { project, picker: h("select", { "aria-label": "Project", onchange }, options), definitions: await get("definitions", { project }) };
}

export const startLink = (project, workflow) => `#/start/${encodeURIComponent(workflow)}?${new URLSearchParams({ project })}`;

export function standing(d) {
  if (d.problems) return h("span.tag.bad", {}, "broken");
  if (!d.trusted) return h("span.tag.warn", {}, "untrusted");
  return !d.active && h("span.tag", {}, "replaced");
}

function card(project, d) {
  const name = d.kind === "workflow" && d.active ? h("a", { href: startLink(project, d.name) }, d.name) : d.name;
  return h("article.card.tile", { title: d.path },
    h("h3", {}, name, h("span.tag", {}, d.kind), standing(d)),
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
