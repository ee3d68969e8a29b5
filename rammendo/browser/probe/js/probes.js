// The measurements of our own rules, by name. Each gets the page's `numberOf` and `elementOf`, then its own arguments.
import {
  allElements,
  closestAcrossRoots,
  finishAnimations,
  isVisible,
  nextFrame,
  rootsOf,
  toJson,
} from "../../js/dom.js";
import { fontSizes, textCuts, wideTexts } from "./cut-text.js";
import { blur, coveredStops, focusForPicture, focused, stopsWithoutPlainSign } from "./focus.js";
import { fieldEdges, frameTexts } from "./grounds.js";
import { hasLinkTo, hoverTriggers, labelsOfHiddenFields } from "./pointer.js";

const overrides = new CSSStyleSheet();
let place;

const finish = () => finishAnimations(rootsOf(allElements()));

function notePlace() {
  const scrolled = allElements().filter((one) => one.scrollLeft || one.scrollTop);
  place = { focus: focused(), scrolls: new Map(scrolled.map((one) => [one, [one.scrollLeft, one.scrollTop]])) };
}

function returnToPlace() {
  blur();
  place.focus?.focus({ preventScroll: true });
  finish();
  for (const element of allElements()) {
    const [left, top] = place.scrolls.get(element) ?? [0, 0];
    if (element.scrollLeft !== left || element.scrollTop !== top) element.scrollTo({ left, top, behavior: "instant" });
  }
}

/** An adopted sheet changes no markup, and no content security policy forbids it. */
function overrideStyles(_, css) {
  overrides.replaceSync(css);
  for (const root of rootsOf(allElements()))
    root.adoptedStyleSheets = [
      ...root.adoptedStyleSheets.filter((one) => one !== overrides),
      ...(css ? [overrides] : []),
    ];
  finish();
}

/** Those of the elements that --include and --exclude leave to be scanned. */
function inScope({ elementOf }, nodes, include, exclude) {
  return nodes.filter((node) => {
    const isIn = (selector) => closestAcrossRoots(elementOf(node), selector);
    return (!include.length || include.some(isIn)) && !exclude.some(isIn);
  });
}

/** Whether an iframe shows enough for a visitor to use. */
function hasRoom({ elementOf }, node, least) {
  const frame = elementOf(node);
  return Boolean(frame) && isVisible(frame) && Math.min(frame.clientWidth, frame.clientHeight) >= least;
}

const pageText = () => document.body?.innerText ?? "";

const PROBES = {
  blur,
  coveredStops,
  fieldEdges,
  focusForPicture,
  fontSizes,
  frameTexts,
  hasLinkTo,
  hasRoom,
  hoverTriggers,
  inScope,
  labelsOfHiddenFields,
  nextFrame,
  notePlace,
  overrideStyles,
  pageText,
  returnToPlace,
  stopsWithoutPlainSign,
  textCuts,
  wideTexts,
};

export const runProbe = async (name, page, args) => toJson(await PROBES[name](page, ...args));
