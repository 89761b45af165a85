// The start of the dashboard: signs in, and shows the page that the address's fragment names.
import { get, liveRun, signIn } from "./api.js";
import { definitionsPage, sourcePage } from "./definitions.js";
import { fill, h } from "./dom.js";
import { failure } from "./format.js";
import { runsPage, schedulesPage, sessionsPage } from "./lists.js";
import { runView } from "./run.js";
import { startPage } from "./start.js";

async function runPage(page, { name, signal }) {
  const film = await get(`runs/${encodeURIComponent(name)}/film`);
  const source = liveRun(film.head.run);
  if (film.head.starter?.startsWith("turn/")) delete source.act; // only its session can carry a turn on
  if (!signal.aborted) runView(page, film, source, signal);
}

const signedOut = () =>
  h("div.card.signed-out", {},
    h("h1", {}, "Sign in from your terminal"),
    h("p", {}, "This prints a link that signs one browser in, for as long as the server runs."),
    h("pre", {}, "fleet dashboard"));

const main = document.querySelector("main");
let leaving = new AbortController();

async function route() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [path, search] = location.hash.slice(1).split("?");
  const [, given, name] = path.split("/");
  const section = given || "runs";
  const query = new URLSearchParams(search);
  const show = { runs: name ? runPage : runsPage, sessions: name ? runsPage : sessionsPage, schedules: schedulesPage, definitions: name ? sourcePage : definitionsPage, start: startPage }[section];

  for (const link of document.querySelectorAll(".top nav a")) link.ariaCurrent = link.hash === `#/${section}` ? "page" : null;
  document.title = `${section} · fleet`;
  const page = h("div.page");
  fill(main, page).focus();
  try {
    if (query.has("ticket")) {
      history.replaceState(null, "", `#${path}`);
      await signIn(query.get("ticket")).catch(() => {}); // a used link is no matter to a browser that is signed in
    }
    if (!show) throw new Error("There is no such page.");
    await show(page, { name: decodeURIComponent(name ?? ""), query, signal });
  } catch (error) {
    fill(page, error.status === 401 ? signedOut() : failure(error.message));
  }
}

const root = document.documentElement;
root.style.colorScheme = localStorage.theme ?? "";
document.getElementById("theme").addEventListener("click", () => {
  const dark = root.style.colorScheme ? root.style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.style.colorScheme = localStorage.theme = dark ? "light" : "dark";
});

addEventListener("hashchange", route);
route();
