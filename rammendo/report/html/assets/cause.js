// One cause: a line that opens to its answers and occurrences.

import { original, renderAnswer } from "./answer.js";
import { outcomeChip, outcomesOf, shared } from "./data.js";
import { reviewsOf } from "./decisions.js";
import { counted, cut, facts, fold, h, link } from "./dom.js";

const PLACES_AT_FIRST = 5;
const PLACES_AT_A_TIME = 200;
const ANSWERS_AT_FIRST = 10;

function reach(cause) {
  const pages = new Set(cause.places.map((place) => place.page));
  const where = pages.size > 1 ? counted(pages.size, "page") : cut(shared.pages[cause.places[0].page].name, 70);
  const site = shared.manySites && pages.size > 1 ? ` of ${cause.site}` : "";
  return `${cause.places.length > 1 ? `${counted(cause.places.length, "time")} on ` : ""}${where}${site}`;
}

export function showDecided(cause) {
  const all = reviewsOf(cause);
  const words = Object.entries({ accept: "✓ Accepted", reject: "✕ Rejected" }).flatMap(([decision, word]) => {
    const count = all.filter((review) => review.decision === decision).length;
    return count ? [count < all.length ? `${word} ${count} of ${all.length}` : word] : [];
  });
  cause.element?.querySelector(".decided").replaceChildren(words.join(" "));
}

function summaryLine(cause) {
  const outcomes = outcomesOf(cause);
  return h(
    "summary",
    null,
    h("span.impact", { "data-impact": cause.impact ?? "" }, cause.impact ?? "unrated"),
    h(
      "span.what",
      null,
      h("strong", null, shared.rules[cause.rule].help),
      h("code", null, cut(cause.html, 140)),
      h("span.small", null, `${cause.rule} · ${reach(cause)}`, cause.vendor && " · third party"),
    ),
    h(
      "span.outcomes",
      null,
      h("span.decided"),
      outcomes.map((one) => outcomeChip(one, outcomes.length > 1 && one.count)),
    ),
  );
}

function placeLine(place) {
  const page = shared.pages[place.page];
  const source = place.source ? h("code.source", null, place.source) : shared.located && "not found in the source";
  return h(
    "li",
    null,
    h("span", null, link(page.link, page.name), source && [" · ", source]),
    place.variants && h("span.small", null, `Variants: ${place.variants}`),
    h("span.small", null, "Element ", h("code", null, place.target), " · finding ", h("code", null, place.id)),
    h(
      "span.outcomes",
      null,
      place.results.map(([outcome, group]) => outcomeChip({ outcome, group })),
    ),
  );
}

function occurrences(cause) {
  const list = h("ul.places", { tabindex: -1 }, cause.places.slice(0, PLACES_AT_FIRST).map(placeLine));
  const label = () => `Show more (${counted(cause.places.length - list.children.length, "occurrence")} left)`;
  const extend = () => {
    list.append(...cause.places.slice(list.children.length, list.children.length + PLACES_AT_A_TIME).map(placeLine));
    more.textContent = label();
    more.hidden = list.children.length === cause.places.length;
    if (more.hidden) list.focus({ preventScroll: true });
  };
  const more = h("button.unfold", { type: "button", click: extend }, label());
  return [list, cause.places.length > PLACES_AT_FIRST && more];
}

function standards(cause) {
  const rule = shared.rules[cause.rule];
  const criteria = rule.wcag.map((one) => [link(one.url, `WCAG ${one.number} ${one.title}`), " · "]);
  return [criteria.length ? criteria : "Best practice, beyond WCAG · ", link(rule.link, `About ${cause.rule}`)];
}

function rawRequest({ html, request: { system, text } }) {
  const systemText = shared.systems[system];
  const shown = systemText && fold("System text", h("pre", null, systemText));
  return fold("Raw request", shown, h("pre", null, text.join(html)));
}

function answersOf(cause) {
  if (!cause.answers.length) {
    const lines = outcomesOf(cause).map((one) =>
      h("p.verdict", null, outcomeChip(one), h("span", null, shared.outcomes[one.outcome].about)),
    );
    return h("div.answer", null, lines, original(cause));
  }
  const rendered = (wanted) => cause.answers.filter(wanted).map((answer) => renderAnswer(cause, answer));
  const [shown, replaced] = [rendered((answer) => !answer.replaced), rendered((answer) => answer.replaced)];
  const rest = shown.splice(ANSWERS_AT_FIRST);
  return [
    shown,
    rest.length > 0 && fold(counted(rest.length, "more answer"), rest),
    replaced.length > 0 && fold(counted(replaced.length, "other attempt"), replaced),
  ];
}

/** Built once, so that what a reader opened stays open when the filters change. */
export function elementOf(cause) {
  if (!cause.element) {
    const lines = (texts) => texts?.map((text) => h("p", null, text));
    const about = facts([
      ["What axe found", lines(cause.found)],
      ["Standard", standards(cause)],
      ["Note", lines(cause.notes)],
      ["Where", occurrences(cause)],
    ]);
    const story = h("div.story", null, answersOf(cause), cause.request && rawRequest(cause), about);
    cause.element = h("details.cause", null, summaryLine(cause), story);
    showDecided(cause);
  }
  return cause.element;
}
