// The entry of hook.cjs. Compiling the hooks would take a third of a Node start each time, so their code is read as a
// text, and V8's result is kept beside this file. It is never kept where a repository could choose the folder.

import fs from "node:fs";
import vm from "node:vm";

/** `head` opens its cache, as V8 itself compares only its own version and the code's length. */
type Bundle = { filename: string; code: string; cache: string; head: Buffer };

/** The build writes each as a function, below a line with its hash. */
function readBundle(name: string): Bundle {
  const filename = `${__dirname}/${name}-code.cjs`;
  const code = fs.readFileSync(filename, "utf8");
  const head = `${code.slice(0, code.indexOf("\n"))} ${process.version} ${process.platform} ${process.arch}\n`;
  return { filename, code, cache: `${__dirname}/${name}.cache`, head: Buffer.from(head) };
}

function load({ code, cache, head }: Bundle): vm.Script | undefined {
  const saved = fs.existsSync(cache) ? fs.readFileSync(cache) : undefined;
  if (!saved?.subarray(0, head.length).equals(head)) return undefined;
  const script = new vm.Script(code, { cachedData: saved.subarray(head.length) });
  return script.cachedDataRejected ? undefined : script;
}

/** Compiles every function now, so that one cache serves all hooks. Several may do this at once. */
function save({ filename, code, cache, head }: Bundle): vm.Script {
  const temporary = `${cache}.${process.pid}`;
  fs.accessSync(__dirname, fs.constants.W_OK);
  const v8 = require("node:v8") as typeof import("node:v8");
  v8.setFlagsFromString("--no-lazy");
  const script = new vm.Script(code, { filename });
  v8.setFlagsFromString("--lazy");
  try {
    fs.writeFileSync(temporary, Buffer.concat([head, script.createCachedData()]), { flush: true });
    fs.renameSync(temporary, cache);
  } finally {
    fs.rmSync(temporary, { force: true });
  }
  return script;
}

function compile(bundle: Bundle): vm.Script {
  try {
    return load(bundle) ?? save(bundle);
  } catch {
    // In a sandbox or on a full disk, the hook is only slower.
    return new vm.Script(bundle.code, { filename: bundle.filename });
  }
}

function run(name: string): object {
  const loaded = { exports: {} };
  compile(readBundle(name)).runInThisContext()(requireCached, __dirname, loaded);
  return loaded.exports;
}

let shellParser: object | undefined;

/** The shell's parser is a third of the code, and only a hook that reads a command needs it. */
function requireCached(name: string): unknown {
  if (name !== "./shell-code.cjs") return require(name);
  shellParser ??= run("shell");
  return shellParser;
}

run("hook");
