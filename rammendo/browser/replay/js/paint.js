// What an element puts on the screen, measured and not read from its markup.

import { SVG, childNodesOf, flatParent, tagOf } from "../../js/dom.js";
import { colourOf, hex, over } from "./colour.js";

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

/** The styles of its ::before and ::after. A clearfix generates a full stop and hides it, so that is left out. */
function generatedStyles(element) {
  return ["::before", "::after"]
    .map((pseudo) => getComputedStyle(element, pseudo))
    .filter((style) => !["none", "normal"].includes(style.content) && style.display !== "none")
    .filter((style) => style.visibility === getComputedStyle(element).visibility || style.visibility === "visible");
}

function generatedContent(element) {
  return generatedStyles(element)
    .flatMap((style) => [style.content, style.backgroundImage, style.maskImage])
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

function pageBounds() {
  const page = document.scrollingElement ?? document.documentElement;
  const width = Math.max(page.scrollWidth, innerWidth);
  const rightToLeft = getComputedStyle(document.body ?? page).direction === "rtl";
  const left = (rightToLeft ? innerWidth - width : 0) - scrollX;
  return {
    left,
    right: left + width,
    top: -scrollY,
    bottom: Math.max(page.scrollHeight, innerHeight) - scrollY,
  };
}

/** Measures elements against one state of the page, sharing the work on their ancestors. */
export class Painter {
  constructor() {
    this.page = { ...pageBounds(), opacity: 1, layers: [], canvas: canvasColour(), pinned: false };
    this.inside = new Map();
  }

  /** What an element gives to all that it holds: a window, an opacity, and the layers that are painted behind. */
  settingInside(element) {
    if (!element) return this.page;
    if (!this.inside.has(element)) {
      const style = getComputedStyle(element);
      const outer = this.settingAround(element, style);
      const opacity = Number(style.opacity);
      const setting = {
        ...outer,
        opacity: outer.opacity * opacity,
        pinned: outer.pinned || /fixed|sticky/.test(style.position),
      };
      const fill = fillOf(style);
      const complex = isComplex(style);
      if (fill[3] > 0 || opacity < 1 || complex) setting.layers = [...outer.layers, { fill, opacity, complex }];
      if (!["inline", "contents"].includes(style.display) && !element.matches("html, body"))
        clipTo(setting, element, style);
      this.inside.set(element, setting);
    }
    return this.inside.get(element);
  }

  settingAround(element, style) {
    const outer = this.settingInside(flatParent(element));
    if (style.position !== "fixed" && style.position !== "absolute") return outer;
    // Only its containing block and that block's ancestors can clip it.
    const { left, right, top, bottom } = this.settingInside(
      style.position === "absolute" ? element.offsetParent : null,
    );
    return { ...outer, left, right, top, bottom };
  }

  /** What the element draws, in which boxes, how much of that can be seen, and in which colour on which. */
  measure(element) {
    const style = getComputedStyle(element);
    const generated = generatedContent(element);
    const kind = contentKind(element) ?? drawnKind(element, style, generated);
    const inside = this.settingInside(element);
    const shown = isShown(element);
    const window = kind === "text" ? inside : this.settingAround(element, style);
    const texts = kind === "text" ? ownTextNodes(element).map(textBoxes) : [];
    const boxes = !shown || !kind ? [] : kind === "text" ? texts.flat() : [element.getBoundingClientRect()];
    const sum = (area) => Math.round(boxes.reduce((total, box) => total + area(box), 0));
    const ink = kind && inkOf(element, style, kind, generated);
    const setting = kind === "shape" ? window : inside;
    return {
      kind,
      shown,
      generated,
      boxes,
      pinned: inside.pinned,
      area: sum((box) => box.width * box.height),
      inView: sum((box) => overlap(box, window)),
      opacity: Math.round(inside.opacity * 100) / 100,
      piled: texts.some(linesOverlap),
      ink: ink ? hex(painted(ink, setting)) : null,
      ground: hex(painted([0, 0, 0, 0], setting)),
      plain: isPlain(setting),
    };
  }
}

/** An opaque gradient hides the background colour, so its first colour stands in for that. */
function fillOf(style) {
  const { backgroundImage } = style;
  if (/^[\w-]*gradient\(/.test(backgroundImage) && !backgroundImage.includes("url(")) {
    const stops = (backgroundImage.match(/\b(rgba?|color|(ok)?l(ab|ch))\([^()]*\)/g) ?? []).map(colourOf);
    const covers = /^(auto|cover|contain)$/.test(style.backgroundSize) && style.backgroundClip !== "text";
    if (covers && stops.length && stops.every((stop) => stop[3] === 1)) return stops[0];
  }
  return colourOf(style.backgroundColor);
}

/** Paint that the colours of the elements around some text do not describe, and that only pixels can. */
function isComplex(style) {
  const special = style.filter !== "none" || style.mixBlendMode !== "normal" || style.backdropFilter !== "none";
  return (
    special || style.backgroundImage !== "none" || style.backgroundClip === "text" || style.boxShadow.includes("inset")
  );
}

function isPlain({ layers }) {
  const hiding = layers.findLastIndex(({ fill, opacity }) => fill[3] === 1 && opacity === 1);
  return layers.slice(Math.max(hiding, 0)).every(({ complex }) => !complex);
}

/** The colour on screen of something painted inside the layers. Opacity fades a layer with all that it holds. */
function painted(colour, { layers, canvas }) {
  const inside = (index, ground) => {
    if (index === layers.length) return over(colour, ground);
    const { fill, opacity } = layers[index];
    // A layer that cannot be seen at all is measured as it will look once it has faded in.
    return over(inside(index + 1, over(fill, ground)), ground, opacity || 1);
  };
  return inside(0, canvas);
}

function canvasColour() {
  const schemes = `${getComputedStyle(document.documentElement).colorScheme} ${document.querySelector("meta[name=color-scheme i]")?.content}`;
  const dark = /dark/.test(schemes) && (!/light/.test(schemes) || matchMedia("(prefers-color-scheme: dark)").matches);
  return dark ? [18, 18, 18, 1] : [255, 255, 255, 1];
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

function clipTo(setting, element, style) {
  const contained = /paint|strict|content/.test(style.contain);
  if (style.overflowX === "visible" && style.overflowY === "visible" && !contained) return;
  const box = element.getBoundingClientRect();
  for (const [overflow, start, end, size, scrolled, length] of [
    [style.overflowX, "left", "right", box.width, element.scrollLeft, element.scrollWidth],
    [style.overflowY, "top", "bottom", box.height, element.scrollTop, element.scrollHeight],
  ]) {
    if (["auto", "scroll"].includes(overflow) && size > 4 && box[end] > setting[start] && box[start] < setting[end]) {
      // All that can be scrolled to is in view.
      setting[start] = box[start] - (style.direction === "rtl" && start === "left" ? length : scrolled);
      setting[end] = box[start] - scrolled + length;
    } else if (overflow !== "visible" || contained) {
      setting[start] = Math.max(setting[start], box[start]);
      setting[end] = Math.min(setting[end], box[end]);
    }
  }
}

const forcedColours = matchMedia("(forced-colors: active)");

/** Forced colours override the fill of letters, though its computed value stays the author's. */
const letterColourOf = (style) =>
  forcedColours.matches && style.forcedColorAdjust === "auto" ? style.color : style.webkitTextFillColor;

/** The colour that the element draws with, or null if it has no one colour. */
function inkOf(element, style, kind, generated) {
  const visible = (...inks) => inks.map(colourOf).find((colour) => colour[3] > 0.02) ?? [0, 0, 0, 0];
  if (element.namespaceURI === SVG) {
    const painted = !/^(svg|image)$/.test(tagOf(element)) && !`${style.fill} ${style.stroke}`.includes("url(");
    return painted ? visible(style.fill, style.stroke) : null;
  }
  if (kind === "control" && element.matches(":placeholder-shown"))
    return visible(getComputedStyle(element, "::placeholder").color);
  if (kind === "text" || (kind === "control" && element.matches(WRITTEN_CONTROLS)))
    return visible(letterColourOf(style));
  if (generated.startsWith('"'))
    return visible(letterColourOf(generatedStyles(element).find(({ content }) => !/^" ?"$/.test(content))));
  return kind === "shape"
    ? visible(style.backgroundColor, parseFloat(style.borderTopWidth) ? style.borderTopColor : "none")
    : null;
}
