// One look at the page in one state. It measures, and decides nothing: see judge/subtract/.
import { allElements, finishAnimations, rootsOf } from "../../js/dom.js";
import { isExposed, isTabbable } from "./controls.js";
import { marksOf } from "./marks.js";
import { Painter, boxOf, contentKind, isFilled, isShown, overlap } from "./paint.js";
import { scrollingOf } from "./scrolling.js";
import { enter } from "./states.js";
import { propertiesFor, stylesOf } from "./styles.js";

const GRID = 64;

/** A picture that did not load is as large as its alt text. With equal text, equal markup measures the same. */
function withEvenPictures(elements, work) {
  const broken = elements.filter((element) => element.matches("img, input[type=image]") && !element.naturalWidth);
  const alts = broken.map((image) => image.getAttribute("alt"));
  broken.forEach((image) => image.setAttribute("alt", "picture"));
  try {
    return work();
  } finally {
    broken.forEach((image, index) =>
      alts[index] === null ? image.removeAttribute("alt") : image.setAttribute("alt", alts[index]),
    );
  }
}

/** A number that changes when any content moves, or is shown or hidden. */
export function layoutOf(elements) {
  let sum = 0;
  for (const element of elements) {
    if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) continue;
    if (element.firstElementChild && !contentKind(element)) continue;
    for (const side of boxOf(element)) sum = (Math.imul(sum, 31) + side) | 0;
  }
  return sum;
}

/** For each element whose content collides with another's, that other. `covers` may also hide things by their fill. */
function collisions(measured, covers) {
  const cells = new Map();
  const seen = ({ kind, inView, opacity }) => kind && kind !== "shape" && inView > 16 && opacity > 0.1;
  const cellsOf = function* (box) {
    for (let row = Math.floor(box.top / GRID); row * GRID < Math.min(box.bottom, box.top + 200 * GRID); row++)
      yield row;
  };
  for (const [element, look] of measured) {
    if (!seen(look) || look.inView < 0.5 * look.area) continue;
    for (const box of look.boxes)
      for (const row of cellsOf(box)) (cells.get(row) ?? cells.set(row, []).get(row)).push({ element, box, look });
  }
  const found = new Map();
  const strike = (cover, box, wanted) => {
    for (const row of cellsOf(box)) {
      for (const other of cells.get(row) ?? []) {
        const hidden = overlap(other.box, box) > 0.5 * other.box.width * other.box.height;
        if (hidden && !cover.contains(other.element) && !other.element.contains(cover) && wanted(other))
          found.set(other.element, cover);
      }
    }
  };
  // What is pinned to the window passes over other content by design.
  for (const { element, box, look } of new Set([...cells.values()].flat()))
    if (look.kind !== "picture") strike(element, box, (other) => other.look.pinned === look.pinned);
  for (const cover of covers) {
    const [style, look] = [getComputedStyle(cover), measured.get(cover)];
    const floats = style.position !== "static" && !(parseInt(style.zIndex) < 0);
    if (look?.shown && look.opacity > 0.5 && floats && (isFilled(style) || look.kind === "picture"))
      strike(cover, cover.getBoundingClientRect(), () => true);
  }
  return found;
}

/** Whether the page gives an element with a `tabindex` a use for the focus: it scrolls, it invites a click, or has a tip. */
function invitesUse(element, style) {
  if (!element.hasAttribute("tabindex")) return false;
  const overflows = element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth;
  const scrolls = overflows && /auto|scroll/.test(style.overflow);
  const near = [...element.children, element.nextElementSibling].filter((one) => one?.matches(":not(script, style)"));
  const isTip = (one) => one.textContent.trim() && (!isShown(one) || getComputedStyle(one).opacity === "0");
  return scrolls || style.cursor === "pointer" || near.some(isTip);
}

/** In the order of the fields of `Look` in evidence.py. */
function rowOf(element, look, under, painter) {
  const style = getComputedStyle(element);
  const { kind, shown, generated, area, inView, opacity, piled, ink, ground, plain } = look;
  const exposed = shown && isExposed(element);
  return [
    kind,
    shown,
    exposed,
    generated,
    boxOf(element),
    area,
    inView,
    opacity,
    piled,
    under,
    ink,
    ground,
    plain,
    parseFloat(style.fontSize) || 0,
    Number(style.fontWeight) || 0,
    look.cutOff,
    look.visuallyHidden,
    invitesUse(element, style),
    marksOf(element, style, look.pseudos, painter),
    false, // only pixels can say that it is covered
    isTabbable(element),
  ];
}

/**
 * For each request, which gives a state's `switches` and the `nodes` to describe: their styles and looks in that state.
 * With `whole`, the looks are those of every element, and say what collides.
 */
export function viewsOf(requests, { more, whole }, nodes, numberOf) {
  const elements = allElements();
  const roots = rootsOf(elements);
  const wanted = whole ? [] : propertiesFor(more);
  const table = new Map();
  const interned = (styles) => {
    const text = JSON.stringify(styles);
    return table.get(text) ?? table.set(text, table.size).get(text);
  };
  const views = withEvenPictures(elements, () =>
    requests.map(({ switches, nodes: numbers }) => {
      const leave = enter(switches, nodes);
      finishAnimations(roots);
      const watched = numbers.map((number) => nodes.get(number)).filter((element) => element?.isConnected);
      const painter = new Painter();
      const measured = new Map((whole ? elements : watched).map((element) => [element, painter.measure(element)]));
      const hit = whole ? collisions(measured, watched) : new Map();
      const { scrollWidth, clientWidth } = document.scrollingElement ?? document.documentElement;
      const view = {
        styles: Object.fromEntries(
          (whole ? [] : watched).map((element) => [numberOf(element), interned(stylesOf(element, wanted))]),
        ),
        looks: Object.fromEntries(
          [...measured].map(([element, look]) => [
            numberOf(element),
            rowOf(element, look, hit.has(element) ? numberOf(hit.get(element)) : null, painter),
          ]),
        ),
        layout: whole || switches.length ? 0 : layoutOf(elements),
        overflow: scrollWidth - clientWidth,
        scrolling: whole ? scrollingOf(measured, painter) : null,
      };
      leave();
      return view;
    }),
  );
  finishAnimations(roots);
  return { views, styles: [...table.keys()].map((text) => JSON.parse(text)) };
}
