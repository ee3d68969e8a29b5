// The markup before and after a fix, with the words that differ marked.

import { h } from "./dom.js";

// Beyond this many pairs of tokens, the whole middle is marked rather than compared.
const MOST_PAIRS = 1_000_000;
const CONTEXT = 160;

const tokensOf = (text) => text.match(/[\p{L}\p{N}#_-]+|\s+|[^]/gu) ?? [];

/** For each of the two lists, which of its tokens are not in their longest common subsequence. */
function changedTokens(old, fresh) {
  const changed = [old.map(() => true), fresh.map(() => true)];
  const keep = (i, j) => (changed[0][i] = changed[1][j] = false);
  let [start, oldEnd, freshEnd] = [0, old.length, fresh.length];
  for (; start < oldEnd && start < freshEnd && old[start] === fresh[start]; start++) keep(start, start);
  while (oldEnd > start && freshEnd > start && old[oldEnd - 1] === fresh[freshEnd - 1]) keep(--oldEnd, --freshEnd);
  const [rows, columns] = [oldEnd - start, freshEnd - start];
  if (rows * columns > MOST_PAIRS) return changed;
  const common = Array.from({ length: rows + 1 }, () => new Uint16Array(columns + 1));
  const same = (i, j) => old[start + i] === fresh[start + j];
  for (let i = rows - 1; i >= 0; i--) {
    for (let j = columns - 1; j >= 0; j--) {
      common[i][j] = same(i, j) ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  for (let i = 0, j = 0; i < rows && j < columns;) {
    if (same(i, j)) keep(start + i++, start + j++);
    else if (common[i + 1][j] >= common[i][j + 1]) i++;
    else j++;
  }
  return changed;
}

/** Long unchanged text, folded to its ends. */
export function folded(text, context = CONTEXT) {
  const hidden = text.length - 2 * context;
  if (hidden < context) return text;
  const whole = h("span", { tabindex: -1 });
  const click = () => {
    more.unfold();
    whole.focus();
  };
  const more = h("button.unfold.folded", { type: "button", click }, `${hidden.toLocaleString("en")} more characters`);
  // Only the button is replaced, so that a selection around it stays as it is.
  more.unfold = () => more.replaceWith(h("span", null, text.slice(context, -context)));
  whole.append(h("span", null, text.slice(0, context)), more, h("span", null, text.slice(-context)));
  return whole;
}

function marked(tokens, changed, tag) {
  const runs = [];
  tokens.forEach((token, index) => {
    if (runs.at(-1)?.changed === changed[index]) runs.at(-1).text += token;
    else runs.push({ changed: changed[index], text: token });
  });
  return runs.map((run) => (run.changed ? h(tag, null, run.text) : folded(run.text)));
}

export function markupDiff(before, after) {
  const sides = [tokensOf(before), tokensOf(after)];
  const changed = changedTokens(...sides);
  return [
    h("pre", { translate: "no" }, marked(sides[0], changed[0], "del")),
    h("pre", { translate: "no" }, after ? marked(sides[1], changed[1], "ins") : h("em", null, "(removed)")),
  ];
}
