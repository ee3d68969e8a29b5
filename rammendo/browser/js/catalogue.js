import { toJson } from "./dom.js";

export function catalogue() {
  if (!axe.utils.nodeSerializer) throw new Error(`version ${axe.version} has no node serializer`);
  const rules = axe._audit.rules.map((rule) => ({
    id: rule.id,
    tags: rule.tags,
    byDefault: axe.utils.ruleShouldRun(rule, { page: true }, {}),
    heldBackBy: rule.tags.filter((tag) => axe._audit.tagExclude.includes(tag)),
  }));
  return toJson({ version: axe.version, rules });
}
