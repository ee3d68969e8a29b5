// A person's decisions on the fixes that need review, and the file that `rammendo patch --decisions` reads.

import { causes, shared } from "./data.js";

const STORE = `rammendo-decisions:${shared.run}`;
const keyOf = (entry) => `${entry.findingId} ${entry.epoch ?? 1} ${entry.reply}`;

/** One for each answer that needs review, with an entry for each verdict that the decision covers. */
export const reviews = new Map();
for (const cause of causes) {
  for (const answer of cause.answers.filter((one) => !one.replaced)) {
    const entries = answer.verdicts
      .filter((verdict) => verdict.outcome === "needs_review")
      .flatMap((verdict) => verdict.places)
      .map((place) => ({ findingId: cause.places[place].id, epoch: answer.epoch, reply: answer.digest }));
    if (entries.length) reviews.set(answer, { cause, entries, decision: null });
  }
}

export const reviewsOf = (cause) => cause.answers.map((answer) => reviews.get(answer)).filter(Boolean);

export function decisionsFile() {
  const decisions = [...reviews.values()]
    .filter((review) => review.decision)
    .flatMap(({ entries, decision }) =>
      entries.map(({ findingId, epoch, reply }) => ({ findingId, epoch, decision, reply })),
    );
  return { format: 1, run: shared.run, decisions };
}

/** Takes the entries that are about the very fixes in this report, and returns how many others there were. */
export function adopt(decisions) {
  const valid = decisions.filter((entry) => ["accept", "reject"].includes(entry?.decision));
  const given = new Map(valid.map((entry) => [keyOf(entry), entry.decision]));
  let taken = 0;
  for (const review of reviews.values()) {
    const found = review.entries.map((entry) => given.get(keyOf(entry))).filter(Boolean);
    if (found.length) review.decision = found.includes("reject") ? "reject" : "accept";
    taken += found.length;
  }
  return decisions.length - taken;
}

function stored() {
  try {
    const entries = JSON.parse(localStorage.getItem(STORE));
    return Array.isArray(entries) ? entries : [];
  } catch {
    return [];
  }
}

/** Keeps the decisions over a reload, if the browser allows. Those from another site's report of this run stay. */
export function remember() {
  const own = new Set([...reviews.values()].flatMap((review) => review.entries.map(keyOf)));
  const others = stored().filter((entry) => !own.has(keyOf(entry)));
  try {
    localStorage.setItem(STORE, JSON.stringify([...others, ...decisionsFile().decisions]));
    return true;
  } catch {
    return false;
  }
}

adopt(stored());
