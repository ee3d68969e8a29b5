// Which elements of a frozen tree each style rule matches, and in which states. Nothing is drawn, loaded or run.
import { HTML } from "../../js/dom.js";
import { compoundsOf, splitList, textOf } from "../../js/selectors.js";
import { createElement, setAttribute } from "../../replay/js/thaw.js";
import { DEFINED, readSelector } from "./switches.js";

/** `entries` are [number, parent, tag, namespace, attributes, properties], parents first. */
export function makePage({ entries, quirks }) {
  // A document without a window fetches nothing and runs no script.
  const inert = new DOMParser().parseFromString(quirks ? "" : "<!doctype html>", "text/html");
  inert.documentElement.remove();
  const page = { nodes: new Map([[-1, inert]]), numbers: new Map(), classes: new Set() };
  for (const [number, parentNumber, tag, namespace, attributes, { defined, ...properties }] of entries) {
    const parent = page.nodes.get(parentNumber);
    if (tag === "#text") Node.prototype.appendChild.call(parent, new Text("text"));
    else if (tag === "#shadow") page.nodes.set(number, parent.attachShadow({ mode: "open" }));
    else {
      const element = inert.adoptNode(createElement(tag, namespace ?? HTML));
      for (const [name, value] of Object.entries(attributes)) setAttribute(element, name, value);
      if (defined) element.setAttribute(DEFINED, "");
      for (const name of element.classList) page.classes.add(name.toLowerCase());
      Node.prototype.appendChild.call(parent, Object.assign(element, properties));
      page.nodes.set(number, element);
      page.numbers.set(element, number);
    }
  }
  return page;
}

const scratch = new CSSStyleSheet();

/** The rule as the browser reads it, or null if it drops the rule. */
function parsed(css) {
  try {
    const rule = scratch.cssRules[scratch.insertRule(css)];
    scratch.deleteRule(0);
    return rule;
  } catch {
    return null;
  }
}

/** Empty if the browser drops a rule with this selector list. Inside @scope, a selector may start with a combinator. */
function selectorsOf(list, scoped = false) {
  const rule = scoped ? parsed(`@scope { ${list} {} }`)?.cssRules[0] : parsed(`${list} {}`);
  return rule?.selectorText ? splitList(rule.selectorText).map(readSelector) : [];
}

/** `rules` are [selector list, the preludes of the @scope rules around it]. */
export function makeSheet(rules) {
  return rules.flatMap(([list, preludes], place) => {
    const scopes = preludes.map((prelude) => parsed(`${prelude} {}`));
    const selectors = scopes.includes(null) ? [] : selectorsOf(list, scopes.length > 0);
    return selectors.filter((one) => !one.pseudoElement).map((selector) => ({ place, selector, scopes }));
  });
}

function query(root, selector) {
  try {
    return [...root.querySelectorAll(selector)];
  } catch {
    return []; // one that only a style sheet can use
  }
}

/** The selector as it reads from the root of a scope. */
function fromScope(list) {
  const anchored = (one) => (/(?<!\\)&|:scope\b/.test(one) ? one.replace(/(?<!\\)&/g, ":scope") : `:scope ${one}`);
  return splitList(list).map(anchored).join(", ");
}

/** The matches inside nested @scope rules, each with its distance from the nearest root that has it in scope. */
function scopedMatches(root, owner, scopes, selector) {
  let found = new Map([[root, 0]]);
  const inside = (top, list) => [...(top.matches(fromScope(list)) ? [top] : []), ...query(top, fromScope(list))];
  scopes.forEach(({ start, end }, depth) => {
    const implied = owner?.parentElement ?? root.documentElement ?? root.firstElementChild;
    const tops = depth ? [...found.keys()] : start ? query(root, start) : [implied];
    const wanted = depth + 1 < scopes.length ? (scopes[depth + 1].start ?? ":scope") : selector;
    found = new Map();
    for (const top of tops) {
      const limits = end ? inside(top, end) : [];
      for (const element of inside(top, wanted).filter((one) => !limits.some((limit) => limit.contains(one)))) {
        let distance = 0;
        for (let at = element; at !== top; at = at.parentNode) distance++;
        found.set(element, Math.min(distance, found.get(element) ?? distance));
      }
    }
  });
  return found;
}

/** A shadow root's host can be seen from inside it only as the parent of its children. */
function matchesHost(root, selector) {
  const probe = root.appendChild(root.ownerDocument.createElement("rammendo-probe"));
  const matches = query(root, `${selector} > rammendo-probe`).length > 0;
  probe.remove();
  return matches;
}

function matchesOf(root, owner, { selector, scopes }, text) {
  if (scopes.length) return scopedMatches(root, owner, scopes, text);
  if (selector.isForHost) return root.host && matchesHost(root, text) ? [[root.host, null]] : [];
  return query(root, text).map((element) => [element, null]);
}

/**
 * Each selector of the sheet that matches something in some state. Its elements are grouped by `when`, the sets of its
 * switches under which they match, and by their distance from the root of a scope.
 */
export function match(page, sheet, rootNumber, ownerNumber) {
  const [root, owner] = [page.nodes.get(rootNumber), page.nodes.get(ownerNumber)];
  const found = [];
  for (const entry of sheet) {
    const { text, classes, isForHost, details } = entry.selector;
    if (!classes.every((name) => page.classes.has(name))) continue;
    const { specificity, switches, states } = details();
    const byElement = new Map();
    for (const { on, selector } of states) {
      for (const [element, distance] of matchesOf(root, owner, entry, selector)) {
        if (!byElement.has(element)) byElement.set(element, { when: [], distance });
        byElement.get(element).when.push(on);
      }
    }
    const alike = Map.groupBy(byElement, ([, { when, distance }]) => `${when.join(" ")}|${when.length}|${distance}`);
    const groups = [...alike.values()].map((members) => ({
      ...members[0][1],
      nodes: members.map(([element]) => page.numbers.get(element)),
    }));
    if (groups.length) found.push({ place: entry.place, text, specificity, switches, isForHost, groups });
  }
  return JSON.stringify(found);
}

/** The elements that a selector list matches as the page stands. */
export function select(page, rootNumber, list) {
  return JSON.stringify(query(page.nodes.get(rootNumber), list).map((element) => page.numbers.get(element)));
}

// Pseudo-classes that depend on the markup alone.
const STRUCTURAL = /^:((first|last|only)-(child|of-type)$|nth-|root$)/;

/**
 * Each selector of a list. `lasting` is without its pseudo-element, and without the pseudo-classes that may come to
 * hold. `widest` is that with all its switches on.
 */
export function describe(list) {
  const lasts = (part) => part[0] !== ":" || STRUCTURAL.test(part);
  const described = selectorsOf(list).map(({ text, pseudoElement, details }) => {
    const lasting = textOf(compoundsOf(text).map((one) => ({ ...one, parts: one.parts.filter(lasts) })));
    const widest = readSelector(lasting).details().states.at(-1).selector;
    return { text, specificity: details().specificity, pseudoElement, lasting, widest };
  });
  return JSON.stringify(described);
}

let screen;

/** The @media, @supports and @container conditions that hold on a screen. A container is as large as the screen. */
export function holding(conditions, width, height, dark) {
  screen ??= document.body.appendChild(document.createElement("iframe"));
  screen.style.cssText = `width: ${width}px; height: ${height}px; color-scheme: ${dark ? "dark" : "light"}`;
  const { CSSStyleSheet, document: inner, getComputedStyle } = screen.contentWindow;
  const names = conditions.map((one) => parsed(`${one} {}`)?.containerName).filter(Boolean);
  const rules = conditions.map(
    (one, at) => `${one.replace(/device-(?=width|height|asp)/gi, "")} { body { --n${at}: 1 } }`,
  );
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`html { height: 100%; container: ${names.join(" ") || "none"} / size } ${rules.join("\n")}`);
  inner.adoptedStyleSheets = [sheet];
  screen.getBoundingClientRect(); // the frame takes its size only in a layout
  const style = getComputedStyle(inner.body);
  return JSON.stringify(conditions.filter((_, at) => style.getPropertyValue(`--n${at}`)));
}
