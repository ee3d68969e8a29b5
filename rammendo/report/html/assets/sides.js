// An element before and after a fix: pictures, markup or edits, and its accessible name.

import { pictureAddress, shared } from "./data.js";
import { counted, growingList, h } from "./dom.js";
import { folded, markupDiff } from "./markup-diff.js";

const NAME_SOURCES = { true: "(words from the page)", false: "(words that are not on the page)" };

function picture(name, when) {
  const alt = `The element ${when}, outlined in its page`;
  return h("div.picture", null, h("img", { src: pictureAddress(name), alt, decoding: "async" }));
}

function whyNoPicture(entry) {
  if (entry.picture?.problem) return `No picture: ${entry.picture.problem}.`;
  if (shared.dryRun) return "No picture: a dry run takes none.";
  if (!entry.request) return "No picture: they are taken only where a fix is asked for.";
  if (!shared.pictureLimit) return "No picture: this run was made without them.";
  const limit = `No picture: they are taken of the ${counted(shared.pictureLimit, "gravest entry", "gravest entries")}`;
  return shared.complete ? `${limit}.` : `${limit}, once the run gets that far.`;
}

function accessibleName(name, note) {
  const shown = name ? h("q", null, h("bdi", null, name)) : h("em", null, name === "" ? "none" : "not known");
  return h("p.spoken", null, h("span", null, "Accessible name: "), shown, note && h("span", null, ` ${note}`));
}

const side = (title, ...content) => h("div.side", null, h("p.label", null, title), content);
const codeBlock = (...content) => h("pre", { translate: "no" }, content);

/** The element by itself, where there is no fix to set beside it. */
export function original(entry) {
  const before = entry.picture?.before;
  const markup = side("Markup", codeBlock(folded(entry.html, 400)));
  return [
    h("div.sides", null, markup, before && side("In the page", picture(before, "without the fix"))),
    !before && h("p.small", null, whyNoPicture(entry)),
  ];
}

function editItem({ action, subject, before, after, place }) {
  const where = place && h("span.small", null, " in ", h("code", null, place));
  return h(
    "li",
    null,
    h("p", null, `${action} `, subject && h("code", null, folded(subject, 80)), where),
    after && codeBlock(before && [h("del", null, before), "\n"], h("ins", null, folded(after))),
  );
}

export const editList = (edits) => growingList("ol.edits", edits, editItem, { first: 6, noun: "edit" });

/** Pictures of the state in which the fix did harm, such as on hover. */
function inState({ state, stateBefore, stateAfter }) {
  if (!stateBefore || !stateAfter) return null;
  const one = (title, name) => side(`${title}, ${state}`, picture(name, `${title.toLowerCase()} the fix, ${state}`));
  return h("div.sides", null, one("Before", stateBefore), one("After", stateAfter));
}

/** `now` is the answer with the reader's corrections. */
export function beforeAndAfter(entry, answer, now) {
  const [old, fresh] = answer.edits ? [] : markupDiff(entry.html, now.after);
  // Then each element has a question of its own, with its picture and its words.
  const isDivided = answer.views.length > 1;
  const named = answer.verdicts.find((verdict) => verdict.outcome === "needs_review") ?? answer.verdicts[0];
  const hasName = answer.edits
    ? named.nameBefore !== named.nameAfter && !isDivided
    : named.nameBefore !== undefined || named.nameAfter !== undefined;
  // The picture is of the first occurrence, with the fix that counts in the first epoch.
  const pictured = answer.epoch === 1 && !answer.replaced && answer.verdicts.some((one) => one.places.includes(0));
  const { after, problem } = entry.picture ?? {};
  const isAsked = answer.views.some(({ review, question }) => review.doubted.length && question.picture);
  const onlyNames =
    !answer.colours && answer.wordings?.every(([holder]) => holder.startsWith("aria-") || holder === "alt");
  const isSeenAlready = isAsked && (onlyNames || (pictured && after === entry.picture?.before));
  const before = !isSeenAlready && entry.picture?.before;
  const why = pictured
    ? (problem ?? "the fix was not put into the page")
    : "one is taken only of the first answer for the first occurrence";
  const first = before && picture(before, "before the fix");
  const second =
    pictured && after ? picture(after, "after the fix") : h("p.picture.small", null, `No picture: ${why}.`);
  const name = now.name(named.nameAfter);
  const sides = [
    side("Before", first, old, hasName && accessibleName(named.nameBefore)),
    side(
      "After",
      before && second,
      fresh,
      hasName && accessibleName(name, name === named.nameAfter ? NAME_SOURCES[named.nameFromPage] : "(your words)"),
    ),
  ];
  return [
    (before || old || hasName) && h("div.sides.paired", null, sides),
    pictured && inState(entry.picture ?? {}),
    answer.edits &&
      !isDivided &&
      h(
        "div.sides",
        null,
        side(entry.places.length > 1 ? "The first element" : "The element", codeBlock(folded(entry.html))),
      ),
    answer.edits && [h("p.label", null, counted(answer.edits.length, "edit")), editList(now.edits)],
    !entry.picture?.before && h("p.small", null, whyNoPicture(entry)),
  ];
}
