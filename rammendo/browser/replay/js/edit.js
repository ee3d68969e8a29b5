// Makes the edits of a Fix in the rebuilt page, and undoes them.
import { HTML, attributesOf, childNodesOf, inlineStyleOf, isElement, parentOf, tagOf } from "../../js/dom.js";
import { addSheet, findRule, markEdited } from "./sheets.js";
import { createElement, forceInlineStyle, isPolicy, setAttribute } from "./thaw.js";

// Changing these reloads something or resets a control, which setting them back does not undo.
const RESETTING = /^(src|srcdoc|srcset|data|type|value|checked|selected|multiple|name|open|popover|rel|http-equiv)$/;
const ATTRIBUTE_NAMESPACES = { xlink: "http://www.w3.org/1999/xlink", xml: "http://www.w3.org/XML/1998/namespace" };

function place(node, parent, before) {
  // moveBefore keeps a frame loaded and a field's state, which insertBefore would reset.
  const moves = node.isConnected && parent.isConnected && parent.moveBefore;
  (moves ? parent.moveBefore : Node.prototype.insertBefore).call(parent, node, before);
}

function write(element, name, value) {
  if (value === null) return element.removeAttribute(name);
  const foreign = element.namespaceURI !== HTML && name.includes(":");
  setAttribute(element, name, value, foreign ? ATTRIBUTE_NAMESPACES[name.split(":")[0]] : undefined);
}

export class Editor {
  /** `nodes` maps numbers to nodes, and is kept up to date: a retagged element's number goes to its successor. */
  constructor(nodes) {
    this.nodes = nodes;
    this.undoSteps = [];
    // The elements that were changed, and those whose children were.
    this.touched = new Set();
    this.parents = new Set();
    // The names of the attributes that changed, and whether more than attributes did.
    this.attributes = new Set();
    this.restructured = false;
    // Whether undoing cannot be trusted to give the same page again.
    this.fragile = false;
  }

  apply(edits) {
    for (const edit of edits) this[edit.kind](edit);
  }

  undo() {
    this.undoSteps.reverse().forEach((step) => step());
  }

  number(number, node) {
    const had = this.nodes.get(number);
    this.nodes.set(number, node);
    this.undoSteps.push(() => (had ? this.nodes.set(number, had) : this.nodes.delete(number)));
  }

  relocate(node, parent, before) {
    const [from, next] = [parentOf(node), node.nextSibling];
    if (parent) place(node, parent, before);
    else Node.prototype.removeChild.call(from, node);
    this.undoSteps.push(() => (from ? place(node, from, next) : Node.prototype.removeChild.call(parent, node)));
    for (const changed of [from, parent]) if (changed) this.parents.add(changed);
    this.restructured = true;
    this.fragile ||= [node, from, parent].some(
      (one) => one && /^(select|optgroup|option|meta|base)$/.test(one.localName),
    );
  }

  set_attribute({ node, name, value }) {
    const element = this.nodes.get(node);
    const old = element.getAttribute(name);
    const styled = name === "style" && inlineStyleOf(element)?.length > 0;
    write(element, name, value);
    this.undoSteps.push(() => {
      write(element, name, old);
      if (styled) forceInlineStyle(element);
    });
    this.touched.add(element);
    this.attributes.add(name);
    this.fragile ||= RESETTING.test(name) || isPolicy(element) || /^(link|base)$/.test(tagOf(element));
  }

  retag({ node, tag }) {
    const old = this.nodes.get(node);
    const made = createElement(tag, old.namespaceURI);
    for (const { name, value, namespaceURI } of attributesOf(old)) setAttribute(made, name, value, namespaceURI);
    if (inlineStyleOf(old)?.length) forceInlineStyle(made);
    this.relocate(made, parentOf(old), old);
    for (const child of [...childNodesOf(old)]) this.relocate(child, made, null);
    this.relocate(old, null, null);
    this.number(node, made);
    this.touched.add(made);
  }

  create({ node, tag, namespace, attributes, data }) {
    if (tag === "#content") return this.number(node, this.nodes.get(node - 1).content);
    const made =
      tag === "#text" ? new Text(data) : tag === "#comment" ? new Comment(data) : createElement(tag, namespace ?? HTML);
    for (const [name, value] of Object.entries(attributes)) write(made, name, value);
    this.number(node, made);
    if (isElement(made)) this.touched.add(made);
  }

  move({ node, parent, before }) {
    const moved = this.nodes.get(node);
    if (moved instanceof DocumentFragment) return; // a template has its content from the start
    this.relocate(moved, this.nodes.get(parent), this.nodes.get(before) ?? null);
    if (isElement(moved)) this.touched.add(moved);
  }

  remove({ node }) {
    this.relocate(this.nodes.get(node), null, null);
  }

  set_declaration({ rule: where, name, value, important }) {
    const rule = findRule(where, this.nodes);
    const { style } = rule.source;
    const old = style.cssText;
    if (value === null) style.removeProperty(name);
    else style.setProperty(name, value, important ? "important" : "");
    this.undoSteps.push(() => (style.cssText = old), markEdited(rule, old));
    // The browser writes a shorthand with var() as empty values once a part of it is overridden.
    this.fragile ||= old.includes(": ;");
  }

  add_css({ root, css }) {
    this.undoSteps.push(addSheet(this.nodes.get(root), css));
  }
}
