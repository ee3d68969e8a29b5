// A clock that moves only when it is told to. It runs in the page's own world, before the page's scripts.
// It is told through DOM events, so it adds no global.

// Animations take their progress from the clock, so few frames bring them to the same end as many.
const FRAME_MS = 100;
// Each reading takes a moment, or a loop that waits for the clock would never end.
const READING_MS = 0.01;
// The same callback, set this many times over, is polling.
const POLLING_AFTER = 3;

/** `start` is in milliseconds since 1970. */
export function installClock(start) {
  let elapsed = 0;
  const read = () => (elapsed += READING_MS);
  const now = () => Math.floor(start + read());

  const NativeDate = Date;
  NativeDate.now = now;
  window.Date = new Proxy(NativeDate, {
    apply: () => new NativeDate(now()).toString(),
    construct: (original, args, target) => Reflect.construct(original, args.length ? args : [now()], target),
  });
  NativeDate.prototype.constructor = window.Date;
  performance.now = read;
  Object.defineProperty(Event.prototype, "timeStamp", { get: read, configurable: true });

  const timers = new Map();
  const timesSet = new Map();
  let lastId = 0;
  function schedule(callback, delay, { args = () => [], repeats = false } = {}) {
    const shape = `${delay} ${String(callback).slice(0, 200)}`;
    timesSet.set(shape, (timesSet.get(shape) ?? 0) + 1);
    const isPolling = timesSet.get(shape) > POLLING_AFTER;
    // As in a browser, a chain of timers without a delay still takes time.
    const wait = Math.max(Number(delay) || 0, isPolling ? 4 : 0);
    timers.set(++lastId, { callback, args, repeats, wait, due: elapsed + wait, isPolling });
    return lastId;
  }
  const cancel = (id) => void timers.delete(Number(id));
  const idle = () => [{ didTimeout: false, timeRemaining: () => 50 }];
  Object.assign(window, {
    setTimeout: (callback, delay, ...args) => schedule(callback, delay, { args: () => args }),
    setInterval: (callback, delay, ...args) => schedule(callback, delay, { args: () => args, repeats: true }),
    requestAnimationFrame: (callback) => schedule(callback, FRAME_MS, { args: () => [read()] }),
    requestIdleCallback: (callback) => schedule(callback, FRAME_MS, { args: idle }),
    clearTimeout: cancel,
    clearInterval: cancel,
    cancelAnimationFrame: cancel,
    cancelIdleCallback: cancel,
  });

  let period;
  // Timers from before a period never fire in it. So a carousel stands still, and only what an action sets off runs.
  addEventListener("rammendo:begin", (event) => {
    const { least, longestWait, most, keepsTimers } = JSON.parse(event.detail);
    if (!keepsTimers) timers.clear();
    timesSet.clear();
    period = { longestWait, end: elapsed + least, latest: elapsed + most };
  });

  function nextTimer() {
    const all = [...timers];
    const awaited = all.filter(([, one]) => !one.isPolling && one.wait <= period.longestWait);
    const end = Math.min(Math.max(period.end, ...awaited.map(([, one]) => one.due)), period.latest);
    return all.filter(([, one]) => one.due <= end).sort(([, one], [, other]) => one.due - other.due)[0];
  }

  // Fires the period's next timer, and cancels the event to say that there was one.
  addEventListener("rammendo:tick", (event) => {
    const [id, timer] = (period && nextTimer()) ?? [];
    if (!timer) return;
    event.preventDefault();
    elapsed = Math.max(elapsed, timer.due);
    if (timer.repeats) Object.assign(timer, { due: elapsed + Math.max(timer.wait, 4), isPolling: true });
    else timers.delete(id);
    if (typeof timer.callback === "function") timer.callback.apply(window, timer.args());
    else window.eval(timer.callback); // eslint-disable-line no-eval -- the page passed its timer a string
  });
}
