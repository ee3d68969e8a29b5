// Follows the focus from key to key, also where a script moves it or drops it.
import { tagOf } from "../../js/dom.js";
import { coverOf, focused, tabStops } from "../../probe/js/focus.js";
import { nameOf } from "./notice.js";

// The last key's event, and the elements that took the focus since.
let lastKey = null;
let focusedSince = [];

addEventListener("focus", (event) => event.target !== window && focusedSince.push(event.composedPath()[0]), true);
addEventListener("keydown", (event) => (lastKey = event), true);

export function forgetLastKey() {
  [lastKey, focusedSince] = [null, []];
}

export function focusFirstOrLast(backwards) {
  const rank = (element) => (element.tabIndex > 0 ? element.tabIndex : Number.MAX_SAFE_INTEGER);
  const stops = tabStops().sort((one, other) => rank(one) - rank(other));
  // Nothing outside a modal takes the focus.
  for (const stop of backwards ? stops.reverse() : stops) if (!focusedSince.length) stop.focus({ focusVisible: true });
}

/** The element that took the focus after the last key, and what `Stop` in keyboard.py says of it. Null if none did. */
export function lastStop(backwards) {
  const element = focused() ?? focusedSince.at(-1);
  if (!element || element === document.body) return null;
  const stops = tabStops();
  const isOrdered = !stops.some((one) => one.tabIndex > 0);
  const further = stops.slice(...(backwards ? [0, Math.max(stops.indexOf(element), 0)] : [stops.indexOf(element) + 1]));
  return {
    element,
    cover: coverOf(element),
    name: nameOf(element),
    isDropped: !focused(),
    isByScript: Boolean(lastKey?.defaultPrevented) || focusedSince.length > 1,
    holdsStops:
      /^(i?frame|audio|video|object|embed)$/.test(tagOf(element)) || /date|time|month|week/.test(element.type),
    isInDialog: Boolean(element.closest("dialog, [role=dialog], [role=alertdialog], [aria-modal=true]")),
    hasNext: isOrdered && stops.includes(element) && further.some((one) => one.type !== "radio"),
  };
}
