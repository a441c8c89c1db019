import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { cachePath, clearCaches } from "../../src/project/state.ts";
import { openKeyValueFile, writeKeyValueFile } from "../../src/recall/lookup/key-value-file.ts";
import { withLookups } from "../../src/recall/lookup/lookup.ts";
import { fingerprint } from "../../src/wiki/fingerprint.ts";
import { createWiki, logOf, manyArticles } from "../support/recall.ts";
import { scratchDir } from "../support/world.ts";

const FILE = "src/billing/retry.ts";
const SOURCE = "([2026-12-25](../daily/2026-12-25.md#abcdef01))";
const line = (words) => `- \`${FILE}\` ${words}.`;
/** A file has no version while it is too fresh for the clock, and until then no lookup is trusted. */
const settle = () => sleep(30);

let sessions = 0;
const told = (wiki) => [wiki.text(), wiki.read(FILE, { session: `s${sessions++}` })];

test("a key-value file gives back each record, and nothing for another key", () => {
  const text = fc.string({ unit: "grapheme" }).filter((each) => !/[\n\t]/.test(each));
  const file = path.join(scratchDir(), "opened");
  fc.assert(
    fc.property(fc.array(fc.tuple(text, text)), text, (pairs, other) => {
      const records = new Map(pairs);
      writeKeyValueFile(file, records);
      const opened = openKeyValueFile(file);
      for (const key of [...records.keys(), other]) expect(opened.get(key)).toBe(records.get(key));
      opened.close();
    }),
    { numRuns: 50 },
  );
});

test("whatever is edited, the kept lookup gives what a new one would", async () => {
  const name = fc.constantFrom("a.md", "b.md", "deep/c.md", "index.md");
  const text = fc.constantFrom(
    line("stops at 3"),
    line("stops at 5"),
    "- Nothing.",
    `${line("waits")} ${SOURCE}`,
    null,
  );
  const [[log, entry]] = Object.entries(logOf([{ text: `\`${FILE}\` waits.` }]));
  const forgotten = entry.replace(/\n\n- .*/, "\n<!-- cwm:forgotten -->");
  const edit = fc.oneof(
    fc.tuple(
      name.map((each) => `knowledge/${each}`),
      text,
    ),
    fc.tuple(fc.constant(log), fc.constantFrom(entry, forgotten, null)),
  );
  const wiki = createWiki({});
  for (const [file, content] of fc.sample(edit, 40)) {
    if (content === null) fs.rmSync(path.join(wiki.top, file), { force: true });
    else wiki.write({ [file]: content });
    await settle();
    const kept = told(wiki);
    clearCaches(wiki.project());
    expect(kept).toEqual(told(wiki));
  }
});

test("an edit that keeps the size and the date is noticed", async () => {
  const wiki = createWiki({ "knowledge/a.md": line("stops at 3") });
  const file = path.join(wiki.top, "knowledge/a.md");
  fs.utimesSync(file, 1, 1);
  await settle();
  told(wiki);
  fs.writeFileSync(file, line("stops at 5"));
  fs.utimesSync(file, 1, 1);
  await settle();
  for (const text of told(wiki)) expect(text).toContain("stops at 5");
});

test("a line is gone as soon as a pulled log says that its entry is forgotten", async () => {
  const [[log, entry]] = Object.entries(logOf([{ text: `\`${FILE}\` waits.` }]));
  const wiki = createWiki({ "knowledge/a.md": `${line("waits")} ${SOURCE}\n${line("stops")}\n`, [log]: entry });
  await settle();
  expect(told(wiki)[1]).toContain("waits");
  wiki.write({ [log]: entry.replace(/\n\n- .*/, "\n<!-- cwm:forgotten -->") });
  await settle();
  for (const text of told(wiki)) expect(text).not.toContain("waits");
});

describe("in a wiki too large to check at each tool call", () => {
  const [[log, entry]] = Object.entries(logOf([{ text: "It waits." }]));
  const later = Array.from({ length: 25 }, (_, n) => [`daily/2027-01-${n + 1}.md`, "# Log\n"]);
  const large = async () => {
    const pages = { ...manyArticles(150), "knowledge/a.md": `${line("waits")} ${SOURCE}\n` };
    const wiki = createWiki({ ...pages, [log]: entry, ...Object.fromEntries(later) });
    await settle();
    expect(wiki.read(FILE, { session: "earlier" })).toContain("waits");
    return wiki;
  };

  test("a push looks at few files", async () => {
    const wiki = await large();
    const lstat = vi.spyOn(fs, "lstatSync");
    wiki.read(FILE);
    expect(lstat.mock.calls.length).toBeLessThan(40);
  });

  test.each([
    ["is edited", { "knowledge/a.md": line("stops") }],
    ["cites an old entry that is now forgotten", { [log]: entry.replace(/\n\n- .*/, "\n<!-- cwm:forgotten -->") }],
  ])("a line that %s is not given", async (_, files) => {
    const wiki = await large();
    wiki.write(files);
    expect(wiki.read(FILE)).not.toContain("waits");
  });

  test.each([
    ["a new article", { "knowledge/concepts/new.md": "- Pay first. Symptom: `card declined`." }],
    ["a new log", logOf([{ text: "Pay first. Symptom: `card declined`." }], { id: "abcdef02", date: "2026-01-01" })],
    [
      "the newest log",
      logOf([{ text: "Pay first. Symptom: `card declined`." }], { id: "abcdef02", date: "2027-01-25" }),
    ],
  ])("a line in %s is given at once", async (_, files) => {
    const wiki = await large();
    wiki.write(files);
    expect(wiki.fail("card declined")).toContain("Pay first");
  });

  test.each([
    ["its entry", { corrects: [{ id: "abcdef01" }] }],
    ["its words", { correctsLines: [fingerprint(line("waits").slice(2))] }],
  ])("a line is marked as soon as a new note corrects %s", async (_, note) => {
    const wiki = await large();
    wiki.write(logOf([{ text: "It stops.", ...note }], { id: "abcdef02", date: "2026-12-26" }));
    expect(wiki.read(FILE)).toContain("waits. (corrected: It stops.)");
  });

  test("an edit to any other page is seen at the next prompt", async () => {
    const wiki = await large();
    wiki.write({ "knowledge/concepts/a7.md": line("rounds down") });
    await settle();
    wiki.prompt("go on");
    expect(wiki.read(FILE)).toContain("rounds down");
  });
});

test("a current lookup is used as it is", async () => {
  const wiki = createWiki({ "knowledge/a.md": line("stops") });
  await settle();
  told(wiki);
  const written = () => fs.statSync(cachePath(wiki.project(), "lookup")).ino;
  const first = written();
  wiki.text();
  expect(written()).toBe(first);
});

test("an outdated lookup is closed before it is replaced, as Windows needs", async () => {
  const wiki = createWiki({ "knowledge/a.md": line("stops") });
  const project = wiki.project();
  const file = cachePath(project, "lookup");
  writeKeyValueFile(file, new Map());
  await settle();
  const [close, rename] = [vi.spyOn(fs, "closeSync"), vi.spyOn(fs, "renameSync")];
  const open = vi.spyOn(fs, "openSync");
  onTestFinished(() => vi.restoreAllMocks());
  withLookups(project, () => {});
  const opening = open.mock.calls.findIndex(([name]) => name === file);
  const timeOf = (spy, isIt) =>
    spy.mock.invocationCallOrder.find(
      (time, at) => time > open.mock.invocationCallOrder[opening] && isIt(...spy.mock.calls[at]),
    );
  const closed = timeOf(close, (descriptor) => descriptor === open.mock.results[opening].value);
  expect(closed).toBeLessThan(timeOf(rename, (_, to) => to === file));
});

test.each([
  ["empty", () => ""],
  ["cut short", (bytes) => bytes.subarray(0, -9)],
  ["zeroed", (bytes) => bytes.fill(0)],
  ["zeroed after its table", (bytes) => bytes.fill(0, 16_384)],
])("a lookup that is %s changes no result", async (_, damage) => {
  const wiki = createWiki({ "knowledge/a.md": line("stops") });
  await settle();
  const sound = told(wiki);
  const file = cachePath(wiki.project(), "lookup");
  fs.writeFileSync(file, damage(fs.readFileSync(file)));
  expect(told(wiki)).toEqual(sound);
});

test("past its deadline a build still names each article, and the next one finishes it", async () => {
  const project = createWiki(manyArticles(3, () => line("stops"))).project();
  await settle();
  const look = ([own]) => ({ isComplete: own.isComplete, named: own.overview().articles.length });
  expect(withLookups(project, look, 0)).toEqual({ isComplete: false, named: 3 });
  expect(withLookups(project, look)).toEqual({ isComplete: true, named: 3 });
});

test("the lookup of a worktree that has long been unused is removed", () => {
  const wiki = createWiki({ "knowledge/a.md": line("stops") });
  const old = path.join(cachePath(wiki.project(), "lookup"), "../../gone/lookup");
  writeKeyValueFile(old, new Map());
  fs.utimesSync(old, 1, 1);
  wiki.text();
  expect(fs.existsSync(old)).toBe(false);
});
