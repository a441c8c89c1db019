import fs from "node:fs";
import path from "node:path";
import { buildSync } from "esbuild";
import { expect, onTestFinished, test, vi } from "vitest";
import { hash } from "../../src/base/hash.ts";
import { changeTo, completeJournal, hasOpenJournal, transact } from "../../src/project/journal.ts";
import { tryLock } from "../../src/project/lock.ts";
import { ensureState } from "../../src/project/state.ts";
import { REPO } from "../support/paths.ts";
import { readTree, run, scratchDir, until, writeFiles } from "../support/world.ts";

function createStore(files = {}) {
  const base = scratchDir();
  const store = { root: path.join(base, "root"), stateDir: path.join(base, "state") };
  writeFiles(store.root, files);
  ensureState(store);
  return store;
}

function leaveOpen(store, changes) {
  const absolute = changes.map(([name, before, after]) => ({ file: path.join(store.root, name), before, after }));
  writeFiles(store.stateDir, { "journal.json": JSON.stringify({ root: store.root, changes: absolute }) });
}

test("ten workers race for a dead owner's lock, and one wins", async () => {
  const store = createStore();
  const dead = (await run(process.execPath, ["-p", "process.pid"], {})).stdout.trim();
  writeFiles(store.stateDir, { [`locks/worker/${dead}-x`]: "" });
  const [outfile, go, said] = ["lock.cjs", "go", "said"].map((name) => path.join(store.stateDir, name));
  buildSync({ entryPoints: [path.join(REPO, "src/project/lock.ts")], bundle: true, platform: "node", outfile });
  const script = `const fs = require("fs"); const [lock, go, said, stateDir] = process.argv.slice(1);
    const { tryLock } = require(lock); const wait = (test) => { while (!test()) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1); };
    fs.appendFileSync(go, "."); wait(() => fs.statSync(go).size === 10);
    fs.appendFileSync(said, tryLock({ stateDir }, "worker") ? "W" : "l"); wait(() => fs.statSync(said).size === 10);`;
  await Promise.all(
    Array.from({ length: 10 }, () => run(process.execPath, ["-e", script, outfile, go, said, store.stateDir], {})),
  );
  expect([...fs.readFileSync(said, "utf8")].sort().join("")).toBe("Wlllllllll");
  await until(() => tryLock(store, "worker"), "the dead winner's lock");
});

test("a lock whose process id now belongs to another program is taken after an hour of silence", () => {
  const store = createStore();
  writeFiles(store.stateDir, { [`locks/worker/${process.ppid}-x`]: "" });
  expect(tryLock(store, "worker")).toBeUndefined();
  fs.utimesSync(path.join(store.stateDir, `locks/worker/${process.ppid}-x`), 1, 1);
  expect(tryLock(store, "worker")).toBeTypeOf("function");
});

test.each([
  ["goes forward", { a: "a\nnew\n", b: "b\n" }, { a: "a\nnew\n", b: "b\nnew\n" }],
  [
    "keeps a person's edit of a file already written",
    { a: "mine\na\nnew\n", b: "b\n" },
    { a: "mine\na\nnew\n", b: "b\nnew\n" },
  ],
  [
    "goes back round a person's edit of a file still to write",
    { a: "a\nnew\n", b: "mine\n" },
    { a: "a\n", b: "mine\n" },
  ],
])("an open journal %s", (_, found, expected) => {
  const store = createStore(found);
  leaveOpen(store, [
    ["a", "a\n", "a\nnew\n"],
    ["b", "b\n", "b\nnew\n"],
  ]);
  completeJournal(store);
  expect(readTree(store.root)).toEqual(expected);
  expect(fs.existsSync(path.join(store.stateDir, "journal.json"))).toBe(false);
});

test("an open journal does not bring a removed worktree back", () => {
  const store = createStore();
  leaveOpen(store, [["daily/log.md", null, "entry"]]);
  completeJournal(store);
  expect(fs.existsSync(store.root)).toBe(false);
});

test("a write keeps the file's mode, and the state is private", () => {
  const store = createStore({ a: "old" });
  fs.chmodSync(path.join(store.root, "a"), 0o640);
  transact(store, () => [changeTo(path.join(store.root, "a"), "new")]);
  expect([path.join(store.root, "a"), store.stateDir].map((file) => fs.statSync(file).mode & 0o777)).toEqual([
    0o640, 0o700,
  ]);
});

test("state from a newer release is refused untouched", () => {
  const store = createStore();
  writeFiles(store.stateDir, { format: "2\n" });
  expect(() => transact(store, () => [])).toThrow(/newer cwm \(format 2\). Update cwm/);
  expect(readTree(store.stateDir)).toEqual({ format: "2\n" });
});

test("the hash is part of the stored format, and never changes", () => {
  expect([hash(""), hash("retryCharge stops after 3 tries"), hash("Повторы", 8)]).toMatchInlineSnapshot(`
    [
      "8e8475643f202e54",
      "24f0b6ec98e1e31b",
      "2f28a9e4",
    ]
  `);
});

test.skipIf(process.platform === "win32")("a transaction's folders reach the disk before its journal goes", () => {
  const store = createStore({ "index.md": "" });
  const folder = path.join(store.root, "daily");
  const [synced, fsync] = [[], fs.fsyncSync];
  const spy = vi.spyOn(fs, "fsyncSync").mockImplementation((descriptor) => {
    if (hasOpenJournal(store)) synced.push(fs.fstatSync(descriptor).ino);
    fsync(descriptor);
  });
  onTestFinished(() => spy.mockRestore());
  transact(store, () => [changeTo(path.join(folder, "a.md"), "A")]);
  expect(synced).toEqual(expect.arrayContaining([store.stateDir, folder].map((dir) => fs.statSync(dir).ino)));
});
