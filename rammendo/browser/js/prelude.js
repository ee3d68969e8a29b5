// Faster stand-ins for what axe picks up while it loads. They live in our own world, so the page never sees them,
// and they give the same answers. benchmarks/speed.py compares the findings with stock axe's.

/** Call before axe's script. Returns the function to call after it. */
export function beforeAxe() {
  const native = { WeakMap, WeakSet };
  Object.assign(globalThis, { WeakMap: PrivateField, WeakSet: PrivateField, memoizeForAxe: memoize });
  return () => void Object.assign(globalThis, native);
}

/** axe's compiler turns each private field of its colours into a WeakMap, which keeps the garbage collector busy. */
class PrivateField {
  key = Symbol();
  has(owner) {
    return Object(owner) === owner && this.key in owner;
  }
  get(owner) {
    return owner[this.key];
  }
  set(owner, value) {
    owner[this.key] = value;
    return this;
  }
  add(owner) {
    return this.set(owner, true);
  }
}

/** axe's own memoiser looks each argument up in a list that only grows, which is quadratic in a page's elements. */
function memoize(compute) {
  // Like axe's, it goes by the declared parameters alone.
  const depth = compute.length;
  const root = new Map();
  function memoized() {
    let level = root;
    for (let index = 0; index < depth - 1; index++) {
      level = level.get(arguments[index]) ?? level.set(arguments[index], new Map()).get(arguments[index]);
    }
    const last = depth ? arguments[depth - 1] : undefined;
    let result = level.get(last);
    if (result === undefined && !level.has(last)) level.set(last, (result = compute.apply(this, arguments)));
    return result;
  }
  return Object.assign(memoized, { clear: () => root.clear(), tuned: true });
}
