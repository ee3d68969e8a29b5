// Finds a consent banner or modal that covers the page, and the control that closes it.

import { allElements, brief, collapse, hostParent, isVisible, tagOf } from "../../js/dom.js";
import { selectorOf } from "./describe.js";

const CONSENT = /cookie|consent|privacy|gdpr|datenschutz|einwillig|consentement|consentimiento|クッキー|쿠키/i;
// In order of preference: decline before accepting.
const CLOSERS = [
  /reject|decline|refuse|necessary|essential|ablehnen|notwendig|refuser|rechazar|rifiuta|拒否/i,
  /close|dismiss|no,? thanks|not now|schließen|fermer|cerrar|chiudi|閉じる|^[×✕x]$/i,
  /accept|agree|allow|got it|continue|^ok|akzeptieren|zustimmen|einverstanden|aceptar|accett|同意/i,
];

/** Needs `axe.setup()`. */
export function findOverlay(elements) {
  const cover =
    elements.find((element) => element.matches(":modal, [aria-modal=true]") && isVisible(element)) ?? fixedCover();
  if (!cover) return null;
  const controls = allElements(cover).filter(
    (element) =>
      element.matches("button, a, [role=button], input[type=button], input[type=submit]") && isVisible(element),
  );
  const label = (control) => collapse(control.getAttribute("aria-label") || control.textContent || control.value);
  const closer = CLOSERS.map((words) => controls.find((control) => words.test(label(control)))).find(Boolean);
  return {
    what: `${CONSENT.test(cover.textContent + brief(cover)) ? "a consent banner" : "a modal"}, ${brief(cover)},`,
    // Playwright's selectors pass through shadow roots by themselves.
    closer: closer ? [selectorOf(closer).selector].flat().join(" ") : null,
  };
}

function fixedCover() {
  const points = [0.5, 0.95, 0.05, 0.8].flatMap((y) => [0.5, 0.1, 0.9].map((x) => [innerWidth * x, innerHeight * y]));
  for (const [x, y] of points) {
    let hit = document.elementFromPoint(x, y);
    hit = hit?.shadowRoot?.elementFromPoint(x, y) ?? hit;
    let fixed = null;
    for (let at = hit; at && !at.matches("html, body"); at = hostParent(at))
      if (getComputedStyle(at).position === "fixed") fixed = at;
    if (!fixed || fixed.matches("header, nav, main") || fixed.querySelector("main, nav")) continue;
    const box = fixed.getBoundingClientRect();
    const asksConsent =
      CONSENT.test(fixed.textContent + brief(fixed)) &&
      (fixed.querySelector("button, a, iframe, input") || tagOf(fixed) === "iframe");
    // An app whose whole layout is fixed covers nothing: the page's text is inside it.
    const hidesText = collapse(document.body.innerText).length > collapse(fixed.innerText).length;
    if (hidesText && (asksConsent || box.width * box.height > 0.6 * innerWidth * innerHeight)) return fixed;
  }
  return null;
}
