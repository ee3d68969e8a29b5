// A person's decisions on the fixes that passed, and the file that `rammendo patch --decisions` reads.

import { entries, shared } from "./data.js";

export const DECISIONS_FORMAT = 3;
// A file without shades keeps the older number, which earlier versions read too.
const FORMAT_WITHOUT_SHADES = 2;
export const STORE = `rammendo-decisions:${shared.run}`;
const keyOf = (line) => `${line?.findingId} ${line?.epoch ?? 1} ${line?.reply}`;
const isHex = (text) => /^#[0-9a-f]{6}$/.test(text);
const hasAny = (object) => Object.keys(object).length > 0;

/**
 * One for each distinct question. `views` are the answers that ask it, each with the `lines` for the verdicts that a
 * decision covers. `doubted` has the findings that need review. `corrections` holds new words by the place of the
 * wording in the question, and `shades` new colours by the ones that they replace.
 */
export const reviews = [];
const bySameness = new Map();
const byEdit = new Map();

function reviewFor({ same, swatch, edits = [] }) {
  if (!bySameness.has(same)) {
    const fresh = { views: [], doubted: [], edits: new Set(), swatch, decision: null, corrections: {}, shades: {} };
    bySameness.set(same, fresh);
    reviews.push(fresh);
  }
  const review = bySameness.get(same);
  for (const edit of edits) {
    review.edits.add(edit);
    byEdit.set(edit, (byEdit.get(edit) ?? new Set()).add(review));
  }
  return review;
}

for (const entry of entries) {
  for (const answer of entry.answers) {
    answer.views = answer.questions.map((question) => {
      const idAt = (place) => entry.places[place].id;
      const lines = question.places.map((at) => ({ findingId: idAt(at), epoch: answer.epoch, reply: answer.digest }));
      const view = { entry, answer, question, lines, review: reviewFor(question) };
      view.review.views.push(view);
      view.review.doubted.push(...(question.doubted ?? []).map(idAt));
      return view;
    });
  }
}

export const viewsOf = (entry) => entry.answers.flatMap((answer) => answer.views);

export const reviewsOf = (entry) => [...new Set(viewsOf(entry).map((view) => view.review))];

export const isOpen = (review) => review.doubted.length > 0 && !review.decision;

const isAmended = (review) => hasAny(review.corrections) || hasAny(review.shades);

export const isCorrected = (review) => review.decision === "accept" && isAmended(review);

/** Whether it has words or a shade that the reader has not accepted yet. */
export const isDraft = (review) => !review.decision && isAmended(review);

/** The other fixes that carry one of its edits. A rejected edit is taken out of them all. */
export const sharersOf = (review) =>
  [...new Set([...review.edits].flatMap((edit) => [...byEdit.get(edit)]))].filter((other) => other !== review);

export const isWhollyRejected = (review) =>
  review.edits.size > 0 &&
  [...review.edits].every((edit) => [...byEdit.get(edit)].some((one) => one.decision === "reject"));

const keysOf = (review) => review.views.flatMap((view) => view.lines.map(keyOf));

function amendmentsOf({ review, answer, question }) {
  const corrections = Object.entries(review.corrections).map(([at, now]) => {
    const number = question.wordings[at];
    return { number, was: answer.wordings[number - 1][1], now };
  });
  const shades = Object.entries(review.shades).map(([was, now]) => ({ was, now }));
  return { ...(corrections.length && { corrections }), ...(shades.length && { shades }) };
}

/** With `drafts`, also lines without a decision, which keep what was typed. */
function linesOf(review, drafts = false) {
  if (!review.decision && !(drafts && isDraft(review))) return [];
  return review.views.flatMap((view) => {
    const extra = drafts || review.decision === "accept" ? amendmentsOf(view) : {};
    return view.lines.map(({ reply, ...about }) => ({ ...about, decision: review.decision, reply, ...extra }));
  });
}

export function decisionsFile() {
  const decisions = reviews.flatMap((review) => linesOf(review));
  const format = decisions.some((line) => line.shades) ? DECISIONS_FORMAT : FORMAT_WITHOUT_SHADES;
  return { format, run: shared.run, decisions };
}

const listIn = (value) => (Array.isArray(value) ? value : []);

function takeAmendments(line, { review, answer, question }) {
  for (const one of listIn(line.corrections)) {
    (question.wordings ?? []).forEach((number, at) => {
      const meant = one?.was === answer.wordings[number - 1][1] && (one.number ?? number) === number;
      if (meant && typeof one.now === "string") review.corrections[at] = one.now;
    });
  }
  for (const one of listIn(line.shades)) {
    if (Object.values(answer.colours ?? {}).includes(one?.was) && isHex(one.now)) review.shades[one.was] = one.now;
  }
}

/** Takes the lines that are about this report's fixes. Returns the reviews that got one, and how many lines are left. */
export function adopt(lines, decisions = ["accept", "reject"]) {
  const given = new Map(lines.filter((line) => decisions.includes(line?.decision)).map((line) => [keyOf(line), line]));
  const adopted = new Set();
  let others = lines.length;
  for (const review of given.size ? reviews : []) {
    const found = review.views.flatMap((view) =>
      view.lines.filter((line) => given.has(keyOf(line))).map((line) => [given.get(keyOf(line)), view]),
    );
    if (!found.length) continue;
    const decision = found.some(([line]) => line.decision === "reject") ? "reject" : found[0][0].decision;
    Object.assign(review, { decision, corrections: {}, shades: {} });
    for (const [line, view] of found) takeAmendments(line, view);
    adopted.add(review);
    others -= found.length;
  }
  return { adopted, others };
}

function stored() {
  try {
    return listIn(JSON.parse(localStorage.getItem(STORE)));
  } catch {
    return [];
  }
}

/** Stores only these reviews, so that decisions made in another tab stay. False if the browser refuses. */
export function remember(changed) {
  const own = new Set(changed.flatMap(keysOf));
  const others = stored().filter((line) => !own.has(keyOf(line)));
  let kept = true;
  try {
    localStorage.setItem(STORE, JSON.stringify([...others, ...changed.flatMap((review) => linesOf(review, true))]));
  } catch {
    kept = false;
  }
  for (const review of changed) review.unstored = !kept;
  return kept;
}

/** Catches up with the browser's store, which other tabs write to. */
export function recall() {
  const own = new Set(reviews.filter((review) => review.unstored).flatMap(keysOf));
  const others = stored().filter((line) => !own.has(keyOf(line)));
  const { adopted } = adopt(others, ["accept", "reject", null]);
  for (const review of reviews.filter((one) => !adopted.has(one) && !one.unstored)) {
    Object.assign(review, { decision: null, corrections: {}, shades: {} });
  }
}

recall();
