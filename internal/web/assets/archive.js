// The start of a page that `fleet show --html` wrote: a run's page, over data that the page holds.
import { runView } from "./run.js";

const { film, steps, diffs } = JSON.parse(document.getElementById("archive").textContent);

async function held(part) {
  if (!part) throw new Error("This page does not hold that part of the run.");
  return part;
}

const source = {
  step: (at) => held(Object.hasOwn(steps, at) && steps[at]),
  diff: (stage) => held(diffs[stage]),
};

runView(document.querySelector("main"), film, source, new AbortController().signal);
