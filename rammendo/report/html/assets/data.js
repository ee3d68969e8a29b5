// What cause_data.py embedded.

import { byId, h } from "./dom.js";

export const causes = JSON.parse(byId("cause-data").textContent);
export const shared = JSON.parse(byId("shared-data").textContent);

export const pictureAddress = (name) => `data:image/webp;base64,${byId(`picture-${name}`).textContent}`;

/** The outcomes of all of a cause's occurrences and epochs, with their groups and counts, the commonest first. */
export function outcomesOf(cause) {
  if (!cause.outcomes) {
    const found = new Map();
    for (const [outcome, group] of cause.places.flatMap((place) => place.results)) {
      found.set(outcome, { outcome, group, count: (found.get(outcome)?.count ?? 0) + 1 });
    }
    const untried = (one) => one.outcome === "untried";
    cause.outcomes = [...found.values()].sort((a, b) => untried(a) - untried(b) || b.count - a.count);
  }
  return cause.outcomes;
}

export function outcomeChip({ outcome, group }, count) {
  const { name, about } = shared.outcomes[outcome];
  const text = count ? `${name} ×${count.toLocaleString("en")}` : name;
  return h(`span.chip.${shared.groups[group].tone}`, { title: about }, text);
}
