// Makes a fix's edits in the markup that the server sent.
import { listNodes } from "../../capture/js/freeze.js";
import { attributesOf, tagOf } from "../../js/dom.js";
import { Editor } from "./edit.js";

/** The nodes of a listing as a frozen tree has them, without their state. */
export function entriesOf({ nodes, parents }) {
  return nodes.map((node, index) => {
    if (node instanceof CharacterData) return [parents[index], node instanceof Text ? "#text" : "#comment", node.data];
    if (node instanceof DocumentFragment) return [parents[index], node instanceof ShadowRoot ? "#shadow" : "#content"];
    return [parents[index], tagOf(node), [...attributesOf(node)].map(({ name, value }) => [name, value])];
  });
}

// A parser without scripts builds what a <noscript> holds. It leaves a <noframes> as text, as a browser does both.
const swapTags = (html, from, to) => html.replace(new RegExp(`(</?)${from}\\b`, "gi"), `$1${to}`);
const parse = (html) => new DOMParser().parseFromString(swapTags(html, "noscript", "noframes"), "text/html");

export const servedEntries = (html) => entriesOf(listNodes(parse(html)));

/** `twins` gives, by their numbers in the frozen page, the places in `servedEntries` of the nodes that the edits name. */
export function editServed(html, twins, edits) {
  const parsed = parse(html);
  const { nodes } = listNodes(parsed);
  new Editor(new Map(Object.entries(twins).map(([number, index]) => [Number(number), nodes[index]]))).apply(edits);
  const doctype = parsed.doctype ? new XMLSerializer().serializeToString(parsed.doctype) : "";
  return swapTags(doctype + parsed.documentElement.outerHTML, "noframes", "noscript");
}
