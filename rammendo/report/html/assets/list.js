// A list of causes that builds only those on show, so that a run of any size opens at once.

import { elementOf } from "./cause.js";
import { counted, h } from "./dom.js";

const AT_A_TIME = 50;
const MOST_PRINTED = 200;

export class CauseList {
  causes = [];
  #list = h("ol.causes");
  #more = h("button.more", {
    type: "button",
    click: () => this.reveal(this.causes[this.#list.children.length], false),
  });
  #left = h("p.print-only.small");

  constructor(container) {
    container.append(this.#list, this.#more, this.#left);
    addEventListener("beforeprint", () => this.#openForPrint());
  }

  show(causes, count = AT_A_TIME) {
    this.causes = causes;
    this.#list.replaceChildren();
    this.#extend(count);
  }

  /** Moves the focus to a cause, building the list as far as it. */
  reveal(cause, open = true) {
    const index = this.causes.indexOf(cause);
    if (index >= this.#list.children.length) this.#extend(index + AT_A_TIME);
    const element = elementOf(cause);
    element.open ||= open;
    element.firstChild.focus({ preventScroll: true });
    element.scrollIntoView({ block: open ? "start" : "nearest" });
  }

  #extend(count) {
    for (const cause of this.causes.slice(this.#list.children.length, count)) {
      this.#list.append(h("li", null, elementOf(cause)));
    }
    const left = this.causes.length - this.#list.children.length;
    this.#list.hidden = !this.causes.length;
    this.#more.hidden = this.#left.hidden = !left;
    this.#more.textContent = `Show more (${counted(left, "cause")} left)`;
    this.#left.textContent = `Not printed: ${counted(left, "more cause")}. Filter the list to print those.`;
  }

  #openForPrint() {
    this.#extend(MOST_PRINTED);
    const closed = [...this.#list.querySelectorAll(".cause:not([open])")];
    const setOpen = (open) => closed.forEach((element) => (element.open = open));
    setOpen(true);
    addEventListener("afterprint", () => setOpen(false), { once: true });
  }
}
