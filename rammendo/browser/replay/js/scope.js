// The short cut of a trial: for the dearest rules, the elements whose result an edit can have changed.
// Every other rule runs on the whole page, and --thorough takes no short cut at all.

import { ancestorsOf, flatParent, tagOf } from "../../js/dom.js";
import { overlap, ownTextNodes } from "./paint.js";

// These read only an element, what it holds, what holds it, and what it refers to by id.
const LOCAL_RULES = `
  aria-allowed-attr aria-allowed-role aria-conditional-attr aria-deprecated-role aria-prohibited-attr aria-required-attr
  aria-roles aria-valid-attr aria-valid-attr-value autocomplete-valid button-name definition-list dlitem empty-heading
  image-alt link-name list listitem nested-interactive presentation-role-conflict tabindex valid-lang`
  .trim()
  .split(/\s+/);
const CONTRAST_RULES = ["color-contrast", "color-contrast-enhanced"];
const REFERRING =
  "input, select, textarea, button, label, [aria-labelledby], [aria-describedby], [aria-owns], [aria-controls], [aria-errormessage], [aria-activedescendant], [aria-details], [aria-flowto]";
const PRESENCE = ["display", "visibility", "content-visibility"];
const INK = ["color", "-webkit-text-fill-color", "-webkit-text-stroke", "font-size", "font-weight", "text-shadow"];
// These also decide how everything inside the element is drawn.
const LAYER = [
  "background-color",
  "background-image",
  "opacity",
  "mix-blend-mode",
  "position",
  "z-index",
  "overflow",
  "clip",
  "clip-path",
];

const read = (style, names) => names.map((name) => style.getPropertyValue(name)).join("|");

/** How each element is drawn. Boxes are in the page's coordinates. */
export function survey(elements) {
  const looks = new Map();
  for (const element of elements) {
    const style = getComputedStyle(element);
    const { left, top, right, bottom } = element.getBoundingClientRect();
    const box = { left: left + scrollX, right: right + scrollX, top: top + scrollY, bottom: bottom + scrollY };
    const layer = read(style, LAYER);
    const painted = !layer.startsWith("rgba(0, 0, 0, 0)|none|1|normal");
    looks.set(element, { presence: read(style, PRESENCE), ink: read(style, INK), layer, painted, box });
  }
  return looks;
}

/**
 * `before` and `after` are surveys, `edited` the edit's elements, `parents` those whose children changed, and
 * `decided` those for which axe decided contrast on the untouched page. Returns the elements to look at by rule, or null for no short cut.
 */
export function scopeOf(before, after, edited, parents, decided) {
  const outside = [...after.keys()].filter((element) => !edited.has(element));
  if (outside.some((element) => before.get(element)?.presence !== after.get(element).presence)) return null;
  const referring = outside.filter((element) => element.matches(REFERRING));
  const local = new Set(edited);
  for (const start of [...parents, ...referring]) {
    for (let at = start; at && !local.has(at); at = flatParent(at)) local.add(at);
  }
  // What a slot in the edit shows is drawn inside it, without being a part of it.
  if ([...edited].some((element) => tagOf(element) === "slot")) return null;
  const inked = contrastScope(before, after, edited, outside, decided);
  // Whether axe checks a label's contrast depends on whether its control is disabled.
  for (const element of outside)
    if (element.closest("label") && edited.has(element.closest("label").control)) inked.add(element);
  return new Map([...LOCAL_RULES.map((rule) => [rule, local]), ...CONTRAST_RULES.map((rule) => [rule, inked])]);
}

const sameBox = (one, other) => ["left", "top", "right", "bottom"].every((side) => one[side] === other[side]);
const holds = (outer, inner) =>
  outer.left <= inner.left && outer.right >= inner.right && outer.top <= inner.top && outer.bottom >= inner.bottom;

function contrastScope(before, after, edited, outside, decided) {
  const everyone = [...new Set([...before.keys(), ...after.keys()])];
  const relayered = new Set(everyone.filter((element) => before.get(element)?.layer !== after.get(element)?.layer));
  const inNewLayer = (element) =>
    relayered.size > 0 && [element, ...ancestorsOf(element)].some((at) => relayered.has(at));
  const moved = new Set(
    everyone.filter((one) => !before.has(one) || !after.has(one) || !sameBox(before.get(one).box, after.get(one).box)),
  );
  const backdrops = everyone
    .filter((element) => before.get(element)?.painted || after.get(element)?.painted)
    .map((element) => ({
      element,
      old: before.get(element)?.box,
      now: after.get(element)?.box,
      changed: inNewLayer(element),
    }));
  // Outside, inside, or across its edge.
  const standing = (box, backdrop) => (!backdrop || !overlap(box, backdrop) ? 0 : holds(backdrop, box) ? 1 : 2);
  const scope = new Set(edited);
  for (const element of outside) {
    if (!ownTextNodes(element).length && !element.matches("input, select, textarea")) continue;
    const [old, now] = [before.get(element), after.get(element)];
    const newBackdrop = (backdrop) => {
      if (!backdrop.changed && !moved.has(element) && !moved.has(backdrop.element)) return false;
      const [was, is] = [standing(old.box, backdrop.old), standing(now.box, backdrop.now)];
      return was !== is || is === 2 || (is === 1 && backdrop.changed);
    };
    // What axe left undecided, it may decide once anything has moved.
    const freed = !decided.has(element) && moved.size + relayered.size > 0;
    if (old.ink !== now.ink || freed || inNewLayer(element) || backdrops.some(newBackdrop)) scope.add(element);
  }
  return scope;
}
