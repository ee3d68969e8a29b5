// Makes the page's media queries answer as on a touch screen.
// Chromium's own emulation cannot be switched off again: afterwards the tab has neither a mouse nor a finger.
import { rulesByRoot } from "./sheets.js";

const INPUT_FEATURE = /\((?:any-)?(hover|pointer)(?:: (\w+))?\)/g;
const [ALWAYS, NEVER] = ["(width >= 0px)", "(width < 0px)"];

// The media lists that were rewritten, each with the text that it had. Null unless the screen is a touch screen.
let rewritten = null;

const holdsOnTouch = (feature, value) =>
  feature === "hover" ? value === "none" : value === "coarse" || value === undefined;

/** A query as it is to be asked of the window now. */
export const forThisScreen = (query) =>
  rewritten ? query.replace(INPUT_FEATURE, (_, ...parts) => (holdsOnTouch(...parts) ? ALWAYS : NEVER)) : query;

/** Those of the enclosing rules, of the sheet, and of whatever imports that. */
function* mediaListsAround(rule) {
  for (let at = rule; at; at = at.parentRule ?? at.parentStyleSheet?.ownerRule) {
    if (at.media) yield at.media;
    yield at.parentStyleSheet.media;
  }
}

export function useTouchScreen(on) {
  for (const [list, text] of rewritten ?? []) list.mediaText = text;
  rewritten = on ? new Map() : null;
  if (!on) return;
  const rules = rulesByRoot().flatMap(([, own]) => own.filter(({ media }) => String(media).match(INPUT_FEATURE)));
  for (const list of rules.flatMap(({ source }) => [...mediaListsAround(source)])) {
    if (!list.mediaText.match(INPUT_FEATURE)) continue;
    rewritten.set(list, list.mediaText);
    list.mediaText = forThisScreen(list.mediaText);
  }
}
