// An answer with the reader's own words and shades in it. entry_data.py marks the place of each wording.

const SLOT = /\ue000(\d+)\ue001/g;
const ENTITIES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

/** By the place of the wording in the answer, from 1. */
function correctionsOf(answer) {
  const live = answer.views.filter(({ review }) => review.decision !== "reject");
  const pairs = live.flatMap(({ review, question }) =>
    Object.entries(review.corrections).map(([at, words]) => [question.wordings[at], words]),
  );
  return new Map(pairs);
}

/** Its `after` or its `edits`, and `name`, which corrects an accessible name. */
export function amended(answer) {
  const corrections = correctionsOf(answer);
  const shades = Object.assign({}, ...answer.views.map(({ review }) => review.shades));
  const worded = (text) =>
    text.replace(SLOT, (slot, number) => {
      const [holder, words] = answer.wordings[number - 1] ?? ["text", slot];
      const special = holder === "text" ? /[&<>]/g : /[&<>"]/g;
      return (corrections.get(Number(number)) ?? words).replace(special, (character) => ENTITIES[character]);
    });
  const shaded = (text) =>
    text.replace(/#\w+|\b[a-z]+(\([^()]*\))?/gi, (spelled) => shades[answer.colours?.[spelled]] ?? spelled);
  const { after, edits } = corrections.size ? answer.template : answer;
  const change = (text) => shaded(corrections.size ? worded(text) : text);
  const name = (spoken) => [...corrections].find(([n]) => answer.wordings[n - 1][1] === spoken)?.[1] ?? spoken;
  return {
    after: after === undefined ? undefined : change(after),
    edits: edits?.map((edit) => ({ ...edit, after: change(edit.after) })),
    name,
  };
}
