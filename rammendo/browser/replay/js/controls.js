// What the keyboard reaches, and what the page's fields hold.
import { allElements, closestAcrossRoots, flatParent, tagOf } from "../../js/dom.js";
import { boxOf, isShown } from "./paint.js";

const FOCUSABLE =
  "a[href], a[*|href], area[href], button, input:not([type=hidden]), select, textarea, details > summary:first-of-type, iframe, frame, audio[controls], video[controls], [contenteditable]:not([contenteditable=false])";

const tabIndexOf = (element) => parseInt(element.getAttribute("tabindex"));

/** Whether the Tab key reaches it whenever it is shown. */
export function isTabbable(element) {
  const index = tabIndexOf(element);
  return (index >= 0 || (Number.isNaN(index) && element.matches(FOCUSABLE))) && !element.matches(":disabled");
}

/** Whether it is tabbable, and neither `display` nor `visibility` hides it now. */
export const isTabStop = (element) => isTabbable(element) && element.checkVisibility({ visibilityProperty: true });

export function isExposed(element) {
  for (let at = element; at; at = flatParent(at))
    if (at.getAttribute("aria-hidden")?.toLowerCase() === "true" || at.hasAttribute("inert")) return false;
  return true;
}

function controlOf(element, numberOf) {
  const owner = tagOf(element) === "label" ? element.control : element.form;
  const checks = /^(checkbox|radio)$/.test(element.type);
  return {
    owner: owner ? numberOf(owner) : null,
    disabled: element.matches(":disabled"),
    value: element.matches("input, select, textarea") ? (checks ? String(element.checked) : element.value) : null,
    type: element.matches("input, button") ? element.type : null,
  };
}

/** The Tab key's stops in its order, each with its box, and the fields, buttons and labels by number. */
export function controlsOf(numberOf) {
  const elements = allElements();
  const inOrder = [];
  const visit = (element) => {
    inOrder.push(element);
    const assigned = element instanceof HTMLSlotElement ? element.assignedElements() : [];
    const holder = element.shadowRoot ?? element;
    const children = Reflect.get(
      holder === element ? Element.prototype : DocumentFragment.prototype,
      "children",
      holder,
    );
    for (const child of assigned.length ? assigned : children) visit(child);
  };
  visit(document.documentElement);
  const stops = inOrder.filter((one) => isTabbable(one) && isShown(one) && !closestAcrossRoots(one, "[inert]"));
  const rank = (element) => tabIndexOf(element) || Number.MAX_SAFE_INTEGER;
  const controls = elements.filter(
    (one) => one instanceof HTMLElement && one.matches("input, select, textarea, button, label"),
  );
  return {
    tabOrder: stops.sort((one, other) => rank(one) - rank(other)).map((one) => [numberOf(one), boxOf(one)]),
    controls: Object.fromEntries(controls.map((one) => [numberOf(one), controlOf(one, numberOf)])),
  };
}
