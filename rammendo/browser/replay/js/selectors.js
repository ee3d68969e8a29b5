// What the style sheets tie to a class or an id, in every state and at every size, and not only as the page stands.

const STATES =
  /::?(hover|active|focus(-\w+)?|visited|link|target|checked|before|after|first-l\w+|marker|placeholder)\b/g;

/** The classes and ids that an edit adds or drops, as selectors. */
export function changedHooks(edit) {
  const hooksOf = (element) => {
    const id = element?.getAttribute("id");
    return [
      ...[...(element?.classList ?? [])].map((name) => `.${CSS.escape(name)}`),
      ...(id ? [`#${CSS.escape(id)}`] : []),
    ];
  };
  return edit.elements.flatMap((made) => {
    const [now, were] = [hooksOf(made), hooksOf(edit.pairs.get(made))];
    return [...now.filter((hook) => !were.includes(hook)), ...were.filter((hook) => !now.includes(hook))];
  });
}

/**
 * The properties that rules which name one of `hooks` set on `elements`, as [hook, property].
 * The property is "" for a class that may be styled by a sheet of another origin, which cannot be read.
 */
export function tiedStyles(hooks, elements, root) {
  if (!hooks.length) return [];
  const found = [];
  let unread = false;
  const names = (selector, hook) => selector.split(hook).some((rest, index) => index && !/^[\w\\-]/.test(rest));
  function walk(holder, inherited) {
    let rules;
    try {
      rules = (holder.styleSheet ?? holder).cssRules ?? [];
    } catch {
      unread = true;
      return;
    }
    for (const rule of rules) {
      const own = hooks.find((hook) => rule.selectorText && names(rule.selectorText, hook));
      const hook = inherited ?? (own && reaches(rule.selectorText, elements) ? own : undefined);
      if (hook) found.push(...[...(rule.style ?? [])].map((property) => [hook, property]));
      walk(rule, hook);
    }
  }
  for (const sheet of [...root.styleSheets, ...root.adoptedStyleSheets]) walk(sheet);
  const unknown = unread ? hooks.filter((hook) => hook[0] === "." && !found.some(([known]) => known === hook)) : [];
  return [...found, ...unknown.map((hook) => [hook, ""])];
}

function reaches(selector, elements) {
  try {
    return selector.includes("&") || elements.some((element) => element.matches(selector.replace(STATES, "")));
  } catch {
    return true; // nothing valid is left without its states
  }
}
