// The scan of one frame. axe, the reading of markup and the freeze share one browser task, so they see one DOM.

import { mergeFrames, runFrame } from "../../js/axe-run.js";
import { namedValues } from "./credentials.js";
import { describer, selectorOf } from "./describe.js";
import { allElements, brief, clip, collapse, finishAnimations, rootsOf, tagOf, toJson } from "../../js/dom.js";
import { askWatcher, evidenceOf } from "./evidence.js";
import { freeze, listNodes, maskSecrets } from "./freeze.js";
import { collectInternals } from "../../js/internals.js";
import { findOverlay } from "./overlay.js";
import { collectSourceHints } from "./source-hints.js";
import { readSheets } from "../../js/sheets.js";

let listing;
let own;
let suspected;

export function element(node) {
  return listing.nodes[node];
}

export function state() {
  return toJson({
    url: location.href,
    loadedFrom: performance.getEntriesByType("navigation")[0]?.name ?? "",
    contentType: document.contentType,
    loading: document.readyState === "loading",
    hasContent: Boolean(document.body?.hasChildNodes()),
    elements: allElements().length,
  });
}

export function checkSelectors(include, exclude) {
  for (const selector of [...include, ...exclude]) {
    try {
      if (!document.querySelector(selector) && include.includes(selector))
        return toJson(`the include selector ${selector} matches nothing`);
    } catch {
      return toJson(`${selector} is not a valid CSS selector`);
    }
  }
  return toJson(null);
}

export async function capture(frame, context, rules) {
  const elements = allElements();
  const roots = rootsOf(elements);
  collectInternals();
  layOutSkippedContent(elements);
  const notes = askWatcher();
  finishAnimations(roots);
  listing = listNodes();
  // A node that the page's observers add while axe runs is not frozen, but still gets a number of its own.
  const idOf = (node) => listing.ids.get(node) ?? listing.ids.set(node, -listing.ids.size).get(node);
  const { partial, suspects, frames, briefs, selectorData } = await runFrame({ frame, context, rules, idOf });

  suspected = suspects;
  const { maskedValues, unmask } = maskSecrets(elements);
  const skipped = elements.filter(
    (other) => /^i?frame$/.test(tagOf(other)) && !frames.some((known) => known.element === other),
  );
  // Selectors need only the statistics that the run gathered, and not axe's tree again.
  if (skipped.length || !selectorData) axe.setup();
  else axe._selectorData = selectorData;
  try {
    const describe = describer(elements, idOf);
    const described = Object.fromEntries([...suspects].map((suspect) => [idOf(suspect), describe(suspect)]));
    own = { frame, partial, described, briefs };
    return toJson({
      partial: frame === 0 ? null : JSON.stringify(own),
      tree: freeze(listing, roots, notes),
      evidence: evidenceOf(elements, notes, idOf),
      stored: notes.get(document).stored,
      noted: collectSourceHints(listing.ids),
      base: document.baseURI,
      title: clip(collapse(document.title), 300),
      frames: [...frames, ...skipped.map((other) => ({ element: other, context: null }))].map((child) => ({
        node: idOf(child.element),
        selector: selectorOf(child.element).selector,
        src:
          child.element.hasAttribute("srcdoc") || !child.element.getAttribute("src")?.trim()
            ? null
            : clip(child.element.src, 2000),
        context: child.context,
        hidden: !child.context && !axe.commons.dom.isVisibleToScreenReaders(child.element),
      })),
      namedValues: namedValues(elements),
      maskedValues,
      blindSpots: blindSpots(
        elements,
        elements.filter((one) => notes.get(one)?.closed),
        rules,
      ),
      overlay: frame === 0 ? findOverlay(elements) : null,
      links: frame === 0 ? linksOf(elements) : [],
    });
  } finally {
    axe.teardown();
    unmask();
  }
}

/**
 * Loads the lazy images of the failing elements, so that the frozen page can show them to a reviewer. It runs after
 * the freeze, which so keeps the page as it was. Returns the addresses of those that arrived in time.
 */
export async function loadLazyImages(most, milliseconds) {
  // An element with many images, such as a whole region, does not fail because of them.
  const near = [...suspected].map((one) => [one, ...one.querySelectorAll("img")]).filter((some) => some.length <= 4);
  const waiting = [...new Set(near.flat())].filter((one) => one.loading === "lazy" && one.complete === false);
  const arrived = [];
  const load = (image) => {
    image.loading = "eager";
    return image.decode().then(() => arrived.push(image.currentSrc));
  };
  const late = new Promise((done) => setTimeout(done, milliseconds));
  await Promise.race([Promise.allSettled(waiting.slice(0, most).map(load)), late]);
  return toJson(arrived);
}

/** Fetches the style sheets that a script may switch on later, so that the recording has them. */
export async function loadDormantSheets(milliseconds) {
  const dormant = [...document.querySelectorAll("link[rel~=stylesheet i][disabled][href]")];
  const load = (link) => fetch(link.href, { mode: "no-cors", signal: AbortSignal.timeout(milliseconds) });
  const loaded = await Promise.allSettled(dormant.map((link) => load(link).then((response) => response.text())));
  return toJson(dormant.filter((_, index) => loaded[index].status === "fulfilled").map((link) => link.href));
}

/** The text at an address of the frame's own origin, or none. */
export async function ownText(url) {
  const response = await fetch(url, { mode: "same-origin" }).catch(() => null);
  return toJson(response?.ok ? await response.text() : "");
}

/** In the top frame: merges the other frames' results with its own. */
export async function finish(others, rules) {
  const frames = [own, ...others.map((text) => JSON.parse(text))];
  const byIndex = new Map(frames.filter(Boolean).map((captured) => [captured.frame, captured]));
  const merged = await mergeFrames(
    frames.map((captured) => captured?.partial ?? null),
    rules,
  );
  const briefOf = ([frame, node]) => byIndex.get(frame).briefs[node] ?? "";
  const described = {};
  for (const result of [...merged.violations, ...merged.undecided]) {
    result.brief = briefOf([result.frame, result.node]);
    for (const check of result.checks) check.related = check.related.slice(0, 10).map(briefOf);
  }
  for (const { frame, node } of merged.violations)
    described[`${frame}:${node}`] = byIndex.get(frame).described[node] ?? null;
  return toJson({ ...merged, passes: [], described });
}

/**
 * Off screen, a `content-visibility: auto` section has no size, so axe sees its text on whatever follows it.
 * An animation turns that off without touching the markup, and is frozen with the page.
 */
function layOutSkippedContent(elements) {
  for (const other of elements) {
    if (getComputedStyle(other).contentVisibility === "auto")
      other.animate({ contentVisibility: ["visible", "visible"] }, { fill: "forwards" });
  }
}

function blindSpots(elements, closedHosts, rules) {
  const spots = [...closedHosts].map((host) => ({
    kind: "closed_shadow_root",
    detail: `axe cannot see inside ${brief(host)}`,
  }));
  for (const other of elements) {
    if (/^(object|embed)$/.test(tagOf(other)) && other.checkVisibility()) {
      spots.push({ kind: "embedded_object", detail: `axe cannot see inside ${brief(other)}` });
    }
    if (/^(audio|video)$/.test(tagOf(other)) && other.autoplay && !other.muted && rules.includes("no-autoplay-audio")) {
      spots.push({ kind: "autoplay_not_checked", detail: `no-autoplay-audio was not checked on ${brief(other)}` });
    }
  }
  for (const href of rules.includes("css-orientation-lock") ? readSheets().unreadable : []) {
    spots.push({ kind: "sheet_not_checked", detail: `css-orientation-lock could not read ${clip(href, 200)}` });
  }
  return spots;
}

function linksOf(elements) {
  const links = elements.filter(
    (link) => /^(a|area)$/.test(tagOf(link)) && typeof link.href === "string" && link.href.startsWith("http"),
  );
  return links
    .filter((link) => !link.hasAttribute("download"))
    .map((link) => ({
      url: link.href,
      label: clip(
        collapse(
          `${link.textContent} ${link.getAttribute("aria-label") ?? ""} ${link.title} ${link.querySelector("img")?.alt ?? ""}`,
        ),
        80,
      ),
      // Frameworks turn links with these into DELETE and POST requests.
      acts: link.matches("[data-method], [data-turbo-method]"),
    }));
}
