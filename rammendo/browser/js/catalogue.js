import { toJson } from "./dom.js";

export function catalogue() {
  if (!axe.utils.nodeSerializer) throw new Error(`version ${axe.version} has no node serializer`);
  const rules = axe._audit.rules.map((rule) => ({
    id: rule.id,
    tags: rule.tags,
    byDefault: axe.utils.ruleShouldRun(rule, { page: true }, {}),
    heldBackBy: rule.tags.filter((tag) => axe._audit.tagExclude.includes(tag)),
  }));
  return toJson({ version: axe.version, rules, untuned: missingHooks() });
}

/** The parts of axe that prelude.js and axe-tuning.js replace, and that this version lacks. */
function missingHooks() {
  const [rule] = axe._audit.rules;
  const hooks = {
    memoiser: axe._memoizedFns?.[0]?.tuned,
    "colour parser": axe.commons.color.Color.prototype.parseString,
    "gathering of elements": rule.gather && rule.gatherAndMatchNodes,
  };
  return Object.keys(hooks).filter((name) => !hooks[name]);
}
