// What entry_data.py embedded.

import { byId, h } from "./dom.js";

export const entries = JSON.parse(byId("entry-data").textContent);
export const shared = JSON.parse(byId("shared-data").textContent);

export const pictureAddress = (name) => `data:image/webp;base64,${byId(`picture-${name}`).textContent}`;

export const titleOf = (entry) => entry.title ?? shared.rules[entry.rule].help;

/** The other entries with a fix for the same element, or for the link around it or the image inside it. */
export const companionsOf = (entry) => (entry.companions ?? []).map((index) => entries[index]);

/** The occurrences that the filters let through, first the one that a link named. */
export function placesShown(entry) {
  const places = entry.matching ?? entry.places;
  return places.includes(entry.named) ? [entry.named, ...places.filter((one) => one !== entry.named)] : places;
}

/** The outcomes of some occurrences in all epochs, with their groups and counts, the commonest first. */
export function outcomesOf(places) {
  const found = new Map();
  for (const [outcome, group] of places.flatMap((place) => place.results)) {
    found.set(outcome, { outcome, group, count: (found.get(outcome)?.count ?? 0) + 1 });
  }
  const untried = (one) => one.outcome === "untried";
  return [...found.values()].sort((a, b) => untried(a) - untried(b) || b.count - a.count);
}

export function outcomeChip({ outcome, group }, count) {
  const { name, about } = shared.outcomes[outcome];
  const text = count ? `${name} ×${count.toLocaleString("en")}` : name;
  return h(`span.chip.${shared.groups[group].tone}`, { title: about }, text);
}
