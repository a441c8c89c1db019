// The entry of hook.cjs. Compiling the hooks would take a third of a Node start each time, so the build gives their code
// as a text, and V8's result is kept beside this file. It is never kept where a repository could choose the folder.

import fs from "node:fs";
import vm from "node:vm";

/** The bundle of main.ts as a function of `require` and `__dirname`, and a hash of it. */
declare const HOOK_CODE: string;
declare const HOOK_HASH: string;

const CODE = HOOK_CODE;
const CACHE = `${__dirname}/hook.cache`;
/** V8 itself compares only its own version and the code's length. */
const HEAD = Buffer.from(`${HOOK_HASH} ${process.version} ${process.platform} ${process.arch}\n`);

function load(): vm.Script | undefined {
  const saved = fs.existsSync(CACHE) ? fs.readFileSync(CACHE) : undefined;
  if (!saved?.subarray(0, HEAD.length).equals(HEAD)) return undefined;
  const script = new vm.Script(CODE, { cachedData: saved.subarray(HEAD.length) });
  return script.cachedDataRejected ? undefined : script;
}

/** Compiles every function now, so that one cache serves all hooks. Several may do this at once. */
function save(): vm.Script {
  const temporary = `${CACHE}.${process.pid}`;
  fs.accessSync(__dirname, fs.constants.W_OK);
  const v8 = require("node:v8") as typeof import("node:v8");
  v8.setFlagsFromString("--no-lazy");
  const script = new vm.Script(CODE, { filename: __filename });
  v8.setFlagsFromString("--lazy");
  try {
    fs.writeFileSync(temporary, Buffer.concat([HEAD, script.createCachedData()]), { flush: true });
    fs.renameSync(temporary, CACHE);
  } finally {
    fs.rmSync(temporary, { force: true });
  }
  return script;
}

function compile(): vm.Script {
  try {
    return load() ?? save();
  } catch {
    // In a sandbox or on a full disk, the hook is only slower.
    return new vm.Script(CODE, { filename: __filename });
  }
}

compile().runInThisContext()(require, __dirname);
