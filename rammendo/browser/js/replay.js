// One frame of a frozen page: rebuilt, scanned, edited and restored.

import { mergeFrames, runFrame } from "./axe-run.js";
import { allElements, collapse, finishAnimations, isElement, outerHtmlOf, rootsOf, tagOf, toJson } from "./dom.js";
import { Edit } from "./edit.js";
import { sameLayout, visibleContent } from "./layout.js";
import { observe } from "./observe.js";
import { pageBounds } from "./paint.js";
import { Misfit } from "./parse.js";
import { build, restoreScrolling, restoreState } from "./thaw.js";

let frozen;
let built;
let numbers;
let untouched;
let edit = null;

/** An element keeps its number when its tag changes. New elements are numbered after the frozen ones. */
function idOf(node) {
  const known = edit?.retagged.get(node) ?? node;
  if (!numbers.has(known)) numbers.set(known, numbers.size);
  return numbers.get(known);
}

export function element(node) {
  return built.nodes[node];
}

/** Returns the names of the custom elements that were defined, which only the page's own world can define. */
export function thaw(tree, policy) {
  frozen = JSON.parse(tree);
  built = build(frozen, policy);
  numbers = new Map(built.nodes.map((node, index) => [node, index]));
  return toJson([...new Set(frozen.nodes.filter((entry) => entry[3]?.defined).map((entry) => entry[1]))]);
}

export function isLoaded() {
  document.documentElement.getBoundingClientRect(); // fonts start to load only when a layout needs them
  return toJson(document.readyState === "complete" && document.fonts.status === "loaded");
}

export async function wake() {
  await restoreState(frozen, built);
  restoreScrolling(frozen, built.nodes);
}

export function markup(node) {
  return toJson(built.nodes[node] ? outerHtmlOf(built.nodes[node]) : null);
}

/** `rule`'s passes are kept inside the edit, since a fix must be among them. */
export async function scan(frame, context, rules, rule) {
  const edited = new Set(edit?.roots.filter(isElement).flatMap((root) => allElements(root)));
  const keepPass = (id, passed) => id === rule && edited.has(passed);
  const { partial, frames, briefs } = await runFrame({ frame, context, rules, idOf, keepPass });
  return toJson({
    partial: JSON.stringify({ frame, partial, briefs }),
    frames: frames.map((child) => ({ node: idOf(child.element), context: child.context })),
  });
}

export async function merge(partials, rules) {
  const frames = partials.map((text) => JSON.parse(text));
  const merged = await mergeFrames(
    frames.map((scanned) => scanned?.partial ?? null),
    rules,
  );
  const briefs = new Map(frames.filter(Boolean).map((scanned) => [scanned.frame, scanned.briefs]));
  const summarise = ({ rule, frame, node, checks }) => ({
    rule,
    frame,
    node,
    element: briefs.get(frame)?.[node] ?? "",
    message: checks.map((check) => check.message).join("; "),
    related: checks.flatMap((check) => check.related),
  });
  return toJson({
    ...merged,
    violations: merged.violations.map(summarise),
    undecided: merged.undecided.map(summarise),
  });
}

export function apply(node, after) {
  if (!untouched) {
    const [elements, bounds] = [allElements(), pageBounds()];
    const windows = elements
      .filter((frame) => /^i?frame$/.test(tagOf(frame)))
      .map((frame) => [frame, frame.contentWindow]);
    const sheets = elements.filter((owner) => owner.sheet).map((owner) => [owner, owner.sheet]);
    untouched = { elements, bounds, windows, sheets, boxes: visibleContent(elements, bounds) };
  }
  try {
    edit = new Edit(built.nodes[node], after);
  } catch (error) {
    if (error instanceof Misfit) return toJson({ misfit: error.message });
    throw error;
  }
  return toJson(observe(edit, untouched, idOf));
}

/** False when the page is not provably as it was, and must be rebuilt. */
export function undo() {
  const { fragile } = edit;
  edit.undo();
  edit = null;
  finishAnimations(rootsOf(untouched.elements));
  restoreScrolling(frozen, built.nodes);
  return toJson(
    !fragile &&
      untouched.windows.every(([frame, view]) => frame.contentWindow === view) &&
      untouched.sheets.every(([owner, sheet]) => owner.sheet === sheet) &&
      sameLayout(untouched.boxes, visibleContent(allElements(), untouched.bounds)),
  );
}

/** The words that a visitor can meet in this frame, to tell a name taken from the page from one made up. */
export function words() {
  const labels = allElements().flatMap((other) =>
    ["alt", "title", "aria-label", "placeholder"].map((name) => other.getAttribute(name) ?? ""),
  );
  const texts = built.nodes.filter((node) => node instanceof Text && !node.parentElement?.matches("style, noscript"));
  return toJson(collapse([...texts.map((node) => node.data), ...labels].join(" ")));
}
