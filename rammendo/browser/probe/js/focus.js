// What shows of the focus at each Tab stop, and what lies over it.
import { allElements, closestAcrossRoots, finishAnimations, flatParent, isVisible } from "../../js/dom.js";
import { colourOf, contrast } from "../../replay/js/colour.js";
import { isTabStop } from "../../replay/js/controls.js";
import { marksOf } from "../../replay/js/marks.js";
import { Painter, overlap } from "../../replay/js/paint.js";
import { nameOf } from "../../use/js/notice.js";
import { TYPED, kindOf } from "../../use/js/usable.js";

// The browser draws the focus in these itself, on a part that no script can see.
const DRAWN_BY_BROWSER =
  "iframe, frame, audio, video, object, embed, area, input:is([type*=date], [type=time], [type=month], [type=week])";
// A new line with this much contrast is plain to see, and needs no picture.
const PLAIN_CONTRAST = 1.3;
const SMALLEST_BOX_PX = 4;
// Little shows through a fill that is this opaque.
const OPAQUE = 0.9;

export function focused() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element === document.body ? null : element;
}

export const tabStops = () => allElements().filter((one) => isTabStop(one) && !closestAcrossRoots(one, "[inert]"));

const finishAround = (element) => finishAnimations([...new Set([document, element.getRootNode()])]);

/** Returns whether the element took the focus. */
function giveFocus(element, options) {
  element.focus({ focusVisible: true, ...options });
  finishAround(element);
  return focused() === element;
}

export function blur() {
  const element = focused();
  element?.blur();
  if (element) finishAround(element);
}

const rgb = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));

/** Its outlines, borders and shadows, each as its colour and its ground. */
function linesAround(element, painter) {
  const marks = marksOf(element, getComputedStyle(element), [], painter);
  return marks.filter(([part]) => part === "line").map(([, colour, ground]) => [rgb(colour), rgb(ground)]);
}

function hasPlainSign(element, before, painter) {
  const [style, box] = [getComputedStyle(element), element.getBoundingClientRect()];
  const around = painter.settingAround(element, style);
  const isWhole = overlap(box, around) > 0.9 * box.width * box.height && !painter.settingInside(element).visuallyHidden;
  if (!isVisible(element) || !isWhole || Math.min(box.width, box.height) < SMALLEST_BOX_PX) return false;
  if (element.matches(TYPED) && !element.readOnly && colourOf(style.caretColor)[3] > 0) return true;
  const isNew = (colour) => before.every(([old]) => contrast(colour, old) >= PLAIN_CONTRAST);
  const isOwnRing =
    style.outlineStyle === "auto" && overlap(box, around) < (around.right - around.left) * (around.bottom - around.top);
  return (
    isOwnRing ||
    linesAround(element, painter).some(
      ([colour, ground]) => isNew(colour) && contrast(colour, ground) >= PLAIN_CONTRAST,
    )
  );
}

/** The Tab stops at which only a picture can tell whether the focus shows. Those of one `kind` look alike. */
export function stopsWithoutPlainSign({ numberOf }, only) {
  const found = [];
  blur();
  const painter = new Painter();
  const stops = tabStops().filter((one) => !one.matches(DRAWN_BY_BROWSER) && (!only || only.includes(numberOf(one))));
  const atRest = stops.map((element) => [element, linesAround(element, painter), painter.measure(element)]);
  // A script may draw the ring, or mark the page's root once a key has been pressed.
  const scripts = new MutationObserver(() => {});
  scripts.observe(document, { subtree: true, childList: true, attributes: true });
  const rootMarks = [document.documentElement, document.body].map((one) => one?.cloneNode().outerHTML);
  for (const [element, lines, { ground, ink, inView }] of atRest) {
    scripts.takeRecords();
    if (!giveFocus(element, { preventScroll: true }) || hasPlainSign(element, lines, painter)) continue;
    const { outline, boxShadow, color, backgroundColor, textDecorationLine } = getComputedStyle(element);
    const look = [ground, ink, inView > 0, element.firstElementChild?.localName, Boolean(element.textContent.trim())];
    look.push(scripts.takeRecords().length > 0, ...rootMarks);
    const kind = [kindOf(element), ...look, outline, boxShadow, color, backgroundColor, textDecorationLine].join();
    const box = element.getBoundingClientRect();
    const isOnScreen =
      isVisible(element) &&
      overlap(box, new Painter().settingAround(element, getComputedStyle(element))) > SMALLEST_BOX_PX;
    found.push({
      node: numberOf(element),
      name: nameOf(element),
      kind,
      isOnScreen,
      isEmpty: !(box.width && box.height),
    });
  }
  scripts.disconnect();
  blur();
  return found;
}

/** Gives the element the focus in the middle of the window. Returns false if it is covered, or refuses the focus. */
export function focusForPicture({ elementOf }, node) {
  const element = elementOf(node);
  if (!element || !giveFocus(element, {})) return false;
  element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  return !coverOf(element);
}

function pinnedAround(element) {
  let at = element;
  while (at && !/fixed|sticky/.test(getComputedStyle(at).position)) at = flatParent(at);
  return at;
}

function isOpaque(element) {
  const style = getComputedStyle(element);
  const isFilled = colourOf(style.backgroundColor)[3] >= OPAQUE || element.matches("img, iframe");
  return isFilled && new Painter().settingInside(element).opacity >= OPAQUE;
}

/** The pinned element that hides all of this one that is in the window, if there is one. */
export function coverOf(element) {
  const along = (start, end, most) => {
    const [from, to] = [Math.max(start, 0) + 1, Math.min(end, most) - 1];
    return from < to ? [(from + to) / 2, from, to] : [];
  };
  const points = [...element.getClientRects()].flatMap(({ left, right, top, bottom }) =>
    along(left, right, innerWidth).flatMap((x) => along(top, bottom, innerHeight).map((y) => [x, y])),
  );
  let cover = null;
  for (const point of points) {
    const stack = element.getRootNode().elementsFromPoint(...point);
    // A rounded corner is not hit.
    if (!stack.includes(element)) continue;
    const above = stack.slice(0, stack.indexOf(element)).filter((one) => !element.contains(one) && isOpaque(one));
    cover = above.map(pinnedAround).find((pinned) => pinned && !pinned.contains(element));
    if (!cover) return null;
  }
  return cover;
}

/** The edge of the window that a cover lies along, and how far it reaches in from there. */
function barOf(cover) {
  const { top, bottom } = cover.getBoundingClientRect();
  const isAtTop = top < innerHeight - bottom;
  const reach = Math.ceil(isAtTop ? bottom : innerHeight - top);
  return reach < innerHeight / 2 ? { edge: isAtTop ? "top" : "bottom", reach } : null;
}

/** Moves the focus through the page as Tab or Shift+Tab would, and returns the stops that were hidden. */
export function coveredStops({ numberOf }, backwards) {
  const found = [];
  const canCover = allElements().some((one) => /fixed|sticky/.test(getComputedStyle(one).position) && isVisible(one));
  const stops = canCover ? tabStops() : [];
  for (const element of backwards ? stops.reverse() : stops) {
    const cover = giveFocus(element, {}) && coverOf(element);
    if (cover) found.push({ name: nameOf(element), cover: numberOf(cover), bar: barOf(cover) });
  }
  return found;
}
