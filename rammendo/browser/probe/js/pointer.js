// Where a pointer may do something with no script's help. These are only places to try.
import { allElements, isVisible } from "../../js/dom.js";
import { isTabStop, isTabbable } from "../../replay/js/controls.js";
import { compoundsOf, splitList, textOf } from "../../js/selectors.js";
import { rulesByRoot } from "../../replay/js/sheets.js";

const REVEALING = /^(display|visibility|opacity|(max-)?height|left|clip|transform)$/;

const withoutHover = (compounds) =>
  compounds.map((one) => ({ ...one, parts: one.parts.filter((part) => part !== ":hover") }));

function matching(root, compounds) {
  try {
    return [...root.querySelectorAll(textOf(withoutHover(compounds)))];
  } catch {
    return []; // a selector that only a sheet can hold, such as one with ::part()
  }
}

/** The elements on screen whose :hover restyles some other element that has words. */
export function hoverTriggers({ numberOf }) {
  const found = new Set();
  for (const [root, rules] of rulesByRoot()) {
    for (const { selector, source } of rules) {
      if (!selector?.includes(":hover") || ![...source.style].some((name) => REVEALING.test(name))) continue;
      for (const compounds of splitList(selector).map(compoundsOf)) {
        const hovered = compounds.findLastIndex(({ parts }) => parts.includes(":hover"));
        if (hovered < 0 || hovered === compounds.length - 1) continue;
        const subjects = matching(root, compounds).filter((one) => /\p{L}{2}/u.test(one.textContent));
        const isInside = " >".includes(compounds[hovered + 1].combinator);
        for (const trigger of subjects.length ? matching(root, compounds.slice(0, hovered + 1)) : []) {
          const holder = isInside ? trigger : trigger.parentNode;
          if (isVisible(trigger) && subjects.some((one) => holder.contains(one))) found.add(trigger);
        }
      }
    }
  }
  return [...found].map(numberOf);
}

/** The labels on screen whose checkbox or radio button the Tab key does not reach. */
export function labelsOfHiddenFields({ numberOf }) {
  const isOutOfReach = (field) => field?.matches("[type=checkbox]:enabled, [type=radio]:enabled") && !isTabStop(field);
  return allElements()
    .filter((one) => one.matches("label") && isVisible(one) && isOutOfReach(one.control))
    .map(numberOf);
}

export function hasLinkTo(_, address) {
  const url = URL.parse(address, location.href)?.href;
  return allElements().some((one) => one.href === url && isTabbable(one) && one.checkVisibility());
}
