// Random numbers that are the same at every load, so that a replay draws what the scan drew.

/** A linear congruential generator, with the constants of Numerical Recipes. */
export function seededRandom(seed) {
  let state = seed;
  return function random() {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

// The scan's seed.
export const SEED = 0x9e3779b9;
