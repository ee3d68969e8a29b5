// Where a visitor without a mouse would look for what an element does.
import { allElements, flatParent, lineageOf } from "../../js/dom.js";
import { isTabStop } from "../../replay/js/controls.js";

// A second way to do a thing, such as Cancel beside a dialog's cross, is at most so many levels away.
const MOST_LEVELS = 5;
const MOST_ROUTES = 6;

/** The Tab stops in and around an element, the nearest first. A label's is its field. */
export function keyRoutesOf(element) {
  const field = element.closest("label")?.control;
  const routes = new Set(field && isTabStop(field) ? [field] : []);
  for (const stop of lineageOf(element).filter(isTabStop)) routes.add(stop);
  let holder = element;
  for (let level = 0; holder && level <= MOST_LEVELS && routes.size < MOST_ROUTES; level++) {
    const all = allElements(holder);
    const distance = (one) => Math.abs(all.indexOf(one) - all.indexOf(element));
    for (const stop of all.filter(isTabStop).sort((one, other) => distance(one) - distance(other))) routes.add(stop);
    holder = flatParent(holder);
  }
  return [...routes].slice(0, MOST_ROUTES);
}
