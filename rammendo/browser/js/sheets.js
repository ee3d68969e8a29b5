// The page's style sheets, in the form that axe's preloader would give them, read without a request.

import { allElements, rootsOf } from "./dom.js";

/** `unreadable` holds the addresses of other origins' sheets, which the browser does not let a script read. */
export function readSheets() {
  const cssom = [];
  const unreadable = [];
  rootsOf(allElements()).forEach((root, index) => {
    const sheets = [...root.styleSheets, ...root.adoptedStyleSheets];
    for (const sheet of sheets) {
      if (sheet.disabled || sheet.media.mediaText.toLowerCase() === "print") continue;
      try {
        sheets.push(...[...sheet.cssRules].map((rule) => rule.styleSheet).filter(Boolean));
        cssom.push({ sheet, root, shadowId: index ? `root-${index}` : undefined });
      } catch {
        unreadable.push(sheet.href);
      }
    }
  });
  return { cssom, unreadable };
}
