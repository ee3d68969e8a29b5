// Writes a style sheet's rules as text that gives the same rules again.

// What the browser leaves of a shorthand with var(), once another declaration overrides a part of it.
const LOST_VALUE = /: (;|!important;)/;

/** The top-level rules of some CSS, as they are written. */
function splitRules(css) {
  const rules = [];
  let [start, depth] = [0, 0];
  for (const token of css.matchAll(
    /\/\*[^]*?\*\/|"(?:\\[^]|[^"\\])*"|'(?:\\[^]|[^'\\])*'|url\([^)"']*\)|\\[^]|[{};]/g,
  )) {
    depth += { "{": 1, "}": -1 }[token[0]] ?? 0;
    if (depth === 0 && (token[0] === "}" || token[0] === ";")) rules.push(css.slice(start, (start = token.index + 1)));
  }
  return [...rules, css.slice(start)];
}

/** `sources` are texts that the rules may have come from. */
export function rulesOf(sheet, sources = []) {
  const rules = [...sheet.cssRules].map((rule) => rule.cssText);
  if (!sources.length || !rules.some((text) => LOST_VALUE.test(text))) return rules;
  const scratch = new CSSStyleSheet();
  const written = Map.groupBy(
    sources.flatMap(splitRules).filter((text) => text.includes("var(")),
    (text) => {
      scratch.replaceSync(text);
      return scratch.cssRules[0]?.cssText;
    },
  );
  const original = (same) => (same.length > 1 ? same.shift() : same[0]);
  return rules.map((text) => (LOST_VALUE.test(text) && written.has(text) ? original(written.get(text)).trim() : text));
}
