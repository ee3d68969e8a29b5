// The named values in a document that may be credentials. scan/secret_values.py decides which of them are.

import { tagOf } from "../../js/dom.js";

const LONGEST = 20_000;

/** Pairs of name and value, from hidden fields, meta tags, data attributes and the document's storage. */
export function namedValues(elements) {
  const found = [];
  for (const element of elements) {
    const tag = tagOf(element);
    if (tag === "input" && element.type === "hidden") found.push([element.name || element.id, element.value]);
    else if (tag === "meta" && element.name) found.push([element.name, element.content]);
    for (const name of Element.prototype.getAttributeNames.call(element)) {
      if (/token|csrf|xsrf|session|secret/.test(name))
        found.push([name, Element.prototype.getAttribute.call(element, name)]);
    }
  }
  try {
    found.push(...Object.entries(localStorage), ...Object.entries(sessionStorage));
  } catch {
    // A sandboxed document has no storage.
  }
  return found.filter(([, value]) => value && value.length <= LONGEST);
}
