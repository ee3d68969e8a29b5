// One answer of an entry: its verdicts, what it changes, and the decision on it.

import { addressOf } from "./address.js";
import { amended } from "./amended.js";
import { copyButtons, guardCopying, handover, placesOf } from "./copying.js";
import { companionsOf, outcomeChip, shared, titleOf } from "./data.js";
import { decisionPanel } from "./decision-panel.js";
import { viewsOf } from "./decisions.js";
import { counted, facts, fold, h } from "./dom.js";
import { folded, markupDiff } from "./markup-diff.js";
import { beforeAndAfter, editList, original } from "./sides.js";

const MOST_VERDICTS = 4;
const MOST_COMPANIONS = 4;

/** Each sentence once. What needs review is said by the questions. */
function verdictLines(entry, answer) {
  const distinct = new Map();
  for (const verdict of answer.verdicts) {
    const isSaidBelow = verdict.outcome === "needs_review" && answer.views.length > 0;
    const own = verdict.outcome === "untried" || isSaidBelow ? null : verdict.reason?.replace(/^declined: /, "");
    const reason = own ?? shared.outcomes[verdict.outcome].about;
    // Verified fixes differ only in their measurements, so the first stands for all.
    const key = verdict.outcome === "verified" ? verdict.outcome : `${verdict.outcome} ${reason}`;
    if (!distinct.has(key)) distinct.set(key, { verdict, reason, count: 0 });
    distinct.get(key).count += verdict.places.length;
  }
  const lines = [...distinct.values()].map(({ verdict, reason, count }) =>
    h("p.verdict", null, outcomeChip(verdict, entry.places.length > 1 && count), h("span", null, reason)),
  );
  const rest = lines.splice(MOST_VERDICTS);
  return [lines, rest.length > 0 && fold(counted(rest.length, "more verdict"), rest)];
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
  const views = companionsOf(entry).flatMap(viewsOf);
  const others = views.filter((view) => view.answer.epoch === answer.epoch && view === view.answer.views[0]);
  const shown = others.slice(0, MOST_COMPANIONS).map((other) => {
    const clash = clashOf(answer, other.answer);
    return h(
      "div.companion",
      null,
      h(
        "p",
        null,
        "Another fix changes this element: ",
        h("a", { href: addressOf(other.entry.places[0]) }, titleOf(other.entry)),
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
  const text = () => handover(entry, answer);
  const hasFix = answer?.edits || answer?.after !== undefined;
  const buttons = copyButtons([
    [hasFix ? "Copy edit" : "Copy finding", text],
    ["Copy link", () => new URL(addressOf(placesOf(entry, answer)[0]), location.href).href],
  ]);
  return guardCopying(h("div.answer", null, content, buttons), text);
}

export function renderAnswer(entry, answer) {
  const changes = h("div.changes");
  answer.redraw = () => changes.replaceChildren(h("div", null, beforeAndAfter(entry, answer, amended(answer))));
  const stopped = answer.stopReason && ` (stop reason: ${answer.stopReason})`;
  const hasFix = answer.edits || answer.after !== undefined;
  if (hasFix) answer.redraw();
  // A question comes first, with its picture, so that both are on the screen when the reader is taken to it.
  const isAsked = answer.views.some(({ review }) => review.doubted.length);
  const panels = answer.views.map(decisionPanel);
  return copyable(
    entry,
    answer,
    heading(entry, answer),
    verdictLines(entry, answer),
    isAsked && panels,
    panels.length > 0 && companionFixes(entry, answer),
    hasFix ? changes : answer === entry.answers[0] && original(entry),
    !isAsked && panels,
    facts([["The fixer says", answer.explanation && folded(answer.explanation, 400)]]),
    answer.feedback && fold("Feedback that led to this attempt", h("pre", null, answer.feedback)),
    fold(
      ["Raw reply", answer.model && ` of ${answer.model}`, stopped],
      h("pre", null, answer.error ?? (answer.text.join(entry.html) || "(no text)")),
    ),
  );
}
