// One question about a fix, with the controls that accept, correct or reject it. review.js handles their events.

import { addressOf } from "./address.js";
import { pictureAddress, titleOf } from "./data.js";
import { isCorrected, isDraft, isWhollyRejected, sharersOf } from "./decisions.js";
import { counted, cut, h } from "./dom.js";

const MOST_NAMED = 3;

/** What each panel is about: a view of a review, or a swatch of the palette. */
export const subjectOf = new WeakMap();

export function decisionButtons() {
  const button = (decision, text, key) =>
    h("button", { type: "button", "data-decision": decision, "aria-keyshortcuts": key }, text);
  return h("div.buttons", null, button("accept", "Accept", "A"), button("reject", "Reject", "R"));
}

export function showPressed(panel, decision) {
  for (const button of panel.querySelectorAll("[data-decision]")) {
    button.setAttribute("aria-pressed", button.dataset.decision === decision);
  }
}

function wordingField([holder, words, element], at) {
  const label = `Wording: ${holder}${element && ` of ${cut(element, 60)}`}`;
  const input = h("input", { type: "text", dir: "auto", spellcheck: "true", "data-wording": at });
  input.defaultValue = words;
  return h("label.screen-only", null, h("span.small", null, label), input);
}

export function decisionPanel(view) {
  const { entry, answer, question, review } = view;
  const isAsked = review.doubted.length > 0;
  const others = review.views.length - 1;
  const picture = {
    src: question.picture && pictureAddress(question.picture),
    alt: "The element, outlined in its page",
  };
  view.panel = h(
    "div.decide",
    { role: "group", tabindex: -1, "aria-label": `Decide on this fix for ${entry.rule}` },
    isAsked && question.picture && h("div.picture", null, h("img", picture)),
    h(
      "div.asking",
      null,
      isAsked && h("p.question"),
      isAsked && question.html && !question.picture && h("code", null, question.html),
      isAsked && question.wordings?.map((number, at) => wordingField(answer.wordings[number - 1], at)),
      isAsked && question.reason && !isOnlyAboutItsWords(question) && h("p.small.why", null, `${question.reason}.`),
      decisionButtons(),
      h("p.small.consequence"),
      others > 0 && h("p.small", null, `Your answer holds for ${counted(others, "other fix", "other fixes")} too.`),
      review.swatch !== undefined &&
        h("p.small.screen-only", null, h("a", { href: "#palette" }, "See it in the palette")),
    ),
  );
  view.panel.classList.toggle("asked", isAsked);
  subjectOf.set(view.panel, view);
  showDecision(view);
  return view.panel;
}

/** Then the question has said all that the verdict's reason does. */
const isOnlyAboutItsWords = ({ wordings, reason }) => wordings && !/; and |no remedy explains/.test(reason);

function linksTo(some) {
  const named = [...new Set(some.map((review) => review.views[0].entry))];
  const links = named.slice(0, MOST_NAMED).map((one) => h("a", { href: addressOf(one.places[0]) }, titleOf(one)));
  const rest = named.length > MOST_NAMED && `; and ${named.length - MOST_NAMED} more`;
  return [links.map((one, at) => [at > 0 && "; ", one]), rest, "."];
}

function ownConsequence(review) {
  if (review.decision === "reject") return "It stays out of the patch.";
  if (isDraft(review)) return h("strong", null, "Your change is kept here, and is not used until you accept it.");
  if (isCorrected(review)) return "Your change is tried in the page before it is patched.";
  if (review.decision) return "It goes into the patch.";
  return review.doubted.length
    ? "It stays out of the patch until you accept it."
    : "It is patched unless you reject it.";
}

/** For reviews that are decided together. */
export function consequenceOf(some) {
  const [review, own] = [some[0], new Set(some)];
  const sharers = [...new Set(some.flatMap(sharersOf))].filter((other) => !own.has(other));
  const rejected = sharers.filter((other) => other.decision === "reject");
  const standing = sharers.filter((other) => other.decision !== "reject");
  if (review.decision !== "reject" && rejected.length) {
    return some.every(isWhollyRejected)
      ? ["It stays out of the patch, since its edits were rejected with: ", linksTo(rejected)]
      : ["What remains of it is tried again, since some of its edits were rejected with: ", linksTo(rejected)];
  }
  const effect =
    review.decision === "reject" ? "Its edits are also taken out of" : "Rejecting it also takes its edits out of";
  const others = counted(standing.length, "other fix", "other fixes");
  return [
    ownConsequence(review),
    standing.length > 0 && [` ${effect} ${others}, and what remains is tried again: `, linksTo(standing)],
  ];
}

export function showDecision({ panel, review, answer, question }) {
  if (!panel) return;
  showPressed(panel, review.decision);
  for (const input of panel.querySelectorAll("input")) {
    const words = review.corrections[input.dataset.wording] ?? input.defaultValue;
    if (input.value !== words) input.value = words;
  }
  const [before, after] = question.text.split("{}");
  const words = question.wordings && (review.corrections[0] ?? answer.wordings[question.wordings[0] - 1][1]);
  const quoted = after !== undefined && h("q", null, h("bdi", null, words));
  panel.querySelector(".question")?.replaceChildren(h("span", null, before, quoted, after));
  panel.querySelector(".consequence").replaceChildren(h("span", null, consequenceOf([review])));
}
