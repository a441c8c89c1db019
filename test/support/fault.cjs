// Preloaded into a worker. Every change to the file system has three points: before it, half-way through a write,
// and after it. At point FAULT_AT the worker is killed, or with FAULT=full the disk is full from then on.
const fs = require("node:fs");

const at = Number(process.env.FAULT_AT);
const full = process.env.FAULT === "full";
let point = 0;
let depth = 0;

function pass(file, before = () => {}) {
  if (++point < at) return;
  before();
  if (!full) process.kill(process.pid, "SIGKILL");
  throw Object.assign(new Error("ENOSPC: no space left on device"), { code: "ENOSPC", path: file });
}

const writes = ["writeFileSync", "appendFileSync"];
for (const name of full ? writes : [...writes, "renameSync", "unlinkSync"]) {
  const original = fs[name];
  fs[name] = (file, data, ...rest) => {
    if (depth > 0) return original(file, data, ...rest);
    depth++;
    try {
      pass(file);
      if (writes.includes(name)) pass(file, () => original(file, data.slice(0, data.length / 2), ...rest));
      original(file, data, ...rest);
      if (!full) pass(file);
    } finally {
      depth--;
    }
  };
}
process.on("exit", () => fs.writeSync(1, String(point)));
