// The things on a page that a visitor may try, and where to click them.
import { allElements, attributesOf, flatParent, tagOf } from "../../js/dom.js";
import { isTabbable } from "../../replay/js/controls.js";
import { Painter, ownTextNodes, textBoxes } from "../../replay/js/paint.js";
import { nameOf } from "./notice.js";

export const TYPED =
  "textarea, [contenteditable=''], [contenteditable=true], input:not([type]), input:is([type=text], [type=search], [type=email], [type=url], [type=tel], [type=number], [type=password])";
// The browser answers a click on these with a window of its own, which hides nothing of the page's.
const PICKED =
  "input:is([type=file], [type=color], [type*=date], [type=time], [type=month], [type=week]), iframe, frame, audio, video";
const SAMPLE_VALUES = { email: "visitor@example.com", url: "https://example.com/", date: "2024-05-06", time: "10:30" };

export const isFocusable = (element) => isTabbable(element) || element.hasAttribute("tabindex");

function leavesThePage(link) {
  const [address, here] = [link.href, location.href].map((url) => `${url}`.split("#")[0]);
  return address !== here && !address.startsWith("javascript:");
}

/** How it is used: see `Control.use` in actions.py. */
function useOf(element) {
  if (element.matches(TYPED)) return "type";
  if (element.matches("select, input[type=range]")) return "choose";
  if (element.form && /^(submit|image)$/.test(element.type)) return "submit";
  if (element.matches("a[href], area[href]")) return leavesThePage(element) ? "follow" : "jump";
  return "press";
}

/** The same for elements that one template made, whatever their words. */
export function kindOf(element) {
  const sketch = (one) => [tagOf(one), ...[...one.classList].map((name) => name.replace(/\d+/g, "")).sort()].join(".");
  const names = [...attributesOf(element)].map(({ name }) => name).sort();
  const parent = flatParent(element);
  const kind = [element.getAttribute("role"), element.getAttribute("type"), element.getAttribute("onclick")];
  return [parent && sketch(parent), sketch(element), ...names, ...kind].join(" ").replace(/\d+/g, "");
}

function looksClickable(element) {
  const parent = flatParent(element);
  return getComputedStyle(element).cursor === "pointer" && (!parent || getComputedStyle(parent).cursor !== "pointer");
}

/** Whether it can take the focus, looks clickable, or is among the `listening`. */
export const isUsable = (element, listening) =>
  isFocusable(element) || listening.has(element) || element.matches("label") || looksClickable(element);

/** The usable elements that are on screen. */
export function usableElements(listening) {
  const painter = new Painter();
  const isOnScreen = (element) => {
    const [box, window] = [element.getBoundingClientRect(), painter.settingAround(element, getComputedStyle(element))];
    return box.right > window.left && box.left < window.right && box.bottom > window.top && box.top < window.bottom;
  };
  return allElements(document.body ?? document).filter(
    (element) =>
      element !== document.body &&
      element.checkVisibility({ visibilityProperty: true }) &&
      !element.matches(`:disabled, ${PICKED}`) &&
      isUsable(element, listening) &&
      isOnScreen(element),
  );
}

export function describeControl(element, node, events = []) {
  return {
    node,
    name: nameOf(element),
    tag: tagOf(element),
    kind: kindOf(element),
    use: useOf(element),
    focusable: isFocusable(element),
    events,
  };
}

/** The middle of the element's first words, or else of its box, in the window. Null if it has no box. */
export function pointOf(element) {
  const texts = allElements(element).flatMap(ownTextNodes);
  const isDrawn = (box) => box.width > 2 && box.height > 2;
  const own = element.getBoundingClientRect();
  const isInside = (box) =>
    box.right > own.left && box.left < own.right && box.bottom > own.top && box.top < own.bottom;
  const isShown = (text) =>
    text.parentElement?.checkVisibility() && isDrawn(text.parentElement.getBoundingClientRect());
  const first = texts.find((text) => isShown(text) && textBoxes(text).some((box) => isDrawn(box) && isInside(box)));
  const box = first ? textBoxes(first).find(isDrawn) : [...element.getClientRects()].find((one) => one.width > 0);
  return box ? [box.left + box.width / 2, box.top + box.height / 2] : null;
}

/** Where the keyboard meets an element: itself, or the one control in or around it that has taken its part. */
export function keyTargetOf(element) {
  if (isFocusable(element)) return element;
  const inside = allElements(element).filter(isTabbable);
  if (inside.length) return inside[0];
  for (let at = flatParent(element); at; at = flatParent(at)) if (isTabbable(at)) return at;
  return null;
}

/** Sets a field's value as typing would, so that frameworks hear of it. */
export function enterValue(field, value) {
  field.value = value;
  for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
}

export function fillIn(form) {
  for (const field of Reflect.get(HTMLFormElement.prototype, "elements", form)) {
    if (field.matches(":disabled, [readonly]")) continue;
    if (field.matches("[type=checkbox], [type=radio]")) {
      if (field.validity.valueMissing) field.click();
    } else if (field.matches("select")) {
      if (!field.value && field.length > 1) enterValue(field, field.options[1].value);
    } else if (!field.value && (field.matches(TYPED) || field.type in SAMPLE_VALUES)) {
      enterValue(field, SAMPLE_VALUES[field.type] ?? (field.min || "12345678".slice(0, field.maxLength >>> 0)));
    }
  }
}
