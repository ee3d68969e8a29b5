// Marks an element for a picture, without touching the DOM.

import { flatParent } from "../../js/dom.js";

/** An element with no box is shown by the nearest ancestor that has one. */
export function spotlight(element) {
  let subject = element;
  while (subject && !subject.getClientRects().length) subject = flatParent(subject);
  subject ??= document.documentElement;
  const tall = subject.getBoundingClientRect().height > innerHeight / 2;
  subject.scrollIntoView({ block: tall ? "start" : "center", inline: "nearest", behavior: "instant" });
  // An animation outranks the page's styles, and no content security policy forbids it.
  const mark = { outline: "2px solid magenta", outlineOffset: "2px" };
  return { subject, outline: subject.animate([mark, mark], { duration: 0, fill: "both" }) };
}
