// The run's new colours, each with what it replaces, its contrast, and the controls that accept, change or reject it.

import { shared } from "./data.js";
import { consequenceOf, decisionButtons, showPressed, subjectOf } from "./decision-panel.js";
import { reviews } from "./decisions.js";
import { counted, h } from "./dom.js";

/** Those that change the most come first, and then those that reach furthest. */
export const swatches = shared.palette
  .map((swatch, number) => ({ ...swatch, reviews: reviews.filter((review) => review.swatch === number) }))
  .filter((swatch) => swatch.reviews.length)
  .sort((a, b) => a.site.localeCompare(b.site) || b.large - a.large || b.findings - a.findings);

/** Null unless all its fixes have the same. */
export function decisionOn(swatch) {
  const [first, ...others] = new Set(swatch.reviews.map((review) => review.decision));
  return others.length ? null : first;
}

const channels = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));

function over(hex, alpha, below) {
  const mixed = channels(hex).map((value, at) => Math.round(value * alpha + channels(below)[at] * (1 - alpha)));
  return `#${mixed.map((value) => value.toString(16).padStart(2, "0")).join("")}`;
}

function luminance(hex) {
  const linear = (value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
  const [red, green, blue] = channels(hex).map((value) => linear(value / 255));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

function contrast(one, other) {
  const [dark, light] = [luminance(one), luminance(other)].sort((a, b) => a - b);
  return (light + 0.05) / (dark + 0.05);
}

// Rounded down, so that a pair which fails never reads as one that passes.
const ratioText = (ratio) => `${(Math.floor(ratio * 100) / 100).toFixed(2)}:1`;

const chosenFor = (swatch, hex) => swatch.reviews.map((review) => review.shades[hex]).find(Boolean) ?? hex;

const patchOf = (colour) => h("span.patch", { style: `--colour: ${colour}` });

function picker(hex, label) {
  const input = h("input", { type: "color", "data-shade": hex, "aria-label": `Pick another shade for ${label}` });
  const code = h("input.code", { type: "text", "data-shade": hex, "aria-label": `Hex code for ${label}`, size: 7 });
  code.spellcheck = false;
  return [input, code];
}

/** The sample is a picture of the colours, and its failing contrast is the point. So its words are generated. */
function sample(text, ground, words, ratio, needed) {
  const style = `color: ${text}; background: ${ground}`;
  const shown = h("span.sample", { role: "img", "aria-label": `${text} on ${ground}`, "data-words": words, style });
  const verdict = ratio >= needed ? h("span.chip.good", null, "passes") : h("span.chip.bad", null, `under ${needed}`);
  return h("div", null, shown, h("span.ratio", null, ratioText(ratio), " ", verdict));
}

function pairRow(swatch, pair) {
  const now = chosenFor(swatch, swatch.now);
  const [text, ground] = pair.isGround
    ? [pair.other, over(now, swatch.alpha, "#ffffff")]
    : [over(now, swatch.alpha, pair.other), pair.other];
  const words = pair.words || "Sample text";
  return h(
    "li.pair",
    null,
    sample(pair.text, pair.ground, words, pair.ratio, pair.needed),
    sample(text, ground, words, contrast(text, ground), pair.needed),
  );
}

function shadeRow({ was, now, use }) {
  const old = was && [patchOf(was), h("code", null, was), h("span", { "aria-label": "becomes", role: "img" }, "→")];
  return h("li", null, h("span.change", null, old, picker(now, use)), h("span.small", null, use));
}

function card(swatch) {
  const name = swatch.token ?? swatch.was[0] ?? swatch.now;
  const reach = counted(swatch.findings, "finding") + (shared.manySites ? ` of ${swatch.site}` : "");
  const doubts = new Set(swatch.reviews.flatMap((review) => review.views.map((view) => view.question.reason)));
  swatch.panel = h(
    "div.decide.swatch",
    { role: "group", tabindex: -1, "aria-label": `Decide on the colour ${name}` },
    h("h3", null, h("code", null, name), swatch.large && [" ", h("span.chip.review", null, "Large change")]),
    h(
      "p.small",
      null,
      swatch.cause ? h("a", { href: `#findings?cause=${encodeURIComponent(swatch.cause)}` }, reach) : reach,
      swatch.place && [", in ", h("code", null, swatch.place)],
    ),
    h(
      "div.pair.main",
      null,
      h(
        "div",
        null,
        h("p.label", null, "Old"),
        h("div.old", null, swatch.was.map(patchOf)),
        h("code", null, swatch.was.join(" ") || "not known"),
      ),
      h("div", null, h("p.label", null, "New"), picker(swatch.now, name)),
    ),
    h("ul.pairs"),
    swatch.morePairs > 0 && h("p.small", null, `And ${counted(swatch.morePairs, "more pair")}, with more contrast.`),
    swatch.shades.length > 0 && [
      h("p.label", null, "Changes with it"),
      h("ul.shades", null, swatch.shades.map(shadeRow)),
    ],
    [...doubts]
      .filter(Boolean)
      .slice(0, 3)
      .map((reason) => h("p.small.why", null, `${reason}.`)),
    decisionButtons(),
    h("p.small.consequence"),
  );
  subjectOf.set(swatch.panel, swatch);
  showSwatch(swatch);
  return h("li", null, swatch.panel);
}

export function showSwatch(swatch) {
  const { panel } = swatch;
  showPressed(panel, decisionOn(swatch));
  for (const input of panel.querySelectorAll("[data-shade]")) {
    // A code that is being typed is not whole yet.
    if (input !== document.activeElement || input.type === "color")
      input.value = chosenFor(swatch, input.dataset.shade);
  }
  panel.querySelector(".pairs").replaceChildren(...swatch.pairs.map((pair) => pairRow(swatch, pair)));
  const isMixed = !decisionOn(swatch) && swatch.reviews.some((review) => review.decision);
  const words = isMixed ? "Its fixes have different decisions in the list of findings." : consequenceOf(swatch.reviews);
  panel.querySelector(".consequence").replaceChildren(h("span", null, words));
}

export const paletteCards = () => swatches.map(card);
