// What the launchers run. Compiling hook.cjs would take a tenth of a hook's time, so `init` saves it compiled.
import fs from "node:fs";
import vm from "node:vm";

/**
 * The file holds the length of the source, the source, then V8's code for it. They share a file because V8 takes any
 * code that was made for a source of the same length. Code from another version of Node is ignored.
 */
const saved = fs.readFileSync(`${__dirname}/hook.cache`);
const end = 4 + saved.readUInt32LE(0);
const script = new vm.Script(saved.toString("latin1", 4, end), { cachedData: saved.subarray(end) });
script.runInThisContext()(require, __dirname);
