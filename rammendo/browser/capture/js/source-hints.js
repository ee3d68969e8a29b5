// Development builds of React, Vue and Svelte note on each element where it was written. Those notes are private
// properties in the page's own world, so they are carried over by DOM events, and are only ever hints.

const ASK = "rammendo:sources";
const ANSWER = "rammendo:source";
const DEEPEST = 12;
const FRAME = /([^\s(]+(?:\([^\s()]*\)[^\s(]*)*):(\d+):(\d+)\)?$/;

/** Runs in the page's own world, before the page's scripts. */
export function serveSourceHints() {
  const { CustomEvent } = window;
  const { stringify } = JSON;
  addEventListener(ASK, () => {
    const roots = [document];
    for (const root of roots) {
      for (const element of root.querySelectorAll("*")) {
        if (element.shadowRoot) roots.push(element.shadowRoot);
        try {
          const places = ownPlaces(element);
          if (places.length)
            element.dispatchEvent(new CustomEvent(ANSWER, { composed: true, detail: stringify(places) }));
        } catch {
          // Another version keeps these properties in another shape. The element then has no hint.
        }
      }
    }
  });
}

/** Runs in our world. By node number: the element's place and those of the components around it, as JSON. */
export function collectSourceHints(ids) {
  const hints = {};
  const stop = new AbortController();
  const take = (event) => {
    const node = ids.get(event.composedPath()[0]);
    if (node >= 0 && typeof event.detail === "string") hints[node] = event.detail;
  };
  addEventListener(ANSWER, take, { capture: true, signal: stop.signal });
  dispatchEvent(new CustomEvent(ASK));
  stop.abort();
  return hints;
}

/** Innermost first, without those that are plainly a package's. */
function ownPlaces(element) {
  const fiber = Object.keys(element).find((key) => key.startsWith("__reactFiber$"));
  const chain = fiber ? react(element[fiber]) : element.__svelte_meta ? svelte(element.__svelte_meta) : vue(element);
  const places = [];
  let depth = 0;
  for (const place of chain) {
    if (place && !(place.script ?? place.file).includes("node_modules")) {
      places.push({ ...place, ofComponent: depth > 0 });
      // A script may be a bundle, and then only its source map tells the site's code from a package's.
      if (!place.script) break;
    }
    if (++depth > DEEPEST) break;
  }
  return places;
}

function* react(fiber) {
  for (let at = fiber; at; at = at._debugOwner) {
    const source = at._debugSource; // until React 18
    // The first frame is React's own function, and the second is the JSX that called it.
    const frame = FRAME.exec(at._debugStack?.stack?.split("\n")[2] ?? "");
    if (source)
      yield { framework: "react", file: source.fileName, line: source.lineNumber, column: source.columnNumber };
    else yield frame && { framework: "react", script: frame[1], line: Number(frame[2]), column: Number(frame[3]) };
  }
}

function* svelte({ loc, parent }) {
  // Svelte 4 counts lines from 0, and is known by its offset.
  yield { framework: "svelte", file: loc.file, line: loc.line + ("char" in loc ? 1 : 0), column: loc.column + 1 };
  for (let at = parent; at; at = at.parent) {
    if (at.type === "component") yield { framework: "svelte", file: at.file, line: at.line, column: at.column + 1 };
  }
}

/** Vue knows the file of the template that made a node, but no line. */
function* vue(element) {
  for (let at = element.__vnode; at?.ctx; at = at.ctx.vnode) {
    const file = at.ctx.type.__file;
    const tag = typeof at.type === "string" ? at.type : (at.type.name ?? at.type.__name ?? stem(at.type.__file));
    yield file?.includes("/") && { framework: "vue", file, tag };
  }
}

const stem = (file) => /([^/]+)\.vue$/.exec(file ?? "")?.[1];
