// One frame of a frozen page: rebuilt, scanned, edited and restored.

import { mergeFrames, runFrame } from "../../js/axe-run.js";
import {
  allElements,
  ancestorsOf,
  collapse,
  finishAnimations,
  flatParent,
  hostParent,
  isElement,
  outerHtmlOf,
  rootsOf,
  tagOf,
  toJson,
} from "../../js/dom.js";
import { Edit } from "./edit.js";
import { sameLayout, visibleContent } from "./layout.js";
import { observe } from "./observe.js";
import { pageBounds } from "./paint.js";
import { Misfit } from "./parse.js";
import { scopeOf, survey } from "./scope.js";
import { spotlight } from "./spotlight.js";
import { build, restoreScrolling, restoreState } from "./thaw.js";

let frozen;
let built;
let numbers;
let untouched;
let posed;
let decided;
let editParent;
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
export async function scan(frame, context, rules, rule, thorough) {
  const edited = new Set(edit?.roots.filter(isElement).flatMap((root) => allElements(root)));
  const keepPass = (id, passed) => id === rule && edited.has(passed);
  const narrowed = edit && !thorough && decided;
  const scope = narrowed ? scopeOf(untouched.looks, survey(allElements()), edited, editParent, decided) : null;
  const passed = new Set();
  const onPass = (id, element) => id === "color-contrast" && passed.add(element);
  const { partial, frames, briefs, named } = await runFrame({ frame, context, rules, idOf, keepPass, scope, onPass });
  const failed =
    partial.results
      .find((result) => result.id === "color-contrast")
      ?.nodes.filter(({ any }) => any[0]?.result === false) ?? [];
  const numberOf = ({ node }) => Number(node.selector[0].split(":")[1]);
  // With both contrast rules on, an element can be decided for one and not for the other.
  if (!edit)
    decided ??= new Set(
      rules.includes("color-contrast-enhanced") ? [] : [...passed, ...failed.map((node) => named.get(numberOf(node)))],
    );
  const outside = partial.results.find((result) => result.id === "region")?.nodes ?? [];
  const numbered = outside.map(numberOf);
  const ancestors = Object.fromEntries(numbered.map((node) => [node, ancestorsOf(named.get(node)).map(idOf)]));
  return toJson({
    partial: JSON.stringify({ frame, partial, briefs, ancestors }),
    frames: frames.map((child) => ({ node: idOf(child.element), context: child.context })),
  });
}

export async function merge(partials, rules) {
  const frames = partials.map((text) => JSON.parse(text));
  const merged = await mergeFrames(
    frames.map((scanned) => scanned?.partial ?? null),
    rules,
  );
  const byIndex = new Map(frames.filter(Boolean).map((scanned) => [scanned.frame, scanned]));
  const summarise = ({ rule, frame, node, checks }) => ({
    rule,
    frame,
    node,
    element: byIndex.get(frame)?.briefs[node] ?? "",
    ancestors: byIndex.get(frame)?.ancestors[node] ?? [],
    message: checks.map((check) => check.message).join("; "),
    related: checks.flatMap((check) => check.related),
  });
  return toJson({
    ...merged,
    violations: merged.violations.map(summarise),
    undecided: merged.undecided.map(summarise),
  });
}

/** Prepares an edit. Returns why it cannot stand there, if it cannot. */
function prepare(node, after) {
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
    editParent = flatParent(edit.target);
  } catch (error) {
    if (error instanceof Misfit) return error.message;
    throw error;
  }
  return null;
}

export function apply(node, after) {
  const misfit = prepare(node, after);
  untouched.looks ??= survey(untouched.elements);
  return toJson(misfit ? { misfit } : observe(edit, untouched, idOf));
}

/** Brings the element, or what `after` makes of it, into view and outlines it. */
export function pose(node, after) {
  const misfit = after === null ? null : prepare(node, after);
  if (misfit) return toJson(misfit);
  const parent = hostParent(built.nodes[node]);
  edit?.apply();
  if (edit) finishAnimations(rootsOf(allElements()));
  posed = spotlight(edit ? (edit.roots.find(isElement) ?? parent) : built.nodes[node]);
  return toJson(null);
}

export function subject() {
  return posed.subject;
}

export function unpose() {
  posed.outline.cancel();
  if (edit) return undo();
  restoreScrolling(frozen, built.nodes);
  return toJson(true);
}

/** False when the page is not provably as it was, and must be rebuilt. */
export function undo() {
  const { fragile } = edit;
  axe.teardown();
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
