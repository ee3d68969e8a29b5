// Tells whether what an action opened is a modal, by how it lies over the page.
import { allElements, lineageOf, isVisible } from "../../js/dom.js";
import { isTabbable } from "../../replay/js/controls.js";

const DECLARED = ":modal, [aria-modal=true]";
// A backdrop covers at least this share of the window.
const BACKDROP_SHARE = 0.9;

const isFixed = (element) => getComputedStyle(element).position === "fixed";

export function fillsTheWindow(element) {
  const { width, height } = element.getBoundingClientRect();
  return isFixed(element) && width * height >= BACKDROP_SHARE * innerWidth * innerHeight;
}

/** A box that is pinned to the middle of the window, with something to press in it. A message is announced instead. */
function standsInTheMiddle(box) {
  const { left, right, top, bottom } = box.getBoundingClientRect();
  const isCentred = Math.abs(left + right - innerWidth) < 0.1 * innerWidth && left > 0;
  const isClearOfEdges = top > 0.1 * innerHeight && bottom < 0.9 * innerHeight;
  const isOtherThing = box.matches("[role], [aria-live], [popover], dialog");
  return isCentred && isClearOfEdges && !isOtherThing && allElements(box).some(isTabbable);
}

/** `appeared` came into view with the action, and `shownBefore` were there already. Null if no modal opened. */
export function modalAmong(appeared, shownBefore, opener) {
  const old = new Set([...shownBefore].flatMap(lineageOf));
  const fresh = [...new Set(appeared.flatMap(lineageOf))].filter((one) => !old.has(one));
  const declared = fresh.find((one) => one.matches(DECLARED));
  // A menu that fills a phone's screen follows its button, which says that it is open.
  if (declared || opener?.getAttribute("aria-expanded") === "true") return declared ?? null;
  const { left, top, width, height } = opener?.getBoundingClientRect() ?? {};
  const overOpener = opener && document.elementFromPoint(left + width / 2, top + height / 2);
  const isBlocked = lineageOf(overOpener).some((one) => !one.contains(opener) && fillsTheWindow(one));
  const boxes = fresh.filter((one) => isFixed(one) && isVisible(one) && one.innerText?.trim());
  return boxes.findLast((box) => isBlocked || standsInTheMiddle(box)) ?? null;
}
