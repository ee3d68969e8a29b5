// Writes a document as a flat list of nodes, in tree order, that thaw.js can rebuild.
// A node's place in the list is its number in findings. Entries are:
//   [parent, "#text", data]   [parent, "#comment", data]   [parent, "#shadow", options]   [parent, "#content"]
//   [parent, tag, [name, value, namespace?][], state?]

import { HTML, attributesOf, childNodesOf, inlineStyleOf, isElement, shadowOf, tagOf } from "../../js/dom.js";
import { plainInternals } from "../../js/internals.js";
import { rulesOf } from "./sheet-text.js";

const CANVAS_PIXELS = 4_000_000;
const SECRET_FIELDS =
  "input[type=password], input[autocomplete*=password i], input[autocomplete*=cc- i], input[autocomplete~=one-time-code i]";
const MASK = "••••••••";

export function listNodes({ documentElement } = document) {
  const nodes = [];
  const parents = [];
  const stack = documentElement ? [[documentElement, -1]] : [];
  while (stack.length) {
    const [node, parent] = stack.pop();
    const index = nodes.push(node) - 1;
    parents.push(parent);
    const children = childNodesOf(node);
    const element = isElement(node);
    // A frozen page runs no script, and script text is where pages keep their tokens.
    if (element && tagOf(node) === "script") continue;
    for (let at = children.length - 1; at >= 0; at--) stack.push([children[at], index]);
    if (element && shadowOf(node)) stack.push([shadowOf(node), index]);
    if (node instanceof HTMLTemplateElement) stack.push([node.content, index]);
  }
  return { nodes, parents, ids: new Map(nodes.map((node, index) => [node, index])) };
}

/** Frameworks copy what is typed into the value attribute. Returns the values, and the function that restores them. */
export function maskSecrets(elements) {
  const masked = elements.filter(
    (field) => tagOf(field) === "input" && field.matches(SECRET_FIELDS) && field.getAttribute("value"),
  );
  const values = masked.map((field) => field.getAttribute("value"));
  masked.forEach((field) => field.setAttribute("value", MASK));
  const unmask = () => masked.forEach((field, index) => field.setAttribute("value", values[index]));
  return { maskedValues: values, unmask };
}

export function freeze({ nodes, parents, ids }, roots, notes) {
  const sheets = new Map();
  const adopted = (root) =>
    root.adoptedStyleSheets.map((sheet) => {
      if (!sheets.has(sheet)) sheets.set(sheet, sheets.size);
      return sheets.get(sheet);
    });
  const entries = nodes.map((node, index) => {
    const parent = parents[index];
    if (node instanceof Text) return [parent, "#text", node.data];
    if (node instanceof CharacterData) return [parent, "#comment", node.data];
    if (node instanceof ShadowRoot) {
      return [
        parent,
        "#shadow",
        { delegatesFocus: node.delegatesFocus, slotAssignment: node.slotAssignment, adopted: adopted(node) },
      ];
    }
    if (node instanceof DocumentFragment) return [parent, "#content"];
    const attributes = [...attributesOf(node)].map(({ name, value, namespaceURI }) =>
      namespaceURI ? [name, value, namespaceURI] : [name, value],
    );
    const state = stateOf(node, ids, notes);
    return Object.keys(state).length ? [parent, tagOf(node), attributes, state] : [parent, tagOf(node), attributes];
  });
  let focused = document.activeElement;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  return JSON.stringify({
    doctype: document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "",
    quirks: document.compatMode === "BackCompat",
    nodes: entries,
    adopted: adopted(document),
    sheets: [...sheets.keys()].map((sheet) => ({
      rules: rulesOf(sheet, notes.get(document).sources),
      media: sheet.media.mediaText,
      disabled: sheet.disabled,
    })),
    animations: roots.flatMap((root) => root.getAnimations()).flatMap((animation) => scriptedAnimation(animation, ids)),
    focused: focused && focused !== document.body ? ids.get(focused) : null,
    fonts: notes.get(document).fonts,
    scroll: [scrollX, scrollY],
    viewport: [innerWidth, innerHeight],
  });
}

function stateOf(element, ids, notes) {
  const state = {};
  const tag = tagOf(element);
  if (element.namespaceURI !== HTML) state.namespace = element.namespaceURI;
  else if (tag.includes("-") && element.matches(":defined")) state.defined = true;
  if (plainInternals(element)) state.internals = plainInternals(element);
  if (notes.get(element)?.attached) state.attached = notes.get(element).attached;
  if (element.hasAttribute("style") && !inlineStyleOf(element)?.length) state.styleRefused = true;
  if (element.hasAttribute("nonce") && tag !== "script") state.nonce = element.nonce;
  if (element.hasAttribute("popover") && element.matches(":popover-open")) state.popover = true;
  if (element !== document.scrollingElement && (element.scrollTop || element.scrollLeft))
    state.scroll = [element.scrollLeft, element.scrollTop];
  if (tag === "style" || tag === "link") return { ...state, ...sheetState(element, notes) };
  if (element.namespaceURI !== HTML) return state;
  if (tag === "input" || tag === "textarea") {
    const secret = element.matches(SECRET_FIELDS);
    const typed = element.value !== element.defaultValue && !["file", "checkbox", "radio"].includes(element.type);
    if (typed) state.value = secret && element.value ? MASK : element.value;
    if (element.checked !== element.defaultChecked) state.checked = element.checked;
    if (element.indeterminate) state.indeterminate = true;
  }
  if (tag === "select")
    state.selected = [...element.options].flatMap((option, index) => (option.selected ? [index] : []));
  if (tag === "dialog" && element.matches(":modal")) state.modal = true;
  if (tag === "slot" && element.getRootNode().slotAssignment === "manual")
    state.assigned = element.assignedNodes().map((node) => ids.get(node));
  if (tag === "canvas") state.picture = pictureOf(element);
  return state;
}

function sheetState(element, notes) {
  const sheet = element.sheet;
  if (!sheet) return {};
  const state = sheet.disabled ? { sheetDisabled: true } : {};
  const noted = notes.get(element) ?? {};
  if (noted.switchedOn) state.switchedOn = true;
  if (sheet.media.mediaText && !element.media) state.media = sheet.media.mediaText;
  if (sheet.href?.startsWith("blob:")) state.blob = true;
  // The text is the better record, so rules are written out only where they differ from it.
  const differs = tagOf(element) === "style" && document.scripts.length > 0 && differsFromText(element);
  if (noted.edited || state.blob || differs)
    state.rules = rulesOf(sheet, [element.textContent, ...notes.get(document).sources]);
  return state;
}

function differsFromText(style) {
  const written = new CSSStyleSheet();
  written.replaceSync(style.textContent);
  return (
    rulesOf(written).join() !==
    rulesOf(style.sheet)
      .filter((rule) => !rule.startsWith("@import"))
      .join()
  );
}

function pictureOf(canvas) {
  if (canvas.width * canvas.height > CANVAS_PIXELS) return null;
  try {
    return canvas.toDataURL();
  } catch {
    return null; // it holds another origin's pixels; it replays blank, which no rule can tell
  }
}

/** CSS animations come back with the style sheets. Those that a script started do not. */
function scriptedAnimation(animation, ids) {
  const effect = animation.effect;
  if (animation instanceof CSSAnimation || animation instanceof CSSTransition || !ids.has(effect.target)) return [];
  return [
    {
      node: ids.get(effect.target),
      keyframes: effect.getKeyframes(),
      pseudoElement: effect.pseudoElement,
      progress: effect.getComputedTiming().progress ?? 1,
    },
  ];
}
