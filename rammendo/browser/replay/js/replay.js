// One frame of a frozen page: rebuilt, scanned, edited, observed and restored.
import { describer } from "../../capture/js/describe.js";
import { mergeFrames, runFrame } from "../../js/axe-run.js";
import { allElements, brief, finishAnimations, flatParent, isElement, rootsOf, tagOf, toJson } from "../../js/dom.js";
import { fingerprintOf } from "../../js/fingerprint.js";
import { runProbe } from "../../probe/js/probes.js";
import { controlsOf } from "./controls.js";
import { Editor } from "./edit.js";
import { applies, describeRule, learnStates, makeStatesSwitchable, matchesOf } from "./matches.js";
import { scopeOf, survey } from "./scope.js";
import { editServed, servedEntries } from "./served.js";
import { rulesByRoot, rulesKept, searchRules, unreadSheets } from "./sheets.js";
import { frameElements, frameWhole, leaveUndrawn, spotlight } from "./spotlight.js";
import { enter, statesOf } from "./states.js";
import { initialStyles } from "./styles.js";
import { textRuns } from "./text.js";
import { build, copyOf, restoreScrolling, restoreState } from "./thaw.js";
import { useTouchScreen } from "./touch.js";
import { layoutOf, viewsOf } from "./view.js";

const DOCUMENT = -1;

let frozen;
let built;
// Nodes by their numbers, and the other way round.
let nodes;
let numbers;
let untouched;
let decided;
let editor = null;
let posed;
let leaveState = null;
let scratch;

const renumber = () => (numbers = new Map([...nodes].map(([number, node]) => [node, number])));
// Only axe meets nodes that are not ours, such as those of a form control's own shadow tree.
const numberOf = (node) => numbers.get(node) ?? numbers.set(node, -2 - numbers.size).get(node);
const present = (list) =>
  list.map((number) => nodes.get(number)).filter((node) => node?.isConnected && isElement(node));
export const settle = () => finishAnimations(rootsOf(allElements()));

export function element(node) {
  return nodes.get(node);
}

/** Returns the names of the custom elements to define, which only the page's own world can do. */
export function thaw(tree, policy, renumbering) {
  frozen = JSON.parse(tree);
  built = build(frozen, policy);
  nodes = new Map([[DOCUMENT, document], ...built.nodes.map((node, index) => [renumbering?.[index] ?? index, node])]);
  renumber();
  return toJson([...new Set(frozen.nodes.filter((entry) => entry[3]?.defined).map((entry) => entry[1]))]);
}

export function isLoaded() {
  document.documentElement.getBoundingClientRect(); // fonts start to load only when a layout needs them
  const pictures = [...document.images].every((image) => image.complete);
  return toJson(document.readyState === "complete" && document.fonts.status === "loaded" && pictures);
}

/** `switched` are the classes and attributes that using the page switches. */
export async function wake(switched) {
  await restoreState(frozen, built);
  restoreScrolling(frozen, built.nodes);
  learnStates(switched);
}

export const fingerprints = () =>
  toJson(Object.fromEntries(allElements().map((one) => [numberOf(one), fingerprintOf(one)])));

/** What a finding says of its element, for a checker that finds it here and not in the live page. */
export function describe(node) {
  const described = nodes.get(node);
  axe.setup();
  try {
    const markup = describer(allElements(), numberOf)(described);
    return toJson({ startTag: brief(described), ancestry: axe.utils.getAncestry(described), markup });
  } finally {
    axe.teardown();
  }
}

export const probe = (name, args) => runProbe(name, { numberOf, elementOf: element }, args);

// --- axe

/** The passes of the `tried` rules are kept for the `targets` and inside the edit, since a fix must be among them. */
export async function runAxe(frame, context, rules, tried, targets, thorough) {
  const touched = [...(editor?.touched ?? [])].filter((one) => one.isConnected);
  const edited = new Set([...present(targets), ...touched.flatMap((one) => allElements(one))]);
  const keepPass = (id, passed) => tried.includes(id) && edited.has(passed);
  const parents = [...touched.map(flatParent), ...(editor?.parents ?? [])].map((one) => one?.host ?? one);
  const narrowed = editor && !thorough && decided;
  const scope = narrowed
    ? scopeOf(
        untouched.looks,
        survey(allElements()),
        edited,
        parents.filter((one) => one instanceof Element),
        decided,
      )
    : null;
  const passed = new Set();
  const onPass = (id, element) => id === "color-contrast" && passed.add(element);
  const { partial, frames, briefs, named } = await runFrame({
    frame,
    context,
    rules,
    idOf: numberOf,
    keepPass,
    scope,
    onPass,
  });
  if (!editor && !decided) {
    const judged = partial.results.find((result) => result.id === "color-contrast")?.nodes ?? [];
    const failed = judged
      .filter(({ any }) => any[0]?.result === false)
      .map(({ node }) => named.get(Number(node.selector[0].split(":")[1])));
    // With both contrast rules on, an element can be decided for one and not for the other.
    decided = new Set(rules.includes("color-contrast-enhanced") ? [] : [...passed, ...failed]);
  }
  return toJson({
    partial: JSON.stringify({ frame, partial, briefs }),
    frames: frames.map((child) => ({ node: numberOf(child.element), context: child.context })),
  });
}

export async function mergeAxe(partials, rules) {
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
    message: checks.map((check) => check.message).join("; "),
    related: checks.flatMap((check) => check.related),
    ratio: checks.map((check) => check.data?.contrastRatio).find(Boolean) ?? null,
  });
  return toJson({
    ...merged,
    violations: merged.violations.map(summarise),
    undecided: merged.undecided.map(summarise),
  });
}

/**
 * Runs axe on what the switches bring into view, and on the `targets`, in the form that `finish` in capture.js has.
 * Only the targets' passes are kept.
 */
export async function runAxeOnOpened(switches, rules, targets) {
  const isShown = (one) => one.checkVisibility({ visibilityProperty: true });
  const hidden = allElements().filter((one) => !isShown(one));
  const leave = enter(switches, nodes);
  try {
    settle();
    const opened = new Set([...hidden.filter(isShown), ...present(targets).flatMap((one) => allElements(one))]);
    const include = [...opened].filter((one) => !opened.has(flatParent(one)));
    if (!include.length) return toJson(null);
    const keepPass = (_, passed) => targets.includes(numberOf(passed));
    const context = { include, exclude: [] };
    const { partial, frames, briefs } = await runFrame({ frame: 0, context, rules, idOf: numberOf, keepPass });
    const merged = await mergeFrames([partial, ...frames.map(() => null)], rules);
    for (const result of [...merged.violations, ...merged.undecided]) {
      result.brief = briefs[result.node] ?? "";
      for (const check of result.checks) check.related = check.related.slice(0, 10).map(([, node]) => briefs[node]);
    }
    return toJson(merged);
  } finally {
    leave();
    settle();
    restoreScrolling(frozen, built.nodes);
  }
}

// --- Compiling a reply

/** The elements under `root` that match once the edits are made. They are made in a copy that is never rendered. */
export function select(root, selector, edits) {
  const done = scratch?.root === root ? scratch.edits : null;
  if (!done || done.length > edits.length || done.some((edit, index) => edit !== JSON.stringify(edits[index])))
    scratch = { root, edits: [], editor: new Editor(copyOf(nodes.get(root), numberOf)) };
  const more = edits.slice(scratch.edits.length);
  scratch.editor.apply(more.filter((edit) => "node" in edit));
  scratch.edits.push(...more.map((edit) => JSON.stringify(edit)));
  const copies = new Map([...scratch.editor.nodes].map(([number, node]) => [node, number]));
  try {
    return toJson([...scratch.editor.nodes.get(root).querySelectorAll(selector)].map((one) => copies.get(one)));
  } catch {
    return toJson(null);
  }
}

export const findRules = (root, selector, at, names) =>
  toJson(searchRules(nodes.get(root), selector, at, names, numberOf));
export const isValid = (name, value) => toJson(CSS.supports(name, value.replace(/!\s*important\s*$/i, "")));
export const countRules = (css) => toJson(rulesKept(css));

export const servedTree = (html) => toJson(servedEntries(html));
export const editedServed = (html, twins, edits) => toJson(editServed(html, twins, edits));

// --- Editing

export function apply(edits) {
  if (!untouched) {
    const elements = allElements();
    const windows = elements
      .filter((frame) => /^i?frame$/.test(tagOf(frame)))
      .map((frame) => [frame, frame.contentWindow]);
    const sheets = elements.filter((owner) => owner.sheet).map((owner) => [owner, owner.sheet]);
    untouched = { windows, sheets, layout: layoutOf(elements), looks: survey(elements) };
    matchesOf(numberOf, null);
  }
  editor = new Editor(nodes);
  editor.apply(edits);
  renumber();
  settle();
}

/** False when the page is not provably as it was, and must be rebuilt. */
export function undo() {
  const { fragile } = editor;
  editor.undo();
  editor = null;
  renumber();
  settle();
  restoreScrolling(frozen, built.nodes);
  return toJson(
    !fragile &&
      untouched.windows.every(([frame, view]) => frame.contentWindow === view) &&
      untouched.sheets.every(([owner, sheet]) => owner.sheet === sheet) &&
      untouched.layout === layoutOf(allElements()),
  );
}

// --- Observing

export function sheetFacts() {
  const rules = rulesByRoot().flatMap(([, own]) => own);
  // What these rules match depends on more than their selectors.
  const scoped = rules.some(({ at }) => at.some((one) => /^@(container|scope)/.test(one)));
  return toJson({ initial: initialStyles(), scoped, unread: [...unreadSheets] });
}

export const matches = () => toJson(matchesOf(numberOf, editor));
export const rules = (keys) => toJson(keys.map(describeRule));
export const applying = (keys) => toJson(keys.filter(applies));
export const states = (watched, reach, moved) => toJson(statesOf(present(watched), reach, moved, numberOf, editor));
export const controls = () => toJson({ ...controlsOf(numberOf), text: textRuns(numberOf) });
export const touchScreen = (on) => useTouchScreen(on);
export const listed = (list) => list.map((number) => nodes.get(number));

export function views(requests, options) {
  if (requests.some(({ switches }) => switches.length)) makeStatesSwitchable();
  restoreScrolling(frozen, built.nodes);
  return toJson(viewsOf(requests, options, nodes, numberOf));
}

// --- Pictures

/** Enters a state and scrolls to the first of the elements. `unpose` ends that. */
export function poseForPixels(list, switches, without) {
  if (switches.length) makeStatesSwitchable();
  leaveState = enter(switches, nodes);
  settle();
  const elements = list.map((number) => nodes.get(number));
  posed = { subject: elements[0] };
  const framed = without ? frameWhole(elements) : frameElements(elements);
  posed.blanks = present(without ?? []).map(leaveUndrawn);
  const now = elements[0].getBoundingClientRect();
  return toJson({ framed, origin: [now.left, now.top] });
}

/** Brings an element into view and outlines it. `fallback` stands in for one that the fix removed. */
export function pose(node, fallback, switches) {
  if (switches.length) {
    makeStatesSwitchable();
    leaveState = enter(switches, nodes);
    settle();
  }
  posed = spotlight(present([node, ...fallback])[0]);
  // Our outline would take the place of the focus ring that the picture is to show.
  if (posed.subject.hasAttribute("rammendo-focus")) posed.outline.cancel();
  return toJson({ isImage: posed.isImage, heightWanted: posed.heightWanted });
}

export function subject() {
  return posed.subject;
}

export function unpose() {
  posed.outline?.cancel();
  posed.blanks?.forEach((blank) => blank.cancel());
  leaveState?.();
  leaveState = null;
  settle();
  // Bringing an element into view scrolls every box around it.
  for (let at = posed.subject; at; at = flatParent(at)) at.scrollTo({ left: 0, top: 0, behavior: "instant" });
  restoreScrolling(frozen, built.nodes);
}
