// The part of the page in which an element can show. Bounds are { left, right, top, bottom }, from the window's corner.

// Text for screen readers is squeezed into a box no larger than this, or thrown at least this far off the page.
const SPECK = 2;
const FAR_OFF = -999;

export const windowBounds = () => ({ left: 0, right: innerWidth, top: 0, bottom: innerHeight });

/** The element whose `overflow` is the window's. */
export function windowOverflowSource() {
  const root = document.documentElement;
  return getComputedStyle(root).overflow === "visible" ? (document.body ?? root) : root;
}

export const isLocked = (overflow) => overflow === "hidden" || overflow === "clip";

/** All that can be scrolled to. A dialog may lock the scrolling down for a while, so that lock is measured apart. */
export function pageBounds() {
  const page = document.scrollingElement ?? document.documentElement;
  const scrollsSideways = !isLocked(getComputedStyle(windowOverflowSource()).overflowX);
  const width = scrollsSideways ? Math.max(page.scrollWidth, innerWidth) : innerWidth;
  const rightToLeft = getComputedStyle(document.body ?? page).direction === "rtl";
  const left = (rightToLeft ? innerWidth - width : 0) - scrollX;
  return {
    left,
    right: left + width,
    top: -scrollY,
    bottom: Math.max(page.scrollHeight, innerHeight) - scrollY,
  };
}

/** Narrows the bounds to what the element lets show of its content. It also notes the outermost `scroller`. */
export function clipTo(bounds, element, style) {
  if (style.display === "contents") return;
  const isWindow =
    element === document.documentElement || (element === document.body && element === windowOverflowSource());
  if (style.display !== "inline" && !isWindow) clipToOverflow(bounds, element, style);
  const shape = clipShapeOf(element, style);
  if (!shape) return;
  for (const side of ["left", "top"]) bounds[side] = Math.max(bounds[side], shape[side]);
  for (const side of ["right", "bottom"]) bounds[side] = Math.min(bounds[side], shape[side]);
}

function clipToOverflow(bounds, element, style) {
  const contained = /paint|strict|content/.test(style.contain);
  if (style.overflowX === "visible" && style.overflowY === "visible" && !contained) return;
  const box = element.getBoundingClientRect();
  for (const [overflow, start, end, size, scrolled, length] of [
    [style.overflowX, "left", "right", box.width, element.scrollLeft, element.scrollWidth],
    [style.overflowY, "top", "bottom", box.height, element.scrollTop, element.scrollHeight],
  ]) {
    if (["auto", "scroll"].includes(overflow) && size > 4 && box[end] > bounds[start] && box[start] < bounds[end]) {
      // All that can be scrolled to is in view.
      bounds[start] = box[start] - (style.direction === "rtl" && start === "left" ? length : scrolled);
      bounds[end] = box[start] - scrolled + length;
      bounds.scroller ??= element;
    } else if (overflow !== "visible" || contained) {
      bounds[start] = Math.max(bounds[start], box[start]);
      bounds[end] = Math.min(bounds[end], box[end]);
    }
  }
}

/** The rectangle of `clip`, or of a `clip-path: inset()`. Other shapes are left to the pixels. */
function clipShapeOf(element, style) {
  const inset = /^inset\(([^()]*?)( round [^()]*)?\)/.exec(style.clipPath)?.[1];
  const rect = /absolute|fixed/.test(style.position) && /^rect\((.*)\)$/.exec(style.clip)?.[1];
  if (!inset && !rect) return null;
  const box = element.getBoundingClientRect();
  if (rect) {
    const whole = [0, box.width, box.height, 0];
    const [top, right, bottom, left] = rect
      .split(", ")
      .map((one, side) => (one === "auto" ? whole[side] : parseFloat(one)));
    return { top: box.top + top, right: box.left + right, bottom: box.top + bottom, left: box.left + left };
  }
  const [top, right = top, bottom = top, left = right] = inset.split(" ");
  const pixels = (length, whole) => (length.endsWith("%") ? (parseFloat(length) * whole) / 100 : parseFloat(length));
  return {
    top: box.top + pixels(top, box.height),
    right: box.right - pixels(right, box.width),
    bottom: box.bottom - pixels(bottom, box.height),
    left: box.left + pixels(left, box.width),
  };
}

/** Whether it is hidden in one of the ways that pages use to keep something for screen readers and the keyboard. */
export function hidesVisually(element, style, bounds) {
  if (parseFloat(style.textIndent) <= FAR_OFF || (style.fontSize === "0px" && !element.firstElementChild)) return true;
  // Such as a checkbox under a drawn one.
  if (style.opacity === "0" && element.matches("input, select")) return true;
  const clips = style.overflow !== "visible" || style.clip !== "auto" || style.clipPath !== "none";
  if (!clips && style.position !== "absolute") return false;
  if ([style.left, style.top, style.right, style.marginLeft].some((offset) => parseFloat(offset) <= FAR_OFF))
    return true;
  const box = element.getBoundingClientRect();
  const isSpeck = (width, height) => width <= SPECK && height <= SPECK;
  if (style.clip !== "auto" || style.clipPath !== "none")
    return isSpeck(bounds.right - bounds.left, bounds.bottom - bounds.top);
  return clips && element.checkVisibility() && isSpeck(box.width, box.height);
}
