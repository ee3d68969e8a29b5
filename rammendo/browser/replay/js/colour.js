// Colours as [red, green, blue, alpha], in sRGB from 0 to 255, and alpha from 0 to 1.

const known = new Map();
let canvas;

function parse(text) {
  const plain = /^rgba?\(([\d.]+), ([\d.]+), ([\d.]+)(?:, ([\d.e-]+))?\)$/.exec(text);
  if (plain) return [+plain[1], +plain[2], +plain[3], +(plain[4] ?? 1)];
  if (!/^(color|ok|l[ac][bh])/.test(text)) return [0, 0, 0, 0];
  // The browser converts from the other colour spaces.
  canvas ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  canvas.clearRect(0, 0, 1, 1);
  canvas.fillStyle = text.replace(/ \/ [^)]*/, "");
  canvas.fillRect(0, 0, 1, 1);
  return [...canvas.getImageData(0, 0, 1, 1).data.slice(0, 3), +(/ \/ ([\d.e-]+)/.exec(text)?.[1] ?? 1)];
}

export function colourOf(text) {
  return known.get(text) ?? known.set(text, parse(text)).get(text);
}

/** `top` over an opaque `ground`, at some opacity. */
export function over(top, ground, opacity = 1) {
  const alpha = top[3] * opacity;
  return [...[0, 1, 2].map((channel) => top[channel] * alpha + ground[channel] * (1 - alpha)), 1];
}

export const hex = (colour) =>
  "#" +
  colour
    .slice(0, 3)
    .map((channel) => Math.round(channel).toString(16).padStart(2, "0"))
    .join("");

export const CLEAR = [0, 0, 0, 0];

export const faded = (colour, opacity) => [...colour.slice(0, 3), colour[3] * opacity];

function luminance(colour) {
  const [red, green, blue] = colour
    .map((channel) => channel / 255)
    .map((level) => (level <= 0.04045 ? level / 12.92 : ((level + 0.055) / 1.055) ** 2.4));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

/** WCAG's ratio between two opaque colours. */
export function contrast(one, other) {
  const levels = [luminance(one) + 0.05, luminance(other) + 0.05];
  return Math.max(...levels) / Math.min(...levels);
}
