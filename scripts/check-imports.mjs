// Enforces the import order that ARCHITECTURE.md gives: a folder imports only from the rows above its own.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const table =
  /^## Import order\n[\s\S]*?(?=^## )/m.exec(fs.readFileSync(path.join(root, "ARCHITECTURE.md"), "utf8"))?.[0] ?? "";
const rows = [...table.matchAll(/^\| (\d+) +\| `(\w+)\/`/gm)];
const levels = new Map(rows.map(([, level, folder]) => [folder, Number(level)]));

const faults = [];
for (const file of fs.readdirSync(path.join(root, "src"), { recursive: true })) {
  const [folder, below] = file.split(path.sep);
  if (!below || !file.endsWith(".ts")) continue;
  if (!levels.has(folder)) faults.push(`src/${folder}/ is not in ARCHITECTURE.md's import order`);
  for (const [, target] of fs
    .readFileSync(path.join(root, "src", file), "utf8")
    .matchAll(/(?:from |import\()"(\.[^"]+)"/g)) {
    const [other] = path.join(path.dirname(file), target).split(path.sep);
    if (other !== folder && levels.get(other) >= levels.get(folder))
      faults.push(`src/${file} may not import from ${other}/`);
  }
}
for (const fault of new Set(faults)) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
