// Forget removes all that compile wrote from an entry, and never a person's words. The model is scripted.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { ARTICLE, inTurn, replace, SEED, withNote } from "../support/plans.ts";
import { learn } from "../support/team.ts";
import { createSession } from "../support/transcript.ts";
import { cite, entryText } from "../support/wiki.ts";
import { createWorld, readTree } from "../support/world.ts";

const CLAIM = "The vault opens on Sundays.";

async function compiled(options = {}) {
  const world = await createWorld({ files: SEED, ...options });
  const id = await learn(world, CLAIM);
  const edit = (from, to) => world.write({ [ARTICLE]: world.read(ARTICLE).replace(from, to) });
  return { world, id, edit };
}

const everything = (world) => JSON.stringify([readTree(world.root), readTree(world.project().stateDir)]);
const rulesOf = async (world) =>
  JSON.parse((await world.cwm(["lint", "--structural-only", "--json"])).stdout).findings.map(({ rule }) => rule);

test.each([
  ["a sentence before the source", "Sundays.", "Sundays. Ask the guard first."],
  ["a callout title above it", /- (The vault.*)/, "\n> [!warning] Ask the guard first\n> $1"],
  ["a sub-bullet under it", /Sundays.*/, "$&\n  - Ask the guard first."],
  [
    "a row of a table",
    /- The vault.*?\. (.*)/,
    "\n| Day | Rule |\n|---|---|\n| Monday | Ask the guard first |\n| Sunday | open $1 |",
  ],
])("a person's words stay, and are listed: %s", async (_, from, to) => {
  const { world, id, edit } = await compiled();
  edit(from, to);
  const mine = world.read(ARTICLE);
  expect((await world.cwm(["forget", id])).stdout).toMatch(/^left knowledge\/concepts\/facts\.md:\d+ "/m);
  await world.json(["compile"]);
  expect(world.read(ARTICLE)).toBe(mine);
  expect((await world.start()).context).toContain("Ask the guard first");
  expect(await rulesOf(world)).toContain("retracted-source");
});

test("a later correction does not make a person's words compiled ones", async () => {
  const { world, id, edit } = await compiled();
  edit("Sundays.", "Sundays. Ask the guard first.");
  world.api.script.compile = inTurn({ edits: [replace("on Sundays", "on Mondays")] });
  for (const each of [id, await learn(world, "The vault opens on Mondays.")]) await world.json(["forget", each]);
  expect(world.read(ARTICLE)).toContain("Ask the guard first.");
});

test("forget prints what it removes, also after a formatter or Obsidian has rewritten the line", async () => {
  const { world, id, edit } = await compiled();
  edit(
    /- The vault opens.*#(\w+).*/,
    (_, own) => `* The vault\n  opens on Sundays. ([[${world.logs().slice(2, 12)}#${own}]])`,
  );
  expect((await world.cwm(["forget", id])).stdout).toContain(`removed ${ARTICLE}:7 "${CLAIM}"`);
  expect(world.read(ARTICLE)).toBe(SEED[ARTICLE]);
});

test.each([
  [CLAIM, []],
  [`${CLAIM} Ask the guard first.`, [CLAIM]],
])("for an entry that format 1 compiled, its notes tell whose words %j are", async (line, left) => {
  const files = {
    "daily/2026-01-01.md": entryText("abcdef01", CLAIM, "used"),
    [ARTICLE]: `${SEED[ARTICLE]}- ${line} ${cite("abcdef01")}\n`,
  };
  const world = await createWorld({ files });
  await world.json(["forget", "abcdef01"]);
  fs.rmSync(world.project().stateDir, { recursive: true });
  await world.json(["compile"]);
  expect(world.read(ARTICLE).match(/The vault.*?\./g) ?? []).toEqual(left);
});

test("it stays forgotten when git brings the article back and takes the log away", async () => {
  const { world, id } = await compiled();
  world.git(["add", "knowledge"]);
  world.git(["commit", "-qm", "Article"]);
  await world.json(["forget", id]);
  world.git(["checkout", "--", "knowledge"]);
  world.git(["clean", "-fdq", "daily"]);
  expect(JSON.stringify([await world.start(), await world.json(["search", "vault"])])).not.toContain("vault");
  await world.json(["compile"]);
  expect(world.read(ARTICLE)).toBe(SEED[ARTICLE]);
});

test("a line that a teammate rewrote outlasts my forget, and they are told", async () => {
  const { world, id, edit } = await compiled();
  edit(CLAIM, "The vault opens when the guard says so.");
  const theirs = world.read(ARTICLE);
  edit("when the guard says so", "on Sundays");
  await world.json(["forget", id]);
  world.write({ [ARTICLE]: theirs });
  fs.rmSync(world.project().stateDir, { recursive: true });
  await world.end(createSession(world, ["FACT: another fact altogether"]), { env: { CWM_COMPILE_AFTER_HOUR: "0" } });
  expect(world.read(ARTICLE)).toContain("when the guard says so");
  expect((await world.start()).message).toContain(`${ARTICLE}:7 cites an entry that was forgotten`);
});

test("words that a merge brings back into the log are named by lint, and removed by compile", async () => {
  const { world, id } = await withNote(SEED, CLAIM);
  world.commit();
  world.git(["switch", "-qc", "theirs"]);
  await world.json(["compile"]);
  world.commit();
  world.git(["switch", "-q", "main"]);
  await world.json(["forget", id]);
  world.commit();
  world.git(["merge", "-q", "--no-edit", "theirs"]);
  fs.rmSync(world.project().stateDir, { recursive: true });
  const { findings } = JSON.parse((await world.cwm(["lint", "--structural-only", "--json"])).stdout);
  expect(findings.filter(({ rule }) => rule === "retracted").map(({ path }) => path.split("/")[0])).toEqual([
    "knowledge",
    "daily",
  ]);
  await world.json(["compile", "--pending"]);
  expect(world.read(ARTICLE)).toContain(CLAIM);
  await world.json(["compile"]);
  expect(everything(world)).not.toContain("vault");
});

test("the words go from a huge article, an archived log, a refused plan and the queue", async () => {
  const { world, id } = await compiled();
  fs.appendFileSync(path.join(world.root, ARTICLE), `\n${"Padding. ".repeat(120_000)}\n`);
  const [log] = fs.readdirSync(path.join(world.root, "daily")).filter((name) => name.endsWith(".md"));
  world.write({ [`daily/old/${log}`]: world.read(`daily/${log}`) });
  fs.rmSync(path.join(world.root, "daily", log));
  await world.json(["forget", id]);

  const refused = await world.json(["note", "The vault code is in the drawer."]);
  const text = "See [it](the vault code is in the drawer.md) and [it](vault-code.md).";
  world.api.script.compile = inTurn({
    edits: [
      { op: "add", path: "a.md", heading: "A", text, notes: [1] },
      { op: "create", path: "a.md", title: "A", summary: "A" },
    ],
  });
  await world.cwm(["compile"]);
  expect(world.read("knowledge/compile-errors.log")).toContain("vault");
  await world.json(["forget", refused.id]);

  await world.end(createSession(world, ["The vault has a back door."]), { env: { CWM_MODEL: "none" } });
  await world.json(["forget", /Raw excerpt (\w+)/.exec(JSON.stringify(readTree(world.root)))[1]]);
  expect(everything(world)).not.toContain("vault");
});

test("a UTF-16 article that cites the entry is named, and holds up no compile", async () => {
  const { world, id } = await compiled();
  const odd = "knowledge/concepts/odd.md";
  world.write({ [odd]: Buffer.from(`\uFEFF${world.read(ARTICLE)}`, "utf16le") });
  expect((await world.json(["forget", id])).stillCited).toEqual([{ path: odd, line: 7 }]);
  await learn(world, "Another fact.");
  expect(world.read(ARTICLE)).toContain("Another fact.");
  expect((await world.start()).context).not.toContain("vault");
});

test("one note of an entry can be forgotten, and a todo closed; log shows what is left", async () => {
  const world = await createWorld({ files: SEED });
  const said = ["the first claim holds", "the vault opens on Sundays", "refunds still need a limit"];
  const notes = said.map((text, index) => ({
    kind: index === 2 ? "todo" : "fact",
    status: "confirmed",
    text,
    quote: text,
  }));
  world.api.script.flush = () => ({ output: { title: "The vault", notes } });
  await world.end(createSession(world, [said.join(". ")]), { env: { CWM_COMPILE_AFTER_HOUR: "0" } });
  const [{ id }] = (await world.json(["log"])).entries;
  world.commit();

  expect(await world.json(["forget", `${id}#2`])).toMatchObject({ changed: [ARTICLE], stillCited: [] });
  expect(everything(world)).not.toContain("vault");
  const left = [
    { id: `${id}#1`, text: said[0], state: "used", articles: [ARTICLE] },
    { id: `${id}#3`, text: said[2], state: "open", articles: [] },
  ];
  expect((await world.json(["log"])).entries[0].notes).toMatchObject(left);
  world.git(["checkout", "."]);
  expect((await world.start()).context).not.toContain("vault");
  expect(await world.json(["compile"])).toMatchObject({ calls: 0 });
  expect(everything(world)).not.toContain("vault");

  expect((await world.cwm(["log", "--todos"])).stdout).toContain(`${id}#3 (todo) refunds still need a limit`);
  await world.json(["done", `${id}#3`]);
  expect(await world.json(["log", "--todos"])).toEqual({ entries: [] });
  expect(await world.cwm(["forget", `${id}#2`])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("has no note 2"),
  });
});

test("the start line tells what was learnt, once", async () => {
  const world = await createWorld();
  await world.end(createSession(world, ["FACT: the bank settles at five"]));
  expect((await world.start()).message).toBe('cwm: Learnt since last time: "the bank settles at five" (cwm log).');
  expect((await world.start()).message).toBeUndefined();
});

test("forgetting a correction puts back the line that it replaced", async () => {
  const { world, id } = await withNote(SEED, "It stops after 4 tries.");
  world.api.script.compile = inTurn({ edits: [replace("It stops after 3 tries.", "It stops after 4 tries.")] });
  await world.json(["compile"]);
  expect((await world.cwm(["forget", id])).stdout).toContain(
    'put back knowledge/concepts/facts.md:6 "It stops after 3 tries."',
  );
  expect(world.read(ARTICLE)).toBe(SEED[ARTICLE]);
});

test("a line that only gained a forgotten note's symptom stays, though the plan that gave it is gone", async () => {
  const { world } = await compiled();
  const before = world.read(ARTICLE);
  const { id } = await world.json(["note", `${CLAIM} Symptom: \`the vault of Acme is shut\`.`]);
  world.api.script.compile = inTurn({ edits: [{ op: "skip", notes: [1], reason: "It is known." }] });
  await world.json(["compile"]);
  expect(world.read(ARTICLE)).toContain("Acme");
  fs.rmSync(path.join(world.project().stateDir, "history"), { recursive: true });
  await world.json(["forget", id]);
  expect(world.read(ARTICLE)).toBe(before);
  expect(everything(world)).not.toContain("Acme");
});

test("forgetting a correction puts back a deeply nested line too", async () => {
  const nested = SEED[ARTICLE].replace("- It stops", "- Charges\n  - By card\n    - It stops");
  const { world, id } = await withNote({ ...SEED, [ARTICLE]: nested }, "It stops after 4 tries.");
  world.api.script.compile = inTurn({ edits: [replace("It stops after 3 tries.", "It stops after 4 tries.")] });
  await world.json(["compile"]);
  expect((await world.cwm(["forget", id])).stdout).toContain('facts.md:8 "It stops after 3 tries."');
  expect(world.read(ARTICLE)).toBe(nested);
});

test("a summary that came from the entry goes, though it rewords the note and other lines stay", async () => {
  const world = await createWorld();
  const add = (text) => ({ op: "add", path: "vendors.md", heading: "Known", text, notes: [1] });
  const [first, second] = ["We leave the old bank in May.", "Invoices are dated in UTC."];
  world.api.script.compile = inTurn(
    { edits: [{ op: "create", path: "vendors.md", title: "Vendors", summary: "Our coming switch" }, add(first)] },
    { edits: [add(second)] },
  );
  const { id } = await world.json(["note", first]);
  for (const command of [["compile"], ["note", second], ["compile"], ["forget", id]]) await world.json(command);
  expect(world.read("knowledge/vendors.md")).toContain(second);
  expect(everything(world)).not.toContain("coming switch");
});
