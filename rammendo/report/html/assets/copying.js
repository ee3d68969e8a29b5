// Text to hand to a developer. It never holds a marker for omitted markup, which would delete content if pasted.

import { shared, titleOf } from "./data.js";
import { counted, h } from "./dom.js";

const MARKER = /<!--\s*rammendo: children omitted \(\d+ chars\)\s*-->|\[rammendo: \d+ chars omitted #[0-9a-f]{8}\]/g;
const MOST_PLACES = 20;

function replacementLines(before, after) {
  const markers = (text) => (text.match(MARKER) ?? []).join();
  if (markers(before) !== markers(after)) {
    return ["The edit is left out: it drops or moves content that this report does not hold."];
  }
  const fresh = after.split(MARKER);
  const changed = before.split(MARKER).flatMap((old, index) => (old === fresh[index] ? [] : [[old, fresh[index]]]));
  return [
    ...changed.flatMap(([old, text]) => {
      if (!old) return ["Add, beside the element's content:", text];
      return text ? ["Replace:", old, "With:", text] : ["Remove:", old];
    }),
    ...(fresh.length > 1 ? ["Leave the rest of the element as it is."] : []),
  ];
}

function editLines({ action, subject, before, after, place }) {
  const heading = `${action} ${subject}`.trim() + (place && ` (${place})`);
  const added = after.search(MARKER) < 0 ? after : `${after.split(MARKER).join("…")}\n(Keep what stands at each ….)`;
  return [`${heading}:`, ...(before ? [`/* was ${before} */`] : []), added];
}

function placeLines(places) {
  const line = (place) => place.source ?? `${shared.pages[place.page].name}, at ${place.target}`;
  const lines = [...new Set(places.map(line))];
  const more = lines.length > MOST_PLACES ? [`and ${counted(lines.length - MOST_PLACES, "more place")}`] : [];
  return [...lines.slice(0, MOST_PLACES), ...more];
}

function fixLines(entry, answer, review) {
  const corrections = Object.entries(review?.corrections ?? {}).map(([number, now]) => {
    const [holder, was] = answer.wordings[number - 1];
    return `A reviewer corrected the ${holder} "${was}" to: ${now}`;
  });
  const outcomes = new Set(answer.verdicts.map((one) => shared.outcomes[one.outcome].name));
  return [
    `Fix: ${[...outcomes].join(", ")}${review?.decision ? `; ${review.decision}ed by a reviewer` : ""}`,
    ...(answer.edits ? answer.edits.flatMap(editLines) : replacementLines(entry.html, answer.after)),
    ...corrections,
  ];
}

export function handover(entry, answer, review) {
  const hasFix = answer && (answer.edits || answer.after !== undefined);
  const own = answer?.verdicts.flatMap((one) => one.places).sort((a, b) => a - b);
  const places = hasFix ? own.map((index) => entry.places[index]) : entry.places;
  const element = entry.html.split(MARKER);
  const what = hasFix ? fixLines(entry, answer, review) : [element.length > 1 ? "It starts:" : "Element:", element[0]];
  return `${[`${titleOf(entry)} (${entry.rule})`, ...placeLines(places), "", ...what].join("\n")}\n`;
}

async function toClipboard(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A page that is served over plain HTTP has no clipboard API.
    const fill = (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    };
    addEventListener("copy", fill);
    const copied = document.execCommand("copy");
    removeEventListener("copy", fill);
    return copied;
  }
}

/** Buttons, each given as its label and a function for its text, with a status line that they share. */
export function copyButtons(choices) {
  const status = h("span.small", { role: "status" });
  const button = ([label, text]) => {
    const click = async () => (status.textContent = (await toClipboard(text())) ? "Copied." : "The browser refused.");
    return h("button", { type: "button", click }, label);
  };
  return h("div.copying.screen-only", null, choices.map(button), status);
}

/** Makes copying by hand safe: folded text is opened first, and a selection with a marker gives `text()` instead. */
export function guardCopying(element, text) {
  element.addEventListener("copy", (event) => {
    if (event.target.closest?.("input")) return;
    const selection = getSelection();
    if (selection.toString().search(MARKER) < 0) return;
    event.clipboardData.setData("text/plain", text());
    event.preventDefault();
    element.querySelector(".copying [role=status]").textContent = "This markup is shortened, so the edit was copied.";
  });
  return element;
}

addEventListener(
  "copy",
  () => {
    const folds = [...document.querySelectorAll(".folded")];
    for (const fold of folds.filter((one) => getSelection().containsNode(one, true))) fold.unfold();
  },
  { capture: true },
);
