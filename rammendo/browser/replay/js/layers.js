// The layers of paint behind something, and the colour on screen that comes of them.
import { colourOf, over } from "./colour.js";

/** The layers behind what an element or a pseudo-element holds, given those behind itself. */
export function layersInside(layers, style) {
  const layer = { fill: fillOf(style), opacity: Number(style.opacity), complex: isComplex(style) };
  return layer.fill[3] > 0 || layer.opacity < 1 || layer.complex ? [...layers, layer] : layers;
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

export function isPlain({ layers }) {
  const hiding = layers.findLastIndex(({ fill, opacity }) => fill[3] === 1 && opacity === 1);
  return layers.slice(Math.max(hiding, 0)).every(({ complex }) => !complex);
}

/** The colour on screen of something painted inside the layers. Opacity fades a layer with all that it holds. */
export function painted(colour, { layers, canvas }) {
  const inside = (index, ground) => {
    if (index === layers.length) return over(colour, ground);
    const { fill, opacity } = layers[index];
    // A layer that cannot be seen at all is measured as it will look once it has faded in.
    return over(inside(index + 1, over(fill, ground)), ground, opacity || 1);
  };
  return inside(0, canvas);
}

export function canvasColour() {
  const schemes = `${getComputedStyle(document.documentElement).colorScheme} ${document.querySelector("meta[name=color-scheme i]")?.content}`;
  const dark = /dark/.test(schemes) && (!/light/.test(schemes) || matchMedia("(prefers-color-scheme: dark)").matches);
  return dark ? [18, 18, 18, 1] : [255, 255, 255, 1];
}
