// The only way that anything reaches the page. Strings become text nodes, never markup.

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  return fill(element, children);
}

/** Makes an element from "tag.class.class". */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag), { class: classes.join(" ") || null, ...attributes }, children);
}

export function svg(tag, attributes = {}, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Spells out the marks that would make text read in another order than it has. */
const inOrder = (text) => text.replace(/\p{Bidi_Control}/gu, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** Replaces an element's children. Lists are flattened, and what is falsy is left out. */
export function fill(element, ...children) {
  const all = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (child) all.append(typeof child === "string" ? inOrder(child) : child);
  element.replaceChildren(all);
  return element;
}

const drawn = new WeakMap();

/** Fills an element only if key has changed, so that focus, selection and typing survive an update. */
export function redraw(element, key, draw) {
  const now = JSON.stringify(key);
  if (drawn.get(element) === now) return;
  drawn.set(element, now);
  const focused = element.contains(document.activeElement) && document.activeElement.dataset.key;
  fill(element, draw());
  if (focused) element.querySelector(`[data-key="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
}

/** Calls draw whenever another part of a scrolling element comes into view. */
export function onView(element, draw) {
  element.addEventListener("scroll", draw, { passive: true });
  new ResizeObserver(draw).observe(element);
}

/** Runs work now, and again some milliseconds after each time that it ends, until the signal. */
export async function repeat(signal, pause, work) {
  while (!signal.aborted) {
    await work();
    await new Promise((resume) => setTimeout(resume, pause));
  }
}
