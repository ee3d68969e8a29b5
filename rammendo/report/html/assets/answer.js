// One answer of an entry: its verdicts, what it changes, and the decision on it.

import { copyButtons, guardCopying, handover } from "./copying.js";
import { companionsOf, outcomeChip, shared, titleOf } from "./data.js";
import { decisionPanel } from "./decision-panel.js";
import { reviews, reviewsOf } from "./decisions.js";
import { counted, facts, fold, h } from "./dom.js";
import { folded, markupDiff } from "./markup-diff.js";
import { beforeAndAfter, editList, original } from "./sides.js";

const MOST_VERDICTS = 4;
const MOST_COMPANIONS = 4;

export const addressOf = (entry) => `#findings?finding=${encodeURIComponent(entry.places[0].id)}`;

function verdictLines(entry, answer) {
  const line = (verdict) => {
    const { about } = shared.outcomes[verdict.outcome];
    const reason = verdict.outcome === "untried" ? about : (verdict.reason?.replace(/^declined: /, "") ?? about);
    return h(
      "p.verdict",
      null,
      outcomeChip(verdict, entry.places.length > 1 && verdict.places.length),
      h("span", null, reason),
    );
  };
  const [shown, rest] = [answer.verdicts.slice(0, MOST_VERDICTS), answer.verdicts.slice(MOST_VERDICTS)];
  return [shown.map(line), rest.length > 0 && fold(counted(rest.length, "more verdict"), rest.map(line))];
}

function heading(entry, answer) {
  const words = [
    entry.answers.some((other) => other.epoch > 1) && `Epoch ${answer.epoch}`,
    (answer.attempt > 1 || answer.replaced) && `Attempt ${answer.attempt}`,
    answer.replaced && "does not count",
    ...(answer.marks ?? []),
  ].filter(Boolean);
  return words.length > 0 && h("p.label", null, words.join(" · "));
}

/** The attribute to which two answers give different words, if any. */
function clashOf(one, other) {
  const differs = ([holder, words, element]) =>
    other.wordings?.some((theirs) => theirs[0] === holder && theirs[2] === element && theirs[1] !== words);
  return one.wordings?.find(differs)?.[0];
}

function companionFixes(entry, answer) {
  const others = companionsOf(entry)
    .flatMap(reviewsOf)
    .filter((review) => review.answer.epoch === answer.epoch);
  const shown = others.slice(0, MOST_COMPANIONS).map((other) => {
    const clash = clashOf(answer, other.answer);
    return h(
      "div.companion",
      null,
      h(
        "p",
        null,
        "Another fix changes this element: ",
        h("a", { href: addressOf(other.entry) }, titleOf(other.entry)),
      ),
      other.answer.edits ? editList(other.answer.edits) : markupDiff(other.entry.html, other.answer.after)[1],
      clash &&
        h(
          "p",
          null,
          h("strong", null, `They differ in ${clash}, and a patch can take only one. `),
          "Reject one, or give both the same words.",
        ),
    );
  });
  const rest = others.length - shown.length;
  return [shown, rest > 0 && h("p.small", null, `And ${counted(rest, "more fix", "more fixes")} for this element.`)];
}

/** `content` with the buttons that hand the finding to a developer. */
export function copyable(entry, answer, ...content) {
  const text = () => handover(entry, answer, reviews.get(answer));
  const hasFix = answer?.edits || answer?.after !== undefined;
  const buttons = copyButtons([
    [hasFix ? "Copy edit" : "Copy finding", text],
    ["Copy link", () => new URL(addressOf(entry), location.href).href],
  ]);
  return guardCopying(h("div.answer", null, content, buttons), text);
}

export function renderAnswer(entry, answer) {
  const review = reviews.get(answer);
  const stopped = answer.stopReason && ` (stop reason: ${answer.stopReason})`;
  const hasFix = answer.edits || answer.after !== undefined;
  return copyable(
    entry,
    answer,
    heading(entry, answer),
    verdictLines(entry, answer),
    hasFix ? beforeAndAfter(entry, answer) : answer === entry.answers[0] && original(entry),
    review && [companionFixes(entry, answer), decisionPanel(review)],
    facts([["The fixer says", answer.explanation && folded(answer.explanation, 400)]]),
    answer.feedback && fold("Feedback that led to this attempt", h("pre", null, answer.feedback)),
    fold(
      ["Raw reply", answer.model && ` of ${answer.model}`, stopped],
      h("pre", null, answer.error ?? (answer.text.join(entry.html) || "(no text)")),
    ),
  );
}
