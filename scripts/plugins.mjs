// The esbuild plugins of the build.
import fs from "node:fs";
import path from "node:path";
import { build } from "esbuild";

/** Answers imports that end in `suffix` with what `load` makes of the path before it. */
function onSuffix(suffix, load) {
  return {
    name: suffix,
    setup(host) {
      host.onResolve({ filter: new RegExp(`\\?${suffix}$`) }, ({ path: given, resolveDir }) => ({
        path: path.resolve(resolveDir, given.replace(/\?\w+$/, "")),
        namespace: suffix,
      }));
      host.onLoad({ filter: /./, namespace: suffix }, ({ path: file }) => load(file));
    },
  };
}

const readText = (file) => fs.readFileSync(file, "utf8").replaceAll("\r\n", "\n");

/** The three kinds of import in src/modules.d.ts. `inputs` is told what went into each browser bundle. */
export function textImports(root, inputs) {
  return [
    onSuffix("raw", (file) => ({ contents: readText(file), loader: "text" })),
    onSuffix("folder", (dir) => {
      const names = fs.readdirSync(dir).sort();
      const texts = Object.fromEntries(names.map((name) => [name, readText(path.join(dir, name))]));
      return { contents: `export default ${JSON.stringify(texts)}` };
    }),
    onSuffix("bundle", async (entry) => {
      const options = { absWorkingDir: root, bundle: true, minify: true, legalComments: "none", metafile: true };
      const { outputFiles, metafile } = await build({ ...options, entryPoints: [entry], write: false });
      inputs.push(...Object.keys(metafile.inputs));
      return { contents: outputFiles[0].text, loader: "text" };
    }),
  ];
}

/** For each default import of a built-in module esbuild copies all its properties, which costs a hook milliseconds. */
export const plainBuiltins = {
  name: "plain-builtins",
  setup(host) {
    host.onResolve({ filter: /^node:(fs|path)$/ }, ({ path: name, kind, importer }) =>
      kind === "import-statement" && !importer.includes("node_modules") ? { path: name, namespace: "builtin" } : null,
    );
    host.onLoad({ filter: /./, namespace: "builtin" }, ({ path: name }) => ({
      contents: `export default require("${name}")`,
    }));
  },
};

/** Leaves modules out. Their functions are taken from `bundle`, which is loaded when one of them is first called. */
export function loadedLater(root, modules, bundle) {
  const byFile = new Map(
    Object.entries(modules).map(([file, names]) => [fs.realpathSync(path.join(root, file)), names]),
  );
  const stubOf = (name) => `export const ${name} = (...args) => require("${bundle}").${name}(...args);`;
  return {
    name: "loaded-later",
    setup(host) {
      host.onResolve({ filter: /\.cjs$/ }, ({ path: name }) =>
        name === bundle ? { path: name, external: true } : null,
      );
      host.onLoad({ filter: /\.[jt]s$/ }, ({ path: file }) => {
        const names = byFile.get(file);
        return names ? { contents: names.map(stubOf).join("\n") } : null;
      });
    },
  };
}
