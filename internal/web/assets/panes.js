// The parts of a step that the inspector shows.
import { fill, h } from "./dom.js";
import { bytes, count, date, duration, empty, failure, text } from "./format.js";

export const block = (title, value, style = "") => value != null && value !== "" && h(`section.block${style}`, {}, h("h4", {}, title), h("pre", {}, text(value)));

export const fields = (object) => Object.entries(object ?? {}).map(([name, value]) => block(name, value));

export const notes = (list) => list?.map((note) => h("p.notice", {}, note));

/** Writes a call's input one field to a line, if it is a JSON object. Each value stays quoted, so none can pass for a field. */
function callInput(said) {
  try {
    const pairs = said.startsWith("{") ? Object.entries(JSON.parse(said)) : [];
    return pairs.length ? pairs.map(([name, value]) => h("div", {}, h("b", {}, name), ` ${JSON.stringify(value)}`)) : said;
  } catch {
    return said;
  }
}

/** Tool calls and decisions come from fleet's own record, never from what an agent printed. */
function entry({ kind, text: said, tool, decision, why }) {
  if (kind === "result") return h("details.returned", {}, h("summary", {}, said.split("\n")[0] || "(nothing)"), h("pre", {}, said));
  if (kind !== "call") return block(kind, said, `.said.${kind}`);
  const tone = { allowed: ".good", denied: ".bad" }[decision] ?? ".warn";
  return h("section.call", { "data-decision": decision }, h("h4", {}, h("b", {}, tool), h(`span.tag${tone}`, {}, decision)), h("pre", {}, callInput(said)), why && h("p", {}, why));
}

export function conversation({ transcript = [], steers = [] }, until) {
  const entries = transcript.filter(({ time }) => time <= until);
  return entries.length ? [entries.map(entry), until === Infinity && steers.map((said) => block("message from you", said, ".said.prompt"))] : empty("No conversation has been recorded.");
}

/** A long script is folded away, so that it does not bury what it printed. */
function scriptBlock(script) {
  const lines = script?.trimEnd().split("\n").length;
  return lines > 10 ? h("details.block", {}, h("summary.dim", {}, `script, ${count(lines, "line")}`), h("pre", {}, script)) : block("script", script);
}

export function outcome({ script, inputs, result }, settled, kind) {
  const { text: printed, output, reverted } = (settled && result) || {};
  const parts = [
    block("question", kind === "ask" ? inputs?.prompt : null),
    kind === "wait" && inputs?.until && block("sleeps", `${duration(inputs.wait)}, until ${date(inputs.until)}`),
    block("printed", printed), block("output", output), block("protected files that were put back", reverted?.join("\n")), scriptBlock(script),
  ];
  return parts.some(Boolean) ? parts : empty(settled ? "It gave no output." : "It has no result yet.");
}

/** Shows the end of a log, and earlier pages on request. */
export function log(page, earlier) {
  if (!page.size) return empty("It printed nothing.");
  const [pages, bar] = [h("pre.log", {}, page.text), h("p.facts.pager")];

  function offer({ from }) {
    const onclick = () => earlier(from).then(prepend, (error) => fill(bar, failure(error.message)));
    fill(bar, from ? `The last ${bytes(page.to - from)} of ${bytes(page.size)}` : bytes(page.size), from && earlier && h("button", { onclick }, "Show earlier"));
  }

  function prepend(before) {
    pages.prepend(before.text);
    offer(before);
  }

  offer(page);
  return [bar, pages];
}

const MOST_LINES = 5000;

function patchLines(patch) {
  let inHunk = false;
  return patch.trimEnd().split("\n", MOST_LINES).map((line) => {
    if (line.startsWith("diff --git ")) inHunk = false;
    else if (line.startsWith("@@")) inHunk = true;
    if (!inHunk) return !/^(index|---|\+\+\+) /.test(line) && h("span.file", {}, line.replace(/^diff --git a\/.* b\//, ""));
    return h(`span${{ "+": ".added", "-": ".deleted", "@": ".hunk" }[line[0]] ?? ""}`, {}, line);
  });
}

export function changes({ files, patch, notes: said }) {
  if (!files.length) return [notes(said), empty("No file was changed.")];
  const lines = patchLines(patch);
  const file = (f) => h("li", {}, h("code", {}, f.path), f.binary ? "binary" : [h("span.added", {}, `+${f.added}`), h("span.deleted", {}, `−${f.deleted}`)]);
  return [
    notes(said), h("ul.files", {}, files.slice(0, MOST_LINES).map(file)), h("pre.patch", {}, lines),
    lines.length === MOST_LINES && notes([`These are the first ${count(MOST_LINES, "line")}; fleet diff prints them all.`]),
  ];
}
