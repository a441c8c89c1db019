// Preloaded into a command, it makes Linux's disk ignore letter case, as a Mac's or Windows' does in a container.
// As there, `realpath` gives a name back as it was asked for.
const fs = require("node:fs");
const path = require("node:path");

const { existsSync, readdirSync } = fs;

function onDisk(file) {
  if (typeof file !== "string" || existsSync(file)) return file;
  const folder = onDisk(path.dirname(file));
  const name = path.basename(file);
  const names = existsSync(`${folder}/.`) ? readdirSync(folder) : [];
  return path.join(folder, names.find((each) => each.toLowerCase() === name.toLowerCase()) ?? name);
}

for (const call of ["exists", "lstat", "stat", "readFile", "readdir", "writeFile", "chmod", "mkdir", "unlink"]) {
  const original = fs[`${call}Sync`];
  fs[`${call}Sync`] = (file, ...rest) => original(onDisk(file), ...rest);
}
const { renameSync } = fs;
fs.renameSync = (from, to) => renameSync(onDisk(from), onDisk(to));
const { native } = fs.realpathSync;
fs.realpathSync.native = (file) => (existsSync(file) ? native(file) : file);
