// What a person can do to a run.
import { fill, h } from "./dom.js";
import { failure, mark } from "./format.js";

/** A button that posts an action. With a warning, it asks first. */
export function actionButton(view, { label, action, body = () => ({}), style = "", warning }) {
  async function onclick() {
    if (warning && !confirm(warning)) return;
    button.disabled = true;
    fill(view.trouble);
    try {
      const { run } = await view.source.act(action, body());
      if (action === "fork") location.hash = `/runs/${run}`;
    } catch (error) {
      fill(view.trouble, failure(error.message));
    }
    button.disabled = false;
  }
  const button = h(`button${style}`, { onclick, "data-action": action, "data-key": action }, label);
  return view.source.act && button;
}

const forPerson = (wait) => wait.for === "question" || wait.for === "uncertain";

export function runButtons(film, view) {
  const { status, waiting = [] } = film.head;
  const stuck = status === "interrupted" || (status === "waiting" && !waiting.every(forPerson));
  return [
    stuck && actionButton(view, { label: "Resume", action: "resume", style: ".primary" }),
    !film.ended && actionButton(view, { label: "Cancel run", action: "cancel", style: ".danger", warning: "End this run for good?" }),
  ];
}

export const forkButton = (view, at) =>
  actionButton(view, { label: "Fork here", action: "fork", body: () => ({ at }), warning: `Start a new run that does ${at} and all that follows again?` });

function answers(view, { stage, choices }) {
  const comment = h("input", { placeholder: "Comment (optional)", "aria-label": `Comment on ${stage}` });
  const approve = (choice) =>
    actionButton(view, { label: choice ?? "Approve", action: "approve", style: ".primary", body: () => ({ stage, choice, comment: comment.value }) });
  const reject = actionButton(view, { label: "Reject", action: "reject", style: ".danger", body: () => ({ stage, comment: comment.value }) });
  return h("div.answers", {}, comment, (choices ?? [undefined]).map(approve), reject);
}

export const waitCard = (view, wait) =>
  h("section.wait", { "data-status": "waiting" },
    h("div", {}, h("h2", {}, mark("waiting"), `${wait.stage} is waiting${forPerson(wait) ? " for you" : `: ${wait.for}`}`), h("p", {}, wait.message)),
    forPerson(wait) && view.source.act && answers(view, wait));
