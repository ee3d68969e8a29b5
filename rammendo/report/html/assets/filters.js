// The search box and the filters above the list. They choose findings, and an entry shows if one of its findings does.

import { readAddress, writeAddress } from "./address.js";
import { entries, outcomesOf, shared, titleOf } from "./data.js";
import { isCorrected, isOpen, reviewsOf } from "./decisions.js";
import { byId, counted, cut, h } from "./dom.js";

const IMPACTS = ["critical", "serious", "moderate", "minor"];
const DECISIONS = { undecided: "To review", accept: "Accepted", corrected: "Corrected", reject: "Rejected" };

function decisionsOn(place, entry) {
  return reviewsOf(entry).flatMap((review) => {
    if (isOpen(review)) return review.doubted.includes(place.id) ? ["undecided"] : [];
    const covered =
      review.decision && review.views.some((view) => view.lines.some((line) => line.findingId === place.id));
    return covered ? [review.decision, isCorrected(review) && "corrected"] : [];
  });
}

// The values of each filter that a finding has.
const VALUES = {
  cause: (place) => [shared.causes[place.cause]?.id],
  page: (place) => [shared.pages[place.page].name],
  site: (_, entry) => [entry.site],
  rule: (place, entry) => [place.rule ?? entry.rule],
  impact: (place, entry) => [place.impact ?? entry.impact],
  outcome: (place) => place.results.flatMap(([outcome, group]) => [outcome, `all ${group}`]),
  decision: decisionsOn,
};

const asSearched = (parts) => parts.flat(Infinity).join("\n").normalize().toLowerCase();

const pageFiles = new Set(
  shared.pages.flatMap(({ name }) => [name, name.split("/").at(-1)].map((one) => asSearched([one]))),
);
const namesPage = (word) => /[./]/.test(word) && pageFiles.has(word);

function hasWord(place, entry, word) {
  entry.searchable ??= asSearched([
    [entry.rule, titleOf(entry), shared.rules[entry.rule].help, entry.site, entry.html, entry.found],
    shared.rules[entry.rule].wcag.map((one) => `WCAG ${one.number} ${one.title}`),
    entry.answers.map((answer) => [answer.after, answer.explanation, answer.edits?.map(Object.values)]),
    entry.answers.map((answer) => answer.verdicts.map((one) => [one.outcome, one.reason, one.nameAfter])),
  ]);
  const { id, page, target, source, rule, html } = place;
  place.searchable ??= asSearched([id, shared.pages[page].name, target, source, rule, html]);
  // An entry's reasons and edits can name a page, and that must not bring in its findings on other pages.
  return place.searchable.includes(word) || (!namesPage(word) && entry.searchable.includes(word));
}

/** The values that occur, with their labels. A group of outcomes is offered where it holds more than one. */
function choicesFor(name, listed) {
  if (name === "decision") return Object.entries(DECISIONS);
  if (name === "cause") return shared.causes.map((cause) => [cause.id, cut(cause.name, 90)]);
  if (name === "outcome") {
    const all = outcomesOf(listed.flatMap((entry) => entry.places));
    return Object.entries(shared.groups).flatMap(([group, { name: groupName }]) => {
      const each = all
        .filter((one) => one.group === group)
        .map((one) => [one.outcome, shared.outcomes[one.outcome].name]);
      return each.length > 1 ? [[`all ${group}`, `${groupName}: any`], ...each] : each;
    });
  }
  const present = new Set(listed.flatMap((entry) => entry.places.flatMap((place) => VALUES[name](place, entry))));
  const values = name === "impact" ? IMPACTS.filter((impact) => present.has(impact)) : [...present].sort();
  return values.map((value) => [value, value]);
}

export class Filters {
  #form = byId("filters");
  #opened = "";

  /** `otherLists` hold the entries of third parties, which no filter hides and a link may name. */
  constructor(listed, list, otherLists) {
    Object.assign(this, { listed, list, otherLists });
    for (const select of this.#form.querySelectorAll("select")) {
      for (const [value, text] of choicesFor(select.name, listed)) select.append(h("option", { value }, text));
    }
    this.#form.addEventListener("input", () => this.set(this.#values()));
    this.#form.addEventListener("submit", (event) => event.preventDefault());
    this.#form.addEventListener("reset", (event) => {
      event.preventDefault();
      this.set({});
    });
    byId("entries").addEventListener("toggle", (event) => this.#toggled(event.target), { capture: true });
    addEventListener("hashchange", () => this.#followAddress());
    // A link to the address that the page already has fires no hashchange.
    addEventListener("click", ({ target }) => target.closest("a")?.href === location.href && this.#followAddress());
    if (readAddress().values) this.#followAddress();
    else this.#apply();
  }

  /** Clears the filters that are not given. */
  set(values) {
    this.#opened = "";
    this.#fill(values);
    writeAddress(this.#values());
  }

  #values() {
    return { ...Object.fromEntries(new FormData(this.#form)), finding: this.#opened };
  }

  #fill(values) {
    for (const field of this.#form.querySelectorAll("input, select")) {
      const value = values[field.name] ?? "";
      // A value that no listed finding has gets an option, so that the list is empty and says why.
      if (field.options && ![...field.options].some((option) => option.value === value)) {
        field.append(h("option", { value }, value));
      }
      if (field.value !== value) field.value = value;
    }
    this.#apply();
  }

  #toggled(element) {
    const entry = this.list.entries.find((one) => one.element === element);
    if (!entry || matchMedia("print").matches) return;
    const isNamed = entry.places.some((place) => place.id === this.#opened);
    if (element.open === isNamed || !element.contains(document.activeElement)) return;
    this.#opened = element.open ? entry.matching[0].id : "";
    writeAddress(this.#values());
  }

  #followAddress() {
    const { section, values } = readAddress();
    // A link to another section leaves the filters as they are.
    if (!values) return section && writeAddress({ ...this.#values(), finding: "" }, section);
    this.#opened = values.finding ?? "";
    this.#fill(values);
    for (const entry of entries) entry.named = entry.places.find((place) => place.id === this.#opened);
    const named = entries.find((entry) => entry.named);
    if (named?.matching && !named.matching.includes(named.named)) this.#fill({});
    if (named) return [this.list, ...this.otherLists].find((list) => list.entries.includes(named)).reveal(named);
    if (this.#opened) byId("matches").prepend(`This list has no finding ${cut(this.#opened, 40)}. `);
    byId(section)?.scrollIntoView();
    if (section !== "findings" || !this.list.entries.length) return;
    this.list.entries[0].element.open = true;
    this.list.entries[0].element.firstChild.focus({ preventScroll: true });
  }

  #apply() {
    const { text, ...chosen } = Object.fromEntries(new FormData(this.#form));
    const words = asSearched([text]).split(/\s+/).filter(Boolean);
    const wanted = Object.entries(chosen).filter(([, value]) => value);
    for (const entry of this.listed) {
      const matching = entry.places.filter(
        (place) =>
          wanted.every(([name, value]) => VALUES[name](place, entry).includes(value)) &&
          words.every((word) => hasWord(place, entry, word)),
      );
      entry.matching = matching.length === entry.places.length ? entry.places : matching;
    }
    const matches = this.listed.filter((entry) => entry.matching.length);
    const terms = [...wanted.map(([name]) => this.#form.elements[name].selectedOptions[0].text), ...words].join(", ");
    this.list.printsAll = Boolean(terms);
    this.list.show(matches);
    const total = (key) => this.listed.reduce((sum, entry) => sum + entry[key].length, 0);
    const among = terms ? ` matching ${terms}, out of ${counted(total("places"), "finding")}` : "";
    const apart = shared.vendors.length ? " Third-party findings have a section of their own." : "";
    byId("matches").textContent =
      `${counted(total("matching"), "finding")} in ${counted(matches.length, "entry", "entries")}${among}.${apart}`;
  }
}
