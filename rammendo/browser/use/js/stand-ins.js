// Runs in a replayed page's own world, before its scripts. It stands in for time, chance and the outside world.
import { SEED, seededRandom } from "../../js/random.js";
import { watchObservers } from "../../js/tour.js";
import { installClock } from "./clock.js";

const LOOKUP = /^(querySelector|getElementById|getElementsBy|closest)/;

const tell = (node, type, detail) => node.dispatchEvent(new CustomEvent(type, { detail, composed: true }));

/** With a `seedOffset` of 0, the page draws the random numbers that it drew in the scan. */
export function install({ time, seedOffset, stored }) {
  installClock(time);
  installChance(SEED + Math.imul(seedOffset, 0x51ed270b));
  watchObservers();
  watchLookups();
  if (window === top) restoreStorage(stored);

  // The clock waits while a request is under way.
  const announcing = (original) =>
    new Proxy(original, { apply: (...call) => (tell(window, "rammendo:asked"), Reflect.apply(...call)) });
  window.fetch = announcing(fetch);
  XMLHttpRequest.prototype.send = announcing(XMLHttpRequest.prototype.send);

  window.open = (url = "") => (tell(window, "rammendo:opened", String(url)), null);
  HTMLFormElement.prototype.submit = function submit() {
    tell(this, "rammendo:submitted");
  };
  // These stay connecting for good. One that failed would start a development server's client reloading.
  for (const name of ["WebSocket", "EventSource"]) {
    const idle = { readyState: 0, send() {}, close() {} };
    window[name] = new Proxy(window[name], {
      construct: (_, [url]) => Object.assign(new EventTarget(), idle, { url }),
    });
  }
}

/** Tells, when it is asked, which elements scripts have looked up so far. Then it stops watching. */
function watchLookups() {
  let sought = new Set();
  const note = (found) => {
    for (const one of found instanceof Element ? [found] : (found ?? [])) sought.add(one);
  };
  for (const owner of [Document.prototype, Element.prototype, DocumentFragment.prototype]) {
    for (const name of Object.getOwnPropertyNames(owner).filter((one) => LOOKUP.test(one))) {
      owner[name] = new Proxy(owner[name], {
        apply(...call) {
          const found = Reflect.apply(...call);
          if (sought) note(found);
          return found;
        },
      });
    }
  }
  addEventListener("rammendo:lookups", () => {
    for (const element of sought ?? []) if (element.isConnected) tell(element, "rammendo:sought");
    sought = null;
  });
}

function installChance(seed) {
  Math.random = seededRandom(seed);
  const random = seededRandom(~seed);
  crypto.getRandomValues = (array) => {
    const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    bytes.forEach((_, index) => (bytes[index] = random() * 256));
    return array;
  };
  const digit = () => Math.floor(random() * 16).toString(16);
  if (crypto.randomUUID) crypto.randomUUID = () => "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace(/x/g, digit);
}

function restoreStorage({ cookies, local, session }) {
  if (!location.protocol.startsWith("http")) return;
  for (const [storage, entries] of [
    [localStorage, local],
    [sessionStorage, session],
  ]) {
    storage.clear();
    for (const [name, value] of entries) storage.setItem(name, value);
  }
  for (const cookie of cookies.split("; ").filter(Boolean)) document.cookie = `${cookie}; path=/`;
}
