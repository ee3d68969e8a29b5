// The page's text in reading order.
import { childNodesOf, collapse, isElement, shadowOf, tagOf } from "../../js/dom.js";

const SPACE_SIGNS = { " ": "␣", "\t": "⇥", "\n": "↵" };
const EDGE = Symbol("the edge of a box");

/**
 * Each run is [text, number of the element that holds it]. It starts with a space if white space or the edge of a
 * box parts it from the one before.
 */
export function textRuns(numberOf) {
  const runs = [];
  const stack = [document.documentElement];
  let apart = true;
  while (stack.length) {
    const node = stack.pop();
    const holder = node instanceof Text && (node.parentElement ?? node.parentNode.host);
    const text = holder ? withKeptSpace(node.data, holder) : "";
    if (node === EDGE || /^\s/.test(text)) apart = true;
    if (/\S/.test(text)) {
      runs.push([(apart ? " " : "") + collapse(text), numberOf(holder)]);
      apart = /\s$/.test(text);
    }
    if (node === EDGE || !isElement(node) || /^(script|style)$/.test(tagOf(node))) continue;
    const inside = [...(shadowOf(node)?.childNodes ?? []), ...childNodesOf(node)];
    const inline = tagOf(node) !== "br" && /^(inline|contents)$/.test(getComputedStyle(node).display);
    for (const item of (inline ? inside : [EDGE, ...inside, EDGE]).reverse()) stack.push(item);
  }
  return runs;
}

/** White space that the styles keep is content, so it is spelt with signs that are compared like letters. */
function withKeptSpace(text, holder) {
  const mode = getComputedStyle(holder).whiteSpaceCollapse;
  if (!mode || mode === "collapse") return text;
  return text.replace(mode === "preserve-breaks" ? /\n/g : /[ \t\n]/g, (space) => SPACE_SIGNS[space]);
}
