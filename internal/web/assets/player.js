// The slider that replays a run event by event.
import { fill, h } from "./dom.js";
import { duration } from "./format.js";

export function playerView(film, view, signal) {
  let timer = null;
  const button = (label, glyph, onclick) => h("button.quiet", { "aria-label": label, title: label, onclick }, glyph);
  const slider = h("input", { type: "range", min: 1, "aria-label": "Event", oninput: () => go(slider.valueAsNumber) });
  const toggle = button("Play or pause (k)", "", playOrPause), caption = h("output");
  const latest = h("button", { onclick: () => go(Infinity) }, "Latest");
  const element = h("div.player", {},
    toggle, button("Previous event (j)", "‹", () => go(film.position - 1)), button("Next event (l)", "›", () => go(film.position + 1)),
    slider, caption, latest);

  function pause() {
    clearInterval(timer);
    timer = null;
  }

  function go(position) {
    pause();
    view.seek(position);
  }

  function playOrPause() {
    if (timer) return go(film.position);
    const stride = Math.ceil(film.moments.length / 200); // no replay takes much over a minute
    timer = setInterval(() => (film.atEnd ? go(Infinity) : view.seek(film.position + stride)), 350);
    view.seek(film.atEnd ? 1 : film.position);
  }

  function onkeydown(event) {
    if (event.target.matches("textarea, select, input:not([type=range])") || event.ctrlKey || event.metaKey || event.altKey) return;
    ({ j: () => go(film.position - 1), k: playOrPause, l: () => go(film.position + 1) })[event.key]?.();
  }

  function draw() {
    const { seq, kind, at, time } = film.moment, total = film.moments.length;
    Object.assign(slider, { max: total, value: seq, ariaValueText: `${seq} of ${total}: ${kind} ${at ?? ""}` });
    toggle.textContent = timer ? "❚❚" : "▶\uFE0E";
    latest.disabled = film.atEnd;
    fill(caption, h("span.dim", {}, `${seq} / ${total} · +${duration(time - film.began)}`), h("b", {}, kind), h("code", {}, at));
  }

  addEventListener("keydown", onkeydown, { signal });
  signal.addEventListener("abort", pause);
  return { element, draw };
}
