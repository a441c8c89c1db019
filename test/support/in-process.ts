// Runs the built CLI in the test's own process, which spares the start of Node and the parsing of the bundle.
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { Readable } from "node:stream";
import vm from "node:vm";

let bundle;

/** The bundle is compiled once and evaluated for each command, so no module's cache outlives a command. */
function loadEngine(file) {
  const parameters = ["module", "exports", "require", "__dirname"];
  bundle ??= vm.compileFunction(fs.readFileSync(file, "utf8"), parameters, { filename: file });
  const module = { exports: {} };
  bundle(module, module.exports, createRequire(file), path.dirname(file));
  return module.exports;
}

/** `input` is a text, or an iterable of buffers. */
export async function runInProcess(file, args, { cwd, env, input = "" }) {
  const output = { stdout: "", stderr: "" };
  const streamOf = (name) => ({ write: (text) => (output[name] += text) });
  const code = await loadEngine(file).run({
    args,
    cwd: fs.realpathSync(cwd),
    env: Object.fromEntries(Object.entries(env).filter(([, value]) => value !== undefined)),
    stdin: () => Readable.from(typeof input === "string" ? Buffer.from(input) : input),
    stdout: streamOf("stdout"),
    stderr: streamOf("stderr"),
  });
  return { code, signal: null, ...output };
}
