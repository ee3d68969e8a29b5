// A person's decisions on the fixes that passed, and the file that `rammendo patch --decisions` reads.

import { entries, passes, shared } from "./data.js";

export const DECISIONS_FORMAT = 2;
export const STORE = `rammendo-decisions:${shared.run}`;
const keyOf = (line) => `${line?.findingId} ${line?.epoch ?? 1} ${line?.reply}`;

/**
 * One for each answer that passed. `lines` are the verdicts that a decision covers, and `doubted` the findings among
 * them that need review. `corrections` holds new words by the place of the wording in the answer, from 1.
 */
export const reviews = new Map();
for (const entry of entries) {
  for (const answer of entry.answers.filter((one) => !one.replaced)) {
    const ids = (wanted) => answer.verdicts.filter(wanted).flatMap((one) => one.places.map((n) => entry.places[n].id));
    const lines = ids(passes).map((findingId) => ({ findingId, epoch: answer.epoch, reply: answer.digest }));
    const doubted = ids((verdict) => verdict.outcome === "needs_review");
    if (lines.length) reviews.set(answer, { entry, answer, lines, doubted, decision: null, corrections: {} });
  }
}

export const reviewsOf = (entry) => entry.answers.map((answer) => reviews.get(answer)).filter(Boolean);

export const isOpen = (review) => review.doubted.length > 0 && !review.decision;

export const isCorrected = (review) => review.decision === "accept" && Object.keys(review.corrections).length > 0;

function linesOf(review) {
  const corrections = Object.entries(review.corrections).map(([number, now]) => ({
    number: Number(number),
    was: review.answer.wordings[number - 1][1],
    now,
  }));
  const { decision } = review;
  const extra = isCorrected(review) ? { corrections } : {};
  return decision ? review.lines.map(({ reply, ...about }) => ({ ...about, decision, reply, ...extra })) : [];
}

export function decisionsFile() {
  const decisions = [...reviews.values()].flatMap(linesOf);
  return { format: DECISIONS_FORMAT, run: shared.run, decisions };
}

function correctionsIn(line, { wordings = [] }) {
  const corrections = {};
  for (const one of Array.isArray(line.corrections) ? line.corrections : []) {
    wordings.forEach(([, words], index) => {
      const meant = one?.was === words && (one.number ?? index + 1) === index + 1;
      if (meant && typeof one.now === "string") corrections[index + 1] = one.now;
    });
  }
  return corrections;
}

/** Takes the lines that are about this report's fixes. Returns the reviews that got one, and how many lines are left. */
export function adopt(lines) {
  const valid = lines.filter((line) => ["accept", "reject"].includes(line?.decision));
  const given = new Map(valid.map((line) => [keyOf(line), line]));
  const adopted = new Set();
  let others = lines.length;
  for (const review of given.size ? reviews.values() : []) {
    const found = review.lines.map((line) => given.get(keyOf(line))).filter(Boolean);
    if (!found.length) continue;
    review.decision = found.some((line) => line.decision === "reject") ? "reject" : "accept";
    review.corrections = correctionsIn(found[0], review.answer);
    adopted.add(review);
    others -= found.length;
  }
  return { adopted, others };
}

function stored() {
  try {
    const lines = JSON.parse(localStorage.getItem(STORE));
    return Array.isArray(lines) ? lines : [];
  } catch {
    return [];
  }
}

/** Stores only these reviews, so that decisions made in another tab stay. False if the browser refuses. */
export function remember(changed) {
  const own = new Set(changed.flatMap((review) => review.lines.map(keyOf)));
  const others = stored().filter((line) => !own.has(keyOf(line)));
  let kept = true;
  try {
    localStorage.setItem(STORE, JSON.stringify([...others, ...changed.flatMap(linesOf)]));
  } catch {
    kept = false;
  }
  for (const review of changed) review.unstored = !kept;
  return kept;
}

/** Catches up with the browser's store, which other tabs write to. */
export function recall() {
  const unstored = [...reviews.values()].filter((review) => review.unstored);
  const own = new Set(unstored.flatMap((review) => review.lines.map(keyOf)));
  const { adopted } = adopt(stored().filter((line) => !own.has(keyOf(line))));
  for (const review of reviews.values()) if (!adopted.has(review) && !review.unstored) review.decision = null;
}

recall();
