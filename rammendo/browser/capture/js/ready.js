// One look at a frame, for settle.py to decide whether it is ready.

import { allElements, clip, closestAcrossRoots, collapse, isVisible, tagOf, toJson } from "../../js/dom.js";

const REFRESH_HORIZON_S = 5;
const TOUR_STOPS = 60;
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

export function probe() {
  const loading = document.readyState === "loading";
  const elements = loading ? document.getElementsByTagName("*") : allElements();
  const scripted = document.scripts.length > 0;
  const state = { document: identity, mutations, loading, scripted, elements: elements.length };
  if (loading) return toJson({ ...state, timers: false, woke: false });
  const woke = wakeLazyFrames(elements) || isTouring();
  const timers = !dispatchEvent(new CustomEvent("rammendo:timers", { cancelable: true })) || refreshesSoon();
  const drawing = scripted && window === top && document.body ? drawingState(elements) : {};
  return toJson({ ...state, timers, woke, indicator: null, undrawn: null, ...drawing });
}

let tour = "not begun";

/** Scrolls once to the end and back, on a page that draws things as they come into view. */
function isTouring() {
  const asks = () => !dispatchEvent(new CustomEvent("rammendo:observers", { cancelable: true }));
  if (tour === "not begun" && window === top && document.documentElement.scrollHeight > innerHeight && asks()) {
    tour = "under way";
    scrollThrough().finally(() => (tour = "over"));
  }
  return tour === "under way";
}

async function scrollThrough() {
  // The height is fixed now, so that a list without an end grows once and no more.
  const [start, end] = [scrollY, document.documentElement.scrollHeight];
  const stride = Math.max(innerHeight * 0.9, end / TOUR_STOPS);
  const stops = Array.from({ length: Math.ceil(end / stride) }, (_, index) => (index + 1) * stride);
  for (const top of [...stops, start]) {
    scrollTo({ top, behavior: "instant" });
    // Observers are told after the frame that follows.
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  }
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
    let text = "";
    for (let child = element.firstChild; child; child = child.nextSibling)
      if (child instanceof Text) text += child.data;
    text = collapse(text);
    const sign = loadingSign(element, text);
    const wanted = sign ? !indicator : (text && contentText < SHELL_TEXT) || (!anything && element.matches(SOMETHING));
    if (!wanted || !element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) continue;
    if (sign) {
      if (isVisible(element) && element.getBoundingClientRect().top < innerHeight) indicator = sign;
      continue;
    }
    anything = true;
    if (!closestAcrossRoots(element, FURNITURE)) contentText += text.length;
  }
  if (indicator) return { indicator, undrawn: contentText < SHELL_TEXT ? `little but ${indicator}` : null };
  return {
    undrawn:
      anything || elements.some((element) => tagOf(element).includes("-") && isVisible(element)) ? null : "nothing",
  };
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
