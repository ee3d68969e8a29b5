// Pairs the elements of AFTER with those of the page that they are edits of.

import { attributesOf, tagOf } from "../../js/dom.js";

// Past this many comparisons, only elements with equal tags and attributes are paired.
const TABLE_CELLS = 1_000_000;

function profile(element) {
  const attributes = [...attributesOf(element)].map(({ name, value }) => `${name}=${value}`).sort();
  const tag = tagOf(element);
  return { element, tag, attributes, signature: `${tag} ${attributes.join(" ")}` };
}

function withContent(item) {
  return { ...item, text: item.element.textContent.replace(/\s+/g, ""), children: item.element.childElementCount };
}

function likeness(old, edit) {
  const shared = old.attributes.filter((attribute) => edit.attributes.includes(attribute)).length;
  const attributes = shared ? (5 * shared) / old.attributes.length + shared / edit.attributes.length : 0;
  const evidence = (old.tag === edit.tag ? 4 : 0) + attributes + (old.text && old.text === edit.text ? 3 : 0);
  return evidence && evidence + (old.signature === edit.signature ? 1 : 0) + (old.children === edit.children ? 0.5 : 0);
}

/** Both lists are in document order. Returns a map from each new element to its old one. */
export function align(oldElements, newElements) {
  const pairs = new Map();
  let olds = oldElements.map(profile);
  let edits = newElements.map(profile);
  if (olds.length * edits.length > TABLE_CELLS) {
    let head = 0;
    while (olds[head] && olds[head].signature === edits[head]?.signature)
      pairs.set(edits[head].element, olds[head++].element);
    [olds, edits] = [olds.slice(head), edits.slice(head)];
    while (olds.length && olds.at(-1).signature === edits.at(-1)?.signature)
      pairs.set(edits.pop().element, olds.pop().element);
  }
  if (olds.length * edits.length <= TABLE_CELLS) inOrder(olds.map(withContent), edits.map(withContent), pairs);
  pairLeftovers(olds, edits, pairs);
  return pairs;
}

/** The order-keeping pairing with the greatest total likeness. */
function inOrder(olds, edits, pairs) {
  const best = Array.from({ length: olds.length + 1 }, () => new Float64Array(edits.length + 1));
  for (let i = olds.length - 1; i >= 0; i--) {
    for (let j = edits.length - 1; j >= 0; j--) {
      best[i][j] = Math.max(best[i + 1][j], best[i][j + 1], best[i + 1][j + 1] + likeness(olds[i], edits[j]));
    }
  }
  for (let i = 0, j = 0; i < olds.length && j < edits.length;) {
    const score = likeness(olds[i], edits[j]);
    if (score && best[i][j] === best[i + 1][j + 1] + score) pairs.set(edits[j++].element, olds[i++].element);
    else if (best[i][j] === best[i + 1][j]) i++;
    else j++;
  }
}

/** Elements that moved. */
function pairLeftovers(olds, edits, pairs) {
  const taken = new Set(pairs.values());
  const waiting = Map.groupBy(
    olds.filter((old) => !taken.has(old.element)),
    (old) => old.signature,
  );
  for (const edit of edits) {
    const old = pairs.has(edit.element) ? null : waiting.get(edit.signature)?.shift();
    if (old) pairs.set(edit.element, old.element);
  }
}
