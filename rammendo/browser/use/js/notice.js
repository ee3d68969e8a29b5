// What a visitor can notice of a page at one moment, and how that differs between two moments.
import { allElements, clip, collapse, tagOf } from "../../js/dom.js";
import { isExposed } from "../../replay/js/controls.js";
import { Painter, contentKind, ownTextNodes } from "../../replay/js/paint.js";

const ARIA_STATES = ["expanded", "checked", "selected", "pressed", "current", "invalid", "sort", "valuenow"];
// Text that is hidden for screen readers alone is clipped to a pixel or so.
const ON_SCREEN_AREA = 4;
const LONGEST_WORDS = 80;

export const wordsOf = (text) => clip(collapse(text), LONGEST_WORDS);

/** An element as a person would name it. Empty if it has no words. */
export function nameOf(element) {
  const named = (name) => element.getAttribute(name);
  const isField = element.matches("input, select, textarea");
  const text = isField ? element.labels?.[0]?.textContent : element.textContent;
  const alt = element.matches("img") ? named("alt") : element.querySelector("img")?.getAttribute("alt");
  const value = element.matches("input:is([type=submit], [type=button], [type=reset])") ? element.value : null;
  const candidates = [text, value, named("aria-label"), alt, named("title"), named("placeholder")];
  return clip(candidates.map(collapse).find(Boolean) ?? "", 40);
}

/** By aspect, a map from elements to values. `paint` holds [ink, ground, font size, font weight]. */
export function sights() {
  const found = { shown: new Map(), announced: new Map(), paint: new Map() };
  const painter = new Painter();
  for (const element of allElements(document.body ?? document)) {
    const isPartOfDrawing = element.ownerSVGElement && !ownTextNodes(element).length;
    if (isPartOfDrawing || !element.checkVisibility({ visibilityProperty: true }) || !contentKind(element)) continue;
    const look = painter.measure(element);
    const text = look.kind === "text" ? ownTextNodes(element).map((node) => node.data) : [];
    const words = wordsOf(text.join(" ")) || `<${tagOf(element)}>`;
    if (text.length && isExposed(element)) found.announced.set(element, words);
    if (look.inView <= ON_SCREEN_AREA || !look.opacity) continue;
    found.shown.set(element, words);
    const { fontSize, fontWeight } = getComputedStyle(element);
    if (text.length && look.plain && !element.closest(":disabled, [aria-disabled=true]"))
      found.paint.set(element, [look.ink, look.ground, parseFloat(fontSize), Number(fontWeight)].join(" "));
  }
  return found;
}

/** By aspect, as `sights`. A script can change these without touching the DOM, and they are cheap to read. */
export function states(roots) {
  const found = Object.fromEntries([...ARIA_STATES, "value", "disabled"].map((aspect) => [aspect, new Map()]));
  const selector = `input, select, textarea, button, details, ${ARIA_STATES.map((name) => `[aria-${name}]`)}`;
  for (const element of roots.flatMap((root) => [...root.querySelectorAll(selector)])) {
    for (const name of ARIA_STATES) {
      const value = element.getAttribute(`aria-${name}`);
      if (value && value !== "false") found[name].set(element, value);
    }
    if (element.matches(":disabled")) found.disabled.set(element, "true");
    if (element.matches("details[open]")) found.expanded.set(element, "true");
    if (element.matches("input:checked")) found.checked.set(element, "true");
    const holdsValue = element.matches("select, textarea, input:not([type=checkbox], [type=radio], [type=hidden])");
    if (holdsValue && element.value) found.value.set(element, wordsOf(element.value));
  }
  return found;
}

/** Each is [aspect, element, old value, new value], with null for a value that is not there. */
export function differences(before, after) {
  const found = [];
  for (const aspect of Object.keys(after)) {
    if (before[aspect] === after[aspect]) continue;
    const elements = new Set([...before[aspect].keys(), ...after[aspect].keys()]);
    const own = [...elements]
      .map((element) => [aspect, element, before[aspect].get(element) ?? null, after[aspect].get(element) ?? null])
      .filter(([, , old, now]) => old !== now);
    found.push(...withoutRedrawn(own, before[aspect]));
  }
  return found;
}

/** An element that a script replaced by one just like it has not changed. */
function withoutRedrawn(changes, before) {
  const removed = Map.groupBy(
    changes.filter(([, element]) => !element.isConnected),
    ([, , old]) => old,
  );
  const redrawn = new Set();
  for (const change of changes) {
    const [, element, , now] = change;
    const twin = before.has(element) ? null : removed.get(now)?.shift();
    if (twin) redrawn.add(change).add(twin);
  }
  return changes.filter((change) => !redrawn.has(change));
}
