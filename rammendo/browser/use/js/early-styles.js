// Makes a fix's edits of style sheets as each sheet arrives, so that scripts meet them as they would after a patch.
import { allElements, rootsOf } from "../../js/dom.js";
import { addSheet, rulesOf } from "../../replay/js/sheets.js";

/** `edits` are those of a Fix, each with the `sheetText` of its <style> if it has one. */
export function restyleEarly(edits, frameAddress) {
  if (location.href.split("#")[0] !== frameAddress) return;
  let waiting = edits;
  const sweep = (roots) => (waiting = waiting.filter((edit) => !roots.some((root) => make(edit, root))));
  const sweepDocument = () => sweep([document]);
  new MutationObserver(sweepDocument).observe(document, { childList: true, subtree: true });
  document.addEventListener("load", sweepDocument, true);
  // Asked once the page has loaded. Cancelling the event says that some edit found no rule.
  addEventListener("rammendo:restyle", (event) => sweep(rootsOf(allElements())).length && event.preventDefault());
}

/** Returns whether the edit was made. */
function make(edit, root) {
  if (edit.kind === "add_css") return Boolean(addSheet(root, edit.css));
  const { url, at, selector, occurrence } = edit.rule;
  const sheets = [...root.styleSheets, ...root.adoptedStyleSheets].filter(
    (sheet) => url || (sheet.ownerNode?.textContent ?? "") === edit.sheetText,
  );
  const rule = sheets
    .flatMap((sheet) => rulesOf(sheet, { fresh: true }))
    .find(
      (one) => one.url === url && one.written === selector && one.occurrence === occurrence && `${one.at}` === `${at}`,
    );
  if (!rule) return false;
  if (edit.value === null) rule.source.style.removeProperty(edit.name);
  else rule.source.style.setProperty(edit.name, edit.value, edit.important ? "important" : "");
  return true;
}
