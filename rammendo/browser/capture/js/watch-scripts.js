// Runs in the page's own world, as part of watch.js. It notes what the page's scripts make that the DOM does not
// show. A frozen page runs no script, so all of this must be written down.

const LARGEST_FONT = 2_000_000;

/** What the page's scripts can read from the browser as it starts. */
function storedNow() {
  try {
    const [local, session] = [localStorage, sessionStorage].map((storage) => Object.entries(storage).sort());
    return { cookies: document.cookie, local, session };
  } catch {
    return {}; // a sandboxed document has no storage
  }
}

/** `after(owner, name, observe)` watches a method. Returns the function that tells all to `tell(node, notes)`. */
export function watchScripts(after) {
  const { Map, Set, Proxy, Reflect, Uint8Array } = window;
  const notes = new Map();
  const noteOn = (node) => notes.get(node) ?? notes.set(node, {}).get(node);
  const [sources, fonts, internals] = [new Set(), new Map(), new Map()];
  const stored = window === top ? storedNow() : {};

  after(Element.prototype, "attachShadow", (host, _, root) => root.mode === "closed" && (noteOn(host).closed = true));
  after(HTMLElement.prototype, "attachInternals", (host, _, made) => internals.set(host, made));

  // The browser writes a rule with a var() shorthand without its value, so the text that a script gave is kept.
  const keepSource = (text) => typeof text === "string" && text.includes("var(") && sources.add(text);
  for (const name of ["insertRule", "deleteRule", "addRule", "removeRule", "replace", "replaceSync"]) {
    after(CSSStyleSheet.prototype, name, (sheet, [text]) => {
      if (sheet.ownerNode) noteOn(sheet.ownerNode).edited = true;
      keepSource(text);
    });
  }
  after(URL, "createObjectURL", (_, [blob]) => blob.type === "text/css" && blob.text().then(keepSource));
  const disabled = Object.getOwnPropertyDescriptor(HTMLLinkElement.prototype, "disabled");
  after(disabled, "set", (link, [value]) => (noteOn(link).switchedOn = !value));
  Object.defineProperty(HTMLLinkElement.prototype, "disabled", disabled);

  window.FontFace = new Proxy(FontFace, {
    construct(original, args, target) {
      const face = Reflect.construct(original, args, target);
      fonts.set(face, args);
      return face;
    },
  });

  function fontOf([family, source, descriptors = {}]) {
    if (typeof source === "string") return { family, source, descriptors };
    const bytes = ArrayBuffer.isView(source)
      ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
      : new Uint8Array(source);
    let text = "";
    for (let at = 0; at < bytes.length && bytes.length <= LARGEST_FONT; at += 8192)
      text += String.fromCharCode(...bytes.subarray(at, at + 8192));
    return { family, source: `url(data:font/woff2;base64,${btoa(text)})`, descriptors };
  }

  function internalsOf(made) {
    const aria = Object.keys(ElementInternals.prototype).filter(
      (name) => /^(role|aria)/.test(name) && typeof made[name] === "string",
    );
    return { states: [...made.states], aria: Object.fromEntries(aria.map((name) => [name, made[name]])) };
  }

  return (tell) => {
    for (const [host, made] of internals) noteOn(host).attached = internalsOf(made);
    for (const [node, noted] of notes) tell(node, noted);
    const added = [...fonts].filter(([face]) => document.fonts.has(face)).map(([, args]) => fontOf(args));
    tell(document, { stored, sources: [...sources], fonts: added });
  };
}
