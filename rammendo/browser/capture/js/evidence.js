// What a trial needs to know of the live page, besides its tree: how it was rendered, and what its scripts hold on to.
import { attributesOf, tagOf } from "../../js/dom.js";
import { fingerprintOf } from "../../js/fingerprint.js";

const RUNS = /^(|module|(text|application)\/(java|ecma)script|text\/babel)$/i;
const HANDLER = /^(on|@|v-on:|x-|hx-|data-(bs-)?(target|parent)$)/;

/** By node, what watch.js noted in the page's own world. */
export function askWatcher() {
  const notes = new Map([[document, { lookups: [], sources: [], fonts: [] }]]);
  const stop = new AbortController();
  const take = (event) => notes.set(event.composedPath()[0], JSON.parse(event.detail));
  addEventListener("rammendo:note", take, { capture: true, signal: stop.signal });
  dispatchEvent(new CustomEvent("rammendo:reveal"));
  stop.abort();
  return notes;
}

/** `code` and `lookups` are only searched for names, and are never stored. */
export function evidenceOf(elements, notes, idOf) {
  const scripts = elements.filter(
    (one) => tagOf(one) === "script" && RUNS.test(one.getAttribute("type")?.trim() ?? ""),
  );
  const handlers = elements
    .flatMap((one) => [...attributesOf(one)])
    .filter(({ name, value }) => HANDLER.test(name) || value.startsWith("javascript:"));
  const noted = (name) => elements.filter((one) => notes.get(one)?.[name]);
  const paints = new Map();
  const rendering = elements.map((one) => {
    const [paint, ...size] = fingerprintOf(one);
    return [idOf(one), [paints.get(paint) ?? paints.set(paint, paints.size).get(paint), ...size]];
  });
  return {
    code: [...scripts.map((one) => one.textContent), ...handlers.map(({ value }) => `${value} "${value}"`)].join("\n"),
    lookups: notes.get(document).lookups,
    listeners: Object.fromEntries(
      noted("listeners")
        .map((one) => [idOf(one), notes.get(one).listeners.sort()])
        .filter(([, types]) => types.length),
    ),
    closedRoots: noted("closed").map(idOf),
    paints: [...paints.keys()],
    rendering: Object.fromEntries(rendering),
  };
}
