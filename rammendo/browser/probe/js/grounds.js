// What text and the edges of fields are drawn on.
import { SVG, allElements, flatParent, isVisible } from "../../js/dom.js";
import { colourOf } from "../../replay/js/colour.js";
import { marksOf } from "../../replay/js/marks.js";
import { Painter, generatedStyles, letterColourOf, ownTextNodes, textBoxes } from "../../replay/js/paint.js";
import { nameOf, wordsOf } from "../../use/js/notice.js";
import { TYPED } from "../../use/js/usable.js";

const FIELDS = "input, select, textarea";

function textOf(element) {
  if (element.matches("select")) return element.selectedOptions[0]?.label ?? "";
  return element.matches(FIELDS)
    ? element.value
    : ownTextNodes(element)
        .map((text) => text.data)
        .join(" ");
}

const linesOf = (element) =>
  element.matches(FIELDS) ? [element.getBoundingClientRect()] : ownTextNodes(element).flatMap(textBoxes);

/** Why the colour of its letters is not the one that its styles give. Null if it is. */
function whyInkIsUnknown(element) {
  if (element.namespaceURI === SVG) return "it is part of a drawing";
  if (parseFloat(getComputedStyle(element).webkitTextStrokeWidth)) return "its letters have an outline";
  for (let at = element; at; at = flatParent(at)) {
    const { mixBlendMode, filter, backgroundClip } = getComputedStyle(at);
    if (backgroundClip.includes("text")) return "its letters are filled with a picture";
    if (mixBlendMode !== "normal" || !/^(none|drop-shadow\(.*\))$/.test(filter)) return "a filter changes its colours";
  }
  return null;
}

/** The pictures that lie under a point, by their addresses. One that changes as it plays is given as null. */
function picturesUnder(x, y, pictured) {
  const isUnder = ({ box }) => box.left <= x && x <= box.right && box.top <= y && y <= box.bottom;
  return pictured.filter(isUnder).flatMap(({ addresses }) => addresses);
}

function picturedElements() {
  return allElements().flatMap((element) => {
    const box = element.getBoundingClientRect();
    if (box.bottom < 0 || box.top > innerHeight || !box.width || !isVisible(element)) return [];
    const styles = [getComputedStyle(element), ...generatedStyles(element).map(([, own]) => own)];
    const addresses = styles.flatMap(({ backgroundImage }) =>
      [...backgroundImage.matchAll(/url\("(http[^"]*)"\)/g)].map(([, url]) => url),
    );
    if (element.matches("img") && !element.naturalWidth) addresses.push(element.currentSrc || element.src);
    if (element.matches("video, iframe")) addresses.push(null);
    return addresses.length ? [{ box, addresses }] : [];
  });
}

/** Scrolls to the first of the elements. Describes its text, and that of each other one that is then well in view. */
export function frameTexts({ elementOf }, nodes) {
  const first = elementOf(nodes[0]);
  first.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  const [painter, pictured] = [new Painter(), picturedElements()];
  return nodes.flatMap((node) => {
    const element = elementOf(node);
    const lines = linesOf(element).filter((line) => line.width > 1);
    const middles = lines.map((line) => [(line.left + line.right) / 2, (line.top + line.bottom) / 2]);
    // Another text may lie under a pinned bar only because of where the page was scrolled to.
    const isHit = (point) => element.contains(element.getRootNode().elementFromPoint(...point));
    const isInWindow = (line) => line.top >= 0 && line.bottom <= innerHeight;
    if (element !== first && !(lines.every(isInWindow) && middles.every(isHit))) return [];
    const style = getComputedStyle(element);
    const [red, green, blue, alpha] = colourOf(letterColourOf(style));
    return {
      node,
      words: wordsOf(textOf(element)),
      isLabelled: Boolean(element.closest("a, button, [role=button], [role=img]")?.hasAttribute("aria-label")),
      lines: lines.map(({ left, top, right, bottom }) => [left, top, right, bottom]),
      ink: [red, green, blue, alpha],
      opacity: painter.settingInside(element).opacity,
      fontSize: parseFloat(style.fontSize),
      fontWeight: Number(style.fontWeight),
      whyInkIsUnknown: whyInkIsUnknown(element),
      pictures: middles.flatMap(([x, y]) => picturesUnder(x, y, pictured)),
    };
  });
}

/** The fields that a visitor finds only by their edge, each with all that is drawn there: lines and fills. */
export function fieldEdges({ numberOf }) {
  const painter = new Painter();
  const fields = allElements().filter(
    (one) =>
      one.matches(
        `:is(input, textarea):is(${TYPED}):read-write, input:is([type=checkbox], [type=radio]):enabled:not(:checked)`,
      ) && isVisible(one),
  );
  return fields.flatMap((field) => {
    const look = painter.measure(field);
    if (look.visuallyHidden || !look.inView || field.matches(":focus")) return [];
    const marks = marksOf(field, getComputedStyle(field), [], painter).filter(([part]) => part === "edge");
    const edges = marks.map(([, colour, ground, isPlain, size]) => ({ colour, ground, isPlain, isLine: size > 0 }));
    const isPictured = getComputedStyle(field).backgroundImage.includes("gradient(");
    return edges.length ? { node: numberOf(field), name: nameOf(field), edges, isPictured } : [];
  });
}
