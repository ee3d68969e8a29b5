// One frame of a running page. It aims each action, lets the page come to rest, and reports what changed.
import { listNodes } from "../../capture/js/freeze.js";
import {
  allElements,
  attributesOf,
  finishAnimations,
  isElement,
  lineageOf,
  nextFrame,
  rootsOf,
  tagOf,
  toJson,
} from "../../js/dom.js";
import { needsTour, scrollThrough } from "../../js/tour.js";
import { focused, tabStops } from "../../probe/js/focus.js";
import { runProbe } from "../../probe/js/probes.js";
import { Editor } from "../../replay/js/edit.js";
import { entriesOf } from "../../replay/js/served.js";
import { holdDepartures } from "./departures.js";
import { focusFirstOrLast, forgetLastKey, lastStop } from "./focus-trail.js";
import { keyRoutesOf } from "./key-routes.js";
import { fillsTheWindow, modalAmong } from "./modal.js";
import { differences, nameOf, sights, states } from "./notice.js";
import { describeControl, enterValue, fillIn, isUsable, keyTargetOf, pointOf, usableElements } from "./usable.js";

// Rounds of timers and frames. A page that still changes after them never rests.
const MOST_ROUNDS = 8;
const MOST_CHANGES = 400;
const OBSERVED = { subtree: true, childList: true, characterData: true, attributes: true, attributeOldValue: true };

let listing;
let roots = [document];
// Elements by their numbers in the frozen page, and the other way round.
let elements = new Map();
let numbers = new Map();
let listening = new Map();
// Counts whatever may have changed what is drawn. `seen` is the last look at the page, and the count at that time.
let changes = 0;
let seen;
let requested = false;
// How the page was before the action, and before its last step.
let atRest;
let step;
// The modal that the last action opened.
let modal = null;

const numberOf = (element) => numbers.get(element) ?? null;
const nextTask = () =>
  new Promise((done) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = done;
    port2.postMessage(null);
  });
const tell = (type, detail) => dispatchEvent(new CustomEvent(type, { detail, cancelable: true }));

const observer = new MutationObserver((records) => {
  changes++;
  for (const { target, attributeName, oldValue } of step ? records : []) {
    const element = isElement(target) ? target : (target.parentElement ?? target.host);
    const old = step.touched.get(element) ?? step.touched.set(element, new Map()).get(element);
    if (attributeName && !old.has(attributeName)) old.set(attributeName, oldValue);
  }
});
observer.observe(document, OBSERVED);
for (const type of ["input", "toggle", "hashchange"]) addEventListener(type, () => changes++, true);
document.addEventListener("load", () => changes++, true);
addEventListener("rammendo:asked", () => (requested = true));
// These keys would scroll the page, and what scrolling sets off is no effect of the key.
addEventListener("keydown", (event) => {
  const uses = event.key === " " ? "input, select, textarea, button, summary" : "input, select, textarea";
  const [target] = event.composedPath();
  if (/^( |Arrow.*)$/.test(event.key) && !target.matches?.(uses) && !target.isContentEditable) event.preventDefault();
});
holdDepartures((...event) => step?.events.push(event));

function look() {
  if (seen?.changes !== changes) {
    roots = rootsOf(allElements());
    for (const root of roots) observer.observe(root, OBSERVED);
    seen = { changes, sights: sights() };
  }
  return { ...seen.sights, ...states(roots) };
}

export const probe = (name, args) => runProbe(name, { numberOf, elementOf: (node) => elements.get(node) }, args);

// --- Time

/** Starts a period of the page's clock. See clock.js. */
export const begin = (period) => void tell("rammendo:begin", JSON.stringify(period));

/** Runs the period's timers, and ends all animations. Returns false if it stopped to let a request be answered. */
export async function settle(drawsAnyway = false) {
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const changesBefore = changes;
    do await nextTask();
    while (!requested && !tell("rammendo:tick"));
    if (requested) return toJson((requested = false));
    const isAnimating = roots.some((root) => root.getAnimations().some(({ playState }) => playState === "running"));
    const isSeen = round ? changes === changesBefore : changes === seen?.changes && !drawsAnyway;
    if (isSeen && !isAnimating) break;
    finishAnimations(roots);
    // Observers of size and of scrolling, and the ends of animations, are all told in a frame.
    await nextFrame();
    await nextTask();
  }
  return toJson(true);
}

// --- Loading

export const isLoaded = () => toJson(document.readyState === "complete" && document.fonts.status === "loaded");

/** Does what the scan did to make a page draw all of itself. Returns whether there was anything to do. */
export async function wake() {
  const lazy = [...document.querySelectorAll("iframe[loading=lazy]")];
  for (const frame of lazy) [frame.loading, frame.loading] = ["eager", "lazy"];
  const tours = needsTour();
  if (tours) await scrollThrough();
  return toJson(tours || lazy.length > 0);
}

export const hasAllStyleEdits = () => toJson(tell("rammendo:restyle"));

/** The frame's tree, in the form of a frozen one, and the places in it of the elements that scripts looked up. */
export function tree() {
  listing = listNodes();
  const sought = [];
  addEventListener("rammendo:sought", (event) => sought.push(listing.ids.get(event.composedPath()[0]) ?? -1), true);
  tell("rammendo:lookups");
  return toJson([JSON.stringify(entriesOf(listing)), sought]);
}

/** `twins` gives the nodes of `tree` their numbers in the frozen page. `edits` are made now that scripts have run. */
export function adopt(twins, edits, listeners) {
  elements = new Map(Object.entries(twins).map(([index, number]) => [number, listing.nodes[index]]));
  numbers = new Map([...elements].map(([number, element]) => [element, number]));
  listening = new Map(Object.entries(listeners).map(([number, types]) => [elements.get(Number(number)), types]));
  new Editor(elements).apply(edits.filter((edit) => elements.has(edit.node)));
}

export const body = () => document.documentElement;
export const listed = () => listing.nodes.filter(isElement);

/** By each element's place in `listed`, the types of event that it listens for. Returns them by its number. */
export function setListeners(events) {
  const all = listed();
  listening = new Map(Object.entries(events).map(([index, types]) => [all[index], types]));
  const numbered = [...listening].filter(([element]) => numberOf(element) !== null);
  return toJson(Object.fromEntries(numbered.map(([element, types]) => [numberOf(element), types])));
}

const describe = (element) => describeControl(element, numberOf(element), listening.get(element));
export const controls = () => toJson(usableElements(listening).map(describe));
export const describeNodes = (nodes) =>
  toJson(
    nodes
      .map((node) => elements.get(node))
      .filter((element) => element?.checkVisibility({ visibilityProperty: true }))
      .map(describe),
  );

// --- One step of an action

function find({ node, name, tag }) {
  if (elements.get(node)?.isConnected) return elements.get(node);
  const usable = usableElements(listening);
  const named = usable.filter((element) => nameOf(element) === name);
  return named.find((element) => tagOf(element) === tag) ?? (name ? named[0] : null);
}

/** Brings the target into view. Returns null if it is not there, and else whether anything scrolled. */
export function approach(target) {
  const element = find(target);
  if (!element) return toJson(null);
  const point = pointOf(element);
  const hit = point && element.getRootNode().elementFromPoint(...point);
  if (hit && (element.contains(hit) || hit.contains(element)) && window === top) return toJson(false);
  element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  return toJson(true);
}

/** Returns whether it had to scroll. */
export function returnToTop() {
  const wasScrolled = scrollY > 0;
  scrollTo({ top: 0, behavior: "instant" });
  focused()?.blur();
  return toJson(wasScrolled);
}

/**
 * Notes how the page is, and readies the step: it gives the target the focus, or fills in its form.
 * Returns where the pointer goes, true if the step needs no pointer, or null if the target cannot be used that way.
 */
export function start({ how, target, restyles }, isFirst, period) {
  begin(period);
  const element = target && find(target);
  step = { before: look(), touched: new Map(), events: [], element, focus: focused(), restyles };
  if (isFirst) atRest = { seen: step.before, address: location.href };
  if (how === "scroll") scrollTo({ top: 1.5 * innerHeight, behavior: "instant" });
  if (!target) return toJson(true);
  if (!element) return toJson(null);
  if (how === "send" && element.form) fillIn(element.form);
  if (["click", "hover", "send"].includes(how)) return toJson(aimAt(element));
  step.focus = keyTargetOf(element);
  step.focus?.focus({ preventScroll: true, focusVisible: true });
  return toJson(step.focus && true);
}

const labelOf = (element) => ["aria-label", "title"].map((name) => element.getAttribute(name)) + element.innerText;

/** Returns the point for the pointer, and notes what the pointer will meet there. */
function aimAt(element) {
  const point = pointOf(element);
  const hit = point && element.getRootNode().elementFromPoint(...point);
  step.label = labelOf(element);
  step.aim = {
    isReached: Boolean(hit) && element.contains(hit),
    isForInnerControl: lineageOf(hit).some(
      (one) => one !== element && element.contains(one) && isUsable(one, listening),
    ),
    isBackdrop: fillsTheWindow(element),
    keyRoutes: keyRoutesOf(element.contains(hit) ? hit : element).map(describe),
  };
  return point;
}

function wordsFor(element) {
  const shown = seen.sights.shown.get(element) ?? "";
  return (shown.startsWith("<") && nameOf(element)) || shown || nameOf(element);
}

const fact = (aspect, element, value, old = null) => [
  aspect,
  element && numberOf(element),
  element ? wordsFor(element) : "",
  old,
  value,
];

/** What the step did. With `whole`, also how everything is now. */
export function effect(whole) {
  if (step.restyles) changes++;
  const [now, focus] = [look(), focused()];
  // The frozen page shows what the focus itself does to colours.
  const changed = differences(step.before, now).filter(
    ([aspect, element, old, value]) => aspect !== "paint" || (value && !(old && focus?.contains(element))),
  );
  const facts = changed
    .slice(0, MOST_CHANGES)
    .map(([aspect, element, old, value]) => fact(aspect, element, value, old));
  const isAtTarget = (one) => step.element && (step.element.contains(one) || one.contains(step.element));
  if (focus && focus !== step.focus && !isAtTarget(focus)) facts.push(fact("focus", focus, nameOf(focus)));
  facts.push(...step.events.map((event) => fact(...event)));
  const appeared = changed.filter(([aspect, , old]) => aspect === "shown" && old === null).map(([, one]) => one);
  const opened = appeared.length
    ? usableElements(listening).filter((one) => appeared.some((other) => one.contains(other)) && !isAtTarget(one))
    : [];
  const ending = whole ? Object.entries({ ...now, "tab stop": tabStops().map((one) => [one, "true"]) }) : [];
  const all = ending.flatMap(([aspect, own]) => [...own].map((one) => fact(aspect, ...one)));
  modal = appeared.length ? modalAmong(appeared, step.before.shown.keys(), step.element) : null;
  return toJson({
    facts,
    state: all,
    opened: opened.map(describe),
    modal: modal && describe(modal),
    aim: step.aim,
    renamesTarget: Boolean(step.aim) && step.label !== labelOf(step.element),
    ...touches(),
  });
}

/** The elements that scripts changed in the step, and the classes and attributes that they switched. */
function touches() {
  const touched = [...step.touched].filter(([element]) => numberOf(element) !== null);
  const switched = touched.flatMap(([element, old]) =>
    [...old].flatMap(([name, value]) => {
      const [node, now] = [numberOf(element), element.getAttribute(name)];
      if (name !== "class") return value === now ? [] : [["attribute", name, node, now, now !== null]];
      const classes = new Set(value?.split(/\s+/).filter(Boolean)).symmetricDifference(new Set(element.classList));
      return [...classes].map((one) => ["class", one, node, null, element.classList.contains(one)]);
    }),
  );
  const target = document.querySelector(":target");
  if (numberOf(target) !== null) switched.push(["pseudo", "target", numberOf(target)]);
  return { touched: touched.map(([element]) => numberOf(element)), switched, ranScripts: step.touched.size > 0 };
}

// --- Following the focus

export function beginKey(period) {
  forgetLastKey();
  begin(period);
}

const indexOf = (element) => listing.ids.get(element) ?? listing.ids.set(element, -listing.ids.size).get(element);
export const focusStop = (index) => void [...listing.ids].find(([, own]) => own === index)?.[0].focus();

export const focusFirstStop = focusFirstOrLast;

/** In the form of `Stop` in keyboard.py. */
export function tabStop(backwards) {
  const stop = lastStop(backwards);
  if (!stop) return toJson(null);
  const { element, cover, ...facts } = stop;
  const numbered = { index: indexOf(element), node: numberOf(element), cover: numberOf(cover) };
  return toJson({ ...facts, ...numbered, isInModal: isInModal(element) });
}

/** A library may give the focus to its own wrapper around the modal. */
const isInModal = (element) =>
  Boolean(modal && element) && (allElements(modal).includes(element) || element.contains(modal));

export function modalNow() {
  if (!modal) return toJson([false, false]);
  changes++;
  const { shown } = look();
  const isOpen = allElements(modal).some((one) => shown.has(one));
  return toJson([isOpen, isInModal(focused())]);
}

// --- Putting the page back

/** Takes the focus away, and puts back what was typed and the address's fragment. */
export function tidy() {
  if (step.before.shown !== seen.sights.shown) changes++; // the last look may have shown the focus
  focused()?.blur();
  for (const [aspect, field, old] of differences(atRest.seen, states(roots)))
    if (aspect === "value" && field.isConnected) enterValue(field, old ?? "");
  const [address, fragment = ""] = atRest.address.split("#");
  if (location.href.split("#")[0] === address && location.hash.slice(1) !== fragment) location.hash = fragment;
}

/** Whether a visitor could not tell the page from how it was before the action. */
export function isAsItWas() {
  const [here, there] = [location.href, atRest.address].map((url) => url.replace(/#$/, ""));
  const isInert = (one) => [...attributesOf(one)].some(({ name }) => name === "inert");
  const isBlocked = [...step.touched].some(([one, old]) => one && old.get("inert") === null && isInert(one));
  return toJson(here === there && !isBlocked && differences(atRest.seen, look()).length === 0);
}
