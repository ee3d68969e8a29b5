// What an element looks like, in brief. The scan stores it, so that a rebuilt page can be compared with the live one.
import { childNodesOf } from "./dom.js";

const PAINT = ["display", "visibility", "opacity", "color", "background-color", "font-size", "font-weight"];

/** Its paint as text, and for an element with text of its own, the width and height that the text takes. */
export function fingerprintOf(element) {
  const style = getComputedStyle(element);
  const paint = [...PAINT.map((name) => style.getPropertyValue(name)), style.backgroundImage !== "none"].join("|");
  const text = [...childNodesOf(element)].find((node) => node instanceof Text && /\S/.test(node.data));
  if (!text) return [paint];
  const range = new Range();
  range.selectNodeContents(text);
  const boxes = [...range.getClientRects()];
  return [paint, Math.round(boxes.reduce((sum, box) => sum + box.width, 0)), Math.round(boxes[0]?.height ?? 0)];
}
