// Builds one of the sites in tests/sources with its own toolchain, and prints its files as JSON.
// Usage: node build-site.mjs KIND FOLDER DATA_JSON [dev]

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const [kind, folder, json, mode] = process.argv.slice(2);
const dev = mode === "dev";
const data = JSON.parse(json);
const read = (name) => readFileSync(join(folder, name), "utf8");
const pages = (render) => Object.fromEntries(["index", "contact"].map((name) => [`${name}.html`, render(name)]));

const loader = (filter, compile) => ({
  name: kind,
  setup: (build) => build.onLoad({ filter }, ({ path }) => ({ contents: compile(readFileSync(path, "utf8"), path) })),
});

async function bundle(entry, ...plugins) {
  const { build } = await import("esbuild");
  const { outputFiles } = await build({
    entryPoints: [join(folder, entry)],
    bundle: true,
    write: false,
    jsx: "automatic",
    jsxDev: dev,
    sourcemap: dev && "inline",
    nodePaths: [fileURLToPath(new URL("node_modules", import.meta.url))],
    define: { DATA: json, "process.env.NODE_ENV": dev ? '"development"' : '"production"' },
    conditions: dev ? ["development"] : undefined,
    plugins,
  });
  return { ...pages(() => read("index.html")), "app.js": outputFiles[0].text };
}

const builders = {
  react: () => bundle("main.jsx"),
  async vue() {
    const { compileScript, parse } = await import("vue/compiler-sfc");
    const script = (text, id) =>
      compileScript(parse(text).descriptor, { id, inlineTemplate: true, genDefaultAs: "it" });
    // Vue's plugins for bundlers name the file in this way.
    const named = (id) => (dev ? `it.__file = ${JSON.stringify(id)};` : "");
    const compile = (text, id) => `${script(text, id).content}\n${named(id)}\nexport default it;`;
    return bundle("main.js", loader(/\.vue$/, compile));
  },
  async svelte() {
    const { compile } = await import("svelte/compiler");
    const compileFile = (text, filename) => compile(text, { filename, dev, css: "injected" }).js.code;
    return bundle("main.js", loader(/\.svelte$/, compileFile));
  },
  async liquid() {
    const { Liquid } = await import("liquidjs");
    return pages((name) => new Liquid({ root: folder, extname: ".liquid" }).renderFileSync(name, data));
  },
  async handlebars() {
    const { default: Handlebars } = await import("handlebars");
    Handlebars.registerPartial("header", read("header.hbs"));
    const render = (name, more) => Handlebars.compile(read(`${name}.hbs`))({ ...data, ...more });
    return pages((name) => render("layout", { body: render(name) }));
  },
};

console.log(JSON.stringify(await builders[kind]()));
