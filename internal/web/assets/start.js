// Starting a workflow, from a form made of its params. The server checks every value again.
import { post } from "./api.js";
import { loadProject, sourceLink, standing, startLink } from "./definitions.js";
import { fill, h } from "./dom.js";
import { failure, text } from "./format.js";

/** Returns a param's control, and a function that reads it: undefined leaves the param to its default. */
function control(param) {
  const common = { name: param.name, required: param.required };
  const placeholder = param.default == null ? null : param.type === "list" ? param.default.map(text).join("\n") : text(param.default);
  if (param.type === "bool") {
    const box = h("input", { name: param.name, type: "checkbox", checked: param.default === true });
    return [box, () => box.checked];
  }
  if (param.enum) {
    const many = param.type === "list";
    const unset = !many && h("option", { value: "" }, placeholder ? `${placeholder} (default)` : "");
    const select = h("select", { ...common, multiple: many }, unset, param.enum.map((choice, i) => h("option", { value: i }, text(choice))));
    const chosen = () => [...select.selectedOptions].filter((option) => option.value).map((option) => param.enum[option.value]);
    return [select, () => (many && chosen().length ? chosen() : chosen()[0])];
  }
  const input = param.type === "int" || param.type === "number"
    ? h("input", { ...common, placeholder, type: "number", min: param.min, max: param.max, step: param.type === "int" ? 1 : "any" })
    : h("textarea", { ...common, placeholder, rows: 1 });
  return [input, () => (!input.value ? undefined : param.type === "list" ? input.value.split("\n").filter(Boolean) : input.value)];
}

function form(project, workflow) {
  const fields = (workflow.params ?? []).map((param) => [param, ...control(param)]);
  const [trouble, button] = [h("div"), h("button.primary", {}, "Start run")];

  async function onsubmit(event) {
    event.preventDefault();
    button.disabled = true;
    try {
      const params = Object.fromEntries(fields.map(([param, , read]) => [param.name, read()]));
      location.hash = `/runs/${(await post("runs", { project, workflow: workflow.name, params })).run}`;
    } catch (error) {
      fill(trouble, failure(error.message));
      button.disabled = false;
    }
  }

  const hint = (param) => (param.type === "list" && !param.enum ? "one a line" : param.type);
  return h("form.card.start", { onsubmit },
    h("h2", {}, workflow.name, h("span.tag", {}, workflow.tier), standing(workflow)),
    h("p.dim", {}, workflow.description, " ", h("a", { href: sourceLink(project, workflow) }, "Read it")),
    fields.map(([param, input]) =>
      h("label", {}, h("b", {}, param.name, h("span.tag", {}, hint(param)), param.required && h("span.tag.warn", {}, "required")), h("span.dim", {}, param.description), input)),
    trouble, button);
}

export async function startPage(page, { name, query }) {
  const { project, picker, definitions } = await loadProject(query, "start");
  const workflows = definitions.filter((d) => d.kind === "workflow" && d.active);
  const chosen = workflows.find((d) => d.name === name);
  const choice = (d) => h("a.card.tile", { href: startLink(project, d.name) }, h("h3", {}, d.name, d.tier !== "bundled" && h("span.tag", {}, d.tier), standing(d)), h("p", {}, d.description));
  const { own, ready, parts } = Object.groupBy(workflows, (d) => (d.tier !== "bundled" ? "own" : d.commands ? "ready" : "parts"));
  const group = (title, list) => list && [h("h2.tier", {}, title), h("div.tiles", {}, list.map(choice))];
  fill(page, h("div.heading", {}, h("h1", {}, "Start a workflow"), picker), chosen ? form(project, chosen) : [group("Yours", own), group("Autopilots", ready), group("Their parts", parts)]);
  page.querySelector("form [name], form button")?.focus();
}
