// What a trial needs to know of the live page, besides its tree.
import { fingerprintOf } from "../../js/fingerprint.js";

/** By node, what watch.js noted in the page's own world. */
export function askWatcher() {
  const notes = new Map([[document, { stored: {}, sources: [], fonts: [] }]]);
  const stop = new AbortController();
  const take = (event) => notes.set(event.composedPath()[0], JSON.parse(event.detail));
  addEventListener("rammendo:note", take, { capture: true, signal: stop.signal });
  dispatchEvent(new CustomEvent("rammendo:reveal"));
  stop.abort();
  return notes;
}

export function evidenceOf(elements, notes, idOf) {
  const paints = new Map();
  const rendering = elements.map((one) => {
    const [paint, ...size] = fingerprintOf(one);
    return [idOf(one), [paints.get(paint) ?? paints.set(paint, paints.size).get(paint), ...size]];
  });
  return {
    closedRoots: elements.filter((one) => notes.get(one)?.closed).map(idOf),
    paints: [...paints.keys()],
    rendering: Object.fromEntries(rendering),
  };
}
