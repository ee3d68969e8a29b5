// The facts about an element that the judge compares. Nothing here decides anything: see judge/harm.py.

import { attributesOf, clip, collapse, flatParent, inlineStyleOf, isElement, tagOf } from "../../js/dom.js";
import { Painter, generatedContent, isRendered, ownTextNodes } from "./paint.js";

const STYLES = `
  filter backdrop-filter mix-blend-mode clip clip-path mask-image transform scale rotate translate -webkit-text-security
  pointer-events content-visibility content background-image box-shadow object-position object-view-box touch-action
  direction unicode-bidi writing-mode text-indent fill-opacity stroke-opacity d -webkit-text-stroke-width animation-name
  color background-color font-family font-size font-weight font-style text-transform text-decoration-line text-shadow
  letter-spacing word-spacing position float user-select border-bottom-width outline-style fill stroke
  text-decoration-color border-bottom-color`
  .trim()
  .split(/\s+/);
const CONTROL = "a[href], button, summary, [role=button], [role=link], [onclick]";
const NAMEABLE =
  "input, select, textarea, iframe, frame, object, summary, area, svg, [aria-label], [aria-labelledby], [title], [alt]";
// axe names these after their content, which is compared as text.
const HOLDERS = /^(row|rowgroup|cell|gridcell|listitem|term|definition)$/;
const KEYBOARD_NATIVE =
  "iframe, frame, audio[controls], video[controls], [contenteditable]:not([contenteditable=false])";
const LONG_VALUE = 2000;
const SPACE_SIGNS = { " ": "␣", "\t": "⇥", "\n": "↵" };
const EDGE = Symbol("the edge of a box");

/** Needs `axe.setup()`. Returns the facts by element. */
export function factsOf(elements, idOf, bounds) {
  const facts = new Map(elements.map((element) => [element, meaningOf(element, idOf)]));
  // A picture that did not load is as large as its alt text. With equal text, equal markup measures the same.
  const broken = elements.filter((element) => element.matches("img, input[type=image]") && !element.naturalWidth);
  const alts = broken.map((image) => image.getAttribute("alt"));
  broken.forEach((image) => image.setAttribute("alt", "picture"));
  const painter = new Painter(bounds);
  for (const element of elements) Object.assign(facts.get(element), lookOf(element, painter));
  broken.forEach((image, index) =>
    alts[index] === null ? image.removeAttribute("alt") : image.setAttribute("alt", alts[index]),
  );
  return facts;
}

function meaningOf(element, idOf) {
  const { aria, dom, text } = axe.commons;
  const node = axe.utils.getNodeFromTree(element);
  const role = node ? aria.getRole(node, { dpub: true }) : null;
  const exposed = Boolean(node) && dom.isVisibleToScreenReaders(node);
  const focusable =
    Boolean(node) &&
    (dom.isFocusable(node) || (element.matches(KEYBOARD_NATIVE) && isRendered(element) && !dom.isInert(node)));
  const tabIndex = parseInt(element.getAttribute("tabindex")) || 0;
  const named = exposed && (element.matches(NAMEABLE) || (role && !HOLDERS.test(role)));
  const above = flatParent(element);
  const control = above?.closest(CONTROL);
  const owner = element.matches("input, select, textarea, button")
    ? element.form
    : element instanceof HTMLLabelElement
      ? element.control
      : null;
  const attributes = Object.fromEntries([...attributesOf(element)].map(({ name, value }) => [name, value]));
  if (tagOf(element) === "style") attributes["(css)"] = element.textContent;
  return {
    tag: tagOf(element),
    attributes,
    role: role === "none" ? "presentation" : role,
    name: named ? clip(collapse(text.accessibleTextVirtual(node)), LONG_VALUE) : "",
    text: collapse(
      ownTextNodes(element)
        .map((part) => part.data)
        .join(" "),
    ),
    content: role || element.matches(CONTROL) ? clip(collapse(element.textContent), LONG_VALUE) : "",
    exposed,
    focusable,
    tabIndex: focusable && tabIndex >= 0 ? tabIndex : null,
    parent: above ? idOf(above) : null,
    control: control ? idOf(control) : null,
    owner: owner ? idOf(owner) : null,
    disabled: element.matches(":disabled"),
    value: element.matches("input, select, textarea")
      ? /^(checkbox|radio)$/.test(element.type)
        ? String(element.checked)
        : element.value
      : null,
    inputType: element.matches("input, button") ? element.type : null,
  };
}

function lookOf(element, painter) {
  const style = getComputedStyle(element);
  const generated = generatedContent(element);
  const inline = inlineStyleOf(element);
  const above = flatParent(element);
  return {
    rendered: isRendered(element) && style.visibility === "visible",
    generated,
    inheritsColour: Boolean(above) && getComputedStyle(above).color === style.color,
    style: Object.fromEntries(STYLES.map((name) => [name, style.getPropertyValue(name)])),
    declared: Object.fromEntries([...(inline ?? [])].map((name) => [name, inline.getPropertyValue(name)])),
    ...painter.measure(element, style, generated),
  };
}

/**
 * The text under some nodes in reading order, as [text, number of the element that holds it]. A run starts with a
 * space if white space or the edge of a box parts it from the one before.
 */
export function textRuns(roots, idOf) {
  const runs = [];
  const stack = [...roots].reverse();
  let apart = true;
  while (stack.length) {
    const node = stack.pop();
    const holder = node instanceof Text && (node.parentElement ?? node.parentNode.host);
    const text = holder ? withKeptSpace(node.data, holder) : "";
    if (node === EDGE || /^\s/.test(text)) apart = true;
    if (/\S/.test(text)) {
      runs.push([(apart ? " " : "") + collapse(text), idOf(holder)]);
      apart = /\s$/.test(text);
    }
    if (node === EDGE || !isElement(node) || /^(script|style)$/.test(tagOf(node))) continue;
    const inside = [...(node.shadowRoot?.childNodes ?? []), ...Reflect.get(Node.prototype, "childNodes", node)];
    const inline = tagOf(node) !== "br" && /^(inline|contents|none)$/.test(getComputedStyle(node).display);
    stack.push(...(inline ? inside : [EDGE, ...inside, EDGE]).reverse());
  }
  return runs;
}

/** White space that the styles keep is content, so it is spelt with signs that are compared like letters. */
function withKeptSpace(text, holder) {
  const mode = getComputedStyle(holder).whiteSpaceCollapse;
  if (!mode || mode === "collapse") return text;
  return text.replace(mode === "preserve-breaks" ? /\n/g : /[ \t\n]/g, (space) => SPACE_SIGNS[space]);
}

/** The classes of an element that style nothing in it. Such a class is there for scripts. */
export function scriptClasses(element, classes) {
  const parts = [element, ...element.querySelectorAll("*")].slice(0, 30);
  const look = () =>
    parts
      .map(
        (part) =>
          [...getComputedStyle(part)].map((name) => getComputedStyle(part).getPropertyValue(name)) +
          generatedContent(part),
      )
      .join();
  const [original, before] = [element.getAttribute("class"), look()];
  return classes.filter((name) => {
    element.classList.remove(name);
    // A transition would hold the old value, so its start counts as a change too.
    const same =
      look() === before &&
      !element.getAnimations({ subtree: true }).some((animation) => animation instanceof CSSTransition);
    element.setAttribute("class", original);
    return same;
  });
}
