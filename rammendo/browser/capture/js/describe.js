// An element's real markup and a little of what surrounds it.

import {
  HTML,
  SVG,
  brief,
  clip,
  closestAcrossRoots,
  collapse,
  hostParent,
  outerHtmlOf,
  parentOf,
  tagOf,
} from "../../js/dom.js";

const LANDMARKS =
  "header, footer, nav, main, aside, dialog, [role=banner], [role=contentinfo], [role=navigation], [role=main], [role=complementary], [role=search], [role=dialog]";
const HEADINGS = "h1, h2, h3, h4, h5, h6, [role=heading]";
const NEARBY_CHARS = 160;
const NEARBY_NODES = 300;

/** Needs `axe.setup()`. A selector can lead to another element without an error, so it is checked. */
export function selectorOf(element) {
  try {
    const selector = axe.utils.getSelector(element);
    return { selector, exact: axe.utils.shadowSelect(selector) === element };
  } catch {
    return { selector: tagOf(element), exact: false }; // recorded as sourceKind element_ref
  }
}

export function describer(elements, idOf) {
  const headings = elements.filter(
    (element) => element.matches(HEADINGS) && element.checkVisibility({ visibilityProperty: true }),
  );
  headings.sort((one, other) => idOf(one) - idOf(other));
  return (element) => {
    const { selector, exact } = selectorOf(element);
    const previous = headings.findLast((heading) => idOf(heading) < idOf(element));
    return { selector, ...markupOf(element, selector, exact), surroundings: surroundingsOf(element, previous) };
  };
}

function markupOf(element, selector, exact) {
  try {
    const html = outerHtmlOf(exact ? axe.utils.shadowSelect(selector) : element);
    return { html, sourceKind: exact ? "refetched" : "element_ref", illFormed: !html.isWellFormed() };
  } catch {
    // XML documents refuse to serialise what is not well formed.
    return { html: axeSummary(element), sourceKind: "axe_fallback", illFormed: false };
  }
}

function axeSummary(element) {
  try {
    return axe.utils.getElementSource(element);
  } catch {
    return brief(element); // still marked axe_fallback, and never tried as a fix
  }
}

function surroundingsOf(element, previousHeading) {
  const parent = parentOf(element);
  const above = hostParent(element);
  const landmark = above && closestAcrossRoots(above, LANDMARKS);
  // Context stops at the landmark, so a header that many pages share reads the same on each.
  const scope = landmark ?? document.body ?? document.documentElement;
  const ancestors = [];
  for (let at = above; at && ancestors.length < 4 && !at.matches("html, body"); at = hostParent(at)) {
    ancestors.unshift(brief(at));
    if (at === landmark) break;
  }
  const near = previousHeading && scope.contains(previousHeading);
  return {
    parentTag: parent instanceof Element ? tagOf(parent) : parent === document ? "" : "div",
    parentNamespace: namespaceInside(parent),
    preformatted: getComputedStyle(element).whiteSpaceCollapse !== "collapse",
    ancestors,
    landmark: landmark ? (landmark.getAttribute("role") ?? tagOf(landmark)) : "",
    textBefore: nearbyText(element, scope, "previousNode"),
    textAfter: nearbyText(element, scope, "nextNode"),
    previousHeading: near ? clip(collapse(previousHeading.textContent), 100) : "",
    previousHeadingLevel: previousHeading && (near || element.matches(HEADINGS)) ? levelOf(previousHeading) : 0,
    lang: closestAcrossRoots(element, "[lang]")?.getAttribute("lang") ?? "",
    pageTitle: clip(collapse(document.title), 150),
    resources: resourcesOf(element),
  };
}

function namespaceInside(parent) {
  if (!(parent instanceof Element) || parent.namespaceURI === HTML) return "html";
  return parent.namespaceURI === SVG ? "svg" : parent.namespaceURI?.endsWith("MathML") ? "math" : "html";
}

function levelOf(heading) {
  return parseInt(heading.getAttribute("aria-level")) || Number(/^h(\d)$/.exec(tagOf(heading))?.[1] ?? 2);
}

function nearbyText(element, scope, direction) {
  const forward = direction === "nextNode";
  // For the page itself, its opening words are the context: they show its language and its subject.
  const whole =
    element.contains(scope) || tagOf(parentOf(element) instanceof Element ? parentOf(element) : element) === "head";
  if (whole && !forward) return "";
  const walker = document.createTreeWalker(
    whole || scope.contains(element) ? scope : element.getRootNode(),
    NodeFilter.SHOW_TEXT,
  );
  if (!whole) {
    let start = element;
    while (forward && start.lastChild) start = start.lastChild;
    walker.currentNode = start;
  }
  let text = "";
  for (let steps = 0; steps < NEARBY_NODES && text.length <= NEARBY_CHARS && walker[direction](); steps++) {
    const node = walker.currentNode;
    const words = node instanceof Text ? collapse(node.data) : "";
    if (words && hostParent(node).checkVisibility()) text = forward ? `${text} ${words}` : `${words} ${text}`;
  }
  text = text.trim();
  return forward || text.length <= NEARBY_CHARS ? clip(text, NEARBY_CHARS) : "…" + text.slice(1 - NEARBY_CHARS);
}

/** What the element shows or leads to, resolved: equal markup on two pages can mean two pictures. */
function resourcesOf(element) {
  const found = new Set();
  const inside = element.matches("html, body") ? [] : [...element.querySelectorAll("*")].slice(0, 40);
  for (const part of [element, ...inside]) {
    for (const url of [part.currentSrc || part.src, part.data, part.href]) {
      if (typeof url === "string" && url.startsWith("http") && !part.getAttribute("href")?.startsWith("#"))
        found.add(url);
    }
    for (const style of [
      getComputedStyle(part),
      getComputedStyle(part, "::before"),
      getComputedStyle(part, "::after"),
    ]) {
      for (const value of [style.backgroundImage, style.maskImage, style.content]) {
        if (!["none", "normal", '""', ""].includes(value)) found.add(value);
      }
    }
  }
  return [...found].map((value) => (value.length > 300 ? `${value.slice(0, 280)}…${checksum(value)}` : value));
}

function checksum(text) {
  let sum = 0;
  for (let index = 0; index < text.length; index++) sum = (Math.imul(sum, 31) + text.charCodeAt(index)) | 0;
  return (sum >>> 0).toString(16);
}
