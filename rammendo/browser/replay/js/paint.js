// What an element puts on the screen, measured and not read from its markup.

import { SVG, childNodesOf, flatParent, tagOf } from "../../js/dom.js";
import { clipTo, hidesVisually, pageBounds, windowBounds } from "./clipping.js";
import { CLEAR, colourOf, contrast, hex } from "./colour.js";
import { paintsOf, strokedBox } from "./drawings.js";
import { canvasColour, isPlain, layersInside, painted } from "./layers.js";

const PICTURES = /^(img|svg|canvas|video|audio|iframe|frame|object|embed|math|hr|progress|meter)$/;
const SHAPES = /^(path|circle|ellipse|line|polygon|polyline|rect|use|image)$/;
const CONTROLS = /^(input|select|textarea|button)$/;
const WRITTEN_CONTROLS =
  "textarea, select, input:not([type=checkbox], [type=radio], [type=range], [type=color], [type=image])";
const UNSHOWN_TEXT = /^(script|style)$/;

export function ownTextNodes(element) {
  if (UNSHOWN_TEXT.test(tagOf(element))) return [];
  const children =
    element instanceof HTMLSlotElement && element.assignedNodes().length ? [] : [...childNodesOf(element)];
  return [...children, ...(element.shadowRoot?.childNodes ?? [])].filter(
    (node) => node instanceof Text && /\S/.test(node.data),
  );
}

/** Its ::before and ::after, each as [name, style]. A clearfix generates a full stop and hides it, so that is left out. */
export function generatedStyles(element) {
  return ["::before", "::after"]
    .map((pseudo) => [pseudo, getComputedStyle(element, pseudo)])
    .filter(([, style]) => !["none", "normal"].includes(style.content) && style.display !== "none")
    .filter(([, style]) => style.visibility === getComputedStyle(element).visibility || style.visibility === "visible");
}

function generatedContent(pseudos) {
  return pseudos
    .flatMap(([, style]) => [style.content, style.backgroundImage, style.maskImage])
    .filter((value) => !["none", '""', '" "', ""].includes(value))
    .join(" ");
}

/** Content by its nature, whatever its styles: text, a picture or a control. */
export function contentKind(element) {
  if (PICTURES.test(tagOf(element)) || (element.namespaceURI === SVG && SHAPES.test(tagOf(element)))) return "picture";
  if (ownTextNodes(element).length && tagOf(element) !== "textarea") return "text";
  return CONTROLS.test(tagOf(element)) ? "control" : null;
}

export function isFilled(style) {
  return style.backgroundImage !== "none" || colourOf(style.backgroundColor)[3] > 0;
}

function drawnKind(element, style, generated) {
  if (generated || style.backgroundImage !== "none" || style.maskImage !== "none") return "picture";
  const drawn = isFilled(style) || parseFloat(style.borderTopWidth) + parseFloat(style.borderLeftWidth) > 0;
  return drawn && !element.firstElementChild ? "shape" : null;
}

/** Measures elements against one state of the page, sharing the work on their ancestors. */
export class Painter {
  constructor() {
    this.page = {
      ...pageBounds(),
      opacity: 1,
      layers: [],
      canvas: canvasColour(),
      pinned: false,
      visuallyHidden: false,
    };
    this.inside = new Map();
  }

  /** What an element gives to all that it holds: a window, an opacity, and the layers that are painted behind. */
  settingInside(element) {
    if (!element) return this.page;
    if (!this.inside.has(element)) {
      const style = getComputedStyle(element);
      const outer = this.settingAround(element, style);
      const setting = {
        ...outer,
        opacity: outer.opacity * Number(style.opacity),
        pinned: outer.pinned || /fixed|sticky/.test(style.position),
        layers: layersInside(outer.layers, style),
      };
      clipTo(setting, element, style);
      setting.visuallyHidden ||= hidesVisually(element, style, setting);
      this.inside.set(element, setting);
    }
    return this.inside.get(element);
  }

  settingAround(element, style) {
    const outer = this.settingInside(flatParent(element));
    if (style.position !== "fixed" && style.position !== "absolute") return outer;
    // Only its containing block and that block's ancestors can clip it.
    const { left, right, top, bottom, scroller } = this.containingBlockOf(element, style);
    return { ...outer, left, right, top, bottom, scroller };
  }

  containingBlockOf(element, style) {
    const block = element.offsetParent;
    if (block && (block !== document.body || getComputedStyle(block).position !== "static"))
      return this.settingInside(block);
    return style.position === "fixed" ? windowBounds() : this.page;
  }

  /** What the element draws, in which boxes, how much of that can be seen, and in which colour on which. */
  measure(element) {
    const style = getComputedStyle(element);
    const pseudos = generatedStyles(element);
    const generated = generatedContent(pseudos);
    const kind = contentKind(element) ?? drawnKind(element, style, generated);
    const inside = this.settingInside(element);
    const shown = isShown(element);
    const window = kind === "text" ? inside : this.settingAround(element, style);
    const texts = kind === "text" ? ownTextNodes(element).map(textBoxes) : [];
    const boxes = !shown || !kind ? [] : kind === "text" ? texts.flat() : [strokedBox(element, style)];
    const sum = (area) => Math.round(boxes.reduce((total, box) => total + area(box), 0));
    const setting = kind === "shape" ? window : inside;
    const ink = kind && inkOf(element, style, kind, setting);
    return {
      kind,
      shown,
      generated,
      pseudos,
      boxes,
      pinned: inside.pinned,
      visuallyHidden: inside.visuallyHidden,
      area: sum((box) => box.width * box.height),
      inView: sum((box) => overlap(box, window)),
      cutOff: kind === "text" ? sum((box) => widthCutOff(box, window)) : 0,
      opacity: Math.round(inside.opacity * 100) / 100,
      piled: texts.some(linesOverlap),
      ink: ink ? hex(painted(ink, setting)) : null,
      ground: hex(painted(CLEAR, setting)),
      plain: isPlain(setting),
    };
  }
}

/** How much of a line's width cannot be read. Its box is taller than its letters, so it may lose a part of its height. */
function widthCutOff(line, window) {
  const height = Math.min(line.bottom, window.bottom) - Math.max(line.top, window.top);
  return height > 0.6 * line.height ? line.width - overlap(line, window) / height : line.width;
}

function linesOverlap(boxes) {
  return boxes.some(
    (box, index) =>
      index && box.top !== boxes[index - 1].top && overlap(box, boxes[index - 1]) > 0.4 * box.width * box.height,
  );
}

export const isShown = (element) => isRendered(element) && getComputedStyle(element).visibility === "visible";

function isRendered(element) {
  if (element.checkVisibility()) return true;
  const boxless = getComputedStyle(element).display === "contents" || /^(option|optgroup|area)$/.test(tagOf(element));
  return (
    boxless &&
    (tagOf(element) === "area" || getComputedStyle(element).display !== "none") &&
    isRendered(flatParent(element) ?? document.documentElement)
  );
}

/** In whole pixels from the page's corner. */
export function boxOf(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  return width || height ? [left + scrollX, top + scrollY, width, height].map(Math.round) : [0, 0, 0, 0];
}

export function textBoxes(node) {
  const range = new Range();
  range.selectNodeContents(node);
  return [...range.getClientRects()];
}

export function overlap(box, window) {
  const width = Math.min(box.right, window.right) - Math.max(box.left, window.left);
  const height = Math.min(box.bottom, window.bottom) - Math.max(box.top, window.top);
  return Math.max(width, 0) * Math.max(height, 0);
}

const forcedColours = matchMedia("(forced-colors: active)");

/** Forced colours override the fill of letters, though its computed value stays the author's. */
export const letterColourOf = (style) =>
  forcedColours.matches && style.forcedColorAdjust === "auto" ? style.color : style.webkitTextFillColor;

/** The colour that the element draws its content with, or null if it has no one colour. */
function inkOf(element, style, kind, setting) {
  const visible = (...inks) => inks.map(colourOf).find((colour) => colour[3] > 0.02) ?? CLEAR;
  if (element.namespaceURI === SVG) {
    const paints = /^(svg|image)$/.test(tagOf(element)) ? null : paintsOf(element, style);
    const standsOut = (colour) => contrast(painted(colour, setting), painted(CLEAR, setting));
    return paints && (paints.toSorted((one, other) => standsOut(other) - standsOut(one))[0] ?? CLEAR);
  }
  if (kind === "text" || (kind === "control" && element.matches(WRITTEN_CONTROLS)))
    return visible(letterColourOf(style));
  return kind === "shape"
    ? visible(style.backgroundColor, parseFloat(style.borderTopWidth) ? style.borderTopColor : "none")
    : null;
}
