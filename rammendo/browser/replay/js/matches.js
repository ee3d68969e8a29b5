// Which elements each style rule applies to: as the page stands, and in any state.
import { allElements } from "../../js/dom.js";
import {
  DYNAMIC,
  PSEUDO_ELEMENT,
  STATE_WORD,
  THEME,
  alternativesOf,
  argumentOf,
  compoundsOf,
  splitList,
  splitStates,
  textOf,
  themeRoot,
  unescape,
} from "../../js/selectors.js";
import { editedRules, rulesByRoot, unreadSheets } from "./sheets.js";
import { forThisScreen } from "./touch.js";

// No pseudo-class depends on these attributes.
const PLAIN_ATTRIBUTE = /^(aria-.*|data-.*|role|alt|title|tabindex|class|style|id|scope|headers)$/;

// What the page says about its classes and attributes. See `stateIn` in selectors.js.
let known;

/** `switched` are the classes and attributes that using the page switches. Call it before any edit. */
export function learnStates(switched) {
  const selectors = rulesByRoot().flatMap(([, rules]) => rules.flatMap((rule) => splitList(rule.selector ?? "")));
  const kinds = selectors.filter((one) => /^\.[\w-]+$/.test(one)).map((one) => one.slice(1));
  known = { switched: new Set(switched), kinds: new Set(kinds) };
}

const classesIn = (elements) => new Set(elements.flatMap((element) => [...element.classList]));
const isUniversal = ({ parts }) => parts.every((part) => part === "*" || part[0] === ":") && !parts.includes(":root");

const namedNeeds = ({ needs }) => needs.filter((state) => state.kind !== "pseudo");

/**
 * A compound that is nothing but a state would match every element. It may do so as the one state around a subject
 * that the rule names, as in `.open > .menu`. Any other is tied to the elements that have its class or attribute.
 */
function anchor(compounds) {
  const loose = compounds.filter((one) => isUniversal(one) && namedNeeds(one).length);
  for (const compound of loose) {
    const [{ kind, name }, ...more] = namedNeeds(compound);
    const isAround = loose.length === 1 && !more.length && compound !== compounds.at(-1);
    const isNamed = compounds.some(({ parts }) => parts.some((part) => /^[.#[]/.test(part)));
    if (isAround && (isNamed || kind !== "class" || THEME.test(name) || STATE_WORD.test(name))) continue;
    const own = kind === "class" ? `.${CSS.escape(name)}` : `[${CSS.escape(name)}]`;
    // A theme goes on the page's root.
    const isTheme = THEME.test(name) && compound === compounds[0];
    compound.parts.push(isTheme ? `:is(${own}, ${themeRoot(own, compounds.length === 1)})` : own);
  }
}

/** One way for a rule to match: its compounds with their states set apart. Null if it could be about any element. */
function branchOf(compounds) {
  const slotted = compounds.at(-1).parts.find((part) => part.startsWith("::slotted("));
  const hostPart = compounds[0].parts.find((part) => /^:host(\(|$|-context)/.test(part));
  const split = (compound) => splitStates(compound, known);
  const host = hostPart?.includes("(") ? split(compoundsOf(argumentOf(hostPart))[0]) : null;
  const own = (slotted ? compoundsOf(argumentOf(slotted)) : compounds.slice(hostPart ? 1 : 0)).map((compound) => {
    const end = compound.parts.findIndex((part) => PSEUDO_ELEMENT.test(part));
    const parts = compound.parts.slice(0, end < 0 ? undefined : end).filter((part) => part !== ":scope");
    return split({ ...compound, parts });
  });
  anchor(own);
  const classes = own.flatMap(({ parts }) =>
    parts.filter((part) => part[0] === ".").map((part) => unescape(part.slice(1))),
  );
  const stateful = [...own, ...(host ? [host] : [])].some(
    (one) => one.needs.length + one.bars.length + one.holds.length,
  );
  return { compounds: own, host, slotted, text: textOf(own), classes, stateful };
}

export function branchesOf(rule) {
  rule.branches ??= rule.selector ? alternativesOf(rule.selector).map(branchOf) : [];
  return rule.branches;
}

function query(root, selector) {
  try {
    return [...root.querySelectorAll(selector)];
  } catch {
    return []; // a selector that only a style sheet can use, and that `branchOf` has a simpler form of
  }
}

/** The elements that a branch matches in some state. `classes` are those that the page has. */
function subjectsOf(branch, root, classes) {
  if (!branch.classes.every((name) => classes.has(name))) return [];
  if (branch.slotted) return root.host ? query(root.host, `:scope > ${branch.text}`) : [];
  return branch.compounds.length ? query(root, branch.text) : root.host ? [root.host] : [];
}

function hash(text) {
  let [low, high] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    low = Math.imul(low ^ text.charCodeAt(at), 16777619);
    high = (Math.imul(high, 31) + text.charCodeAt(at)) | 0;
  }
  return (low >>> 0).toString(36) + (high >>> 0).toString(36);
}

/** The same for a rule in two scans of a page, as long as it says the same. */
function keyOf(rule) {
  const make = () => hash(`${rule.media}|${rule.at}|${rule.selector ?? rule.written}|${rule.source.style?.cssText}`);
  if (editedRules.has(rule)) return make();
  return (rule.key ??= make());
}

const rulesByKey = new Map();
let untouched;

/** Whether the editor's edits can have changed what the rule matches. */
function isConcerned(rule, editor) {
  if (editor.restructured || editedRules.has(rule)) return true;
  const selector = rule.selector ?? "";
  const signs = { class: ".", id: "#" };
  return [...editor.attributes].some(
    (name) =>
      selector.includes(`[${name}`) ||
      selector.includes(signs[name] ?? "\0") ||
      (!PLAIN_ATTRIBUTE.test(name) && selector.includes(":")),
  );
}

function listMatches(numberOf, editor) {
  const classes = classesIn(allElements());
  const found = new Map();
  for (const [root, rules] of rulesByRoot()) {
    for (const rule of rules) {
      if (editor && !isConcerned(rule, editor)) {
        if (untouched.has(rule.key)) found.set(rule.key, untouched.get(rule.key));
        continue;
      }
      const possible = branchesOf(rule).flatMap((branch) => subjectsOf(branch, root, classes));
      // A rule that the fix wrote is reported even if it matches nothing, since then nothing has tested it.
      if (!possible.length && !editedRules.has(rule)) continue;
      rule.plain ??= splitList(rule.selector ?? "").map((one) =>
        textOf(
          compoundsOf(one).map((compound) => ({
            ...compound,
            parts: compound.parts.filter((part) => !PSEUDO_ELEMENT.test(part)),
          })),
        ),
      );
      const now = branchesOf(rule).some((branch) => branch.stateful)
        ? rule.plain.flatMap((one) => query(root, one))
        : [];
      const key = keyOf(rule);
      const [wasPossible, wasNow] = found.get(key) ?? [[], []];
      const merged = (known, more) => [...new Set([...known, ...more.map(numberOf)])].sort((a, b) => a - b);
      found.set(key, [merged(wasPossible, possible), merged(wasNow, now)]);
      rulesByKey.set(key, rule);
    }
  }
  return found;
}

/**
 * By each rule's key: the elements that it matches in some state, and for a rule with states, those it matches now.
 * With an editor, only the entries that its edits changed, with null for one that is gone.
 */
export function matchesOf(numberOf, editor) {
  if (!editor) return Object.fromEntries((untouched ??= listMatches(numberOf, null)));
  const now = listMatches(numberOf, editor);
  const changed = [...now].filter(
    ([key, lists]) => lists !== untouched.get(key) && JSON.stringify(lists) !== JSON.stringify(untouched.get(key)),
  );
  return Object.fromEntries([
    ...[...untouched.keys()].filter((key) => !now.has(key)).map((key) => [key, null]),
    ...changed,
  ]);
}

export function describeRule(key) {
  const rule = rulesByKey.get(key);
  const { selector, written, at, media, source } = rule;
  return {
    selector: selector ?? written,
    at: [...new Set([...media.map((one) => `@media ${one}`), ...at])],
    text: source.style?.cssText ?? "",
    edited: editedRules.has(rule),
    unedited: editedRules.get(rule) ?? null,
  };
}

/** Whether the rule's media queries hold now. */
export const applies = (key) =>
  rulesByKey.get(key)?.media.every((one) => matchMedia(forThisScreen(one)).matches) ?? false;

/** The rules that pass `matters`, with the elements among `wanted` that each of their branches matches in some state. */
export function* rulesAbout(wanted, matters, editor) {
  const classes = classesIn(allElements());
  for (const [root, rules] of rulesByRoot()) {
    for (const rule of rules) {
      const conditional = rule.media.length || rule.at.some((one) => one.startsWith("@container"));
      for (const branch of branchesOf(rule)) {
        if (!conditional && !branch.stateful) continue;
        if (!branch.classes.every((name) => classes.has(name)) || !matters(rule)) continue;
        // The same sheet may serve several shadow roots.
        const isSettled = root === document && !(editor && isConcerned(rule, editor));
        const all = isSettled
          ? (branch.subjects ??= subjectsOf(branch, root, classes))
          : subjectsOf(branch, root, classes);
        const subjects = all.filter((element) => !wanted || wanted.has(element));
        if (subjects.length) yield { rule, root, branch, subjects };
      }
    }
  }
}

const ringed = new WeakSet();

/** The browser's own focus ring, in a layer below all the page's rules. */
function addFocusRing(root) {
  if (ringed.has(root)) return;
  ringed.add(root);
  const first = [...root.styleSheets].find((sheet) => !sheet.disabled && !unreadSheets.has(sheet.href));
  first?.insertRule("@layer rammendo;", 0);
  const sheet = new CSSStyleSheet();
  sheet.replaceSync("@layer rammendo { [rammendo-focus-visible] { outline: auto 1px -webkit-focus-ring-color } }");
  root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
}

/** Lets an attribute stand in for each dynamic pseudo-class, at the same specificity, so that states can be switched on. */
export function makeStatesSwitchable() {
  const byRoot = rulesByRoot();
  for (const [root] of byRoot) addFocusRing(root);
  for (const rule of byRoot.flatMap(([, rules]) => rules)) {
    if (rule.switchable || !rule.source.selectorText) continue;
    rule.switchable = true;
    const text = rule.written.replace(DYNAMIC, (whole, name) => `:is(${whole}, [rammendo-${name}])`);
    if (text !== rule.written) rule.source.selectorText = text;
  }
}
