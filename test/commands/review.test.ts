// The last word: drafts, undo and forget, through the CLI and the real client. The model is scripted.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { ARTICLE, inTurn, replace, SEED, withNote } from "../support/plans.ts";
import { createSession } from "../support/transcript.ts";
import { createWorld, readTree } from "../support/world.ts";

/** All that a session, a search and lint make of the wiki. */
async function readers(world, word) {
  const { findings } = JSON.parse((await world.cwm(["lint", "--structural-only", "--json"])).stdout);
  const { hits } = await world.json(["search", word]);
  return {
    injected: (await world.start()).context.includes(word),
    found: hits.some((hit) => hit.path === ARTICLE),
    flagged: findings.some(({ rule }) => rule === "retracted"),
  };
}

test("drafts leave the wiki alone and hold up compile; accepting keeps edits of both draft and article", async () => {
  const { world } = await withNote();
  await world.json(["compile", "--pending"]);
  expect([world.read(ARTICLE), world.logs().includes("cwm:compiled")]).toEqual([SEED[ARTICLE], false]);
  expect(world.git(["status", "--porcelain", "-uall"])).not.toContain("_pending");
  expect((await world.cwm(["review"])).stdout).toMatch(
    /^--- a\/knowledge\/concepts\/facts\.md\n[\s\S]*\n\+- It stops after 4/,
  );
  expect(await world.cwm(["compile"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Drafts await review"),
  });
  const { context, message } = await world.start(undefined, { env: { CWM_COMPILE_PENDING: "1" } });
  expect([context.includes("4 tries"), message]).toEqual([false, expect.stringContaining("cwm review")]);

  const draft = "knowledge/_pending/concepts/facts.md";
  world.write({
    [draft]: world.read(draft).replace("4 tries", "four tries"),
    [ARTICLE]: `${SEED[ARTICLE].replace("Intro", "Mine")}- Also mine.\n`,
  });
  await world.json(["review", "--accept"]);
  expect(world.read(ARTICLE)).toMatch(/Mine\.[\s\S]*- Also mine\.\n- It stops after four tries/);
  expect([world.exists("knowledge/_pending"), world.logs().match(/result=\w+/g)]).toEqual([false, ["result=used"]]);
});

test("a conflict stops --accept, and --done settles a merge by hand", async () => {
  const { world } = await withNote();
  world.api.script.compile = inTurn({ edits: [replace("3 tries", "4 tries")] });
  await world.json(["compile"], { env: { CWM_COMPILE_PENDING: "1" } });
  const mine = SEED[ARTICLE].replace("3", "5");
  world.write({ [ARTICLE]: mine });
  expect(await world.cwm(["review", "--accept"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("cwm review --done"),
  });
  await world.json(["review", "--done"]);
  expect([world.read(ARTICLE), await world.json(["status"])]).toMatchObject([mine, { drafts: 0, uncompiled: 0 }]);
});

test("a plan that shrinks an article by over a third goes to drafts", async () => {
  const long = "Long and hard-won knowledge. ".repeat(30).trim();
  const { world } = await withNote({ [ARTICLE]: `# Facts\n\n${long}\n` });
  world.api.script.compile = inTurn({ edits: [replace(long, "Short.")] });
  expect(await world.json(["compile"])).toMatchObject({ shrank: true, drafted: [ARTICLE] });
  expect(world.read(ARTICLE)).toContain(long);
});

test.each([
  [
    "review --reject",
    [
      ["compile", "--pending"],
      ["review", "--reject"],
    ],
  ],
  ["undo", [["compile"], ["undo"]]],
  ["forget", [["compile"], ["forget"]]],
  ["forget, with drafts waiting", [["compile", "--pending"], ["forget"], ["review", "--accept"]]],
])("after %s the fact never comes back", async (_, commands) => {
  const world = await createWorld({ files: SEED });
  const session = createSession(world, ["FACT: the regretted claim stands"]);
  await world.end(session);
  world.commit();
  const [, id] = /id="(\w+)"/.exec(world.logs());
  for (const command of commands) await world.json(command[0] === "forget" ? ["forget", id] : command);
  const calls = world.api.requests.length;
  const expectGone = async () => {
    for (const command of [["import", "--again"], ["compile"]]) await world.json(command);
    expect([world.read(ARTICLE), world.api.requests.length]).toEqual([SEED[ARTICLE], calls]);
    expect(JSON.stringify([await world.start(), await world.json(["search", "regretted"])])).not.toContain("regretted");
  };
  await expectGone();
  const marked = readTree(path.join(world.root, "daily"));
  world.git(["checkout", "--", "daily"]);
  await expectGone();
  world.write(marked, path.join(world.root, "daily"));
  fs.rmSync(world.project().stateDir, { recursive: true });
  await expectGone();
});

test("undo refuses a file that has changed since", async () => {
  const { world } = await withNote();
  await world.json(["compile"]);
  fs.appendFileSync(path.join(world.root, ARTICLE), "Mine.\n");
  const before = readTree(world.root);
  expect(await world.cwm(["undo"])).toMatchObject({ code: 1, stderr: expect.stringContaining("has changed since") });
  expect(readTree(world.root)).toEqual(before);
});

test("forget removes what the entry alone supports, lists the rest, and leaves no copy", async () => {
  const { world, id } = await withNote(SEED, "Classified words.");
  const other = await world.json(["note", "Other."]);
  const add = (file, text, notes) => ({ op: "add", path: file, heading: "More", text, notes });
  const own = "concepts/own.md";
  world.api.script.compile = inTurn({
    edits: [
      { op: "create", path: own, title: "Classified", summary: "Classified." },
      add(own, "Classified.", [1]),
      add("concepts/facts.md", "Classified.", [1]),
      add("concepts/facts.md", "Shared.", [1, 2]),
    ],
  });
  await world.json(["compile"]);
  await world.json(["view"]);
  expect(await world.json(["forget", id])).toEqual({
    id,
    changed: [ARTICLE],
    removed: [`knowledge/${own}`],
    stillCited: [{ path: ARTICLE, line: 10 }],
  });
  expect(JSON.stringify([readTree(world.root), readTree(world.project().stateDir)])).not.toContain("Classified");
  await world.json(["forget", other.id]);
  expect(world.read(ARTICLE)).toBe(SEED[ARTICLE]);
  expect(await world.cwm(["forget", "ffffffff"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("No entry has the id"),
  });
});

test.each([
  ["a paragraph", "We chose this in spring. It stops after 3 tries."],
  ["a table", "| We chose this | in spring |\n|---|---|\n| It stops after | 3 tries |"],
  ["a code block", "```\n# We chose this in spring\nstop after 3 tries\n```"],
])("forget keeps and lists %s that a person wrote and the entry only amended", async (_, block) => {
  const { world, id } = await withNote({ [ARTICLE]: `# Facts\n\n${block}\n` });
  world.api.script.compile = inTurn({ edits: [replace("3 tries", "4 tries")] });
  await world.json(["compile"]);
  const second = await world.json(["note", "It stops after 5 tries."]);
  world.api.script.compile = inTurn({ edits: [replace("4 tries", "5 tries")] });
  await world.json(["compile"]);
  const before = world.read(ARTICLE);
  for (const each of [id, second.id])
    expect(await world.json(["forget", each])).toMatchObject({ changed: [], stillCited: [{ path: ARTICLE }] });
  await world.json(["compile"]);
  expect(world.read(ARTICLE)).toBe(before);
  expect(await readers(world, "spring")).toEqual({ injected: true, found: true, flagged: false });
});

test("forget keeps a line that a person typed under a compiled one, and a page whose fields a person wrote", async () => {
  const stub = "---\nowner: billing\n---\n# Stub\n";
  const { world, id } = await withNote({ ...SEED, "knowledge/concepts/stub.md": stub });
  const add = (name) => ({ op: "add", path: `concepts/${name}.md`, heading: "Known", text: "Four.", notes: [1] });
  world.api.script.compile = inTurn({ edits: [add("facts"), add("stub")] });
  await world.json(["compile"]);
  const mine = `${world.read(ARTICLE)}Ask the bank first.\n`;
  world.write({ [ARTICLE]: mine });
  expect(await world.json(["forget", id])).toMatchObject({ removed: [], stillCited: [{ path: ARTICLE }] });
  expect([world.read(ARTICLE), world.read("knowledge/concepts/stub.md")]).toEqual([mine, stub]);
});

test("to undo a new wording of an entry leaves what its first wording gave", async () => {
  const { world, path: log } = await withNote(SEED, "The first wording.");
  await world.json(["compile"]);
  const first = world.read(ARTICLE);
  world.write({ [log]: world.read(log).replaceAll("first", "second") });
  for (const command of ["compile", "undo", "compile"]) await world.json([command]);
  expect(world.read(ARTICLE)).toBe(first);
  expect(await readers(world, "first")).toEqual({ injected: true, found: true, flagged: false });
});

test.each([
  ["undo", { injected: true, found: true, flagged: false }],
  ["forget", { injected: false, found: false, flagged: true }],
])("when a checkout throws away the work of %s, every reader and compile agree", async (command, expected) => {
  const { world, id } = await withNote(SEED, "The disputed claim.");
  await world.json(["compile"]);
  world.commit();
  await world.json(command === "forget" ? [command, id] : [command]);
  world.git(["checkout", "--", "."]);
  expect(await readers(world, "disputed")).toEqual(expected);
  const { stdout } = await world.cwm(["compile"]);
  expect([world.read(ARTICLE).includes("disputed"), stdout.includes("Removed")]).toEqual([
    expected.found,
    expected.flagged,
  ]);
});

test("an amendment in a draft is listed by forget, and lint warns of it once accepted", async () => {
  const { world, id } = await withNote();
  world.api.script.compile = inTurn({ edits: [replace("3 tries", "4 tries")] });
  await world.json(["compile", "--pending"]);
  expect((await world.json(["forget", id])).stillCited).toEqual([
    { path: "knowledge/_pending/concepts/facts.md", line: 6 },
  ]);
  await world.json(["review", "--accept"]);
  const { findings } = await world.json(["lint", "--structural-only"]);
  expect(findings.filter(({ rule }) => rule.startsWith("retracted"))).toMatchObject([
    { rule: "retracted-source", severity: "warning", path: ARTICLE, line: 6 },
  ]);
});

test("a person may note again what they undid", async () => {
  const { world, id } = await withNote();
  for (const command of ["compile", "undo"]) await world.json([command]);
  const again = await world.json(["note", "It stops after 4 tries."]);
  expect([again.id === id, await world.json(["status"])]).toMatchObject([false, { uncompiled: 1 }]);
});

test("--accept changes no block that was curated after the draft was made", async () => {
  const { world } = await withNote({ [ARTICLE]: "# Facts\n\nOne.\n\nIt stops after 3 tries.\n\nTwo.\n" });
  world.api.script.compile = inTurn({ edits: [replace("3 tries", "4 tries")] });
  await world.json(["compile", "--pending"]);
  const mine = "# Facts\n\n<!-- curated:start -->\nOne.\n\nIt stops after 3 tries.\n\nTwo.\n<!-- curated:end -->\n";
  world.write({ [ARTICLE]: mine });
  expect(await world.cwm(["review", "--accept"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("conflict"),
  });
  expect(world.read(ARTICLE)).toBe(mine);
});
