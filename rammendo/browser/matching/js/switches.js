// Rewrites a selector for each state that it tells apart. A switch that is on holds for every element that it could.
import {
  PSEUDO_ELEMENT,
  THEME,
  argumentOf,
  compoundsOf,
  splitList,
  stateIn,
  themeRoot,
  unescape,
} from "../../js/selectors.js";

// Marks the custom elements that the page had defined.
export const DEFINED = "rammendo-defined";
// With more, only each switch alone is tried.
const MOST_COMBINED = 5;
const TAKES_SELECTORS = /^:(is|where|not|has|host|host-context|-webkit-any)\(/;
const NTH_OF = /^:nth-(?:last-)?child\(.*? of (.*)\)$/;
const ROOT = /^(html|body|:root|\*)$/;
const FIELDS = "button, input, select, textarea";
// What a visitor does, by the pseudo-classes that follow it.
const ACTIONS = {
  hover: ":hover",
  active: ":active",
  focus: ":focus",
  "focus-visible": ":focus",
  "focus-within": ":focus",
  visited: ":visited",
  checked: ":checked",
  target: ":target",
};
const FOCUSABLE = `:any-link, ${FIELDS}, summary, [tabindex]`;
// The elements that a pseudo-class can come to match.
const CAN_MATCH = {
  hover: "*",
  active: "*",
  target: "*",
  "focus-within": "*",
  focus: FOCUSABLE,
  "focus-visible": FOCUSABLE,
  visited: ":any-link",
  checked: "input",
  indeterminate: "input",
  open: "details, dialog",
  "popover-open": "[popover]",
};

const stateOf = (parts, at) => stateIn(parts[at], parts.slice(0, at));

/**
 * The switch that one simple selector follows, with the elements that it can reach, or null. `isPlaced` says that the
 * rest of the selector narrows down which elements those are, which `.active` alone does not.
 */
function switchAt(parts, at, isPlaced) {
  const state = stateOf(parts, at);
  if (!state) return null;
  if (state.kind === "pseudo") {
    const action = ACTIONS[state.name];
    return { name: action ?? parts[at], kind: action ? "action" : "toggle", reach: CAN_MATCH[state.name] ?? FIELDS };
  }
  const isOnRoot = parts.every((part, other) => ROOT.test(part) || part[0] === ":" || stateOf(parts, other));
  if (isOnRoot && THEME.test(state.name))
    return { name: parts[at], kind: "theme", reach: themeRoot(parts[at], !isPlaced) };
  return isPlaced ? { name: parts[at], kind: "toggle", reach: "*" } : null;
}

/** The selector with each switch replaced by what `rewrite` gives for it. */
function rewritten(compounds, rewrite, isOuterPlaced = false) {
  const texts = compounds.map(({ combinator, parts }, index) => {
    const isNamed = parts.some((part, at) => !/^[:*]/.test(part) && !stateOf(parts, at));
    const isPlaced = isOuterPlaced || isNamed || index < compounds.length - 1;
    const own = parts.map((part, at) => {
      const found = switchAt(parts, at, isPlaced);
      if (found) return rewrite(found, part);
      if (part === ":defined") return `:is(:defined, [${DEFINED}])`;
      if (!TAKES_SELECTORS.test(part)) return part;
      const isOfItself = !part.startsWith(":has(");
      const inner = splitList(argumentOf(part)).map((one) =>
        rewritten(compoundsOf(one), rewrite, isOfItself && isPlaced),
      );
      return `${part.slice(0, part.indexOf("("))}(${inner.join(", ")})`;
    });
    return `${combinator} ${own.join("")}`;
  });
  return texts.join(" ").trim();
}

function specificityOf(compounds) {
  const highest = (list) => Math.max(0, ...splitList(list).map((one) => specificityOf(compoundsOf(one))));
  const weigh = (part) => {
    if (part === "*" || part === "&" || part.startsWith(":where(")) return 0;
    if (/^:(is|not|has)\(/.test(part)) return highest(argumentOf(part));
    if (part[0] === "#") return 1 << 20;
    if (PSEUDO_ELEMENT.test(part) || !/^[.:[]/.test(part)) return 1;
    return (
      (1 << 10) +
      highest(part.startsWith(":host") && part.includes("(") ? argumentOf(part) : (NTH_OF.exec(part)?.[1] ?? ""))
    );
  };
  return compounds.flatMap(({ parts }) => parts).reduce((sum, part) => sum + weigh(part), 0);
}

/** Sets of places in a list of switches: none first, and all last if there are few enough. */
function combinations(count) {
  const places = [...Array(count).keys()];
  if (count > MOST_COMBINED) return [[], ...places.map((place) => [place])];
  return [...Array(1 << count).keys()].map((bits) => places.filter((place) => bits & (1 << place)));
}

/** `text` is one selector, as the browser writes it. Most match nothing on a page, so little is worked out at first. */
export function readSelector(text) {
  const compounds = compoundsOf(text);
  const subject = compounds.at(-1).parts;
  const needed = compounds.flatMap(({ parts }) => parts.filter((part, at) => part[0] === "." && !stateOf(parts, at)));
  const keyOf = ({ name, kind }) => `${kind} ${name}`;
  let worked;
  function workOut() {
    const found = new Map();
    rewritten(compounds, (one) => found.set(keyOf(one), [one.name, one.kind]));
    const keys = [...found.keys()];
    const states = combinations(keys.length).map((on) => {
      const widen = (one, part) => (on.includes(keys.indexOf(keyOf(one))) ? `:is(${part}, ${one.reach})` : part);
      return { on, selector: rewritten(compounds, widen) };
    });
    return { specificity: specificityOf(compounds), switches: [...found.values()], states };
  }
  return {
    text,
    pseudoElement: subject.find((part) => PSEUDO_ELEMENT.test(part)) ?? "",
    isForHost: subject.some((part) => part.startsWith(":host")),
    // Those that a page must have for it to match anything.
    classes: needed.map((part) => unescape(part.slice(1)).toLowerCase()),
    details: () => (worked ??= workOut()),
  };
}
