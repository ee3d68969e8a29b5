// Accepting, correcting and rejecting fixes, by button or by key, and saving the decisions.

import { companionsOf, shared } from "./data.js";
import { showDecision } from "./decision-panel.js";
import {
  DECISIONS_FORMAT,
  STORE,
  adopt,
  decisionsFile,
  isOpen,
  recall,
  remember,
  reviews,
  reviewsOf,
} from "./decisions.js";
import { byId, counted, h } from "./dom.js";
import { showDecided } from "./entry.js";

const KEYS = { a: "accept", r: "reject" };

export class Review {
  // Each decision made in this tab, with what it replaced.
  #history = [];
  #justDecided = false;
  #atRisk = false;

  constructor(list, filters) {
    Object.assign(this, { list, filters });
    // The keys work only while the focus is in the list or the bar, so that they cannot disturb speech input.
    byId("entries").addEventListener("keydown", (event) => this.#pressed(event));
    if (!reviews.size) return;
    byId("review").addEventListener("keydown", (event) => this.#pressed(event));
    addEventListener("click", (event) => this.#clicked(event), { capture: true });
    byId("entries").addEventListener("input", (event) => this.#corrected(event.target));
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
    const all = [...reviews.values()];
    const open = all.filter(isOpen);
    const findings = new Set(open.flatMap((review) => review.doubted)).size;
    const fixes = findings === open.length ? "" : `, in ${counted(open.length, "fix", "fixes")}`;
    const count = (decision) => all.filter((review) => review.decision === decision).length;
    const decided = `${counted(count("accept"), "fix", "fixes")} accepted, ${count("reject")} rejected.`;
    byId("review-progress").textContent =
      `${counted(findings, "finding")} to review${fixes}. ${decided} ${news}`.trim();
  }

  #redraw(some, news) {
    for (const review of some.filter((one) => one.panel)) {
      showDecision(review);
      showDecided(review.entry);
    }
    this.#report(news);
  }

  #changed(some, news) {
    if (!remember(some)) this.#atRisk = true;
    this.#redraw(some, news);
  }

  #catchUp() {
    recall();
    this.#redraw([...reviews.values()]);
  }

  #decide(review, decision) {
    if (review.decision !== decision) this.#history.push({ review, decision: review.decision });
    review.decision = decision;
    this.#changed([review]);
    // A verified fix is not in the queue, so deciding on it leaves the reader where they are.
    if (!review.doubted.length) return;
    const queue = this.list.entries.flatMap(reviewsOf);
    const at = queue.indexOf(review);
    const next = [...queue.slice(at), ...queue.slice(0, at)].find(isOpen);
    if (!next) return byId("review-save").focus();
    review.entry.element.open = companionsOf(review.entry).includes(next.entry);
    this.#goTo(next);
  }

  /** Takes back the decision on `review` if it has one, and otherwise the last that was made. */
  #undo(review) {
    const step = review?.decision ? { review, decision: null } : this.#history.pop();
    if (!step) return this.#report("There is nothing to undo.");
    if (step.review === review) this.#history = this.#history.filter((other) => other.review !== review);
    step.review.decision = step.decision;
    this.#changed([step.review]);
    if (!this.list.entries.includes(step.review.entry)) this.filters.set({});
    this.#goTo(step.review);
  }

  #start() {
    const open = () => this.list.entries.flatMap(reviewsOf).find(isOpen);
    if (![...reviews.values()].some(isOpen)) return this.#report("Nothing is left to review.");
    if (!open()) this.filters.set({ decision: "undecided" });
    this.#goTo(open());
  }

  #goTo(review) {
    this.list.reveal(review.entry);
    review.panel.closest("details").open = true;
    const answer = review.panel.closest(".answer");
    if (answer.previousElementSibling) answer.scrollIntoView();
    review.panel.focus();
  }

  #reviewAround(element) {
    const panel = element.closest(".answer")?.querySelector(".decide");
    return panel && [...reviews.values()].find((review) => review.panel === panel);
  }

  #clicked(event) {
    // The first click of a double click has moved on, so the second would land on something the reader has not seen.
    if (event.detail > 1 && this.#justDecided) {
      event.preventDefault();
      event.stopPropagation();
      return this.#justDecided.focus({ preventScroll: true });
    }
    const { decision } = event.target.dataset;
    if (decision) this.#decide(this.#reviewAround(event.target), decision);
    this.#justDecided = decision && document.activeElement;
  }

  #corrected(input) {
    const review = this.#reviewAround(input);
    if (input.value === input.defaultValue) delete review.corrections[input.dataset.wording];
    else review.corrections[input.dataset.wording] = input.value;
    if (review.decision === "accept") this.#changed([review]);
  }

  #pressed(event) {
    const { target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const key = event.key.toLowerCase();
    const entry = this.list.entries.find((one) => one.element?.contains(target));
    const own = entry ? reviewsOf(entry) : [];
    const review = this.#reviewAround(target) ?? own.find(isOpen) ?? own[0];
    if (target.dataset.wording) {
      if (key === "escape") review.panel.focus();
      if (key === "enter" && !event.repeat) this.#decide(review, "accept");
      if (key !== "enter") return;
    } else if (entry && (key === "j" || key === "k")) {
      const next = this.list.entries[this.list.entries.indexOf(entry) + (key === "j" ? 1 : -1)];
      if (next) entry.element.open = false;
      if (next) this.list.reveal(next);
    } else if (key === "u" && reviews.size && !event.repeat) {
      this.#undo(review);
    } else if (review && (key in KEYS || key === "e") && !event.repeat) {
      // A fix that is not on show is opened, never decided unseen.
      if (review.panel.closest("details:not([open])")) this.#goTo(review);
      else if (key === "e") review.panel.querySelector("input")?.focus();
      else this.#decide(review, KEYS[key]);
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
