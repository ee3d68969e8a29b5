// Runs axe in one frame and merges frames, for the scan and the replay alike.

import { current } from "./axe-tuning.js";
import { brief } from "./dom.js";
import { unhideFormProperties } from "./forms.js";

let wholeRunFonts;

// Preloading fetches media and style sheets, which would end the single task. Two rules depend on it:
// css-orientation-lock gets its sheets from axe-tuning.js, and no-autoplay-audio is noted as not checked.
function optionsFor(rules) {
  // With none of its rules on, axe still lists the frames. It refuses an empty list, but not a tag that no rule has.
  const runOnly = rules.length ? { type: "rule", values: rules } : { type: "tag", values: ["no-rules"] };
  return { runOnly, preload: false };
}

const passes = (node) =>
  (node.any.length === 0 || node.any.some((check) => check.result === true)) &&
  node.all.every((check) => check.result === true) &&
  node.none.every((check) => check.result === false);

/** Whether merging the frames needs this passing node, or may yet fail it. */
function decidedLater(rule, node) {
  if (rule === "region") return node.any.some((check) => check.data?.isIframe);
  return [...node.any, ...node.all, ...node.none].some((check) => axe._audit.checks[check.id]?.after);
}

/**
 * Runs the rules in this frame. `idOf` numbers an element, and `keepPass` names passes that the caller wants.
 * `scope` narrows rules to some elements, and `onPass` hears of the elements that plainly pass.
 * Returns axe's partial result, the elements that may end as violations, and the frames that axe would enter.
 */
export async function runFrame({
  frame,
  context,
  rules,
  idOf,
  keepPass = () => false,
  scope = null,
  onPass = () => {},
}) {
  Object.assign(current, { keepPass, scope, onPass, fonts: scope ? structuredClone(wholeRunFonts) : {} });
  const seen = [];
  // Called for every pass too, so it must be cheap. The spec is filled in below for the nodes that stay.
  axe.utils.nodeSerializer.update({ toSpec: (node) => ({ seen: seen.push(node) - 1 }) });
  const axeContext = frame === 0 ? topContext(context) : context;
  const unhide = unhideFormProperties();
  try {
    const partial = await axe.runPartial(axeContext, optionsFor(rules));
    wholeRunFonts ??= current.fonts;
    const elementOf = (spec) => seen[spec.seen].element;
    const fill = (spec) => {
      const node = seen[spec.seen];
      const selector = [`${frame}:${idOf(node.element)}`];
      return { selector, xpath: [""], ancestry: [axe.utils.getAncestry(node.element)], nodeIndexes: node.nodeIndexes };
    };
    const suspects = new Set();
    const named = new Map();
    for (const result of partial.results) {
      result.nodes = result.nodes.filter(
        (node) => !passes(node) || decidedLater(result.id, node) || keepPass(result.id, elementOf(node.node)),
      );
      for (const node of result.nodes) {
        const checks = [...node.any, ...node.all, ...node.none];
        const onlyUndecided = !decidedLater(result.id, node) && checks.every((check) => check.result === undefined);
        if (!onlyUndecided) suspects.add(elementOf(node.node));
        for (const spec of [node.node, ...checks.flatMap((check) => check.relatedNodes)])
          named.set(idOf(elementOf(spec)), elementOf(spec));
        node.node = fill(node.node);
        for (const check of checks) check.relatedNodes = check.relatedNodes.map(fill);
      }
    }
    const contexts = partial.frames.length ? axe.utils.getFrameContexts(axeContext) : [];
    const frames = partial.frames.map((spec, index) => ({
      element: elementOf(spec),
      context: contexts[index].frameContext,
    }));
    partial.frames = partial.frames.map(fill);
    const briefs = Object.fromEntries([...named].map(([id, element]) => [id, brief(element)]));
    return { partial, suspects, frames, briefs, named, selectorData: current.selectorData };
  } finally {
    axe.teardown();
    unhide();
  }
}

function topContext({ include, exclude }) {
  return { include: include.length ? include : [document], exclude };
}

/** Merges partial results, listed depth first, into flat lists of `{rule, frame, node, ...}`. */
export async function mergeFrames(partials, rules) {
  axe.utils.nodeSerializer.update({
    toSpec: () => ({ selector: ["0:-1"], ancestry: [""], xpath: [""], nodeIndexes: [] }),
  });
  const report = await axe.finishRun(partials, { ...optionsFor(rules), reporter: "v2", ancestry: true });
  const place = (node) => node.target.at(-1).split(":").map(Number);
  const flatten = (results) =>
    results.flatMap((result) =>
      result.nodes.map((node) => ({
        rule: result.id,
        frame: place(node)[0],
        node: place(node)[1],
        ancestry: node.ancestry.at(-1),
        impact: node.impact ?? null,
        checks: [...node.any, ...node.all, ...node.none].map((check) => ({
          id: check.id,
          message: check.message ?? "",
          // The list of every heading on the page is working data, not a measurement of this element.
          data: check.data?.headingOrder ? null : (check.data ?? null),
          related: (check.relatedNodes ?? []).map(place),
        })),
      })),
    );
  const crashed = report.incomplete.filter((result) => result.error);
  return {
    violations: flatten(report.violations),
    undecided: flatten(report.incomplete.filter((result) => !result.error)),
    passes: flatten(report.passes).map(({ rule, frame, node }) => ({ rule, frame, node })),
    crashed: crashed.map((result) => ({ rule: result.id, message: result.error.message ?? "" })),
    rules: Object.fromEntries(report.violations.map(({ id, help, helpUrl, tags }) => [id, { help, helpUrl, tags }])),
  };
}
