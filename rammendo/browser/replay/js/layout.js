// A cheap look at everything on the page, to catch what an edit does far from itself.

import { brief, clip, collapse } from "../../js/dom.js";
import { contentKind, isFilled, overlap } from "./paint.js";

const HIT_TESTS = 25;

/** The box of each piece of content that can be seen. */
export function visibleContent(elements, bounds) {
  const boxes = new Map();
  for (const element of elements) {
    if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) continue;
    const box = element.getBoundingClientRect();
    if (box.width > 0 && box.height > 0 && box.right > bounds.left && box.bottom > bounds.top) boxes.set(element, box);
  }
  return boxes;
}

export function sameLayout(one, other) {
  if (one.size !== other.size) return false;
  for (const [element, box] of one) {
    const now = other.get(element);
    if (!now || ["x", "y", "width", "height"].some((side) => Math.abs(now[side] - box[side]) > 0.1)) return false;
  }
  return true;
}

export function label(element) {
  const text = clip(collapse(element.textContent), 40);
  return brief(element) + (text ? ` "${text}"` : "");
}

/** Content that is in `one` and not in `other`, leaving out the elements that are compared in full. */
export function missingFrom(one, other, compared) {
  return [...one.keys()].filter((element) => !other.has(element) && !compared.has(element) && contentKind(element));
}

/** The content that lies under `cover`, if `cover` is painted or takes clicks. */
export function coveredBy(cover, boxes) {
  const style = getComputedStyle(cover);
  const box = boxes.get(cover);
  if (!box || !(isFilled(style) || style.position !== "static" || contentKind(cover))) return [];
  const under = [...boxes].filter(
    ([other, its]) =>
      overlap(its, box) > 0.5 * its.width * its.height &&
      its.width * its.height > 16 &&
      !cover.contains(other) &&
      !other.contains(cover) &&
      contentKind(other),
  );
  const [left, top] = [scrollX, scrollY];
  const covered = under.slice(0, HIT_TESTS).filter(([other, its]) => {
    if (style.pointerEvents === "none") return isFilled(style) && style.position !== "static";
    const [x, y] = [left + its.x + its.width / 2, top + its.y + its.height / 2];
    scrollTo({ left: x - innerWidth / 2, top: y - innerHeight / 2, behavior: "instant" });
    const stack = cover.getRootNode().elementsFromPoint(x - scrollX, y - scrollY);
    return stack.includes(cover) && stack.indexOf(cover) < stack.indexOf(other);
  });
  scrollTo({ left, top, behavior: "instant" });
  return covered.map(([other]) => other);
}
