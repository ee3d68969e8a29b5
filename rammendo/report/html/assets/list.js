// A list that builds only the entries on show, so that a run of any size opens at once.

import { companionsOf } from "./data.js";
import { counted, h } from "./dom.js";
import { elementOf } from "./entry.js";

const AT_A_TIME = 50;
const MOST_PRINTED = 200;

function withCompanionsTogether(some) {
  const given = new Set(some);
  const together = (entry) => [entry, ...companionsOf(entry).filter((other) => given.has(other))];
  return [...new Set(some.flatMap(together))];
}

export class EntryList {
  entries = [];
  // Whether printing opens every entry. Otherwise only those that the reader opened are printed.
  printsAll = false;
  #list = h("ol.entries");
  #more = h("button.more", {
    type: "button",
    click: () => this.reveal(this.entries[this.#list.children.length], false),
  });
  #unprinted = h("p.print-only.small");

  constructor(container) {
    container.append(this.#list, this.#more, this.#unprinted);
    addEventListener("beforeprint", () => this.#prepareForPrint());
  }

  show(some, count = AT_A_TIME) {
    this.entries = withCompanionsTogether(some);
    this.#list.replaceChildren();
    this.#extend(count);
  }

  /** Moves the focus to an entry, building the list as far as it. */
  reveal(entry, open = true) {
    const index = this.entries.indexOf(entry);
    if (index >= this.#list.children.length) this.#extend(index + AT_A_TIME);
    const element = elementOf(entry);
    element.open ||= open;
    element.firstChild.focus({ preventScroll: true });
    element.scrollIntoView({ block: open ? "start" : "nearest" });
  }

  #extend(count) {
    for (const entry of this.entries.slice(this.#list.children.length, count)) {
      this.#list.append(h("li", null, elementOf(entry)));
    }
    const left = this.entries.length - this.#list.children.length;
    this.#list.hidden = !this.entries.length;
    this.#more.hidden = !left;
    this.#more.textContent = `Show more (${counted(left, "entry", "entries")} left)`;
  }

  #prepareForPrint() {
    if (this.printsAll) {
      this.#extend(MOST_PRINTED);
      const closed = [...this.#list.querySelectorAll(".entry:not([open])")];
      const setOpen = (open) => closed.forEach((element) => (element.open = open));
      setOpen(true);
      addEventListener("afterprint", () => setOpen(false), { once: true });
    }
    const left = this.entries.length - this.#list.querySelectorAll(".entry[open]").length;
    this.#unprinted.hidden = !left;
    this.#unprinted.textContent = `Not printed: ${counted(left, "entry", "entries")}. To print some, open them or filter the list.`;
  }
}
