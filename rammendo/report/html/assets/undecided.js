// The elements that the checkers could neither pass nor fail, by rule.

import { shared } from "./data.js";
import { counted, cut, growingList, h, link } from "./dom.js";

function undecidedLine([pageNumber, target, startTag, reason, variant]) {
  const page = shared.pages[pageNumber];
  return h(
    "li",
    null,
    h("code", null, cut(startTag, 200)),
    h(
      "span.small",
      null,
      link(page.link, page.name),
      variant !== "default" && ` (${variant})`,
      " · ",
      h("code", null, target),
    ),
    h("span.small", null, shared.undecided.reasons[reason]),
  );
}

export function undecidedLists() {
  const byCount = Object.entries(shared.undecided.rules).sort(([, a], [, b]) => b.length - a.length);
  return byCount.flatMap(([rule, results]) => {
    const pages = new Set(results.map(([page]) => page)).size;
    return [
      h("h3", null, `${rule}: ${counted(results.length, "element")} on ${counted(pages, "page")}`),
      ...growingList("ul.undecided", results, undecidedLine, { first: 5, noun: "element" }),
    ];
  });
}
