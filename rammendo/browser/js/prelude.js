// Faster stand-ins for three built-ins that axe picks up while it loads. They live in our own world, so the page
// never sees them, and they give the same answers. benchmarks/speed.py compares the findings with stock axe's.

const SHORT_LIST = 32;

/** Call before axe's script. Returns the function to call after it. */
export function beforeAxe() {
  const native = { WeakMap, WeakSet, indexOf: Array.prototype.indexOf };
  Object.assign(globalThis, { WeakMap: PrivateField, WeakSet: PrivateField });
  Array.prototype.indexOf = indexedSearch(native.indexOf, new native.WeakMap());
  return () => {
    Object.assign(globalThis, { WeakMap: native.WeakMap, WeakSet: native.WeakSet });
    Array.prototype.indexOf = native.indexOf;
  };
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

/** axe's memoiser looks each argument up in a list that only grows, which is quadratic in a page's elements. */
function indexedSearch(indexOf, indexes) {
  return function (wanted, from) {
    if (this.length < SHORT_LIST || from !== undefined) return indexOf.call(this, wanted, from);
    let index = indexes.get(this);
    if (!index || index.last !== this[index.length - 1]) indexes.set(this, (index = { places: new Map(), length: 0 }));
    for (; index.length < this.length; index.length++) {
      index.last = this[index.length];
      if (!index.places.has(index.last)) index.places.set(index.last, index.length);
    }
    return index.places.get(wanted) ?? -1;
  };
}
