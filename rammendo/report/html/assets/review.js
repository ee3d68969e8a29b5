// Accepting and rejecting fixes, by button or by key, and saving the decisions.

import { showDecision } from "./answer.js";
import { showDecided } from "./cause.js";
import { shared } from "./data.js";
import { adopt, decisionsFile, remember, reviews, reviewsOf } from "./decisions.js";
import { byId, counted, h } from "./dom.js";

const KEYS = { a: "accept", r: "reject", u: null };

export class Review {
  #last = null;
  #atRisk = false;

  constructor(list, filters) {
    Object.assign(this, { list, filters });
    // The keys work only while the focus is in the list, so that they cannot get in the way of speech input.
    byId("causes").addEventListener("keydown", (event) => this.#pressed(event));
    if (!reviews.size) return;
    byId("causes").addEventListener("click", (event) => this.#clicked(event));
    byId("review-start").addEventListener("click", () => this.#start());
    byId("review-save").addEventListener("click", () => this.#save());
    byId("review-load").addEventListener("click", () => byId("review-file").click());
    byId("review-file").addEventListener("change", (event) => this.#load(event.target));
    addEventListener("beforeunload", (event) => this.#atRisk && event.preventDefault());
    this.#report();
  }

  #report(news = "") {
    const count = (decision) => [...reviews.values()].filter((review) => review.decision === decision).length;
    const state = `${counted(count(null), "fix", "fixes")} to review, ${count("accept")} accepted, ${count("reject")} rejected.`;
    const verdicts = [...reviews.values()].reduce((sum, review) => sum + review.entries.length, 0);
    const reach = verdicts > reviews.size ? `They cover ${counted(verdicts, "answer")}.` : "";
    byId("review-progress").textContent = `${state} ${news || reach}`.trim();
  }

  #decide(review, decision) {
    review.decision = decision;
    this.#last = review;
    this.#changed([review]);
  }

  #changed(some, news) {
    for (const review of some) {
      showDecision(review);
      showDecided(review.cause);
    }
    this.#atRisk = !remember();
    this.#report(news);
  }

  #start() {
    const open = () => this.list.causes.flatMap(reviewsOf).find((review) => !review.decision);
    if (!open()) this.filters.set({ outcome: "needs_review" });
    this.#goTo(open() ?? reviews.values().next().value);
  }

  #goTo(review) {
    this.list.reveal(review.cause);
    review.panel.closest("details").open = true;
    const answer = review.panel.closest(".answer");
    if (answer.previousElementSibling) answer.scrollIntoView();
    review.panel.focus();
  }

  #clicked({ target }) {
    const { decision } = target.dataset;
    const review = decision && [...reviews.values()].find((one) => one.panel === target.parentElement);
    if (review) this.#decide(review, review.decision === decision ? null : decision);
  }

  #pressed(event) {
    const key = event.key.toLowerCase();
    const index = this.list.causes.findIndex((cause) => cause.element?.contains(event.target));
    if (index < 0 || event.ctrlKey || event.metaKey || event.altKey) return;
    const cause = this.list.causes[index];
    if (key === "j" || key === "k") {
      const next = this.list.causes[index + (key === "j" ? 1 : -1)];
      if (next) cause.element.open = false;
      if (next) this.list.reveal(next);
    } else if (key in KEYS && !event.repeat) {
      this.#decideByKey(cause, event.target, KEYS[key]);
    } else {
      return;
    }
    event.preventDefault();
  }

  #decideByKey(cause, focused, decision) {
    const own = reviewsOf(cause);
    const review =
      own.find((one) => one.panel.closest(".answer").contains(focused)) ?? own.find((one) => !one.decision) ?? own[0];
    if (!decision) return this.#undo(review?.decision ? review : this.#last);
    if (!review) return;
    // A fix that is not on show is opened, never decided unseen.
    if (review.panel.closest("details:not([open])")) return this.#goTo(review);
    this.#decide(review, decision);
    const queue = this.list.causes.flatMap(reviewsOf);
    const at = queue.indexOf(review);
    const next = [...queue.slice(at), ...queue.slice(0, at)].find((one) => !one.decision);
    if (!next) return byId("review-save").focus();
    cause.element.open = false;
    this.#goTo(next);
  }

  #undo(review) {
    if (!review) return;
    this.#decide(review, null);
    if (this.list.causes.includes(review.cause)) this.#goTo(review);
  }

  #save() {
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
    if (read?.format !== 1 || !Array.isArray(read.decisions)) return this.#report("That is not a decisions file.");
    const others = adopt(read.decisions);
    const from = read.run === shared.run ? "" : " from another run";
    const left = others ? `, but for ${counted(others, "entry", "entries")} about other fixes` : "";
    this.#changed(reviews.values(), `Loaded${from}${left}.`);
  }
}
