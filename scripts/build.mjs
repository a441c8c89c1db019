// Bundles the engine into dist/ (or the folder given), with the plugin's files and the libraries' licence notices.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { loadedLater, plainBuiltins, textImports } from "./plugins.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const outdir = path.resolve(process.argv[2] ?? path.join(root, "dist"));

/** Names this build. A cache that another build wrote is not used. */
function hashOfSource() {
  const sum = createHash("sha256").update(fs.readFileSync(path.join(root, "package.json")));
  const names = fs.readdirSync(path.join(root, "src"), { recursive: true }).filter((name) => name.endsWith(".ts"));
  for (const name of names.sort()) sum.update(fs.readFileSync(path.join(root, "src", name)));
  return sum.digest("hex").slice(0, 16);
}

const inputs = [];
const options = {
  absWorkingDir: root,
  bundle: true,
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  logLevel: "warning",
};

/** What hooks seldom need, by module. It goes into parser.cjs, with the libraries that it uses. */
const HEAVY = {
  "src/recall/lookup/build.ts": ["buildLookup"],
  "src/team/build-view.ts": ["buildView"],
  "src/team/catch-up.ts": ["catchUp", "catchUpAndConfirm"],
  "node_modules/@exodus/bytes/encoding-lite.js": ["legacyHookDecode"],
};
const SHELL = { "node_modules/unbash/dist/parser.js": ["parse", "forEachChild"] };
const define = { "process.env.CWM_BUILD": JSON.stringify(hashOfSource()) };

async function bundle(entry, plugins = []) {
  const { metafile, outputFiles } = await build({
    ...options,
    format: "cjs",
    define,
    plugins: [...plugins, ...textImports(root, inputs), plainBuiltins],
    minify: true,
    legalComments: "none",
    metafile: true,
    write: false,
    ...entry,
  });
  const bundled = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
  inputs.push(...bundled);
  return { code: outputFiles[0].text, bundled };
}

function bundleOf(modules) {
  const exports = Object.entries(modules).map(([source, names]) => `export { ${names} } from "./${source}";`);
  return bundle({ stdin: { contents: exports.join("\n"), resolveDir: root } });
}

const leftOut = [loadedLater(root, HEAVY, "./parser.cjs"), loadedLater(root, SHELL, "./shell-code.cjs")];
const [cwm, hook, hooks, parser, shell] = await Promise.all([
  bundle({ entryPoints: ["src/cli.ts"] }),
  bundle({ entryPoints: ["src/hooks/code-cache.ts"] }),
  // A hook loads all of its bundle at each start, so what it seldom needs must not be in there.
  bundle({ entryPoints: ["src/hooks/main.ts"] }, leftOut),
  bundleOf(HEAVY),
  bundleOf(SHELL),
]);
fs.mkdirSync(outdir, { recursive: true });
for (const [name, { code }] of Object.entries({ cwm, hook, parser })) {
  fs.writeFileSync(path.join(outdir, `${name}.cjs`), `#!/usr/bin/env node\n${code}`);
}
// For code-cache.ts to run.
for (const [name, { code }] of Object.entries({ hook: hooks, shell })) {
  const wrapped = `(function (require, __dirname, module) {${code}})`;
  const hash = createHash("sha256").update(wrapped).digest("hex");
  fs.writeFileSync(path.join(outdir, `${name}-code.cjs`), `// ${hash}\n${wrapped}`);
}

const stray = hooks.bundled.find((file) => /node_modules\/(?:markdown-it|yaml|zod)\//.test(file));
if (stray) throw new Error(`${stray} would slow every hook. Add the module that reaches it to HEAVY in this script.`);

const { outputFiles } = await build({
  ...options,
  entryPoints: ["src/commands/setup/plugin.ts"],
  format: "esm",
  plugins: textImports(root, []),
  write: false,
});
const { pluginFiles } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
fs.mkdirSync(path.join(outdir, "commands"), { recursive: true });
for (const [name, text] of pluginFiles()) fs.writeFileSync(path.join(outdir, name), text);

const packageDirs = inputs.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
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
