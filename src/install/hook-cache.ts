// Writes the file that hooks/start.ts reads.
import v8 from "node:v8";
import vm from "node:vm";

/** `bundle` is hook.cjs, which is ASCII. `old` is kept where it is for the same bundle and this Node. */
export function compileHooks(bundle: Buffer, old: Buffer | undefined): Buffer {
  const source = `(function (require, __dirname) {${bundle.toString().replace(/^#!.*/, "")}\n})`;
  const head = Buffer.from(`    ${source}`);
  head.writeUInt32LE(head.length - 4);
  if (old?.subarray(0, head.length).equals(head) && old.length > head.length) {
    if (!new vm.Script(source, { cachedData: old.subarray(head.length) }).cachedDataRejected) return old;
  }
  // V8 compiles a function only when it is first called, unless it is told otherwise.
  v8.setFlagsFromString("--no-lazy");
  const script = new vm.Script(source, { filename: "hook.cjs" });
  v8.setFlagsFromString("--lazy");
  return Buffer.concat([head, script.createCachedData()]);
}
