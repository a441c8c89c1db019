// Bundles the engine into dist/ (or the folder given), with the licence notices of the libraries in it.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const outdir = path.resolve(process.argv[2] ?? path.join(root, "dist"));

const inputs = [];

/** Gives an import that ends in `?bundle` the text of that module, bundled for a browser. */
const browserBundles = {
  name: "browser-bundles",
  setup(host) {
    host.onLoad({ filter: /browser[\\/]main\.ts$/ }, async ({ path: entry }) => {
      const options = { absWorkingDir: root, bundle: true, minify: true, legalComments: "none", metafile: true };
      const { outputFiles, metafile } = await build({ ...options, entryPoints: [entry], write: false });
      inputs.push(...Object.keys(metafile.inputs));
      return { contents: outputFiles[0].text, loader: "text" };
    });
  },
};

const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: { cwm: "src/cli/main.ts", hook: "src/hooks/main.ts" },
  outdir,
  outExtension: { ".js": ".cjs" },
  bundle: true,
  platform: "node",
  target: "node20",
  format: "cjs",
  mainFields: ["module", "main"],
  loader: { ".md": "text", ".sh": "text", ".html": "text", ".css": "text" },
  plugins: [browserBundles],
  banner: { js: "#!/usr/bin/env node" },
  minify: true,
  legalComments: "none",
  metafile: true,
  logLevel: "warning",
});

const packageDirs = [...inputs, ...Object.keys(metafile.inputs)].flatMap(
  (file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? [],
);
const notices = [...new Set(packageDirs)].sort().map((relative) => {
  const dir = path.join(root, relative);
  const { name, version, license } = JSON.parse(fs.readFileSync(path.join(dir, "package.json"), "utf8"));
  const files = fs.readdirSync(dir).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  return [
    `${name} ${version} (${license})`,
    ...files.map((file) => fs.readFileSync(path.join(dir, file), "utf8").trim()),
  ].join("\n\n");
});
const own = `claude-wiki-memory\n\n${fs.readFileSync(path.join(root, "LICENSE"), "utf8").trim()}`;
fs.writeFileSync(
  path.join(outdir, "THIRD-PARTY-NOTICES.txt"),
  `${[own, ...notices].join(`\n\n${"-".repeat(80)}\n\n`)}\n`,
);
