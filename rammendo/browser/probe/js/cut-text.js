// Text that a box cuts off, or that is too wide for the window.
import { SVG, allElements, closestAcrossRoots, collapse, lineageOf } from "../../js/dom.js";
import { windowOverflowSource } from "../../replay/js/clipping.js";
import { isExposed } from "../../replay/js/controls.js";
import { Painter, generatedStyles, ownTextNodes, textBoxes } from "../../replay/js/paint.js";
import { wordsOf } from "../../use/js/notice.js";

// A line's box is taller than its letters. This much of it, in em, is taken for their height.
const LETTER_HEIGHT = 0.72;
// A line is cut once less than this share of that height shows. Below the smaller share, nothing of it is seen.
const WHOLE_SHARE = 0.85;
const SEEN_SHARE = 0.2;
// Rounding and scroll bars make a page this much wider than its window.
const SLACK_PX = 8;
// WCAG 1.4.10 exempts what needs two dimensions.
const TWO_DIMENSIONAL = "pre, code, math, table:has(th), [role=table], [role=grid], [role=treegrid], [role=toolbar]";

/** The elements with words of their own that are meant to be read, each with its lines and the bounds they show in. */
function* readableTexts(painter) {
  for (const element of allElements(document.body ?? document)) {
    const texts = ownTextNodes(element);
    const words = collapse(texts.map((text) => text.data).join(" "));
    if (!/[\p{L}\p{N}]/u.test(words) || element.namespaceURI === SVG || element.matches("textarea, option")) continue;
    if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) || !isExposed(element)) continue;
    const bounds = painter.settingInside(element);
    const lines = texts.flatMap(textBoxes).filter((line) => line.width > 1);
    const em = parseFloat(getComputedStyle(element).fontSize);
    if (lines.length && !bounds.visuallyHidden) yield { element, words: wordsOf(words), lines, bounds, em };
  }
}

function shareOfHeight(line, bounds, em) {
  const [middle, half] = [(line.top + line.bottom) / 2, (LETTER_HEIGHT * em) / 2];
  return Math.max(Math.min(middle + half, bounds.bottom) - Math.max(middle - half, bounds.top), 0) / (2 * half);
}

const widthShown = (line, bounds) => Math.max(Math.min(line.right, bounds.right) - Math.max(line.left, bounds.left), 0);

/** Slides, tickers and drawers are moved out of their box on purpose. */
function isMoved(element) {
  const { transform, translate } = getComputedStyle(element);
  const matrix = new DOMMatrix(transform);
  const isCentred = (shift, size) => Math.abs(shift) < 1 || Math.abs(Math.abs(shift) - size / 2) < 1;
  const isShifted = !isCentred(matrix.e, element.offsetWidth) || !isCentred(matrix.f, element.offsetHeight);
  return (
    isShifted ||
    translate !== "none" ||
    element.matches("marquee") ||
    getComputedStyle(element).animationIterationCount === "infinite"
  );
}

/** Whether the box says that there is more: by an ellipsis, by ending after a whole line, or by fading out. */
function cutsOnPurpose(box, element, isSideways, isSliced) {
  const style = getComputedStyle(box);
  if (isSideways) return style.textOverflow !== "clip";
  const height = box.clientHeight - parseFloat(style.paddingTop) - parseFloat(style.paddingBottom);
  const lines = height / parseFloat(getComputedStyle(element).lineHeight);
  const isWholeLines =
    Math.abs(lines - Math.round(lines)) < 0.05 && box.textContent.trim() === element.textContent.trim();
  const fades = [style.maskImage, ...generatedStyles(box).map(([, own]) => own.backgroundImage)].some((image) =>
    image.includes("gradient("),
  );
  return style.webkitLineClamp !== "none" || (isWholeLines && !isSliced) || fades;
}

/** The outermost element that still has the bound at which the text is cut. */
function cutterOf(element, side, painter) {
  const edge = painter.settingInside(element)[side];
  const boxes = lineageOf(element).filter((one) => painter.settingInside(one)[side] === edge);
  return painter.page[side] === edge ? windowOverflowSource() : boxes.at(-1);
}

function cutOf({ element, lines, bounds, em }, painter) {
  const shares = lines.map((line) => shareOfHeight(line, bounds, em));
  const isSeen = lines.some((line, index) => shares[index] > SEEN_SHARE && widthShown(line, bounds) > em);
  const short = lines.find((line, index) => shares[index] < WHOLE_SHARE && widthShown(line, bounds) > 0);
  const narrow = lines.find((line) => line.width - widthShown(line, bounds) > em);
  if (!short && !narrow) return null;
  const below = short && short.bottom - bounds.bottom > bounds.top - short.top;
  const side = short ? (below ? "bottom" : "top") : narrow.right > bounds.right ? "right" : "left";
  const box = cutterOf(element, side, painter);
  const between = lineageOf(element).slice(0, lineageOf(element).indexOf(box));
  const isSliced = shares.some((share) => share > SEEN_SHARE && share < WHOLE_SHARE);
  return {
    box,
    side,
    isSeen,
    isSliced,
    isMeant: between.some(isMoved) || cutsOnPurpose(box, element, !short, isSliced),
  };
}

/** The texts that show whole, and those that are cut off, each with the box that cuts it. */
export function textCuts({ numberOf }) {
  const painter = new Painter();
  const measured = [...readableTexts(painter)].map((text) => ({ ...text, cut: cutOf(text, painter) }));
  const seen = measured.filter(({ cut }) => !cut || cut.isSeen);
  const showing = new Set(seen.flatMap(({ element }) => lineageOf(element)));
  // What is wholly out of its box is a closed menu or another slide, unless it is prose that ran out at the bottom.
  const isLost = ({ element, cut }) =>
    cut.isSeen ||
    (cut.side === "bottom" && showing.has(cut.box) && !element.closest("a, button") && isInFlow(element, cut.box));
  return {
    whole: measured.filter(({ cut }) => !cut).map(({ element }) => numberOf(element)),
    cuts: measured
      .filter((text) => text.cut && !text.cut.isMeant && isLost(text))
      .map(({ element, words, cut }) => ({
        node: numberOf(element),
        words,
        box: numberOf(cut.box),
        side: cut.side,
        isSliced: cut.isSliced,
        isTwoDimensional: Boolean(closestAcrossRoots(element, TWO_DIMENSIONAL)),
      })),
  };
}

function isInFlow(element, box) {
  const between = lineageOf(element).slice(0, lineageOf(element).indexOf(box));
  return !between.some((one) => /absolute|fixed/.test(getComputedStyle(one).position));
}

/** The texts that can be read only by scrolling sideways, each with the box that is too wide or that scrolls. */
export function wideTexts({ numberOf }) {
  const painter = new Painter();
  const window = { left: -scrollX - SLACK_PX, right: document.documentElement.clientWidth - scrollX + SLACK_PX };
  const sticksOut = (box) => box.left < window.left || box.right > window.right;
  const found = [];
  for (const { element, words, lines, bounds, em } of readableTexts(painter)) {
    const shown = lines.filter((line) => line.width - widthShown(line, bounds) < 1 && shareOfHeight(line, bounds, em));
    if (!shown.some(sticksOut) || closestAcrossRoots(element, TWO_DIMENSIONAL)) continue;
    const scroller = lineageOf(element).find((one) => one !== windowOverflowSource() && scrollsSideways(one));
    const outer = lineageOf(element).findLast((one) => sticksOut(one.getBoundingClientRect())) ?? element;
    const widest = Math.round(Math.max(...shown.map((line) => line.width)));
    const isBeside = shown.every(
      (line) => line.left >= window.right - SLACK_PX || line.right <= window.left + SLACK_PX,
    );
    // A row of cards may scroll while each of them fits. A drawer waits beside the window until it is opened.
    const isFine = scroller
      ? widest <= scroller.clientWidth + SLACK_PX || !words.includes(" ")
      : lineageOf(element).some(isMoved) || (isBeside && !isInFlow(element, document.documentElement));
    const width = scroller ? widest : Math.round(Math.max(...shown.map((line) => line.right)) + scrollX);
    if (!isFine) found.push({ node: numberOf(element), words, box: numberOf(scroller ?? outer), width });
  }
  return found;
}

const scrollsSideways = (element) =>
  element !== document.documentElement &&
  /auto|scroll/.test(getComputedStyle(element).overflowX) &&
  element.scrollWidth > element.clientWidth + SLACK_PX;

/** The size of each readable text, and of the elements around it, in pixels. */
export function fontSizes({ numberOf }) {
  const texts = [...readableTexts(new Painter())];
  const elements = new Set(texts.flatMap(({ element }) => lineageOf(element)));
  return {
    words: texts.map(({ element, words }) => [numberOf(element), words]),
    sizes: [...elements].map((one) => [numberOf(one), parseFloat(getComputedStyle(one).fontSize)]),
  };
}
