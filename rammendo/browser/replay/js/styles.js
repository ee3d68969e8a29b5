// Every computed style of an element and of what it generates.
import { tagOf } from "../../js/dom.js";

// Each of these only repeats another property.
const DERIVED =
  /(^|-)(block|inline)(-size$|-(start|end)|$)|-(start|end)-(start|end)-|logical|-in-effect$|^text-decoration$/;
// For these getComputedStyle gives what layout made of the value, which any reflow changes.
const LAID_OUT =
  /^(width|height|top|right|bottom|left|(margin|padding)-.*|transform|(transform|perspective)-origin|grid-template-(columns|rows))$/;
// What a change of colour can reach, with what is needed to read it.
const PAINT =
  /color$|^(background-image|fill|stroke|opacity|display|visibility|filter|(box|text)-shadow|content|transform|scale|outline-(style|width)|(column-rule|text-emphasis)-style|-webkit-text-stroke-width|text-decoration-line|font-(size|weight|style)|border-.*-width)$/;

// Values that the browser itself spells in two ways, each with the one that is kept.
const SAME_AS = new Map([
  // What forced colours make of a transparent background.
  ["rgba(255, 255, 255, 0)", "rgba(0, 0, 0, 0)"],
  // A phone's default for the highlight of a tap. An emulated one has that or a desktop's, by chance.
  ["rgba(51, 181, 229, 0.4)", "rgba(0, 0, 0, 0.18)"],
]);

const ownAddress = `url("${location.origin}`;
let names;
let initial;

function read(style, computed, wanted) {
  const values = {};
  for (const name of wanted) {
    const laidOut = names.laidOut.has(name);
    // A pseudo-element has no computed form of these. Its size shows in the boxes around it.
    if (laidOut && !computed) continue;
    const text = laidOut ? String(computed.get(name)) : style.getPropertyValue(name);
    if (text === initial[name]) continue;
    // Two scans of one site may be at different origins.
    const value = SAME_AS.get(text) ?? text.replaceAll(ownAddress, 'url("');
    if (value !== initial[name]) values[name] = value;
  }
  return values;
}

/** The initial value of each property. `stylesOf` leaves out values that are equal to it. */
export function initialStyles() {
  if (initial) return initial;
  const blank = document.createElement("span");
  blank.style.cssText = "all: initial !important; display: none !important; direction: ltr !important";
  document.documentElement.append(blank);
  const style = getComputedStyle(blank);
  const all = [...style].filter((name) => !name.startsWith("--") && !DERIVED.test(name));
  names = {
    all,
    paint: all.filter((name) => PAINT.test(name)),
    laidOut: new Set(all.filter((name) => LAID_OUT.test(name))),
  };
  initial = {};
  initial = read(style, blank.computedStyleMap(), all);
  blank.remove();
  return initial;
}

function pseudosOf(element, style) {
  const generated = ["::before", "::after"].filter(
    (pseudo) => !/^(none|normal)$/.test(getComputedStyle(element, pseudo).content),
  );
  const marker = style.display.includes("list-item") ? ["::marker"] : [];
  return [...generated, ...marker, ...(element.hasAttribute("placeholder") ? ["::placeholder"] : [])];
}

/** The properties of paint, and the longhands of `more`. Null stands for all. */
export function propertiesFor(more) {
  const { style } = document.createElement("span");
  for (const name of more ?? []) style.setProperty(name, "initial");
  const wanted = new Set([...names.paint, ...style]);
  // Which physical property a logical one sets depends on the element.
  const unknown = !more || more.includes("all") || [...style].some((name) => DERIVED.test(name));
  return unknown ? names.all : names.all.filter((name) => wanted.has(name));
}

/** By pseudo-element, with "" for the element itself. */
export function stylesOf(element, wanted) {
  const style = getComputedStyle(element);
  const found = { "": read(style, element.computedStyleMap(), wanted) };
  if (tagOf(element) === "slot") return found;
  for (const pseudo of pseudosOf(element, style)) found[pseudo] = read(getComputedStyle(element, pseudo), null, wanted);
  return found;
}
