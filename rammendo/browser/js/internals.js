// Custom elements can set their role and ARIA states through ElementInternals, which only the page's own world can
// reach. Newer versions of axe read them, so they are carried over by DOM events into the map where axe looks.

const ASK = "rammendo:internals";
const VALUES = "rammendo:internals-values";
const REFERENCE = "rammendo:internals-reference";

/** Runs in the page's own world, before the page's scripts. */
export function serveInternals() {
  const { CustomEvent, ElementInternals, Node, Proxy, WeakRef } = window;
  const attached = [];
  HTMLElement.prototype.attachInternals = new Proxy(HTMLElement.prototype.attachInternals, {
    apply(original, element, args) {
      const internals = Reflect.apply(original, element, args);
      attached.push([new WeakRef(element), internals]);
      return internals;
    },
  });
  // Stock axe finds only the internals that an element keeps in one of these places. We must see no more than it does.
  const isExposed = (element, internals) =>
    window._elementInternals?.get(element) === internals ||
    ["_internals", "internals", "internals_", ...Object.getOwnPropertySymbols(element)]
      .filter((key) => typeof key === "string" || ["internals", "privateInternals"].includes(key.description))
      .some((key) => !Object.getOwnPropertyDescriptor(element, key)?.get && element[key] === internals);
  const tell = (node, type, detail) => node.dispatchEvent(new CustomEvent(type, { composed: true, detail }));

  addEventListener(ASK, () => {
    for (const [held, internals] of attached) {
      const element = held.deref();
      if (!element?.isConnected || !isExposed(element, internals)) continue;
      const names = Object.keys(ElementInternals.prototype).filter((name) => /^(role$|aria[A-Z])/.test(name));
      if (element.constructor.formAssociated) names.push("labels", "form");
      const set = names.map((name) => [name, internals[name]]).filter(([, value]) => value !== null);
      const plain = set.map(([name, value]) => [name, typeof value === "string" ? value : []]);
      tell(element, VALUES, JSON.stringify(Object.fromEntries(plain)));
      for (const [name, value] of set.filter(([, value]) => typeof value !== "string"))
        for (const node of value instanceof Node ? [value] : value) tell(node, REFERENCE, name);
    }
  });
}

/** Runs in our world, before axe does. */
export function collectInternals() {
  const stop = new AbortController();
  const listen = (type, take) =>
    addEventListener(type, (event) => take(event.composedPath()[0], event.detail), {
      capture: true,
      signal: stop.signal,
    });
  let latest;
  listen(VALUES, (element, values) => giveInternals(element, (latest = JSON.parse(values))));
  listen(REFERENCE, (node, name) => (latest[name] = name.endsWith("s") ? [...latest[name], node] : node));
  dispatchEvent(new CustomEvent(ASK));
  stop.abort();
}

export function giveInternals(element, values) {
  (globalThis._elementInternals ??= new WeakMap()).set(element, values);
}

/** An element's role and states, without its references to other elements. Undefined if it has no internals. */
export function plainInternals(element) {
  const values = globalThis._elementInternals?.get(element);
  return values && Object.fromEntries(Object.entries(values).filter(([, value]) => typeof value === "string"));
}
