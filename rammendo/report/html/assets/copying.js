// Text to hand to a developer. It never holds a marker for omitted markup, which would delete content if pasted.

import { amended } from "./amended.js";
import { placesShown, shared, titleOf } from "./data.js";
import { isCorrected, isDraft } from "./decisions.js";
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

const pageLine = (place) => place.source ?? `${shared.pages[place.page].name}, at ${place.target}`;

function atMost(all, noun) {
  const lines = [...new Set(all)];
  const more = lines.length > MOST_PLACES ? [`and ${counted(lines.length - MOST_PLACES, `more ${noun}`)}`] : [];
  return [...lines.slice(0, MOST_PLACES), ...more];
}

function decisionWords(answer) {
  const words = answer.views.map(({ review }) => {
    if (isDraft(review)) return "with a change that is not accepted or tried yet";
    if (isCorrected(review)) return "corrected by a reviewer, and not tried since";
    return review.decision && `${review.decision}ed by a reviewer`;
  });
  if (new Set(words).size < 2) return words[0] ? `; ${words[0]}` : "";
  const about = ({ question }) => answer.wordings?.[question.wordings?.[0] - 1]?.[2] || question.html;
  return answer.views.map((view, at) => `\n  ${about(view)}: ${words[at] || "not decided"}`).join("");
}

function fixLines(entry, answer, places) {
  const outcomes = new Set(answer.verdicts.map((one) => shared.outcomes[one.outcome].name));
  const { after, edits } = amended(answer);
  const toEdit = places.flatMap((place) => answer.lines?.[entry.places.indexOf(place)] ?? []);
  return [
    `Fix: ${[...outcomes].join(", ")}${decisionWords(answer)}`,
    ...(edits ? edits.flatMap(editLines) : replacementLines(entry.html, after)),
    ...(toEdit.length ? ["", "Lines to edit:", ...atMost(toEdit, "line")] : []),
  ];
}

/** Of the occurrences that an answer serves, those that the reader is looking at. */
export function placesOf(entry, answer) {
  if (!answer) return placesShown(entry);
  const own = new Set(answer.verdicts.flatMap((one) => one.places).map((index) => entry.places[index]));
  const shown = placesShown(entry).filter((place) => own.has(place));
  return shown.length ? shown : [...own];
}

export function handover(entry, answer) {
  const hasFix = answer && (answer.edits || answer.after !== undefined);
  const places = placesOf(entry, answer);
  const element = (places[0].html ?? entry.html).split(MARKER);
  const isPart = element.length > 1 || places[0].html;
  const what = hasFix ? fixLines(entry, answer, places) : [isPart ? "It starts:" : "Element:", element[0]];
  const found = ["Found at:", ...atMost(places.map(pageLine), "place")];
  return `${[`${titleOf(entry)} (${entry.rule})`, ...found, "", ...what].join("\n")}\n`;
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
