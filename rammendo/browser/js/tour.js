// Scrolls once to the end of a page and back, for pages that draw things as they come into view.

const MOST_STOPS = 60;

/** Whether the page is longer than its window, and a script has asked to hear what comes into view. */
export function needsTour() {
  const isLong = window === top && document.documentElement.scrollHeight > innerHeight;
  return isLong && !dispatchEvent(new CustomEvent("rammendo:observers", { cancelable: true }));
}

export async function scrollThrough() {
  // The height is fixed now, so that a list without an end grows once and no more.
  const [start, end] = [scrollY, document.documentElement.scrollHeight];
  const stride = Math.max(innerHeight * 0.9, end / MOST_STOPS);
  const stops = Array.from({ length: Math.ceil(end / stride) }, (_, index) => (index + 1) * stride);
  for (const top of [...stops, start]) {
    scrollTo({ top, behavior: "instant" });
    // Observers are told after the frame that follows.
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  }
}

/** Runs in the page's own world, before its scripts. It answers `needsTour`. */
export function watchObservers() {
  const { observe } = IntersectionObserver.prototype;
  let observes = false;
  IntersectionObserver.prototype.observe = new Proxy(observe, {
    apply(original, self, args) {
      observes = true;
      return Reflect.apply(original, self, args);
    },
  });
  addEventListener("rammendo:observers", (event) => observes && event.preventDefault());
}
