// The search box and the filters above the list of causes.

import { outcomesOf, shared } from "./data.js";
import { byId, counted, h } from "./dom.js";

const IMPACTS = ["critical", "serious", "moderate", "minor"];

const VALUES = {
  outcome: (cause) => outcomesOf(cause).flatMap((one) => [one.outcome, `all ${one.group}`]),
  impact: (cause) => [cause.impact],
  rule: (cause) => [cause.rule],
  site: (cause) => [cause.site],
};

function searchable(cause) {
  cause.searchable ??= [
    [cause.rule, shared.rules[cause.rule].help, cause.site, cause.html, cause.found],
    shared.rules[cause.rule].wcag.map((one) => `WCAG ${one.number} ${one.title}`),
    cause.places.map((place) => [place.id, shared.pages[place.page].name, place.target, place.source]),
    cause.answers.map((answer) => [answer.after, answer.explanation]),
    cause.answers.map((answer) => answer.verdicts.map((one) => [one.outcome, one.reason, one.nameAfter])),
  ]
    .flat(Infinity)
    .join("\n")
    .normalize()
    .toLowerCase();
  return cause.searchable;
}

/** The values that occur, with their labels. A group of outcomes is offered where it holds more than one. */
function choices(name, causes) {
  const present = new Set(causes.flatMap(VALUES[name]));
  if (name === "impact") return IMPACTS.filter((impact) => present.has(impact)).map((impact) => [impact, impact]);
  if (name !== "outcome") return [...present].sort().map((value) => [value, value]);
  const all = causes.flatMap(outcomesOf);
  return Object.entries(shared.groups).flatMap(([group, { name: groupName }]) => {
    const outcomes = [...new Set(all.filter((one) => one.group === group).map((one) => one.outcome))];
    const each = outcomes.map((outcome) => [outcome, shared.outcomes[outcome].name]);
    return outcomes.length > 1 ? [[`all ${group}`, `${groupName}: any`], ...each] : each;
  });
}

export class Filters {
  #form = byId("filters");

  constructor(causes, list) {
    Object.assign(this, { causes, list });
    for (const select of this.#form.querySelectorAll("select")) {
      for (const [value, text] of choices(select.name, causes)) select.append(h("option", { value }, text));
    }
    this.#form.addEventListener("input", () => this.#apply());
    this.#form.addEventListener("submit", (event) => event.preventDefault());
    this.#form.addEventListener("reset", (event) => {
      event.preventDefault();
      this.set({});
    });
    this.#apply();
  }

  /** Clears the filters that are not given. */
  set(values) {
    for (const field of this.#form.querySelectorAll("input, select")) {
      const value = values[field.name] ?? "";
      // A rule that only third parties fail has no option yet.
      if (field.options && ![...field.options].some((option) => option.value === value)) {
        field.append(h("option", { value }, value));
      }
      field.value = value;
    }
    this.#apply();
  }

  #apply() {
    const { text, ...chosen } = Object.fromEntries(new FormData(this.#form));
    const words = text.normalize().toLowerCase().split(/\s+/).filter(Boolean);
    const wanted = Object.entries(chosen).filter(([, value]) => value);
    const matches = this.causes.filter(
      (cause) =>
        wanted.every(([name, value]) => VALUES[name](cause).includes(value)) &&
        words.every((word) => searchable(cause).includes(word)),
    );
    this.list.show(matches);
    const findings = matches.reduce((sum, cause) => sum + cause.places.length, 0);
    const terms = [...wanted.map(([name]) => this.#form.elements[name].selectedOptions[0].text), ...words].join(", ");
    const among = terms ? ` matching ${terms}, out of ${counted(this.causes.length, "cause")}` : "";
    const apart = shared.vendors.length ? " Third-party findings have a section of their own." : "";
    byId("matches").textContent =
      `${counted(matches.length, "cause")} (${counted(findings, "finding")})${among}.${apart}`;
  }
}
