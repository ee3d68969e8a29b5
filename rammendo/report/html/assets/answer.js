// One answer to a cause: its verdicts, the decision on it, and what it changes.

import { outcomeChip, pictureAddress, shared } from "./data.js";
import { reviews } from "./decisions.js";
import { counted, facts, fold, h } from "./dom.js";
import { folded, markupDiff } from "./markup-diff.js";

const NAME_SOURCES = { true: "(words from the page)", false: "(words that are not on the page)" };
const MOST_VERDICTS = 8;

function picture(name, when) {
  const alt = `The element ${when} the fix, outlined in its page`;
  return h("div.picture", null, h("img", { src: pictureAddress(name), alt, decoding: "async" }));
}

/** Why a cause has no picture at all. */
function noPicture(cause) {
  if (cause.picture?.problem) return `No picture: ${cause.picture.problem}.`;
  if (shared.dryRun) return "No picture: a dry run takes none.";
  if (!cause.request) return "No picture: they are taken only where a fix is asked for.";
  if (!shared.pictureLimit) return "No picture: this run was made without them.";
  const limit = `No picture: they are taken of the ${counted(shared.pictureLimit, "gravest cause")}`;
  return shared.complete ? `${limit}.` : `${limit}, once the run gets that far.`;
}

function accessibleName(name, note) {
  const shown = name ? h("q", null, h("bdi", null, name)) : h("em", null, name === "" ? "none" : "not known");
  return h("p.spoken", null, h("span", null, "Accessible name: "), shown, note && h("span", null, ` ${note}`));
}

const side = (title, ...content) => h("div.side", null, h("p.label", null, title), content);

/** The element by itself, where there is no fix to set beside it. */
export function original(cause) {
  const markup = h("pre", { translate: "no" }, folded(cause.html, 400));
  const before = cause.picture?.before;
  return [
    h("div.sides", null, side("Markup", markup), before && side("In the page", picture(before, "without"))),
    !before && h("p.small", null, noPicture(cause)),
  ];
}

function beforeAndAfter(cause, answer) {
  const [old, fresh] = markupDiff(cause.html, answer.after);
  const named = answer.verdicts.find((verdict) => verdict.outcome === "needs_review") ?? answer.verdicts[0];
  const hasName = named.nameBefore !== undefined || named.nameAfter !== undefined;
  // The picture is of the first occurrence, with the fix that counts in the first epoch.
  const pictured = answer.epoch === 1 && !answer.replaced && answer.verdicts.some((one) => one.places.includes(0));
  const { before, after, problem } = cause.picture ?? {};
  const why = pictured
    ? (problem ?? "the fix was not put into the page")
    : "one is taken only of the first answer for the first occurrence";
  const second = pictured && after ? picture(after, "after") : h("p.picture.small", null, `No picture: ${why}.`);
  return [
    h(
      "div.sides.paired",
      null,
      side("Before", before && picture(before, "before"), old, hasName && accessibleName(named.nameBefore)),
      side(
        "After",
        before && second,
        fresh,
        hasName && accessibleName(named.nameAfter, NAME_SOURCES[named.nameFromPage]),
      ),
    ),
    !before && h("p.small", null, noPicture(cause)),
  ];
}

function verdictLines(cause, answer) {
  const line = (verdict) => {
    const { about } = shared.outcomes[verdict.outcome];
    const reason = verdict.outcome === "untried" ? about : (verdict.reason?.replace(/^declined: /, "") ?? about);
    return h(
      "p.verdict",
      null,
      outcomeChip(verdict, cause.places.length > 1 && verdict.places.length),
      h("span", null, reason),
    );
  };
  const [shown, rest] = [answer.verdicts.slice(0, MOST_VERDICTS), answer.verdicts.slice(MOST_VERDICTS)];
  return h("div", null, shown.map(line), rest.length > 0 && fold(counted(rest.length, "more verdict"), rest.map(line)));
}

function decisionButtons(review) {
  const button = (decision, text, key) =>
    h("button", { type: "button", "data-decision": decision, "aria-keyshortcuts": key }, text);
  review.panel = h(
    "div.decide",
    { role: "group", tabindex: -1, "aria-label": `Decide on this fix for ${review.cause.rule}` },
    button("accept", "Accept", "A"),
    button("reject", "Reject", "R"),
  );
  showDecision(review);
  return review.panel;
}

export function showDecision({ panel, decision }) {
  for (const button of panel?.children ?? []) button.setAttribute("aria-pressed", button.dataset.decision === decision);
}

function heading(cause, answer) {
  const words = [
    cause.answers.some((other) => other.epoch > 1) && `Epoch ${answer.epoch}`,
    (answer.attempt > 1 || answer.replaced) && `Attempt ${answer.attempt}`,
    answer.replaced && "does not count",
    ...(answer.marks ?? []),
  ].filter(Boolean);
  return words.length > 0 && h("p.label", null, words.join(" · "));
}

export function renderAnswer(cause, answer) {
  const review = reviews.get(answer);
  const stopped = answer.stopReason && ` (stop reason: ${answer.stopReason})`;
  return h(
    "div.answer",
    null,
    heading(cause, answer),
    h("div.judged", null, verdictLines(cause, answer), review && decisionButtons(review)),
    answer.after === undefined ? answer === cause.answers[0] && original(cause) : beforeAndAfter(cause, answer),
    facts([["The fixer says", answer.explanation && folded(answer.explanation, 400)]]),
    answer.feedback && fold("Feedback that led to this attempt", h("pre", null, answer.feedback)),
    fold(
      ["Raw reply", answer.model && ` of ${answer.model}`, stopped],
      h("pre", null, answer.error ?? (answer.text.join(cause.html) || "(no text)")),
    ),
  );
}
