// Changes to how axe works that leave what it finds alone, and the hook by which a trial narrows its rules.

import { readSheets } from "./sheets.js";

// Set for the length of one run.
export const current = { scope: null, keepPass: () => false, onPass: () => {}, selectorData: null, fonts: null };

// axe yields between rules with a zero timer. As a microtask, the whole run is one browser task, so the page
// cannot change under it. It also finishes in sandboxed frames, where timers never fire.
const nativeTimeout = setTimeout.bind(window);
window.setTimeout = (callback, delay) =>
  delay ? nativeTimeout(callback, delay) : void Promise.resolve().then(callback);

// Or axe serialises every element that it passes.
axe.configure({ noHtml: true });

// axe maps related nodes through this, and so takes their index for options that ask for a selector each.
const { dqElmToSpec } = axe.utils.nodeSerializer;
axe.utils.nodeSerializer.dqElmToSpec = (node, options) =>
  dqElmToSpec(node, typeof options === "number" ? undefined : options);

// Much of color-contrast's time goes on parsing the same few colours.
const colour = axe.commons.color.Color.prototype;
const parseString = colour.parseString;
// Newer versions keep the channels in private fields behind r, g and b.
const [R, G, B] = "r" in colour ? ["r", "g", "b"] : ["red", "green", "blue"];
const parsed = new Map();
colour.parseString = function (text) {
  const known = parsed.get(text);
  if (known) [this[R], this[G], this[B], this.alpha] = known;
  else parsed.set(text, [parseString.call(this, text)[R], this[G], this[B], this.alpha]);
  return this;
};

// A computed style is live, so one object serves an element for good.
const computedStyle = getComputedStyle.bind(window);
const styles = new Map();
window.getComputedStyle = (element, pseudo) => {
  if (!styles.has(pseudo)) styles.set(pseudo, new WeakMap());
  const known = styles.get(pseudo);
  return known.get(element) ?? known.set(element, computedStyle(element, pseudo)).get(element);
};

const rule = Object.getPrototypeOf(axe._audit.rules[0]);
const { gather, gatherAndMatchNodes } = rule;

rule.gather = function (context, options) {
  current.selectorData = axe._selectorData;
  // axe decides from its first samples of a font whether it is an icon font. A narrowed run must not sample anew.
  if (!axe._cache.get("fonts")) axe._cache.set("fonts", current.fonts);
  const only = current.scope?.get(this.id);
  if (!only) return gather.call(this, context, options);
  const shown = (node) => !this.excludeHidden || axe.commons.dom.isVisibleToScreenReaders(node);
  return axe.utils.select(this.selector, context).filter((node) => only.has(node.actualNode) && shown(node));
};

/** Elements that plainly pass are dropped before axe builds its records. It judges all the others itself. */
rule.gatherAndMatchNodes = function (context, options) {
  if (this.id === "css-orientation-lock") context.cssom = readSheets().cssom;
  const nodes = gatherAndMatchNodes.call(this, context, options);
  if (!nodes.length) return nodes;
  const [any, all, none] = [this.any, this.all, this.none].map((list) =>
    list.map((entry) => axe._audit.checks[entry.id ?? entry]),
  );
  if ([...any, ...all, ...none].some((check) => check.after || !check.enabled) || this.id === "frame-tested")
    return nodes;
  const optionsOf = new Map(
    [...any, ...all, ...none].map((check) => [check, axe.utils.getCheckOption(check, this.id, options)]),
  );
  return nodes.filter((node) => {
    if (current.keepPass(this.id, node.actualNode)) return true;
    const gives = (result) => (check) => check.runSync(node, optionsOf.get(check), context).result === result;
    try {
      if ((any.length && !any.some(gives(true))) || !all.every(gives(true)) || !none.every(gives(false))) return true;
    } catch {
      return true; // axe meets the same error, and reports it
    }
    current.onPass(this.id, node.actualNode);
    return false;
  });
};
