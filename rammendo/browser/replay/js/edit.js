// Applies AFTER by difference, and undoes it. An element that AFTER keeps stays the same node, so frames,
// shadow roots and form state survive, and the judge knows which element became which.

import { align } from "./align.js";
import { attributesOf, childNodesOf, inlineStyleOf, isElement, parentOf, tagOf } from "../../js/dom.js";
import { KEEP, parseInPlace } from "./parse.js";
import { forceInlineStyle, isPolicy, setAttribute } from "./thaw.js";

// Changing these reloads something or resets a control, which setting them back does not undo.
const RESETTING = /^(src|srcdoc|srcset|data|type|value|checked|selected|multiple|name|open|popover|rel)$/;

const descendants = (element) => [...Element.prototype.querySelectorAll.call(element, "*")];
const isKeep = (node) => node instanceof Comment && node.data === KEEP;
// What a trip through JSON and the parser does to text.
const asParsed = (text) => text.toWellFormed().replace(/\r\n?/g, "\n").replaceAll("\0", "\ufffd");

export class Edit {
  /** Throws Misfit. The page is not touched until `apply`. */
  constructor(target, markup) {
    this.target = target;
    this.nodes = parseInPlace(target, markup);
    const tops = this.nodes.filter(isElement);
    this.elements = tops.flatMap((top) => [top, ...descendants(top)]);
    const keeps = [...this.nodes, ...this.elements.flatMap((element) => [...childNodesOf(element)])].some(isKeep);
    this.pairs = align(keeps ? [target] : [target, ...descendants(target)], this.elements);
    if (tops.length && !this.pairs.has(tops[0]) && ![...this.pairs.values()].includes(target))
      this.pairs.set(tops[0], target);
    // From each element that stands in the page afterwards under another tag, to the one that it replaced.
    this.retagged = new Map();
    this.touched = [];
    this.fragile = false;
    this.changedTemplates = 0;
    this.undoAttributes = [];
  }

  apply() {
    const parent = parentOf(this.target);
    this.before = [parent, this.target, ...descendants(this.target)].map((node) => [node, [...childNodesOf(node)]]);
    this.oldChildren = new Map(this.before);
    const plan = [];
    this.roots = this.nodes.flatMap((node) => this.realise(node, null, plan));
    const siblings = this.oldChildren.get(parent).flatMap((node) => (node === this.target ? this.roots : [node]));
    this.after = [[parent, siblings], ...plan];
    arrange(this.after);
  }

  undo() {
    this.undoAttributes.forEach((step) => step());
    arrange(this.before);
  }

  /** The nodes that stand in the page for one parsed node. Adds each parent's children to the plan, top down. */
  realise(node, spareText, plan) {
    if (isKeep(node)) return this.oldChildren.get(this.target);
    if (!isElement(node)) {
      const index =
        spareText?.findIndex((old) => old.nodeType === node.nodeType && asParsed(old.data) === node.data) ?? -1;
      return index >= 0 ? spareText.splice(index, 1) : [node.cloneNode()];
    }
    const old = this.pairs.get(node);
    const reused = old && tagOf(old) === tagOf(node) && old.namespaceURI === node.namespaceURI;
    const live = reused ? old : Node.prototype.cloneNode.call(node, false);
    if (reused) this.patchAttributes(live, node);
    else this.touched.push(live);
    if (old && !reused) this.retagged.set(live, old);
    if (reused && live instanceof HTMLTemplateElement && live.innerHTML !== node.innerHTML) this.changedTemplates++;
    if (tagOf(live) === "script") return [live];
    const step = [live, []];
    plan.push(step);
    const spare = old ? this.oldChildren.get(old).filter((child) => !isElement(child)) : null;
    step[1] = [...childNodesOf(node)].flatMap((child) => this.realise(child, spare, plan));
    return [live];
  }

  patchAttributes(live, wanted) {
    const have = new Map([...attributesOf(live)].map((attribute) => [attribute.name, attribute]));
    const want = new Map([...attributesOf(wanted)].map((attribute) => [attribute.name, attribute]));
    for (const name of new Set([...have.keys(), ...want.keys()])) {
      const [old, value] = [have.get(name)?.value, want.get(name)?.value];
      const namespace = (have.get(name) ?? want.get(name)).namespaceURI;
      // The replay's copy of a policy differs from the page's on purpose, and a nonce reads as empty.
      if ((old !== undefined && asParsed(old) === value) || (name === "content" && isPolicy(live)) || name === "nonce")
        continue;
      const styled = name === "style" && inlineStyleOf(live)?.length > 0;
      const set = (text) =>
        text === undefined ? live.removeAttribute(name) : setAttribute(live, name, text, namespace);
      set(value);
      this.undoAttributes.push(() => {
        set(old);
        if (styled) forceInlineStyle(live);
      });
      if (this.touched.at(-1) !== live) this.touched.push(live);
      this.fragile ||= RESETTING.test(name) || (name === "href" && tagOf(live) === "link");
    }
  }
}

/** Gives each parent its children with the fewest moves. Removal comes last, so a moved node stays connected. */
function arrange(plan) {
  for (const [parent, children] of plan) {
    const wanted = new Set(children);
    let cursor = childNodesOf(parent)[0] ?? null;
    for (const child of children) {
      while (cursor && !wanted.has(cursor)) cursor = cursor.nextSibling;
      if (cursor === child) cursor = cursor.nextSibling;
      else if (child.isConnected && parent.isConnected && parent.moveBefore) parent.moveBefore(child, cursor);
      else parent.insertBefore(child, cursor);
    }
  }
  for (const [parent, children] of plan) {
    if (childNodesOf(parent).length === children.length) continue;
    const wanted = new Set(children);
    for (const child of [...childNodesOf(parent)]) if (!wanted.has(child)) parent.removeChild(child);
  }
}
