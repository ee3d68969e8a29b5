// Runs in the page's own world, before the page's scripts. It notes what cannot be seen from outside: timers that have
// yet to fire, content that waits to be scrolled to, and what watch-scripts.js finds. It answers through DOM events,
// so it adds no global. It also seeds Math.random, so that a replay can draw the same numbers. `crypto` is left alone.
import { SEED, seededRandom } from "../../js/random.js";
import { watchObservers } from "../../js/tour.js";
import { watchScripts } from "./watch-scripts.js";

// A timer further off than this is a session time-out or a carousel, not the page's first drawing.
const HORIZON_MS = 3000;
// The same callback, set this many times over, is polling.
const POLLING_AFTER = 3;

export function watch() {
  const { Map, Set, Proxy, CustomEvent, String, Number } = window;
  const apply = Reflect.apply;
  const dispatch = EventTarget.prototype.dispatchEvent;
  const pending = new Set();
  const timesSet = new Map();
  const { stringify } = JSON;

  const after = (owner, name, observe) => {
    owner[name] = new Proxy(owner[name], {
      apply(original, self, args) {
        const result = apply(original, self, args);
        observe(self, args, result);
        return result;
      },
    });
  };

  const nativeTimeout = window.setTimeout.bind(window);
  const track = (_, args, id) => {
    const delay = Number(args[1]) || 0;
    if (delay > HORIZON_MS) return;
    const shape = `${delay} ${String(args[0]).slice(0, 200)}`;
    timesSet.set(shape, (timesSet.get(shape) ?? 0) + 1);
    if (timesSet.get(shape) > POLLING_AFTER) return;
    pending.add(id);
    nativeTimeout(() => pending.delete(id), delay); // timers of equal delay fire in order, so this follows the page's
  };
  for (const name of ["setTimeout", "setInterval"]) after(window, name, track);
  for (const name of ["clearTimeout", "clearInterval"]) after(window, name, (_, args) => pending.delete(args[0]));

  const reveal = watchScripts(after);

  watchObservers();
  Math.random = seededRandom(SEED);

  addEventListener("rammendo:timers", (event) => pending.size && event.preventDefault());
  const tell = (node, notes) =>
    apply(dispatch, node, [new CustomEvent("rammendo:note", { composed: true, detail: stringify(notes) })]);
  addEventListener("rammendo:reveal", () => reveal(tell));
}
