// Fills the report's lists.

import { elementOf } from "./cause.js";
import { causes, shared } from "./data.js";
import { byId } from "./dom.js";
import { Filters } from "./filters.js";
import { CauseList } from "./list.js";
import { Review } from "./review.js";

// A vendor's cause stands in the main list too if a fix was asked for, as it may need a review.
const isListed = (cause) => !cause.vendor || cause.request || cause.answers.length > 0;

const mainList = new CauseList(byId("causes"));
const mainFilters = new Filters(causes.filter(isListed), mainList);
new Review(mainList, mainFilters);
if (mainList.causes.length) elementOf(mainList.causes[0]).open = true;

for (const container of document.querySelectorAll("[data-vendor]")) {
  const own = causes.filter((cause) => cause.vendor === shared.vendors[container.dataset.vendor]);
  const apart = own.filter((cause) => !isListed(cause));
  new CauseList(container).show(apart, 10);
  if (apart.length < own.length) container.append("Those that a fix was asked for are in the list of findings.");
}

for (const shortcut of document.querySelectorAll("[data-filter]")) {
  shortcut.addEventListener("click", () => mainFilters.set({ [shortcut.dataset.filter]: shortcut.textContent }));
}
