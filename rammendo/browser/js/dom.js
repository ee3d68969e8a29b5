// Small DOM helpers. They go through prototypes, because a form's controls hide the form's own properties.

const getter = (type, name) => {
  const read = Object.getOwnPropertyDescriptor(type.prototype, name).get;
  return (node) => read.call(node);
};

export const HTML = "http://www.w3.org/1999/xhtml";
export const SVG = "http://www.w3.org/2000/svg";
export const childNodesOf = getter(Node, "childNodes");
export const parentOf = getter(Node, "parentNode");
const typeOf = getter(Node, "nodeType");
export const attributesOf = getter(Element, "attributes");
export const tagOf = getter(Element, "localName");
export const shadowOf = getter(Element, "shadowRoot");
export const outerHtmlOf = getter(Element, "outerHTML");
export const isElement = (node) => typeOf(node) === Node.ELEMENT_NODE;
export const inlineStyleOf = (element) => Reflect.get(Object.getPrototypeOf(element), "style", element);

/** Page text can hold half an emoji, which is not valid JSON to Python's parsers or to the model's API. */
export function toJson(value) {
  return JSON.stringify(value ?? null, (_, item) => (typeof item === "string" ? item.toWellFormed() : item));
}

export function collapse(text) {
  return (text ?? "").replace(/[ \t\n\r\f]+/g, " ").trim();
}

export function clip(text, limit) {
  return text.length > limit ? text.slice(0, limit - 1) + "…" : text;
}

/** The parent element, stepping out of shadow roots. */
export function hostParent(node) {
  const parent = parentOf(node);
  return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
}

export function ancestorsOf(node) {
  const found = [];
  for (let at = hostParent(node); at; at = hostParent(at)) found.push(at);
  return found;
}

/** The parent that the node is drawn in. */
export function flatParent(node) {
  return node.assignedSlot ?? hostParent(node);
}

/** The element, and then each that it is drawn in. */
export const lineageOf = (element) => (element ? [element, ...lineageOf(flatParent(element))] : []);

export function closestAcrossRoots(element, selector) {
  for (let at = element; at; at = hostParent(at)) if (at.matches(selector)) return at;
  return null;
}

/** Every element under a document or element, open shadow roots included. */
export function allElements(root = document) {
  const found = root instanceof Element ? [root] : [];
  const scopes = root instanceof Element && shadowOf(root) ? [root, shadowOf(root)] : [root];
  for (const scope of scopes) {
    for (const element of scope.querySelectorAll("*")) {
      found.push(element);
      if (shadowOf(element)) scopes.push(shadowOf(element));
    }
  }
  return found;
}

export function rootsOf(elements) {
  return [document, ...elements.map(shadowOf).filter(Boolean)];
}

/** A start tag with only the attributes that say what the element is. */
export function brief(element) {
  const shown = ["id", "class", "role", "aria-label", "href", "for", "name", "type"]
    .filter((name) => element.hasAttribute(name))
    .map((name) => ` ${name}="${clip(collapse(element.getAttribute(name)), 60).replaceAll('"', "&quot;")}"`);
  return `<${tagOf(element)}${shown.join("")}>`;
}

/** Half-way through a fade, colours and visibility are not the page's own. */
export function finishAnimations(roots) {
  for (const animation of roots.flatMap((root) => root.getAnimations())) {
    if (!(animation.timeline instanceof DocumentTimeline) || animation.playbackRate === 0) continue;
    if (animation.effect.getComputedTiming().endTime === Infinity) {
      animation.pause();
      animation.currentTime = 0;
    } else if (animation.playState !== "paused") {
      animation.finish();
    }
  }
}

export function isVisible(element) {
  if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return false;
  const box = element.getBoundingClientRect();
  return box.width > 0 && box.height > 0;
}

// In milliseconds. The browser draws no frames for another origin's iframe while that is off the screen.
const LONGEST_FRAME = 100;

export const nextFrame = () =>
  new Promise((done) => {
    requestAnimationFrame(() => done());
    if (window !== top) setTimeout(done, LONGEST_FRAME);
  });
