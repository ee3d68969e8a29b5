// What a page shows at a glance, for walls.py to tell the site from a bot check or a login wall.

import { allElements, closestAcrossRoots, collapse, isVisible, rootsOf, toJson } from "../../js/dom.js";

export function face() {
  const elements = allElements();
  const visible = (selector) => elements.filter((element) => element.matches(selector) && isVisible(element));
  const passwords = visible("input[type=password]");
  // innerText stops at shadow roots.
  const inShadows = rootsOf(elements)
    .slice(1)
    .flatMap((root) => [...root.childNodes])
    .map((node) => (node instanceof Text ? node.data : node.checkVisibility?.() ? (node.innerText ?? "") : ""));
  const text = collapse([document.body?.innerText, ...inShadows].join(" "));
  return toJson({
    url: location.href,
    title: document.title,
    heading: collapse(visible("h1")[0]?.textContent),
    text: text.slice(0, 2000),
    textLength: text.length,
    onlyAFrame: !text && visible("iframe").some((frame) => frame.offsetHeight > innerHeight / 2),
    links: document.links.length,
    fields: visible("input:not([type=checkbox], [type=submit], [type=button]), textarea").length,
    password: passwords.length > 0,
    passwordInContent: passwords.some((field) => !closestAcrossRoots(field, "header, nav, aside, footer")),
  });
}
