// Takes selectors apart, to tell what an element is from what state it is in.

// Pseudo-classes that come and go as a person uses the page.
export const DYNAMIC =
  /(?<![\\:]):(hover|active|focus-visible|focus-within|focus|visited|target|checked|indeterminate|disabled|(?:user-)?(?:in)?valid|open|popover-open)(?![\w(-])/g;
export const STATE_WORD =
  /^(is|has)-|(^|[-_])(active|open(ed)?|closed|show(n|ing)?|visible|hidden|hide|selected|current|checked|pressed|expanded|collaps(ed|ing)|toggled|focus(ed)?|hover(ed)?|disabled|invalid|error|loading|scrolled|sticky|stuck|on|off|in)$/i;
export const THEME = /^((data-)?([\w-]+-)?(theme|scheme|mode)(-[\w-]+)?|dark|light|night|(high-)?contrast)$/i;
const STATE_ATTRIBUTE =
  /^(aria-(expanded|pressed|selected|checked|current|hidden|invalid|disabled|busy|sort)|open|hidden|disabled|data-(state|status))$/;
export const PSEUDO_ELEMENT = /^(::|:(before|after|first-line|first-letter)$)/;
const MOST_ALTERNATIVES = 32;
const NONE = new Set();

/** The index just past the bracket, string or escape that starts at `at`. */
function skip(text, at) {
  if (text[at] === "\\") return at + /^\\(?:[0-9a-f]{1,6} ?|[^]?)/i.exec(text.slice(at, at + 8))[0].length;
  const closer = { "(": ")", "[": "]", '"': '"', "'": "'" }[text[at]];
  if (!closer) return at + 1;
  const quoted = closer === text[at];
  let next = at + 1;
  while (next < text.length && text[next] !== closer)
    next = quoted && text[next] !== "\\" ? next + 1 : skip(text, next);
  return next + 1;
}

export function splitList(text) {
  const found = [];
  let start = 0;
  for (let at = 0; at <= text.length; at = skip(text, at)) {
    if (at < text.length && text[at] !== ",") continue;
    found.push(text.slice(start, at).trim());
    start = at + 1;
  }
  return found;
}

/** A complex selector as compounds, each with the combinator before it and its simple selectors. */
export function compoundsOf(text) {
  const compounds = [{ combinator: "", parts: [] }];
  for (let at = 0; at < text.length;) {
    const combinator = /^\s*[>+~\s]\s*/.exec(text.slice(at, at + 4));
    if (combinator) {
      compounds.push({ combinator: combinator[0].trim() || " ", parts: [] });
      at += combinator[0].length;
      continue;
    }
    let end = text.startsWith("::", at) ? at + 2 : skip(text, at);
    while (text[at] !== "[" && end < text.length && !/[.#[:\s>+~]/.test(text[end])) end = skip(text, end);
    compounds.at(-1).parts.push(text.slice(at, end));
    at = end;
  }
  return compounds;
}

export const textOf = (compounds) =>
  compounds.map(({ combinator, parts }, index) => (index ? ` ${combinator} ` : "") + (parts.join("") || "*")).join("");

/**
 * Where a theme can be switched on. Alone as a rule's subject, a class such as `.btn--theme` is a theme only if the
 * page gives it to no element inside.
 */
export const themeRoot = (part, isSubject) =>
  isSubject && part[0] === "." ? `:is(html, body):not(:has(:not(body)${part}))` : ":is(html, body)";

export const argumentOf = (part) => part.slice(part.indexOf("(") + 1, -1);

export const unescape = (name) =>
  name.replace(/\\([0-9a-f]{1,6}) ?|\\([^])/gi, (_, hex, plain) => plain ?? String.fromCodePoint(parseInt(hex, 16)));

/** The selector without :is() and :where(), as alternatives that together match at least as much. */
export function alternativesOf(selector) {
  const done = [];
  const waiting = splitList(selector).map(compoundsOf);
  const groups = (part) => /^:(is|where)\(/.test(part);
  for (let budget = MOST_ALTERNATIVES * waiting.length; waiting.length;) {
    const compounds = waiting.shift();
    const index = compounds.findIndex(({ parts }) => parts.some(groups));
    if (index < 0 || budget-- < 0) {
      done.push(compounds);
      continue;
    }
    const { combinator, parts } = compounds[index];
    const group = parts.find(groups);
    for (const inner of splitList(argumentOf(group)).map(compoundsOf)) {
      const all = [...inner.at(-1).parts, ...parts.filter((part) => part !== group)];
      const simple = all.filter((part) => /^[.#[:]/.test(part));
      const merged = [...all.filter((part) => !simple.includes(part) && part !== "*").slice(0, 1), ...simple];
      const lead = inner.length > 1 ? inner.slice(0, -1) : compounds.slice(0, index);
      const own = { combinator: inner.length > 1 ? inner.at(-1).combinator : combinator, parts: merged };
      waiting.push([...lead, own, ...compounds.slice(index + 1)]);
    }
  }
  return done;
}

/**
 * The state that one simple selector may ask for, or null if it says what the element is. `switched` are the names
 * that using the page switched. Any other state is a guess from the sheets, and harm there accuses nobody.
 * `kinds` are the classes with a rule all of their own, such as `.btn-primary`. Without these two, it gives the states
 * that the judge tries on every page.
 */
export function stateIn(part, before, { switched = NONE, kinds = null } = {}) {
  if (part[0] === ":") {
    const [found] = part.matchAll(DYNAMIC);
    return found?.[0] === part ? { kind: "pseudo", name: found[1] } : null;
  }
  if (part[0] === "[") {
    const [, name, operator, value] = /^\[([^\]~|^$*=]+)(?:([~|^$*]?=)"(.*)")?/.exec(part);
    const named = name.startsWith("data-") && (switched.has(name) || STATE_WORD.test(name) || THEME.test(name));
    return STATE_ATTRIBUTE.test(name) || named ? { kind: "attribute", name, value: operator ? value : null } : null;
  }
  if (part[0] !== ".") return null;
  const name = unescape(part.slice(1));
  const anchor = before.find((other) => /^[.#]/.test(other))?.slice(1);
  const family = (one) => one.split(/[-_]/)[0];
  // Where use switched nothing, `.toast.gone` is a state unless, like `.btn.btn-link`, both are of one family.
  const qualifies = anchor
    ? kinds !== null && !switched.size && !kinds.has(name) && family(anchor) !== family(name)
    : /^(html|body|:root)$/.test(before[0]);
  const isState = switched.has(name) || STATE_WORD.test(name) || THEME.test(name);
  // Tailwind's `hover:hidden` and `md:in` are utilities, whatever they end in.
  return (qualifies || isState) && !name.includes(":") ? { kind: "class", name } : null;
}

/** Splits a compound into the `parts` that say what the element is, the states that it `needs`, and those it `bars`. */
export function splitStates(compound, known) {
  const split = { combinator: compound.combinator, parts: [], needs: [], bars: [], holds: [] };
  const statesInside = (part) =>
    splitList(argumentOf(part)).map((inner) =>
      compoundsOf(inner.replace(/^[>+~]\s*/, "")).map((one) => splitStates(one, known)),
    );
  for (const part of compound.parts) {
    const state = stateIn(part, split.parts, known);
    const inside = /^:(not|has)\(/.test(part) ? statesInside(part).flat() : [];
    if (state) split.needs.push(state);
    else if (!inside.some((one) => one.needs.length + one.bars.length)) split.parts.push(part);
    else if (part.startsWith(":has")) split.holds.push(...inside.filter((one) => one.needs.length));
    else split.bars.push(...inside.flatMap((one) => one.needs));
  }
  return split;
}
