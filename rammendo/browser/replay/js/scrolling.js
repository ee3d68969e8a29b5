// How far the page scrolls, and how much of that way shows nothing.
import { isLocked, windowOverflowSource } from "./clipping.js";

/** The fields of `Scrolling` in evidence.py. `measured` has the look of every element. */
export function scrollingOf(measured, painter) {
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
  const { overflowX, overflowY } = getComputedStyle(windowOverflowSource());
  const boxes = contentBoxes(measured, painter);
  const lowest = boxes.reduce((bottom, box) => Math.max(bottom, box.bottom + scrollY), innerHeight);
  return {
    down: isLocked(overflowY) ? 0 : Math.max(scrollHeight - innerHeight, 0),
    sideways: isLocked(overflowX) ? 0 : Math.max(scrollWidth - innerWidth, 0),
    out_of_reach: isLocked(overflowY) ? Math.round(lowest - innerHeight) : 0,
    blank_down: longestGap(boxes, painter.page, "top", "bottom"),
    blank_sideways: longestGap(boxes, painter.page, "left", "right"),
  };
}

function contentBoxes(measured, painter) {
  return [...measured].flatMap(([element, look]) => {
    const isBackdrop = look.kind === "shape" || element.matches("html, body");
    if (!look.inView || look.visuallyHidden || isBackdrop) return [];
    // What a box scrolls through takes only that box's room on the page.
    const { scroller } = painter.settingInside(element);
    return scroller ? [scroller.getBoundingClientRect()] : look.boxes;
  });
}

function longestGap(boxes, page, start, end) {
  let [longest, reached] = [0, page[start]];
  for (const box of boxes.toSorted((one, other) => one[start] - other[start])) {
    longest = Math.max(longest, box[start] - reached);
    reached = Math.max(reached, box[end]);
  }
  return Math.round(Math.max(longest, page[end] - reached));
}
