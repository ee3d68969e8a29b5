// Builds elements. Strings only ever become text nodes, so captured markup cannot become part of the report.

// These would hide or reorder the text around them, so they are spelled out.
// eslint-disable-next-line no-control-regex
const UNPRINTABLE = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

const printable = (text) => text.replace(UNPRINTABLE, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** `name` is a tag with its classes, such as "p.small". Children that are null, undefined or false are left out. */
export function h(name, attributes, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") element.addEventListener(key, value);
    else element.setAttribute(key, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child) element.append(typeof child === "string" ? printable(child) : child);
  }
  return element;
}

export const byId = (id) => document.getElementById(id);

export const counted = (count, noun, plural = `${noun}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;

export const cut = (text, longest) => (text.length > longest ? `${text.slice(0, longest)}…` : text);

export const link = (address, text) =>
  /^https?:\/\//.test(address ?? "") ? h("a", { href: address, target: "_blank", rel: "noreferrer" }, text) : text;

export const fold = (title, ...content) => h("details.fold", null, h("summary", null, title), content);

export function facts(pairs) {
  const rows = pairs.filter(([, value]) => value);
  const row = ([name, value]) => h("div", null, h("dt", null, name), h("dd", null, value));
  return rows.length > 0 && h("dl.facts", null, rows.map(row));
}

/** A list that builds its first few items, and more each time its button is pressed. */
export function growingList(name, items, render, { first, noun }) {
  const list = h(name, { tabindex: -1 }, items.slice(0, first).map(render));
  const left = () => counted(items.length - list.children.length, noun);
  const update = () => {
    more.textContent = `Show more (${left()} left)`;
    unprinted.textContent = `Not printed: ${left()}.`;
    more.hidden = unprinted.hidden = list.children.length === items.length;
  };
  const extend = () => {
    list.append(...items.slice(list.children.length, list.children.length + 200).map(render));
    update();
    if (more.hidden) list.focus({ preventScroll: true });
  };
  const [more, unprinted] = [h("button.unfold", { type: "button", click: extend }), h("p.print-only.small")];
  update();
  return [list, more, unprinted];
}
