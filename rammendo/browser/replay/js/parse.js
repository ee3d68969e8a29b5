// Parses AFTER where it will stand, and says when the HTML parser would not leave it there.

import { HTML, childNodesOf, isElement, outerHtmlOf, parentOf, tagOf } from "../../js/dom.js";

export class Misfit extends Error {}

// Stands for the element's own children, left exactly as they are.
export const KEEP = "rammendo: keep";

const isDocumentPart = (element) =>
  element.namespaceURI === HTML && element.matches(":root, :root > :is(head, body, frameset)");
const shapeOf = (nodes) =>
  nodes.map((node) => (isElement(node) ? `<${tagOf(node)}>${shapeOf([...childNodesOf(node)])}</>` : "")).join("");

/** The nodes that `markup` makes in place of `element`. */
export function parseInPlace(element, markup) {
  const original = outerHtmlOf(element);
  const inner = element.innerHTML;
  if (isDocumentPart(element)) return parseDocumentPart(element, markup, inner);
  if (/^\s*(<!doctype|<html[\s>]|<body[\s>]|<head[\s>])/i.test(markup)) {
    throw new Misfit(`AFTER is a whole document, but it must stand in for one <${tagOf(element)}>`);
  }
  // Scripts can nest elements in ways that no markup can. Children that AFTER repeats are then not parsed again.
  if (inner && markup.split(inner).length === 2 && shapeOf(fragment(element, original)) !== shapeOf([element])) {
    markup = markup.replace(inner, () => `<!--${KEEP}-->`);
  }
  const nodes = fragment(element, markup);
  const problem = displacement(element, markup, nodes);
  const bare = outerHtmlOf(element.cloneNode(false));
  if (problem && !displacement(element, bare, fragment(element, bare))) throw new Misfit(problem);
  return nodes;
}

function fragment(element, markup) {
  const parent = parentOf(element);
  // A detached context element of this document parses <noscript> as the page did, and runs nothing.
  const holder =
    parent instanceof Element && tagOf(parent) !== "html" ? parent.cloneNode(false) : document.createElement("div");
  // Only a script can put a cell in a <div> or a form in a form. There the parser would drop the tag.
  holder.innerHTML = `<${tagOf(element)}>`;
  if (!childNodesOf(holder).length) {
    const template = Object.assign(document.createElement("template"), { innerHTML: markup });
    return [...document.importNode(template.content, true).childNodes];
  }
  holder.innerHTML = markup;
  return [...childNodesOf(holder)];
}

/** Parses the markup inside the tags of its ancestors, as a browser would on reading the edited source. */
function displacement(element, markup, nodes) {
  const chain = [];
  for (let at = parentOf(element); at instanceof Element && tagOf(at) !== "html"; at = parentOf(at))
    chain.unshift(tagOf(at));
  const root = document.createElement("html");
  const opening = chain.map((tag) => `<${tag}>`).join("");
  root.innerHTML = `${/^(head|body|frameset)$/.test(chain[0]) ? "" : "<body>"}${opening}<!--rammendo:start-->${markup}<!--rammendo:end-->`;
  const marks = {};
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_COMMENT);
  while (walker.nextNode()) marks[walker.currentNode.data] = walker.currentNode;
  const between = [];
  let at = marks["rammendo:start"]?.nextSibling;
  for (; at && at !== marks["rammendo:end"]; at = at.nextSibling) between.push(at);
  const place = `<${chain.at(-1) ?? "shadow root"}>`;
  const tags = (list) => list.filter(isElement).map(tagOf).join();
  const text = (list) =>
    list.map((node) => (node instanceof Comment ? "" : node.textContent.replace(/\s/g, ""))).join("");
  const first = /^\s*<([a-z][^\s/>]*)/i.exec(markup)?.[1].toLowerCase();
  if (first && tagOf(nodes.find(isElement) ?? root).toLowerCase() !== first && !/^(tr|td|th|col)$/.test(first))
    return `the HTML parser drops <${first}> inside ${place}`;
  if (first && !nodes.some(isElement)) return `the HTML parser drops <${first}> inside ${place}`;
  if (tags(between) !== tags(nodes) || text(between) !== text(nodes) || shapeOf(between) !== shapeOf(nodes))
    return `the HTML parser would move AFTER out of its place inside ${place}`;
  return at
    ? null
    : `AFTER leaves a tag open or closes one around it, which would swallow or displace what follows in ${place}`;
}

function parseDocumentPart(element, markup, inner) {
  const tag = tagOf(element);
  if (!markup.trim()) throw new Misfit(`a document cannot do without its <${tag}>`);
  const start = new RegExp(
    `^\\s*(?:<!doctype[^>]*>\\s*|<!--[^]*?-->\\s*)*(<${tag}(?:"[^"]*"|'[^']*'|[^'">])*>)`,
    "i",
  ).exec(markup);
  if (!start) throw new Misfit(`AFTER must be one <${tag}> element`);
  const bare = new DOMParser().parseFromString(start[1], "text/html").querySelector(tag);
  const made = document.importNode(bare, false);
  const content = markup.slice(start[0].length).replace(new RegExp(`</${tag}>\\s*$`, "i"), "");
  if (content.trim() === inner.trim()) made.append(new Comment(KEEP));
  else made.innerHTML = content;
  return [made];
}
