// Makes one edit and reports the page before and after it.

import { allElements, ancestorsOf, finishAnimations, hostParent, isElement, rootsOf, tagOf } from "../../js/dom.js";
import { factsOf, scriptClasses, textRuns } from "./facts.js";
import { unhideFormProperties } from "../../js/forms.js";
import { coveredBy, label, missingFrom, visibleContent } from "./layout.js";
import { changedHooks, tiedStyles } from "./selectors.js";

const REFERENCES = [
  "aria-labelledby",
  "aria-describedby",
  "aria-owns",
  "aria-controls",
  "for",
  "form",
  "headers",
  "list",
];

/** The tree stays up, so that a run of axe on the same state of the page can use it too. */
function withAxe(work) {
  axe.teardown();
  const restoreNames = unhideFormProperties();
  axe._tree = axe.utils.getFlattenedTree(document.documentElement);
  restoreNames();
  return work();
}

const idsIn = (elements) => elements.map((element) => element.getAttribute("id")).filter(Boolean);
const referencesOf = (element) =>
  REFERENCES.flatMap((name) => element.getAttribute(name)?.split(/\s+/) ?? []).filter(Boolean);

/** Elements outside the edit whose name, owner or state can depend on it. */
function dependants(edit, region) {
  const root = edit.target.getRootNode();
  const involved = [...region, ...edit.elements];
  const ids = new Set(idsIn(involved));
  const found = [...root.querySelectorAll(REFERENCES.map((name) => `[${name}]`).join())].filter((other) =>
    referencesOf(other).some((id) => ids.has(id)),
  );
  found.push(...involved.flatMap(referencesOf).map((id) => root.getElementById(id)));
  for (let at = hostParent(edit.target); at; at = hostParent(at)) {
    if (at.matches("a, button, label, summary, h1, h2, h3, h4, h5, h6, [role]")) found.push(at, at.control);
  }
  return found.filter(Boolean);
}

/** A style sheet or a base URL reaches every element, so then all of them are compared in full. */
function reachesFar(edit, region) {
  const global = (elements) =>
    elements
      .filter((element) => /^(style|link|base)$/.test(tagOf(element)))
      .map((element) => element.outerHTML)
      .join();
  return global(edit.elements) !== global(region);
}

/** `page` holds the untouched page's `elements`, `bounds` and visible `boxes`. The edit is left applied. */
export function observe(edit, page, idOf) {
  const region = allElements(edit.target);
  const inRegion = new Set(region);
  const outside = [...new Set(reachesFar(edit, region) ? page.elements : dependants(edit, region))].filter(
    (element) => !inRegion.has(element),
  );
  const hooks = droppedScriptClasses(edit, page);
  const before = withAxe(() => factsOf([...region, ...outside], idOf, page.bounds));
  const textBefore = textRuns([edit.target], idOf);
  const coveredBefore = new Set(
    [...edit.pairs].filter(([made, old]) => !sameTag(made, old)).flatMap(([, old]) => coveredBy(old, page.boxes)),
  );
  const ancestors = ancestorsOf(edit.target).map(idOf);
  const oldIds = new Set(idsIn(region));
  const takenIds = idsIn(edit.elements).filter((id) => !oldIds.has(id) && edit.target.getRootNode().getElementById(id));
  const [selectors, root] = [changedHooks(edit), edit.target.getRootNode()];
  const tiedBefore = tiedStyles(selectors, region, root);

  edit.apply();
  const elements = allElements();
  finishAnimations(rootsOf(elements));
  const edited = edit.roots.filter(isElement).flatMap((root) => allElements(root));
  const after = withAxe(() =>
    factsOf([...edited, ...outside.filter((element) => element.isConnected)], idOf, page.bounds),
  );
  const boxes = visibleContent(elements, page.bounds);
  const compared = new Set([...region, ...edited]);
  const successor = edited.find((element) => idOf(element) === idOf(edit.target));
  const textAfter = textRuns(edit.roots, idOf);
  const sameText = JSON.stringify(textBefore) === JSON.stringify(textAfter);
  const order = (list) => list.map(idOf);
  return {
    target: idOf(edit.target),
    changes: changesBetween(before, after, idOf, idOf(edit.target)),
    regionBefore: order(region),
    regionAfter: order(edited),
    insideTarget: successor ? order(allElements(successor)) : [],
    ancestors,
    textBefore: sameText ? [] : textBefore,
    textAfter: sameText ? [] : textAfter,
    hiddenElsewhere: missingFrom(page.boxes, boxes, compared).slice(0, 3).map(label),
    shownElsewhere: missingFrom(boxes, page.boxes, compared).slice(0, 3).map(label),
    covered: edit.touched
      .flatMap((cover) => coveredBy(cover, boxes))
      .filter((other) => !coveredBefore.has(other))
      .slice(0, 3)
      .map(label),
    takenIds,
    scriptClasses: hooks,
    tiedStyles: [...tiedBefore, ...tiedStyles(selectors, edited, root)],
    changedTemplates: edit.changedTemplates,
  };
}

const sameTag = (one, other) =>
  Node.prototype.cloneNode.call(one, false).isEqualNode(Node.prototype.cloneNode.call(other, false));

function droppedScriptClasses(edit, page) {
  const found = [];
  for (const [made, old] of edit.pairs) {
    const dropped = [...old.classList].filter((name) => !made.classList.contains(name));
    if (!dropped.length) continue;
    found.push(...scriptClasses(old, dropped));
    finishAnimations(rootsOf(page.elements));
  }
  return found;
}

/** The target, and every element whose facts differ. Either side is null for one that came or went. */
function changesBetween(before, after, idOf, target) {
  const pairs = new Map(
    [...before].map(([element, facts]) => [idOf(element), { node: idOf(element), before: facts, after: null }]),
  );
  for (const [element, facts] of after) {
    const node = idOf(element);
    pairs.set(node, { node, before: pairs.get(node)?.before ?? null, after: facts });
  }
  return [...pairs.values()].filter(
    (pair) => pair.node === target || JSON.stringify(pair.before) !== JSON.stringify(pair.after),
  );
}
