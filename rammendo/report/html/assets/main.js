// Fills the report's lists.

import { entries, shared } from "./data.js";
import { byId } from "./dom.js";
import { Filters } from "./filters.js";
import { EntryList } from "./list.js";
import { paletteCards, swatches } from "./palette.js";
import { Review } from "./review.js";
import { undecidedLists } from "./undecided.js";

// A vendor's entry is in the main list if a fix was asked for, as it may need a review.
const isListed = (entry) => !entry.vendor || entry.request || entry.answers.length > 0;

byId("undecided-rules")?.append(...undecidedLists());

const vendorLists = [...document.querySelectorAll("[data-vendor]")].map((container) => {
  const own = entries.filter((entry) => entry.vendor === shared.vendors[container.dataset.vendor]);
  const [apart, list] = [own.filter((entry) => !isListed(entry)), new EntryList(container)];
  list.show(apart, 10);
  if (apart.length < own.length) container.append("Those that a fix was asked for are in the list of findings.");
  return list;
});

if (swatches.length) {
  byId("swatches").append(...paletteCards());
  for (const part of document.querySelectorAll("#palette, [data-for-palette]")) part.hidden = false;
}

if (entries.length) {
  const mainList = new EntryList(byId("entries"));
  new Review(mainList, new Filters(entries.filter(isListed), mainList, vendorLists));
}
