// What an element puts on the screen, measured and not read from its markup.

import { SVG, childNodesOf, flatParent, tagOf } from "../../js/dom.js";

const PICTURES = /^(img|svg|canvas|video|audio|iframe|frame|object|embed|math|hr|progress|meter)$/;
const SHAPES = /^(path|circle|ellipse|line|polygon|polyline|rect|use|image)$/;
const CONTROLS = /^(input|select|textarea|button)$/;
const UNSHOWN_TEXT = /^(script|style)$/;
// A fix may push the page's end down by this much before "further down" counts as out of sight.
const GROWTH = 1000;

export function ownTextNodes(element) {
  if (UNSHOWN_TEXT.test(tagOf(element))) return [];
  const children =
    element instanceof HTMLSlotElement && element.assignedNodes().length ? [] : [...childNodesOf(element)];
  return [...children, ...(element.shadowRoot?.childNodes ?? [])].filter(
    (node) => node instanceof Text && /\S/.test(node.data),
  );
}

export function generatedContent(element) {
  return ["::before", "::after"]
    .map((pseudo) => getComputedStyle(element, pseudo))
    .filter((style) => !["none", "normal"].includes(style.content) && style.display !== "none")
    .flatMap((style) => [style.content, style.backgroundImage, style.maskImage])
    .filter((value) => !["none", '""', '" "', ""].includes(value))
    .join(" ");
}

/** Content by its nature, whatever its styles: text, a picture or a control. */
export function contentKind(element) {
  if (PICTURES.test(tagOf(element)) || (element.namespaceURI === SVG && SHAPES.test(tagOf(element)))) return "picture";
  if (CONTROLS.test(tagOf(element))) return "control";
  return ownTextNodes(element).length ? "text" : null;
}

export function isFilled(style) {
  return style.backgroundImage !== "none" || colourOf(style.backgroundColor).alpha > 0;
}

function drawnKind(element, style, generated) {
  if (generated || style.backgroundImage !== "none" || style.maskImage !== "none") return "picture";
  const drawn = isFilled(style) || parseFloat(style.borderTopWidth) + parseFloat(style.borderLeftWidth) > 0;
  return drawn && !element.firstElementChild ? "shape" : null;
}

export function pageBounds() {
  const page = document.scrollingElement ?? document.documentElement;
  const width = Math.max(page.scrollWidth, innerWidth);
  const rightToLeft = getComputedStyle(document.body ?? page).direction === "rtl";
  const left = (rightToLeft ? innerWidth - width : 0) - scrollX;
  return {
    left,
    right: left + width,
    top: -scrollY,
    bottom: Math.max(page.scrollHeight, innerHeight) + GROWTH - scrollY,
  };
}

/** Measures elements against one state of the page, sharing the work on their ancestors. */
export class Painter {
  constructor(bounds) {
    this.page = { ...bounds, opacity: 1, backdrop: new axe.commons.color.Color(255, 255, 255, 1) };
    this.inside = new Map();
  }

  /** The window, opacity and backdrop that an element gives to what it holds. */
  settingInside(element) {
    if (!element) return this.page;
    if (!this.inside.has(element)) {
      const style = getComputedStyle(element);
      const outer = this.settingAround(element, style);
      const setting = { ...outer, opacity: outer.opacity * Number(style.opacity) };
      const own = colourOf(style.backgroundColor);
      if (style.backgroundImage !== "none") setting.backdrop = null;
      else if (own.alpha === 1 || (own.alpha > 0 && outer.backdrop))
        setting.backdrop = own.alpha === 1 ? own : axe.commons.color.flattenColors(own, outer.backdrop);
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

  measure(element, style, generated) {
    const kind = contentKind(element) ?? drawnKind(element, style, generated);
    if (!kind) return { kind, ink: 0, inView: 0, opacity: 1, contrast: null };
    const inside = this.settingInside(element);
    const window = kind === "text" ? inside : this.settingAround(element, style);
    const boxes = kind === "text" ? ownTextNodes(element).flatMap(textBoxes) : [element.getBoundingClientRect()];
    const shown = isRendered(element) && style.visibility === "visible";
    const sum = (area) => (shown ? Math.round(boxes.reduce((total, box) => total + area(box), 0)) : 0);
    return {
      kind,
      ink: sum((box) => box.width * box.height),
      inView: sum((box) => overlap(box, window)),
      opacity: Math.round(inside.opacity * 100) / 100,
      contrast: contrastOf(element, style, kind, generated, kind === "shape" ? window : inside),
    };
  }
}

export function isRendered(element) {
  if (element.checkVisibility()) return true;
  const boxless = getComputedStyle(element).display === "contents" || /^(option|optgroup|area)$/.test(tagOf(element));
  return (
    boxless &&
    (tagOf(element) === "area" || getComputedStyle(element).display !== "none") &&
    isRendered(flatParent(element) ?? document.documentElement)
  );
}

function textBoxes(node) {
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

function colourOf(text) {
  const colour = new axe.commons.color.Color();
  colour.parseString(/^(rgb|color|ok|l[ac][bh]|hsl)/.test(text) ? text : "rgba(0, 0, 0, 0)");
  return colour;
}

/** Roughly how far the element's ink stands out from what is behind it: 1 is not at all. Null if unknown. */
function contrastOf(element, style, kind, generated, setting) {
  let inks = [];
  if (element.namespaceURI === SVG)
    inks = tagOf(element) === "svg" || tagOf(element) === "image" ? [] : [style.fill, style.stroke];
  else if (
    kind === "text" ||
    generated.startsWith('"') ||
    (kind === "control" && element.matches(":read-write, select"))
  )
    inks = [style.webkitTextFillColor];
  else if (kind === "shape")
    inks = [style.backgroundColor, parseFloat(style.borderTopWidth) ? style.borderTopColor : "none"];
  if (!inks.length || inks.some((ink) => ink.startsWith("url"))) return null;
  const colours = inks.map(colourOf).filter((colour) => colour.alpha > 0.02);
  if (!colours.length) return 1;
  if (!setting.backdrop) return null;
  return (
    Math.round(100 * Math.max(...colours.map((colour) => axe.commons.color.getContrast(setting.backdrop, colour)))) /
    100
  );
}
