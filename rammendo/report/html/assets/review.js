// Accepting, correcting and rejecting fixes and colours, by button or by key, and saving the decisions.

import { companionsOf, shared } from "./data.js";
import { showDecision, subjectOf } from "./decision-panel.js";
import {
  DECISIONS_FORMAT,
  STORE,
  adopt,
  decisionsFile,
  isDraft,
  isOpen,
  recall,
  remember,
  reviews,
  sharersOf,
  viewsOf,
} from "./decisions.js";
import { byId, counted, h } from "./dom.js";
import { showDecided } from "./entry.js";
import { decisionOn, showSwatch, swatches } from "./palette.js";

const KEYS = { a: "accept", r: "reject" };

// A subject is what one panel decides: a view of one review in the list, or a swatch with all its reviews.
const reviewsIn = (subject) => subject.reviews ?? [subject.review];
const isWaiting = (subject) =>
  subject.reviews ? subject.reviews.some((one) => !one.decision) : isOpen(subject.review);

/** A code that was left half typed goes back to the colour that holds. */
function completeCode(input) {
  if (input.matches(".code")) input.value = input.previousElementSibling.value;
}

export class Review {
  // Each decision made in this tab, with what it replaced.
  #history = [];
  #justDecided = false;
  #atRisk = false;

  constructor(list, filters) {
    Object.assign(this, { list, filters });
    // The keys work only while the focus is in the list, the palette or the bar, so they cannot disturb speech input.
    byId("entries").addEventListener("keydown", (event) => this.#pressed(event));
    if (!reviews.length) return;
    for (const id of ["review", "swatches"]) byId(id).addEventListener("keydown", (event) => this.#pressed(event));
    addEventListener("click", (event) => this.#clicked(event), { capture: true });
    byId("entries").addEventListener("input", (event) => this.#corrected(event.target));
    byId("swatches").addEventListener("input", (event) => this.#shaded(event.target));
    byId("swatches").addEventListener("focusout", (event) => completeCode(event.target));
    byId("review-start").addEventListener("click", () => this.#start());
    byId("review-undo").addEventListener("click", () => this.#undo());
    byId("review-save").addEventListener("click", () => this.#save());
    byId("review-load").addEventListener("click", () => byId("review-file").click());
    byId("review-file").addEventListener("change", (event) => this.#load(event.target));
    addEventListener("storage", ({ key }) => (key === STORE || key === null) && this.#catchUp());
    addEventListener("beforeunload", (event) => this.#atRisk && event.preventDefault());
    this.#report();
  }

  #report(news = "") {
    const open = reviews.filter(isOpen);
    const findings = new Set(open.flatMap((review) => review.doubted)).size;
    const questions = findings === open.length ? "" : `, in ${counted(open.length, "question")}`;
    const waiting = swatches.filter(isWaiting).length;
    const colours = waiting ? `, and ${counted(waiting, "colour")}` : "";
    const count = (decision) => reviews.filter((review) => review.decision === decision).length;
    const decided = `${counted(count("accept"), "fix", "fixes")} accepted, ${count("reject")} rejected.`;
    const drafts = reviews.filter(isDraft).length;
    const unaccepted = drafts && `${counted(drafts, "change of yours is", "changes of yours are")} not accepted yet.`;
    const parts = [`${counted(findings, "finding")} to review${questions}${colours}.`, decided, unaccepted, news];
    byId("review-progress").textContent = parts.filter(Boolean).join(" ");
  }

  #redraw(some, news) {
    const touched = new Set([...some, ...some.flatMap(sharersOf)]);
    const views = [...touched].flatMap((review) => review.views).filter((view) => view.panel);
    views.forEach(showDecision);
    for (const answer of new Set(views.map((view) => view.answer))) answer.redraw();
    for (const entry of new Set(views.map((view) => view.entry))) showDecided(entry);
    swatches.filter((swatch) => swatch.reviews.some((review) => touched.has(review))).forEach(showSwatch);
    this.#report(news);
  }

  #changed(some, news) {
    if (!remember(some)) this.#atRisk = true;
    this.#redraw(some, news);
  }

  #catchUp() {
    recall();
    this.#redraw(reviews);
  }

  /** The questions in the list as it is filtered, and then the colours. */
  #queue() {
    const asked = this.list.entries
      .flatMap(viewsOf)
      .filter((one) => one.review.swatch === undefined || one.question.wordings);
    return [...asked, ...swatches];
  }

  #decide(subject, decision) {
    const own = reviewsIn(subject);
    const before = own.map((review) => review.decision);
    if (before.some((one) => one !== decision)) this.#history.push({ subject, before });
    for (const review of own) review.decision = decision;
    this.#changed(own);
    // A verified fix in the list is not in the queue, so deciding on it leaves the reader where they are.
    if (subject.review && !subject.review.doubted.length) return;
    const queue = this.#queue();
    const at = Math.max(queue.indexOf(subject), 0);
    const next = [...queue.slice(at), ...queue.slice(0, at)].find(isWaiting);
    if (!next) return byId("review-save").focus();
    if (subject.entry) subject.entry.element.open = companionsOf(subject.entry).includes(next.entry);
    this.#goTo(next);
  }

  /** Takes back the decision on `subject` if it has one, and otherwise the last that was made. */
  #undo(subject) {
    const isDecided = subject && (subject.reviews ? decisionOn(subject) : subject.review.decision);
    const step = isDecided ? { subject, before: [] } : this.#history.pop();
    if (!step) return this.#report("There is nothing to undo.");
    if (isDecided) this.#history = this.#history.filter((other) => other.subject !== subject);
    reviewsIn(step.subject).forEach((review, at) => (review.decision = step.before[at] ?? null));
    this.#changed(reviewsIn(step.subject));
    if (step.subject.entry && !this.list.entries.includes(step.subject.entry)) this.filters.set({});
    this.#goTo(step.subject);
  }

  #start() {
    const next = () => this.#queue().find(isWaiting);
    if (!next() && reviews.some(isOpen)) this.filters.set({ decision: "undecided" });
    if (next()) this.#goTo(next());
    else this.#report("Nothing is left to review.");
  }

  #goTo(subject) {
    if (subject.entry) {
      this.list.reveal(subject.entry);
      subject.panel.closest("details").open = true;
    }
    // The panel holds the picture and the buttons. Focusing would bring only a part of it into view.
    subject.panel.scrollIntoView({ block: "nearest" });
    subject.panel.focus({ preventScroll: true });
  }

  #subjectAround(element) {
    const panels = [element.closest(".decide"), ...(element.closest(".answer")?.querySelectorAll(".decide") ?? [])];
    const subjects = panels.filter(Boolean).map((panel) => subjectOf.get(panel));
    return panels[0] ? subjects[0] : (subjects.find(isWaiting) ?? subjects[0]);
  }

  #clicked(event) {
    // The first click of a double click has moved on, so the second would land on something the reader has not seen.
    if (event.detail > 1 && this.#justDecided) {
      event.preventDefault();
      event.stopPropagation();
      return this.#justDecided.focus({ preventScroll: true });
    }
    const { decision } = event.target.dataset;
    if (decision) this.#decide(this.#subjectAround(event.target), decision);
    this.#justDecided = decision && document.activeElement;
  }

  #corrected(input) {
    const { review } = this.#subjectAround(input);
    if (input.value === input.defaultValue) delete review.corrections[input.dataset.wording];
    else review.corrections[input.dataset.wording] = input.value;
    this.#changed([review]);
  }

  #shaded(input) {
    const [was, now] = [input.dataset.shade, `#${input.value.trim().replace(/^#/, "").toLowerCase()}`];
    if (!/^#[0-9a-f]{6}$/.test(now)) return;
    const writes = (review) => Object.values(review.views[0].answer.colours ?? {}).includes(was);
    const own = this.#subjectAround(input).reviews.filter(writes);
    // One edit cannot have two colours, so the fixes that share it follow.
    const all = [...new Set([...own, ...own.flatMap(sharersOf).filter((other) => other.shades[was])])];
    for (const review of all) {
      if (now === was) delete review.shades[was];
      else review.shades[was] = now;
    }
    this.#changed(all);
  }

  #pressed(event) {
    const { target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const key = event.key.toLowerCase();
    const entry = this.list.entries.find((one) => one.element?.contains(target));
    const own = entry ? viewsOf(entry) : [];
    const subject = this.#subjectAround(target) ?? own.find(isWaiting) ?? own[0];
    if (target.matches("input")) {
      if (key === "escape") subject?.panel.focus();
      if (key !== "enter" || target.type !== "text") return;
      if (!event.repeat) this.#decide(subject, "accept");
    } else if (entry && (key === "j" || key === "k")) {
      const next = this.list.entries[this.list.entries.indexOf(entry) + (key === "j" ? 1 : -1)];
      if (next) entry.element.open = false;
      if (next) this.list.reveal(next);
    } else if (key === "u" && reviews.length && !event.repeat) {
      this.#undo(subject);
    } else if (subject && (key in KEYS || key === "e") && !event.repeat) {
      // A fix that is not on show is opened, never decided unseen.
      if (subject.panel.closest("details:not([open])")) this.#goTo(subject);
      else if (key === "e") subject.panel.querySelector("[type=text]")?.focus();
      else this.#decide(subject, KEYS[key]);
    } else {
      return;
    }
    event.preventDefault();
  }

  #save() {
    this.#catchUp();
    const text = `${JSON.stringify(decisionsFile(), null, 2)}\n`;
    const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
    h("a", { href, download: "decisions.json" }).click();
    this.#atRisk = false;
    this.#report("Saved as decisions.json, for rammendo patch --decisions.");
  }

  async #load(input) {
    const [file] = input.files;
    const read = await file
      ?.text()
      .then(JSON.parse)
      .catch(() => null);
    input.value = "";
    if (!(read?.format <= DECISIONS_FORMAT) || !Array.isArray(read.decisions)) {
      return this.#report("That is not a decisions file.");
    }
    const { adopted, others } = adopt(read.decisions);
    const from = read.run === shared.run ? "" : " from another run";
    const left = others ? `, except for ${counted(others, "decision")} about other fixes` : "";
    this.#changed([...adopted], `Loaded${from}${left}.`);
  }
}
