// Brings elements into view for a picture, without touching the DOM.
import { flatParent } from "../../js/dom.js";
import { contentKind, ownTextNodes, textBoxes } from "./paint.js";

// A link's border or underline is drawn just under its text.
const BELOW_A_LINK = 3;

const IMAGES = "img, svg, canvas, object, video, input[type=image], [role=img]";
// Room for pinned bars above and below an image, and the tallest window that is used for one.
const ROOM_FOR_BARS = 400;
const TALLEST = 6000;

/** Whether the element is an image, or a link or the like around one. */
function showsImage(element) {
  const isWrapper = element.matches("a, button, picture, figure") && element.querySelector(IMAGES);
  return Boolean(isWrapper) || element.matches(IMAGES);
}

/** An inline link's box is one line high, however tall the image in it. */
function largestPart(element) {
  const area = (one) => one.getBoundingClientRect().width * one.getBoundingClientRect().height;
  return [...element.querySelectorAll(IMAGES)].reduce((one, other) => (area(other) > area(one) ? other : one), element);
}

function bringIntoView(element) {
  const tall = element.getBoundingClientRect().height > innerHeight / 2;
  element.scrollIntoView({ block: tall ? "start" : "center", inline: "nearest", behavior: "instant" });
}

/** Outlines the element. One with no box is shown by the nearest ancestor that has one. */
export function spotlight(element) {
  let subject = element;
  while (subject && !subject.getClientRects().length) subject = flatParent(subject);
  subject ??= document.documentElement;
  const isImage = showsImage(subject);
  if (isImage) subject = largestPart(subject);
  const height = Math.ceil(subject.getBoundingClientRect().height) + ROOM_FOR_BARS;
  const heightWanted = isImage && height > innerHeight && window === top ? Math.min(height, TALLEST) : null;
  if (isImage) subject.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  else bringIntoView(subject);
  // An animation outranks the page's styles, and no content security policy forbids it.
  const mark = { outline: "2px solid magenta", outlineOffset: "2px" };
  return { subject, isImage, heightWanted, outline: subject.animate([mark, mark], { duration: 0, fill: "both" }) };
}

/**
 * Scrolls to the first element. For it and for each other one that is then well in view, returns the box of its
 * first line or of itself, in the frame's window, and whether a click there would reach it.
 */
export function frameElements(elements) {
  bringIntoView(elements[0]);
  const largest = (boxes) =>
    boxes.reduce((one, other) => (other.width * other.height > one.width * one.height ? other : one), boxes[0]);
  return elements.map((element, index) => {
    const whole = element.getBoundingClientRect();
    const box = (contentKind(element) === "text" && largest(ownTextNodes(element).flatMap(textBoxes))) || whole;
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const bottom = box.bottom + (box !== whole && element.matches("a") ? BELOW_A_LINK : 0);
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(bottom, innerHeight) - top];
    if (width < 2 || height < 2 || (index && height < box.height)) return null;
    const struck = element.getRootNode().elementFromPoint(left + width / 2, top + height / 2);
    const reached = Boolean(struck) && (element.contains(struck) || struck.closest("label")?.control === element);
    // Another element may lie under a pinned bar only because of where the page was scrolled to.
    return index && !reached ? null : { box: [left, top, width, height], reached };
  });
}

/** Like `frameElements`, with all of an element's own text in its box, and whether or not something lies over it. */
export function frameWhole(elements) {
  bringIntoView(elements[0]);
  return elements.map((element, index) => {
    const isText = contentKind(element) === "text";
    const boxes = isText ? ownTextNodes(element).flatMap(textBoxes) : [element.getBoundingClientRect()];
    const [left, top] = ["left", "top"].map((side) => Math.max(Math.min(...boxes.map((box) => box[side])), 0));
    const [right, bottom] = ["right", "bottom"].map((side) => Math.max(...boxes.map((box) => box[side])));
    const [width, height] = [Math.min(right, innerWidth) - left, Math.min(bottom, innerHeight) - top];
    const isPartlyOut = boxes.some((box) => box.top < 0 || box.bottom > innerHeight);
    return width < 2 || height < 2 || (index && isPartlyOut)
      ? null
      : { box: [left, top, width, height], reached: true };
  });
}

/** Returns the animation to cancel. Nothing moves meanwhile. */
export function leaveUndrawn(element) {
  const undrawn = { opacity: 0, clipPath: "inset(50%)" };
  return element.animate([undrawn, undrawn], { duration: 0, fill: "both" });
}
