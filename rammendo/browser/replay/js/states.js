// The states that a page's own rules tie to some elements, and a way into each.
import { ancestorsOf, flatParent, hostParent } from "../../js/dom.js";
import { isTabbable } from "./controls.js";
import { branchesOf, rulesAbout } from "./matches.js";
import { THEME } from "../../js/selectors.js";

// The properties by which a rule can make a change turn out otherwise than at rest. See `Reach` in other_states.py.
const SETS = {
  colours: /color|^(--|all$|background|opacity|fill|stroke|filter|mix-blend|(box|text)-shadow|outline|text-decoration)/,
  presence: /^(display|visibility|font-(size|weight)|content)/,
  anything: /./,
};
// What else is true of an element in a state, and of the elements around it.
const WITH = {
  active: ["hover"],
  focus: ["focus-visible", "focus-within"],
  "focus-visible": ["focus", "focus-within"],
};
const AROUND = ["hover", "active", "focus-within"];
const SAME_AS = { "focus-visible": "focus" };

/** The element that each compound stands for, given the subject. Null if they cannot all be found. */
function bind(compounds, subject) {
  const bound = [subject];
  for (let index = compounds.length - 2; index >= 0; index--) {
    const [selector, combinator] = [compounds[index].parts.join("") || "*", compounds[index + 1].combinator];
    const next = (element) => (" >".includes(combinator) ? element.parentElement : element.previousElementSibling);
    let at = next(bound[0]);
    while (at && " ~".includes(combinator) && !at.matches(selector)) at = next(at);
    // `.dark p` names no element for the class, so it goes where themes go.
    const anywhere =
      selector === "*" &&
      index === 0 &&
      combinator === " " &&
      compounds[0].needs.every(({ kind }) => kind !== "pseudo");
    if (anywhere) at = ancestorsOf(bound[0]).findLast((one) => one.getRootNode() === subject.getRootNode());
    if (!at) return null;
    bound.unshift(at);
  }
  return bound;
}

function has(element, { kind, name, value }) {
  if (kind === "class") return element.classList.contains(name);
  if (kind === "pseudo") return false;
  return element.hasAttribute(name) && (value === null || element.getAttribute(name) === value);
}

/** Whether a pseudo-class can ever match the element. */
function canBe(element, name) {
  if (name === "focus") return isTabbable(element);
  return name !== "visited" || element.matches(":any-link");
}

/** The ways to change whether a branch matches this subject. Each is a list of switches: [element, state, on]. */
function waysFor({ compounds, host }, root, subject) {
  const bound = compounds.length ? bind(compounds, subject) : [];
  if (!bound) return [];
  const pairs = [
    ...compounds.map((compound, index) => [compound, bound[index]]),
    ...(host && root.host ? [[host, root.host]] : []),
  ];
  const inner = pairs.flatMap(([{ holds }, element]) =>
    holds.map((one) => [one, element.querySelector(one.parts.join("") || "a[href], button, input")]),
  );
  const all = [...pairs, ...inner.filter(([, element]) => element)];
  const needs = all.flatMap(([compound, element]) =>
    compound.needs.map((state) => [element, { ...state, name: SAME_AS[state.name] ?? state.name }]),
  );
  const bars = all.flatMap(([compound, element]) => compound.bars.map((state) => [element, state]));
  if (needs.some(([element, { kind, name }]) => kind === "pseudo" && !canBe(element, name))) return [];
  const missing = [
    ...needs.filter((need) => !has(...need)).map((need) => [...need, true]),
    ...bars.filter((bar) => has(...bar)).map((bar) => [...bar, false]),
  ];
  if (missing.length) return [missing];
  return [...needs.map((need) => [[...need, false]]), ...bars.map((bar) => [[...bar, true]])];
}

/**
 * Tailwind's `:where(.dark, .dark *)` also matches an element that has the theme's class itself. Pages set it on their
 * root, and one element alone in the other theme is a state that nobody sees.
 */
function themesSubjectAlone(rule, subject, switches) {
  const isTheme = ({ kind, name }) => kind !== "pseudo" && THEME.test(name);
  return (
    subject !== document.documentElement &&
    switches.some(([element, state, on]) => on && element === subject && isTheme(state)) &&
    branchesOf(rule).some(({ compounds }) => compounds.slice(0, -1).some(({ needs }) => needs.some(isTheme)))
  );
}

const spell = ([, { kind, name, value }, on]) => JSON.stringify([kind, name, value ?? null, on]);

/** Ways that switch the same things on unrelated elements are taken as one state, which keeps their number small. */
function pack(ways, numberOf) {
  const states = new Map();
  for (const [signature, same] of Map.groupBy(ways, ({ switches }) => switches.map(spell).join())) {
    const last = (way) => way.switches.at(-1)[0];
    const triggers = new Set(same.map(last));
    for (const way of same) {
      const key = `${signature} ${ancestorsOf(last(way)).filter((one) => triggers.has(one)).length}`;
      const blank = () =>
        way.switches.map(([, { kind, name, value }, on]) => ({
          kind,
          name,
          value: value ?? null,
          on,
          nodes: new Set(),
        }));
      const state =
        states.get(key) ?? states.set(key, { switches: blank(), conditional: false, subjects: [] }).get(key);
      way.switches.forEach(([element], index) => state.switches[index].nodes.add(numberOf(element)));
      state.subjects.push(numberOf(way.subject));
      state.conditional ||= Boolean(way.conditional);
    }
  }
  return [...states.values()].map((state) => ({
    ...state,
    switches: state.switches.map((one) => ({ ...one, nodes: [...one.nodes].sort((a, b) => a - b) })),
  }));
}

/** Frameworks drop every shadow in print, and every transition with reduced motion. That can harm no change. */
const isSwitchedOff = (style, name) =>
  /^(transition|scroll-behavior)/.test(name) || (name.endsWith("-shadow") && style.getPropertyValue(name) === "none");

/** The states and the conditions that bear on `watched`. With `moved`, every condition that shapes the page does. */
export function statesOf(watched, reach, moved, numberOf, editor) {
  const [itself, around] = [new Set(watched), new Set(watched)];
  for (const element of watched)
    for (let at = flatParent(element); at && !around.has(at); at = flatParent(at)) around.add(at);
  const conditions = new Set();
  const ways = watched
    .filter(isTabbable)
    .map((element) => ({ subject: element, switches: [[element, { kind: "pseudo", name: "focus" }, true]] }));
  const matters = ({ source: { style }, media }) =>
    [...style].some((name) => SETS[reach].test(name) && !(media.length && isSwitchedOff(style, name)));
  for (const { rule, root, branch, subjects } of rulesAbout(moved ? null : around, matters, editor)) {
    const own = [...rule.media, ...rule.at.filter((one) => one.startsWith("@container"))];
    // An outline says nothing about what an element holds.
    const among = [...rule.source.style].every((name) => name.startsWith("outline")) ? itself : around;
    const near = subjects.filter((subject) => among.has(subject));
    for (const condition of own) if (near.length || condition.includes("width")) conditions.add(condition);
    // A bare `:active` matches every element, and is meant for those that can be operated.
    const isBare = branch.compounds.length === 1 && branch.text === "*" && !branch.host && !branch.slotted;
    for (const subject of branch.stateful ? near.filter((one) => !isBare || isTabbable(one)) : [])
      ways.push(
        ...waysFor(branch, root, subject)
          .filter((switches) => !themesSubjectAlone(rule, subject, switches))
          .map((switches) => ({ subject, switches, conditional: own.length > 0 })),
      );
  }
  const styles = [...around].map((element) => getComputedStyle(element));
  if (document.querySelector("meta[name=color-scheme i]") || styles.some((style) => style.colorScheme.includes(" ")))
    conditions.add("(prefers-color-scheme: dark)");
  // Forced colours replace an author's colours, so a recolouring shows there only where the page opts out.
  if (
    reach === "anything" ||
    watched.some((element) => element instanceof SVGElement) ||
    styles.some((style) => style.forcedColorAdjust === "none")
  )
    conditions.add("(forced-colors: active)");
  return { states: pack(ways, numberOf), conditions: [...conditions] };
}

/** Puts the page in a state, once `makeStatesSwitchable` has run. Returns the function that leaves it. */
export function enter(switches, nodes) {
  const undo = [];
  const set = (element, name, value) => {
    const old = element.getAttribute(name);
    const put = (text) => (text === null ? element.removeAttribute(name) : element.setAttribute(name, text));
    put(value);
    undo.push(() => put(old));
  };
  for (const { kind, name, value, on, nodes: numbers } of switches) {
    for (const element of numbers.map((number) => nodes.get(number)).filter((one) => one?.isConnected)) {
      if (kind === "class") {
        set(
          element,
          "class",
          [...[...element.classList].filter((one) => one !== name), ...(on ? [name] : [])].join(" "),
        );
      } else if (kind === "attribute") {
        set(element, name, on ? (value ?? "") : value === "true" ? "false" : null);
      } else {
        for (const mark of [name, ...(WITH[name] ?? [])].map((one) => [one, `rammendo-${one}`])) {
          for (
            let at = element;
            at && !at.hasAttribute(mark[1]);
            at = AROUND.includes(mark[0]) ? (at.assignedSlot ?? hostParent(at)) : null
          )
            set(at, mark[1], "");
        }
      }
    }
  }
  return () => undo.reverse().forEach((step) => step());
}
