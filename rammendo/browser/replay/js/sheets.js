// The style rules of the rebuilt page, as one flat list that can be searched and edited.
import { allElements, rootsOf } from "../../js/dom.js";
import { splitList } from "../../js/selectors.js";

const rulesBySheet = new WeakMap();
// The rules that the current fix has edited or added, each with its declarations as they were, if it had any.
export const editedRules = new Map();
// The addresses of sheets that the browser does not let us read.
export const unreadSheets = new Set();

const preludeOf = (rule) => rule.cssText.slice(0, rule.cssText.indexOf("{")).trim();
const isGroup = (rule) => rule instanceof CSSGroupingRule;

function conditionOf(rule) {
  if (rule instanceof CSSMediaRule) return `@media ${rule.conditionText}`;
  if (rule instanceof CSSLayerBlockRule) return `@layer ${rule.name}`.trim();
  return preludeOf(rule);
}

/** A nested rule's selector, with its parent's in the place of &. */
function resolved(selector, outer) {
  if (!outer) return selector;
  const own = splitList(selector).map((one) => (/(?<!\\)&/.test(one) ? one : `& ${one}`));
  return own.join(", ").replace(/(?<!\\)&/g, () => `:is(${outer})`);
}

/** `at` is what encloses a rule in its own sheet. `media` adds the queries of the <link> or @import. */
function flatten(sheet, media, found) {
  const counts = new Map();
  const unmet = new Set();
  const queriesOf = (one) => (one.startsWith("@media ") ? [one.slice(7)] : unmet.has(one) ? ["not all"] : []);
  function walk(rules, at, outer) {
    for (const source of rules) {
      const common = {
        source,
        at,
        url: sheet.href,
        media: [...media, ...at.flatMap(queriesOf)],
      };
      if (source instanceof CSSImportRule) {
        if (source.styleSheet) flatten(source.styleSheet, media, found);
      } else if (source instanceof CSSStyleRule || (outer && source.style)) {
        const written = source.selectorText ?? "&";
        const name = `${at}{${written}`;
        counts.set(name, (counts.get(name) ?? -1) + 1);
        const selector = resolved(written, outer);
        found.push({ ...common, written, selector, occurrence: counts.get(name) });
        if (source.cssRules?.length) walk(source.cssRules, [...at, written], selector);
      } else if (!isGroup(source)) {
        found.push({ ...common, written: preludeOf(source) || source.cssText, selector: null });
      } else {
        // A rule for other browsers applies in no window here, and must still be seen when a fix writes one.
        if (source instanceof CSSSupportsRule && !CSS.supports(source.conditionText)) unmet.add(conditionOf(source));
        walk(source.cssRules, [...at, conditionOf(source)], outer);
      }
    }
  }
  const own = sheet.ownerRule?.media?.mediaText || sheet.media.mediaText;
  if (own && !/^(all|screen)$/.test(own)) media = [...media, own];
  try {
    walk(sheet.cssRules, [], "");
  } catch (error) {
    if (error.name !== "SecurityError") throw error;
    unreadSheets.add(sheet.href);
  }
  return found;
}

/** `fresh` is for a page that runs, whose scripts may have added rules since. */
export function rulesOf(sheet, { fresh = false } = {}) {
  if (fresh || !rulesBySheet.has(sheet)) rulesBySheet.set(sheet, flatten(sheet, [], []));
  return rulesBySheet.get(sheet);
}

const sheetsOf = (root) => [...root.styleSheets, ...root.adoptedStyleSheets].filter((sheet) => !sheet.disabled);

/** Each document or shadow root with the rules that apply in it. */
export function rulesByRoot() {
  return rootsOf(allElements()).map((root) => [root, sheetsOf(root).flatMap(rulesOf)]);
}

/** The rule that a RulePlace names. */
export function findRule({ owner, adopted, url, at, selector, occurrence }, nodes) {
  const sheet = adopted === null ? nodes.get(owner).sheet : nodes.get(owner).adoptedStyleSheets[adopted];
  return rulesOf(sheet).find(
    (rule) =>
      rule.url === url && rule.written === selector && rule.occurrence === occurrence && String(rule.at) === String(at),
  );
}

/** Returns the function that takes the mark away. */
export function markEdited(rule, unedited) {
  if (!editedRules.has(rule)) editedRules.set(rule, unedited);
  return () => editedRules.delete(rule);
}

function parse(css) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  return sheet;
}

/** Returns the function that takes the sheet away. */
export function addSheet(root, css) {
  const sheet = parse(css);
  root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
  const unmark = rulesOf(sheet).map((rule) => markEdited(rule, null));
  return () => {
    root.adoptedStyleSheets = root.adoptedStyleSheets.filter((other) => other !== sheet);
    unmark.forEach((step) => step());
  };
}

/** How many rules the browser keeps of some CSS. */
export const rulesKept = (css) => parse(css).cssRules.length;

/** The rules of a root with this selector list inside `at`, each with what it declares of `names`. Null if either is invalid. */
export function searchRules(root, selector, at, names, numberOf) {
  const [wanted] = rulesOf(parse(at ? `${at} { ${selector} { top: 0 } }` : `${selector} { top: 0 }`));
  if (!wanted?.selector) return null;
  const listOf = (rule) => (rule.list ??= String(splitList(rule.written).sort()));
  // A layer is no condition: its rules always apply.
  const conditionsOf = (rule) => rule.at.filter((one) => !one.startsWith("@layer") || wanted.at.includes(one));
  const isWanted = (rule) =>
    rule.selector && listOf(rule) === listOf(wanted) && String(conditionsOf(rule).slice(-1)) === String(wanted.at);
  return sheetsOf(root).flatMap((sheet) => {
    const adopted = sheet.ownerNode ? null : root.adoptedStyleSheets.indexOf(sheet);
    const owner = numberOf(sheet.ownerNode ?? root);
    return rulesOf(sheet)
      .filter(isWanted)
      .map(({ source: { style }, url, at: enclosing, written, occurrence }) => ({
        place: { owner, adopted, url, at: enclosing, selector: written, occurrence },
        declared: Object.fromEntries(
          names
            .filter((name) => style.getPropertyValue(name) || [...style].includes(name))
            .map((name) => [name, [style.getPropertyValue(name).trim(), Boolean(style.getPropertyPriority(name))]]),
        ),
      }));
  });
}
