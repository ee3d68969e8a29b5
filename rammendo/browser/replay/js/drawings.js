// What a shape in an SVG drawing is painted with.
import { tagOf } from "../../js/dom.js";
import { colourOf, faded } from "./colour.js";

// Where a shape is probed for an inside, as shares of its width and height. No pair lies on a diagonal or a middle line.
const ACROSS = [0.13, 0.31, 0.47, 0.66, 0.84];
const DOWN = [0.09, 0.27, 0.44, 0.62, 0.79];

/** The colours of its fill and its stroke, where they paint anything. Null if one is a gradient or a pattern. */
export function paintsOf(element, style) {
  const shape = shapeUsedBy(element) ?? element;
  const [fill, stroke] = ["fill", "stroke"].map((name) =>
    shape === element ? style[name] : usedPaint(shape, name, style),
  );
  if (`${fill} ${stroke}`.includes("url(")) return null;
  const [inside, outline] = [faded(colourOf(fill), style.fillOpacity), faded(colourOf(stroke), style.strokeOpacity)];
  if (!outline[3] || !parseFloat(style.strokeWidth)) return [inside];
  // A fill is black unless it is set, and an icon of straight lines need not turn it off.
  return inside[3] && hasInside(shape) ? [inside, outline] : [outline];
}

/** For a <use>, the first shape of what it refers to. */
function shapeUsedBy(element) {
  if (tagOf(element) !== "use" || !element.href.baseVal.startsWith("#")) return null;
  const used = element.getRootNode().getElementById(element.href.baseVal.slice(1));
  return used instanceof SVGGeometryElement
    ? used
    : used?.querySelector("path, circle, ellipse, line, polygon, polyline, rect");
}

/** A used shape inherits from the <use>, unless it or its symbol sets the paint. */
function usedPaint(shape, name, styleOfUse) {
  const setter = shape.closest(`[${name}]:not(svg)`);
  if (!setter) return styleOfUse[name];
  return /^currentcolor$/i.test(setter.getAttribute(name)) ? styleOfUse.color : getComputedStyle(setter)[name];
}

function hasInside(shape) {
  if (!(shape instanceof SVGGeometryElement)) return true;
  const { x, y, width, height } = shape.getBBox();
  const isInside = (across, down) => shape.isPointInFill(new DOMPoint(x + across * width, y + down * height));
  return width > 0 && height > 0 && ACROSS.some((across) => DOWN.some((down) => isInside(across, down)));
}

/** The browser leaves the stroke out of a shape's box, so that a level line would have no area. */
export function strokedBox(element, style) {
  const box = element.getBoundingClientRect();
  const isLine = element instanceof SVGGraphicsElement && !box.width !== !box.height && style.stroke !== "none";
  if (!isLine) return box;
  const thickness = parseFloat(style.strokeWidth);
  return new DOMRect(box.x, box.y, box.width || thickness, box.height || thickness);
}
