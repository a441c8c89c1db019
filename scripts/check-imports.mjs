// Enforces what ARCHITECTURE.md says of imports: their order, that none form a circle, and what the way from hook to
// article leaves out. Imports of types count. With --way, it lists that way's files and their sizes.
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

/** The way from hook to article is all that these import: a hook records a session, and the worker does the rest. */
const WAY_STARTS = ["hooks/payload.ts", "learn/capture/record.ts", "learn/worker.ts"];
/** Commands, team mode, and the search of git's history. */
const OFF_THE_WAY = ["commands/", "team/", "code/", "git/history.ts"];

const root = fileURLToPath(new URL("..", import.meta.url));
const read = (file) => fs.readFileSync(path.join(root, file), "utf8");

/** Each file of src/, with those that it imports. Paths are from src/. */
function readImports() {
  const names = fs.readdirSync(path.join(root, "src"), { recursive: true });
  const files = names.filter((name) => name.endsWith(".ts")).map((name) => name.replaceAll(path.sep, "/"));
  const importsOf = (file) =>
    [...read(`src/${file}`).matchAll(/(?:from |import |import\()"(\.[^"]+\.ts)"/g)].map(([, target]) =>
      path.posix.join(path.posix.dirname(file), target),
    );
  return new Map(files.sort().map((file) => [file, importsOf(file)]));
}

/** Each file that `start` leads to, with the shortest chain of imports to it. `start` is among them only in a circle. */
function chainsFrom(imports, start) {
  const chains = new Map();
  const queue = [[start]];
  for (const chain of queue) {
    for (const next of imports.get(chain.at(-1)) ?? []) {
      if (chains.has(next)) continue;
      chains.set(next, [...chain, next]);
      queue.push([...chain, next]);
    }
  }
  return chains;
}

function* faultsOfOrder(imports) {
  const table = /^## Import order\n[\s\S]*?(?=^## )/m.exec(read("ARCHITECTURE.md"))?.[0] ?? "";
  const rows = [...table.matchAll(/^\| (\d+) +\| `([\w.-]+)\/?`/gm)];
  const levels = new Map(rows.map(([, level, name]) => [name, Number(level)]));
  const topOf = (file) => file.split("/")[0];
  for (const [file, targets] of imports) {
    const own = topOf(file);
    if (own !== file && !levels.has(own)) yield `src/${own}/ is not in ARCHITECTURE.md's import order`;
    for (const other of targets.map(topOf)) {
      if (other !== own && levels.get(other) >= levels.get(own)) yield `src/${file} may not import from ${other}`;
    }
  }
}

function* circles(imports) {
  const named = new Set();
  for (const file of imports.keys()) {
    const circle = named.has(file) ? undefined : chainsFrom(imports, file).get(file);
    if (!circle) continue;
    for (const each of circle) named.add(each);
    yield `These import each other in a circle: ${circle.join(" → ")}`;
  }
}

function* faultsOfWay(imports) {
  const isOff = (file) => OFF_THE_WAY.some((place) => file.startsWith(place));
  for (const start of WAY_STARTS) {
    if (!imports.has(start)) yield `src/${start} is gone. Name the new start of the way in this script`;
    for (const chain of chainsFrom(imports, start).values()) {
      if (chain.findIndex(isOff) === chain.length - 1)
        yield `The way from hook to article strays: ${chain.join(" → ")}`;
    }
  }
}

function printWay(imports) {
  const files = new Set(WAY_STARTS.flatMap((start) => [start, ...chainsFrom(imports, start).keys()]));
  let total = 0;
  for (const file of [...files].sort()) {
    const lines = read(`src/${file}`).split("\n").length - 1;
    total += lines;
    console.log(`${String(lines).padStart(6)} src/${file}`);
  }
  console.log(`${String(total).padStart(6)} lines in ${files.size} files`);
}

const imports = readImports();
if (process.argv.includes("--way")) printWay(imports);
const faults = new Set([...faultsOfOrder(imports), ...circles(imports), ...faultsOfWay(imports)]);
for (const fault of faults) console.error(fault);
process.exitCode = faults.size > 0 ? 1 : 0;
