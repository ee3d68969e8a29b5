// A form's controls hide the form's own properties, which axe relies on.

import { allElements, tagOf } from "./dom.js";

const TRAVERSAL = ["children", "shadowRoot", "assignedSlot", "localName", "tagName", "namespaceURI", "matches"];

/** A control named `childNodes` makes axe skip the whole form without a word, so it is renamed while axe runs. */
export function unhideFormProperties() {
  const hides = (name) => name in Node.prototype || TRAVERSAL.includes(name) || /^(get|has)Attribute/.test(name);
  const renamed = [];
  const controls = allElements().filter((element) => element.form || tagOf(element) === "img");
  for (const control of controls) {
    for (const attribute of ["name", "id"]) {
      const value = control.getAttribute(attribute);
      // An id stays where a label may point at it, unless axe could not walk the form at all.
      if (value === null || !hides(value) || (attribute === "id" && !(value in Node.prototype))) continue;
      control.setAttribute(attribute, `${value}-control`);
      renamed.push({ control, attribute, value });
    }
  }
  if (renamed.length) axe.teardown(); // a tree that was built before the renaming lacks the form's content
  const restore = () => renamed.forEach(({ control, attribute, value }) => control.setAttribute(attribute, value));
  // A form remembers a name that a script has once read from it.
  const stuck = renamed.find(({ control, value }) => value in Node.prototype && control.form?.[value] === control);
  if (stuck) {
    restore();
    throw new Error(`a form control named "${stuck.value}" hides the form's content from axe`);
  }
  return restore;
}
