// The controls with which one fix is accepted, corrected or rejected. review.js handles their events.

import { isCorrected } from "./decisions.js";
import { cut, h } from "./dom.js";

function wordingField([holder, words, element], index) {
  const label = `Wording: ${holder}${element && ` of ${cut(element, 60)}`}`;
  const input = h("input", { type: "text", dir: "auto", spellcheck: "true", "data-wording": index + 1 });
  input.defaultValue = words;
  return h("label", null, h("span.small", null, label), input);
}

export function decisionPanel(review) {
  const button = (decision, text, key) =>
    h("button", { type: "button", "data-decision": decision, "aria-keyshortcuts": key }, text);
  review.panel = h(
    "div.decide",
    { role: "group", tabindex: -1, "aria-label": `Decide on this fix for ${review.entry.rule}` },
    review.doubted.length > 0 && review.answer.wordings?.map(wordingField),
    h("div", null, button("accept", "Accept", "A"), button("reject", "Reject", "R"), h("span.small.consequence")),
  );
  showDecision(review);
  return review.panel;
}

function consequence(review) {
  if (review.decision === "reject") return "It stays out of the patch.";
  if (isCorrected(review)) return "Your wording is tried in the page before it is patched.";
  if (review.decision) return "It goes into the patch.";
  if (!review.doubted.length) return "It goes into the patch unless you reject it.";
  return review.answer.wordings ? "You can correct the wording before you accept." : "";
}

export function showDecision(review) {
  if (!review.panel) return;
  for (const button of review.panel.querySelectorAll("[data-decision]")) {
    button.setAttribute("aria-pressed", button.dataset.decision === review.decision);
  }
  for (const input of review.panel.querySelectorAll("input")) {
    const words = review.corrections[input.dataset.wording] ?? input.defaultValue;
    if (input.value !== words) input.value = words;
  }
  review.panel.querySelector(".consequence").textContent = consequence(review);
}
