// One entry of the list: a line that opens to its answers and occurrences.

import { copyable, renderAnswer } from "./answer.js";
import { outcomeChip, outcomesOf, placesShown, shared, titleOf } from "./data.js";
import { isCorrected, isDraft, reviewsOf } from "./decisions.js";
import { counted, cut, facts, fold, growingList, h, link } from "./dom.js";
import { original } from "./sides.js";

const ANSWERS_AT_FIRST = 10;
const DECIDED = {
  "✓ Accepted": (review) => review.decision === "accept" && !isCorrected(review),
  "✓ Corrected": isCorrected,
  "✕ Rejected": (review) => review.decision === "reject",
  "✎ Not accepted yet": isDraft,
};

function reach(entry, places) {
  const pages = new Set(places.map((place) => place.page));
  const where = pages.size > 1 ? counted(pages.size, "page") : cut(shared.pages[places[0].page].name, 70);
  const site = shared.manySites && pages.size > 1 ? ` of ${entry.site}` : "";
  const hidden = entry.places.length - places.length;
  const others = hidden ? `, and ${hidden.toLocaleString("en")} more that the filters hide` : "";
  return `${entry.places.length > 1 ? `${counted(places.length, "time")} on ` : ""}${where}${site}${others}`;
}

export function showDecided(entry) {
  const all = reviewsOf(entry);
  const words = Object.entries(DECIDED).flatMap(([word, holds]) => {
    const count = all.filter(holds).length;
    return count ? [count < all.length ? `${word} ${count} of ${all.length}` : word] : [];
  });
  entry.element?.querySelector(".decided").replaceChildren(words.join(" "));
}

function summaryParts(entry, places) {
  const outcomes = outcomesOf(places);
  return [
    h("span.impact", { "data-impact": entry.impact ?? "" }, entry.impact ?? "unrated"),
    h(
      "span.what",
      null,
      h("strong", null, titleOf(entry)),
      h("code", null, cut(entry.html, 140)),
      h("span.small", null, `${entry.rule} · ${reach(entry, places)}`, entry.vendor && " · third party"),
    ),
    h(
      "span.outcomes",
      null,
      h("span.decided"),
      outcomes.map((one) => outcomeChip(one, outcomes.length > 1 && one.count)),
    ),
  ];
}

function placeLine(place) {
  const page = shared.pages[place.page];
  const source = place.source ? h("code.source", null, place.source) : shared.located && "not found in the source";
  return h(
    "li",
    null,
    h("span", null, link(page.link, page.name), source && [" · ", source], place.rule && ` · ${place.rule}`),
    place.html && h("code.small", null, place.html),
    place.variants && h("span.small", null, `Variants: ${place.variants}`),
    h("span.small", null, "Element ", h("code", null, place.target), " · finding ", h("code", null, place.id)),
    h(
      "span.outcomes",
      null,
      place.results.map(([outcome, group]) => outcomeChip({ outcome, group })),
    ),
  );
}

function standards(entry) {
  const rule = shared.rules[entry.rule];
  const criteria = rule.wcag.map((one) => [link(one.url, `WCAG ${one.number} ${one.title}`), " · "]);
  return [criteria.length ? criteria : "Best practice, beyond WCAG · ", link(rule.link, `About ${entry.rule}`)];
}

function rawRequest({ html, request: { system, text } }) {
  const systemText = shared.systems[system];
  const shown = systemText && fold("System text", h("pre", null, systemText));
  return fold("Raw request", shown, h("pre", null, text.join(html)));
}

function answersOf(entry) {
  if (!entry.answers.length) {
    const lines = outcomesOf(entry.places).map((one) =>
      h("p.verdict", null, outcomeChip(one), h("span", null, shared.outcomes[one.outcome].about)),
    );
    return copyable(entry, null, lines, original(entry));
  }
  const rendered = (wanted) => entry.answers.filter(wanted).map((answer) => renderAnswer(entry, answer));
  const [shown, replaced] = [rendered((answer) => !answer.replaced), rendered((answer) => answer.replaced)];
  const rest = shown.splice(ANSWERS_AT_FIRST);
  return [
    shown,
    rest.length > 0 && fold(counted(rest.length, "more answer"), rest),
    replaced.length > 0 && fold(counted(replaced.length, "other attempt"), replaced),
  ];
}

function build(entry) {
  const lines = (texts) => texts?.map((text) => h("p", null, text));
  const about = facts([
    ["What was found", lines(entry.found)],
    ["Standard", standards(entry)],
    ["Note", lines(entry.notes)],
    ["Where", h("span.where")],
  ]);
  const story = h("div.story", null, h("div.named"), answersOf(entry), about, entry.request && rawRequest(entry));
  return h("details.entry", null, h("summary"), story);
}

/** It shows the occurrences that the filters let through. The rest is built once, so what a reader opened stays open. */
export function elementOf(entry) {
  entry.element ??= build(entry);
  const places = entry.matching ?? entry.places;
  if (entry.drawn !== places || entry.drawnNamed !== entry.named) {
    Object.assign(entry, { drawn: places, drawnNamed: entry.named });
    const isOneOfMany = entry.places.length > 1 && places.includes(entry.named);
    const named = isOneOfMany
      ? [h("p.label", null, "The link is to"), h("ul.places", null, placeLine(entry.named))]
      : [];
    entry.element.querySelector(".named").replaceChildren(...named);
    entry.element.firstChild.replaceChildren(...summaryParts(entry, places));
    const list = growingList("ul.places", placesShown(entry), placeLine, { first: 5, noun: "occurrence" });
    entry.element.querySelector(".where").replaceChildren(...list);
    showDecided(entry);
  }
  return entry.element;
}
