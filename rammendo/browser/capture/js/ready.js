// One look at a frame, for settle.py to decide whether it is ready.

import {
  allElements,
  clip,
  closestAcrossRoots,
  collapse,
  flatParent,
  isVisible,
  shadowOf,
  tagOf,
  toJson,
} from "../../js/dom.js";
import { needsTour, scrollThrough } from "../../js/tour.js";
import { askWatcher } from "./evidence.js";

const REFRESH_HORIZON_S = 5;
const COUNTING_MS = 50;
// Content with less text than this, beside a loading indicator, is an app's shell and not the page.
const SHELL_TEXT = 200;
const LOADING_WORDS =
  /^(loading|please wait|one moment|redirecting|lädt|wird geladen|laden|chargement|cargando|caricamento|carregando|загрузка|読み込み中|加载中|로딩 ?중)( \p{L}+){0,3}[\s.…!]*$/iu;
const SOMETHING =
  "img, svg, canvas, video, audio, iframe, frame, object, embed, input, select, textarea, button, a, [role]";
const FURNITURE =
  "header, nav, footer, aside, script, style, noscript, [role=banner], [role=navigation], [role=contentinfo]";

const identity = Math.random();
let mutations = 0;
new MutationObserver(() => mutations++).observe(document, {
  subtree: true,
  childList: true,
  characterData: true,
  attributes: true,
});

let painted = 0;
let lastProbe = 0;
let counting = false;

/** Counts animation frames for as long as the page is being watched. */
function countFrames() {
  lastProbe = performance.now();
  if (counting) return;
  counting = true;
  requestAnimationFrame(function count() {
    painted++;
    counting = performance.now() - lastProbe < COUNTING_MS;
    if (counting) requestAnimationFrame(count);
  });
}

export function probe() {
  const loading = document.readyState === "loading";
  const elements = loading ? document.getElementsByTagName("*") : allElements();
  const scripted = document.scripts.length > 0 && !matchMedia("(scripting: none)").matches;
  // A document that a script wrote and never closed is `loading` for good.
  const parsing = loading && Boolean(performance.getEntriesByType("navigation")[0]?.name.startsWith("http"));
  if (scripted && !loading && window === top) countFrames();
  const state = { document: identity, mutations, painted, loading, parsing, scripted, elements: elements.length };
  if (loading) return toJson({ ...state, timers: false, woke: false });
  const woke = wakeLazyFrames(elements) || isTouring();
  const timers = !dispatchEvent(new CustomEvent("rammendo:timers", { cancelable: true })) || refreshesSoon();
  const drawing = scripted && window === top && document.body ? drawingState(elements) : {};
  return toJson({ ...state, timers, woke, indicator: null, undrawn: null, ...drawing });
}

let tour = "not begun";

function isTouring() {
  if (tour === "not begun" && needsTour()) {
    tour = "under way";
    scrollThrough().finally(() => (tour = "over"));
  }
  return tour === "under way";
}

const woken = new WeakSet();

/** A lazy frame loads when it turns eager, and goes on loading when the attribute is put back. */
function wakeLazyFrames(elements) {
  const lazy = elements.filter(
    (element) => tagOf(element) === "iframe" && element.loading === "lazy" && !woken.has(element),
  );
  for (const frame of lazy) {
    const spelling = frame.getAttribute("loading");
    woken.add(frame);
    frame.setAttribute("loading", "eager");
    frame.setAttribute("loading", spelling);
  }
  return lazy.length > 0;
}

function refreshesSoon() {
  const content = document.querySelector('meta[http-equiv="refresh" i]')?.content ?? "";
  const parts = /^\s*([\d.]+)\s*[;,\s]\s*\S/.exec(content);
  // Past its delay the refresh is either under way, which shows as a request, or was refused.
  const loadedAt = performance.getEntriesByType("navigation")[0]?.loadEventEnd || performance.now();
  return Boolean(parts) && parts[1] <= REFRESH_HORIZON_S && performance.now() < loadedAt + parts[1] * 1000 + 1000;
}

function drawingState(elements) {
  let indicator = null;
  let contentText = 0;
  let anything = false;
  for (const element of elements) {
    const text = collapse(ownText(element) + (shadowOf(element) ? ownText(shadowOf(element)) : ""));
    const sign = loadingSign(element, text);
    const wanted = sign ? !indicator : (text && contentText < SHELL_TEXT) || (!anything && element.matches(SOMETHING));
    if (!wanted || !isShown(element)) continue;
    if (sign) {
      if (isVisible(element) && element.getBoundingClientRect().top < innerHeight) indicator = sign;
      continue;
    }
    anything = true;
    if (!closestAcrossRoots(element, FURNITURE)) contentText += text.length;
  }
  if (indicator) return { indicator, undrawn: contentText < SHELL_TEXT ? `little but ${indicator}` : null };
  const mayHideContent = (element) => tagOf(element).includes("-") && isVisible(element);
  return { undrawn: anything || elements.some(mayHideContent) || showsClosedRoot() ? null : "nothing" };
}

function ownText(parent) {
  let text = "";
  for (let child = parent.firstChild; child; child = child.nextSibling) if (child instanceof Text) text += child.data;
  return text;
}

/** A slot, or any element with `display: contents`, has no box of its own, and is shown if its parent is. */
function isShown(element) {
  if (element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return true;
  const parent = flatParent(element);
  return Boolean(parent) && getComputedStyle(element).display === "contents" && isShown(parent);
}

function showsClosedRoot() {
  return [...askWatcher()].some(([node, notes]) => notes.closed && isVisible(node));
}

function loadingSign(element, text) {
  if (text.length < 40 && LOADING_WORDS.test(text) && !/^h[1-6]$|^a$|^li$|^td$|^th$/.test(tagOf(element)))
    return `"${clip(text, 40)}"`;
  if (element.getAttribute("aria-busy") === "true") return "an element marked aria-busy";
  return /(^|[\s_-])(spinner|skeleton)($|\s)/.test(element.getAttribute("class") ?? "") &&
    !text &&
    !element.querySelector("input")
    ? "a spinner"
    : null;
}
