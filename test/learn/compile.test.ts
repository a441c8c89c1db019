// Compile, through the CLI and the real client. The model is scripted.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { addUsage } from "../../src/model/may-call.ts";
import { appendEntry } from "../../src/wiki/log-edit.ts";
import { fileNotes, notesIn } from "../support/api.ts";
import { DATA, HAS_DATA } from "../support/paths.ts";
import { ARTICLE, inTurn, replace, SEED, withNote } from "../support/plans.ts";
import { times, useProgram, useQuickClaude } from "../support/quick.ts";
import { createSession } from "../support/transcript.ts";
import { createWorld, readTree } from "../support/world.ts";

function logOf(date, by, ...texts) {
  const entry = (text, n) => ({
    id: `${date.slice(-2)}00${String(n).padStart(4, "0")}`,
    date,
    time: "10:00",
    title: "T",
    meta: { session: "s", by },
    notes: [{ kind: text.startsWith("Todo") ? "todo" : "fact", status: "confirmed", text }],
  });
  return { [`daily/${date}.md`]: texts.map(entry).reduce(appendEntry, null) };
}

test("compile says what changed and what was skipped; todos cost no call; a second run costs nothing", async () => {
  const world = await createWorld({
    files: { ...SEED, ...logOf("2026-01-01", "Dev One", "Useful.", "Chatter.", "Todo later.") },
  });
  world.api.script.compile = inTurn({
    edits: [
      { op: "add", path: "concepts/facts.md", heading: "Known", text: "Useful.", notes: [1] },
      { op: "skip", notes: [2], reason: "no lasting worth" },
    ],
  });
  expect((await world.cwm(["compile"])).stdout).toMatch(
    /^updated knowledge\/concepts\/facts\.md\nskipped 01000001 "Chatter\.": no lasting worth\n3 entries compiled in 1 model call/,
  );
  expect(world.logs().match(/result=\w+/g)).toEqual(["result=used", "result=skipped", "result=skipped"]);
  expect(world.api.requests[0].text).not.toContain("Todo later");
  expect((await world.cwm(["compile"])).stdout).toBe("Nothing to compile.\n");
  expect(world.api.requests).toHaveLength(1);
});

test("--dry-run shows the diff and writes nothing; --file takes one log; --mark-done makes no call", async () => {
  const world = await createWorld({
    files: {
      ...SEED,
      ...logOf("2026-01-01", "Dev One", "First day."),
      ...logOf("2026-01-02", "Dev One", "Second day."),
    },
  });
  const before = readTree(world.root);
  expect((await world.cwm(["compile", "--dry-run"])).stdout).toMatch(/^\+- First day\.[\s\S]*nothing was written/m);
  expect(readTree(world.root)).toEqual(before);
  await world.json(["compile", "--file", "daily/2026-01-02.md"]);
  expect(await world.json(["compile", "--mark-done"])).toEqual({ marked: 1 });
  expect([world.read(ARTICLE).match(/\w+ day/g), world.api.requests.length]).toEqual([["Second day"], 2]);
  expect(await world.cwm(["compile", "--file", "README.md"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("is not a log"),
  });
});

test("the model may read, is sent its faults, and sees once where replaced text still stands", async () => {
  const other = "knowledge/concepts/other.md";
  const { world } = await withNote({
    ...SEED,
    [other]:
      "# Other\n\nAfter 3 tries we mail them, so after 3 tries it ends.\n\n<!-- curated:start -->\nWe promise: after 3 tries.\n<!-- curated:end -->\n",
    "knowledge/index.md": "Stops after 3 tries.\n",
  });
  const first = replace("after 3 tries", "after 4 tries");
  world.api.script.compile = inTurn(
    { read: ["concepts/other.md"] },
    { edits: [replace("absent", "x")] },
    { edits: [first] },
    { edits: [first, replace("so after 3 tries", "so after 4 tries", "concepts/other.md")] },
  );
  const { stdout } = await world.cwm(["compile"]);
  const asked = world.api.requests.map(({ text }) => /<cwm-(fault|elsewhere)>\n(.*)/.exec(text)?.[2]);
  expect(asked).toEqual([
    undefined,
    undefined,
    expect.stringContaining("`old` was not found"),
    expect.stringMatching(/^concepts\/other\.md: After 3/),
  ]);
  expect(world.read(other)).toMatch(/so after 4 tries[\s\S]*We promise: after 3 tries/);
  expect(stdout).toMatch(/other\.md:6 still says[\s\S]*index\.md:1 still says/);
});

test("a path outside the articles is logged as SECURITY, nothing outside is read or written, and the user is told", async () => {
  const world = await createWorld({ env: { CWM_COMPILE_AFTER_HOUR: "0" } });
  world.write({ "private.md": "OUTSIDE-MARK" }, world.base);
  fs.symlinkSync(path.join(world.base, "private.md"), path.join(world.root, "knowledge/concepts/link.md"));
  world.api.script.compile = inTurn(
    { read: ["concepts/link.md", "../../private.md"] },
    { edits: [replace("Shop", "Owned", "../README.md")] },
  );
  await world.end(createSession(world, ["FACT: outside mark is a fact"]));
  expect(world.read("knowledge/compile-errors.log")).toMatch(/SECURITY .*link\.md[\s\S]*SECURITY .*\.\.\/README\.md/);
  expect(world.read("README.md")).toBe("# Shop\n");
  const { message, context } = await world.start();
  expect(message).toMatch(/SECURITY: compile refused 3 paths.*1 entry parked/);
  expect(JSON.stringify([context, world.api.requests, await world.json(["search", "OUTSIDE"])])).not.toContain(
    "OUTSIDE-MARK",
  );
  expect((await world.start()).message).not.toContain("SECURITY");
  expect(world.git(["status", "--porcelain", "-uall"])).not.toContain("compile-errors");
});

test("a batch that fails three times is tried entry by entry; the poison entry is parked and blocks nothing", async () => {
  const world = await createWorld({
    files: logOf("2026-01-01", "Dev One", "Good one.", "Poison.", "Good two."),
    env: { CWM_COMPILE_AFTER_HOUR: "0" },
  });
  world.api.script.compile = (request) =>
    request.text.includes("Poison.") ? { output: { edits: [] } } : fileNotes(request);
  await world.end(createSession(world));
  expect(world.api.requests.map(({ text }) => notesIn(text).length)).toEqual([3, 3, 3, 1, 1, 1, 1, 1]);
  expect(world.read(ARTICLE).match(/Good \w+|Poison/g)).toEqual(["Good one", "Good two"]);
  await world.end(createSession(world));
  expect(await world.json(["status"])).toMatchObject({ parked: 1, uncompiled: 1, today: { calls: 8 } });
  world.api.script.compile = fileNotes;
  await world.json(["compile"]);
  expect(await world.json(["status"])).toMatchObject({ parked: 0, uncompiled: 0, waiting: [] });
});

test("unbalanced curated markers are named with the cure, and change nothing", async () => {
  const { world } = await withNote({ [ARTICLE]: "# Facts\n<!-- curated:start -->\n" });
  const before = world.logs();
  expect(await world.cwm(["compile"])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/facts\.md:2: .*never closed\. Add <!-- curated:end -->/),
  });
  expect([world.read(ARTICLE), world.logs()]).toEqual(["# Facts\n<!-- curated:start -->\n", before]);
});

test("an edit, or a forget, during the call is never lost", async () => {
  const { world } = await withNote();
  const { id } = await world.json(["note", "Regretted."]);
  const during = [
    () => fs.appendFileSync(path.join(world.root, ARTICLE), "- A person's line.\n"),
    () => world.json(["forget", id]),
  ];
  world.api.script.compile = async (request) => {
    await during.shift()?.();
    return fileNotes(request);
  };
  await world.json(["compile"]);
  expect(world.read(ARTICLE)).toMatch(/3 tries\.\n- A person's line\.\n- It stops after 4 tries\. \S+\n$/);
});

test("200 logs on one topic go in bounded requests, and CWM_MAX_COMPILE_TURNS leaves the rest waiting", async () => {
  const texts = Array.from({ length: 200 }, (_, n) => `Retry fact ${n}. ${"More on retries. ".repeat(40)}`);
  const world = await createWorld({
    realClient: true,
    files: logOf("2026-01-01", "Dev One", ...texts),
    env: { CWM_MAX_COMPILE_TURNS: "9" },
  });
  expect(await world.json(["compile"])).toMatchObject({
    calls: 9,
    compiled: 108,
    waiting: 92,
    stopped: expect.stringContaining("CWM_MAX_COMPILE_TURNS"),
  });
  for (const { text, system, body } of world.api.requests)
    expect(text.length + system.length + JSON.stringify(body.tools).length).toBeLessThanOrEqual(60_000);
  await world.json(["undo"]);
  expect(world.exists(ARTICLE)).toBe(false);
});

test("the automatic run waits for the hour or a backlog, a merge, others' fresh entries and older logs", async () => {
  const today = new Date().toISOString().slice(0, 10);
  const world = await createWorld({
    files: { "daily/2020-01-01.md": "## Old\nAn older tool's lesson.\n", ...logOf(today, "Dev Two", "Theirs, fresh.") },
  });
  const compiled = async (env = {}) => {
    await world.end(createSession(world), { env });
    return world.api.requests.splice(0).flatMap(({ text }) => notesIn(text).map((note) => note.text));
  };
  world.write({ ...logOf("2026-01-01", "Dev One", "Mine."), ...logOf("2026-01-02", "Dev Two", "Theirs, old.") });
  expect(await compiled()).toEqual([]);
  expect((await world.json(["status"])).waiting).toEqual([
    expect.stringContaining("compile starts after 24:00, or at a backlog of 3 days"),
  ]);
  world.write({ "daily/2026-01-03-meeting.md": "Written by hand.\n", ".git/MERGE_HEAD": "x" });
  expect(await compiled()).toEqual([]);
  fs.rmSync(path.join(world.root, ".git/MERGE_HEAD"));
  expect(await compiled({ CWM_AUTO_COMPILE: "0" })).toEqual([]);
  expect(await compiled()).toEqual(["Mine.", "Theirs, old.", "Written by hand."]);
  expect(await world.json(["compile"])).toMatchObject({ compiled: 2 });
});

test("an entry on which every call times out is parked in the end, and then holds up no compile", async () => {
  const world = await createWorld({ files: logOf("2026-01-01", "Dev One", "Poison.", "Good one.") });
  useQuickClaude(world);
  const quick = `${world.env.CWM_CLAUDE_BIN}-quick`;
  fs.renameSync(world.env.CWM_CLAUDE_BIN, quick);
  useProgram(world, `asked=$(cat); case "$asked" in *Poison*) sleep 500;; esac; printf %s "$asked" | "${quick}" "$@"`);
  const compile = async () =>
    JSON.parse((await world.cwm(["compile", "--json"], { env: { CWM_MODEL_TIMEOUT_SECONDS: "2" } })).stdout);
  for (let run = 1; run <= 5; run++) expect(await compile()).toMatchObject({ calls: 1, parked: [], waiting: 2 });
  expect(await compile()).toMatchObject({ parked: [{ entry: "01000000" }], waiting: 1 });
  expect(await compile()).toMatchObject({ parked: [{ entry: "01000000" }], compiled: 1, waiting: 0 });
});

test.skipIf(!HAS_DATA)(
  "on a real wiki that another tool wrote, init and compile change only the intended lines",
  async () => {
    const world = await createWorld({ files: readTree(path.join(DATA, "wikis/t3code-memory-compiler")), init: false });
    expect((await world.json(["init"])).held).toBeGreaterThan(50);
    expect(world.git(["diff", "--stat"])).toBe("");
    world.commit();
    const target = "concepts/nodejs-readline-close-race.md";
    world.api.script.compile = ({ text }) => ({
      output: {
        edits: notesIn(text).map(({ n }) => ({
          op: "add",
          path: target,
          heading: "Key Points",
          text: `Point ${n}.`,
          notes: [n],
        })),
      },
    });
    const { compiled } = await world.json(["compile", "--file", "daily/2026-04-22.md"]);
    expect(world.git(["diff", "--numstat"])).toBe(
      `${4 * compiled}\t0\tdaily/2026-04-22.md\n${compiled}\t0\tknowledge/${target}\n`,
    );
    await world.json(["compile", "--mark-done"]);
    expect(
      world
        .git(["diff", "-U0", "daily"])
        .split("\n")
        .filter((line) => /^[-+]/.test(line) && !/^(\+\+\+|---|\+$|\+<a id=|\+<!-- cwm:compiled)/.test(line)),
    ).toEqual([]);
    expect(times(world.api.requests.map(({ text }) => notesIn(text).map((note) => note.text)).join(), "FLUSH_")).toBe(
      0,
    );
    expect(await world.json(["status"])).toMatchObject({ uncompiled: 0 });
  },
);

test("an article with a doubled BOM is compiled into at the first call", async () => {
  const { world } = await withNote({ [ARTICLE]: `\uFEFF\uFEFF${SEED[ARTICLE]}` });
  expect(await world.json(["compile"])).toMatchObject({ calls: 1, compiled: 1 });
  expect(world.read(ARTICLE)).toMatch(/^\uFEFF\uFEFF# Facts[\s\S]*4 tries/);
});

test("a file that changes during every call ends the run after three, and is named", async () => {
  const { world } = await withNote();
  world.api.script.compile = (request) => {
    fs.appendFileSync(path.join(world.root, ARTICLE), "More.\n");
    return fileNotes(request);
  };
  const { stdout } = await world.cwm(["compile", "--json"]);
  expect(JSON.parse(stdout)).toMatchObject({
    calls: 3,
    waiting: 1,
    stopped: expect.stringContaining("facts.md changed"),
  });
});

test.skipIf(process.platform !== "linux").each(["API.md", "api.md"])(
  "of two spellings, %s is edited by its exact name",
  async (name) => {
    const { world } = await withNote({ "knowledge/API.md": "# Upper\n", "knowledge/api.md": "# Lower\n" });
    world.api.script.compile = (request) => fileNotes(request, name);
    expect((await world.json(["compile"])).changed).toMatchObject([{ path: `knowledge/${name}` }]);
  },
);

test("two sections that differ only in a sign both count, and so does an edit of one", async () => {
  const log = "daily/2026-01-01.md";
  const world = await createWorld({ files: { [log]: "## A\nRetry while n > 5\n\n## B\nRetry while n < 5\n" } });
  expect(await world.json(["compile"])).toMatchObject({ compiled: 2 });
  world.write({ [log]: world.read(log).replace("n > 5", "n >= 5") });
  expect(await world.json(["status"])).toMatchObject({ uncompiled: 1 });
});

test("a formatter's work is no edit, to a foreign log or for undo", async () => {
  const log = "daily/2026-01-01.md";
  const world = await createWorld({ files: { ...SEED, [log]: "## A\n1) First *step*\n1) See https://example.com\n" } });
  await world.json(["compile"]);
  const format = (text) =>
    text
      .replace(/^1\) See (.*)/m, "2. See <$1>")
      .replace(/^1\)/m, "1.")
      .replaceAll("*", "_")
      .replace(/^(#.*)\n(?=.)/gm, "$1\n\n")
      .replaceAll("\n", "\r\n");
  world.write({ [log]: format(world.read(log)), [ARTICLE]: format(world.read(ARTICLE)) });
  expect(await world.json(["status"])).toMatchObject({ uncompiled: 0 });
  await world.json(["undo"]);
  expect(world.read(ARTICLE)).toBe(format(SEED[ARTICLE]));
});

test("in the last fifth of the daily cap, status says why compile waits", async () => {
  const env = { CWM_MAX_CALLS_PER_DAY: "10", CWM_COMPILE_AFTER_HOUR: "0" };
  const world = await createWorld({ env, files: logOf("2026-01-01", "Dev One", "Waits.") });
  addUsage(world.project(), { calls: 8, backgroundCalls: 8 });
  expect((await world.json(["status"])).waiting).toEqual([expect.stringContaining("kept for flushing")]);
});

test("a day's raw log goes on in another file, so that search still reads all of it", async () => {
  const world = await createWorld({ env: { CWM_MODEL: "none" } });
  await world.end(createSession(world, [...Array(25).fill("Many words. ".repeat(4000)), "The needle comes last."]));
  expect((await world.json(["search", "needle"])).hits).toHaveLength(1);
});
