// Rebuilds a document that freeze.js wrote. The replay's CSP keeps its scripts and handlers from running.

import { giveInternals } from "../../js/internals.js";
import {
  HTML,
  allElements,
  childNodesOf,
  finishAnimations,
  inlineStyleOf,
  isElement,
  rootsOf,
  tagOf,
} from "../../js/dom.js";

// The page's own policy is kept, since it decides whether a fix's inline style applies. These parts would stop
// the rebuilding itself.
const DROPPED_DIRECTIVES =
  /^(frame-src|frame-ancestors|sandbox|report-uri|report-to|trusted-types|require-trusted-types-for)$/i;

// Hands a custom element its states. The class that page.py defines reads it.
const INTERNALS = "rammendo-internals";

function renderingPolicy(policy) {
  const kept = policy.split(";").filter((directive) => !DROPPED_DIRECTIVES.test(directive.trim().split(/\s/)[0]));
  return [...kept, "frame-src *"].join(";");
}

export const isPolicy = (element) =>
  tagOf(element) === "meta" && /^content-security-policy$/i.test(element.getAttribute("http-equiv") ?? "");

/** The parser accepts names that the DOM's methods refuse. */
function parsed(markup) {
  const template = document.createElement("template");
  template.innerHTML = markup;
  return template.content.firstChild;
}

export function createElement(tag, namespace = HTML) {
  try {
    return namespace === HTML ? document.createElement(tag) : document.createElementNS(namespace, tag);
  } catch {
    return document.adoptNode(parsed(`<${tag}>`));
  }
}

export function setAttribute(element, name, value, namespace) {
  try {
    if (namespace) element.setAttributeNS(namespace, name, value);
    else element.setAttribute(name, value);
  } catch {
    element.setAttributeNode(parsed(`<i ${name}>`).attributes[0].cloneNode());
    element.getAttributeNode(name).value = value;
  }
}

/** A policy that refuses style attributes still lets scripts set styles, which then show as attributes. */
export function forceInlineStyle(element) {
  const style = inlineStyleOf(element);
  if (style && !style.length && element.getAttribute("style")) style.cssText = element.getAttribute("style");
}

export function build(frozen, policy) {
  // While the document is open it stays `loading`, so `complete` then means that every resource has ended.
  document.open();
  document.write(`${frozen.quirks ? "" : frozen.doctype || "<!doctype html>"}<html><head></head><body>`);
  for (const part of policy.split(",").filter((text) => text.trim())) {
    const meta = Object.assign(createElement("meta"), {
      httpEquiv: "Content-Security-Policy",
      content: renderingPolicy(part),
    });
    document.head.append(meta);
  }
  document.documentElement.remove();
  const nodes = [];
  const late = [];
  for (const [parentIndex, kind, data, state = {}] of frozen.nodes) {
    const parent = nodes[parentIndex] ?? document;
    let node;
    if (kind === "#shadow")
      node = parent.attachShadow({
        mode: "open",
        delegatesFocus: data.delegatesFocus,
        slotAssignment: data.slotAssignment,
      });
    else if (kind === "#content") node = parent.content;
    else {
      node =
        kind === "#text"
          ? new Text(data)
          : kind === "#comment"
            ? new Comment(data)
            : makeElement(kind, data, state, late);
      Node.prototype.appendChild.call(parent, node);
    }
    nodes.push(node);
  }
  document.close();
  window.navigation?.addEventListener("navigate", (event) => event.cancelable && event.preventDefault());
  return { nodes, late };
}

function makeElement(tag, attributes, state, late) {
  const element = createElement(tag, state.namespace);
  for (const [name, value, namespace] of attributes) {
    // A recorded style sheet is re-encoded as UTF-8, so its hash may no longer match.
    if (name === "integrity") late.push(() => element.setAttribute(name, value));
    else setAttribute(element, name, value, namespace);
  }
  // The judge reads the frozen tree's attributes, so these change only how the page loads.
  // A picture that loaded on being scrolled to would move the page in the middle of a trial.
  if (tag === "img" && element.loading === "lazy") element.loading = "eager";
  // This lets us read the rules of another origin's sheet.
  if (tag === "link" && !element.crossOrigin) element.crossOrigin = "anonymous";
  if (state.blob) element.href = URL.createObjectURL(new Blob([state.rules.join("\n")], { type: "text/css" }));
  if (state.switchedOn) [element.disabled, element.disabled] = [true, false];
  if (state.attached) {
    element.setAttribute(INTERNALS, JSON.stringify(state.attached));
    late.push(() => element.removeAttribute(INTERNALS));
  }
  if (isPolicy(element)) element.content = renderingPolicy(element.content);
  if (state.nonce) element.nonce = state.nonce;
  if (!state.styleRefused) forceInlineStyle(element);
  return element;
}

/** What markup does not hold. It runs once the style sheets have loaded. */
export async function restoreState(frozen, { nodes, late }) {
  late.forEach((step) => step());
  const sheets = frozen.sheets.map(({ rules, media, disabled }) =>
    withRules(new CSSStyleSheet({ media, disabled }), rules),
  );
  document.adoptedStyleSheets = frozen.adopted.map((index) => sheets[index]);
  for (const { family, source, descriptors } of frozen.fonts ?? []) {
    const face = new FontFace(family, source, descriptors);
    document.fonts.add(face);
    await Promise.allSettled([face.load()]); // one that fails shows in the page's fingerprint
  }
  const stateful = [];
  frozen.nodes.forEach(([, kind, data, state], index) => {
    if (kind === "#shadow") nodes[index].adoptedStyleSheets = data.adopted.map((sheet) => sheets[sheet]);
    if (state) stateful.push([nodes[index], state]);
  });
  for (const [element, state] of stateful) await restoreElement(element, state, nodes);
  for (const { node, keyframes, pseudoElement, progress } of frozen.animations) {
    const animation = nodes[node].animate(keyframes, { duration: 1000, fill: "both", pseudoElement });
    animation.pause();
    animation.currentTime = 1000 * progress;
  }
  document.activeElement?.blur?.();
  nodes[frozen.focused]?.focus?.({ preventScroll: true });
  finishAnimations(rootsOf(allElements()));
}

export function restoreScrolling(frozen, nodes) {
  frozen.nodes.forEach(([, , , state], index) => {
    if (state?.scroll) nodes[index].scrollTo({ left: state.scroll[0], top: state.scroll[1], behavior: "instant" });
  });
  scrollTo({ left: frozen.scroll[0], top: frozen.scroll[1], behavior: "instant" });
}

/** Rules that the sheet has already stay, since an @import has loaded and the text may have lost a var() shorthand. */
function withRules(sheet, rules) {
  const wanted = new Set(rules);
  for (let at = sheet.cssRules.length - 1; at >= 0; at--)
    if (!wanted.has(sheet.cssRules[at].cssText)) sheet.deleteRule(at);
  let at = 0;
  for (const rule of rules) {
    try {
      if (sheet.cssRules[at]?.cssText !== rule) sheet.insertRule(rule, at);
      at++;
    } catch {
      continue; // a rule that this browser does not know, which shows in the page's fingerprint
    }
  }
  while (sheet.cssRules.length > at) sheet.deleteRule(at);
  return sheet;
}

/** A copy of a document or shadow root that is never rendered, as a map from numbers to its nodes. */
export function copyOf(root, numberOf) {
  const inert = document.implementation.createHTMLDocument();
  inert.replaceChildren();
  const copies = new Map([[numberOf(root), root === document ? inert : inert.createDocumentFragment()]]);
  const waiting = [root];
  for (const parent of waiting) {
    for (const child of childNodesOf(parent)) {
      if (child instanceof DocumentType) continue;
      const copy = Node.prototype.appendChild.call(copies.get(numberOf(parent)), inert.importNode(child, false));
      copies.set(numberOf(child), copy);
      if (isElement(child)) waiting.push(child);
      if (child instanceof HTMLTemplateElement)
        copies.set(numberOf(waiting[waiting.push(child.content) - 1]), copy.content);
    }
  }
  return copies;
}

async function restoreElement(element, state, nodes) {
  if (state.internals) giveInternals(element, state.internals);
  if (state.media && element.sheet) element.sheet.media.mediaText = state.media;
  if (state.rules && element.sheet && !state.blob) withRules(element.sheet, state.rules);
  if (state.sheetDisabled && element.sheet) element.sheet.disabled = true;
  for (const property of ["value", "checked", "indeterminate"])
    if (property in state) element[property] = state[property];
  if (state.selected)
    [...element.options].forEach((option, index) => (option.selected = state.selected.includes(index)));
  if (state.assigned) element.assign(...state.assigned.map((index) => nodes[index]));
  if (state.modal) {
    element.removeAttribute("open");
    element.showModal();
  }
  if (state.popover) element.showPopover();
  if (state.picture?.startsWith("data:image")) {
    const bytes = Uint8Array.from(atob(state.picture.split(",")[1]), (character) => character.charCodeAt(0));
    element.getContext("2d").drawImage(await createImageBitmap(new Blob([bytes])), 0, 0);
  }
}
