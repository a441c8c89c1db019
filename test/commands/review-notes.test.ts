// Review note by note, and `cwm edit`. The model is scripted.
import fs from "node:fs";
import path from "node:path";
import { PassThrough } from "node:stream";
import { expect, test } from "vitest";
import { run } from "../../src/cli.ts";
import { triggersOf } from "../../src/wiki/triggers.ts";
import { fileNotes } from "../support/api.ts";
import { ARTICLE, inTurn, replace, SEED } from "../support/plans.ts";
import { checkoutOf, createTeam, learn } from "../support/team.ts";
import { createSession } from "../support/transcript.ts";
import { createWorld } from "../support/world.ts";

const FACTS = ["Mail goes out at noon.", "Refunds wait five days.", "Invoices are numbered by year."];

/** One entry of three notes, in drafts. */
async function withDrafts(world = undefined) {
  const own = world ?? (await createWorld());
  await own.end(createSession(own, [FACTS.map((fact) => `FACT: ${fact}`).join("\n")]));
  await own.json(["compile", "--pending"]);
  return { world: own, names: (await own.json(["review"])).notes.map(({ id }) => id) };
}

const factsIn = (text) => FACTS.filter((fact) => text.includes(fact));
const inWiki = (world) => (world.exists(ARTICLE) ? factsIn(world.read(ARTICLE)) : []);

test.each([
  ["accept accept accept"],
  ["accept reject accept"],
  ["reject accept reject"],
  ["reject reject accept"],
  ["reject reject reject"],
])("three notes of one entry are settled one by one: %s", async (steps) => {
  const { world, names } = await withDrafts();
  const verdicts = steps.split(" ");
  for (const [index, verdict] of verdicts.entries()) {
    const { waiting } = await world.json(["review", `--${verdict}`, names[index]]);
    expect(waiting).toEqual(names.slice(index + 1));
    expect(inWiki(world)).toEqual(FACTS.filter((_, at) => at <= index && verdicts[at] === "accept"));
  }
  expect(world.exists("knowledge/_pending")).toBe(false);
  expect(await world.json(["status"])).toMatchObject({ uncompiled: 0 });
  expect(factsIn((await world.start()).context)).toEqual(inWiki(world));
  expect((await world.json(["lint", "--structural-only"])).findings.filter(({ rule }) => rule !== "orphan")).toEqual(
    [],
  );
});

test.each([
  ["accept", FACTS],
  ["reject", [FACTS[1]]],
])("after one note is accepted, --%s settles the rest alone", async (verdict, expected) => {
  const { world, names } = await withDrafts();
  await world.json(["review", "--accept", names[1]]);
  await world.json(["review", `--${verdict}`]);
  expect(factsIn((await world.start()).context)).toEqual(expected);
});

test.each([
  ["--accept", 1, "--reject"],
  ["--reject", 0, "--accept"],
])("a note keeps its own triggers and no other's, after %s of one note", async (first, place, rest) => {
  const world = await createWorld();
  const withTrigger = (edit) =>
    edit.op === "add" ? { ...edit, triggers: [`about ${edit.text.split(" ")[0]}`] } : edit;
  world.api.script.compile = (request) => ({ output: { edits: fileNotes(request).output.edits.map(withTrigger) } });
  const { names } = await withDrafts(world);
  await world.json(["review", first, names[place]]);
  await world.json(["review", rest]);
  expect(triggersOf(world.read(ARTICLE))).toEqual(
    place === 1 ? ["about Refunds"] : ["about Invoices", "about Refunds"],
  );
});

test("undo takes back all that was accepted of an entry", async () => {
  const { world, names } = await withDrafts();
  for (const name of names) await world.json(["review", "--accept", name]);
  await world.json(["undo"]);
  expect(world.exists(ARTICLE)).toBe(false);
});

test("to reject the note behind a replacement keeps the old line", async () => {
  const world = await createWorld({ files: SEED });
  const { id } = await world.json(["note", "It stops after 4 tries."]);
  await world.json(["note", FACTS[0]]);
  const add = { op: "add", path: "concepts/facts.md", heading: "Known", text: FACTS[0], notes: [2] };
  world.api.script.compile = inTurn({ edits: [replace("3 tries", "4 tries"), add] });
  await world.json(["compile", "--pending"]);
  await world.json(["review", "--reject", `${id}#1`]);
  await world.json(["review", "--accept"]);
  expect(world.read(ARTICLE)).toMatch(/after 3 tries\.\n- Mail goes out/);
});

test("a name that no drafted note has settles nothing", async () => {
  const { world, names } = await withDrafts();
  const { code, stderr } = await world.cwm(["review", "--accept", names[0], "00000000#1"]);
  expect(code).toBe(1);
  expect(stderr).toContain('No drafted note is named "00000000#1"');
  expect(inWiki(world)).toEqual([]);
});

test("on a terminal, review shows each line with its quote, and takes a verdict on it", async () => {
  const { world, names } = await withDrafts();
  const [input, output] = [new PassThrough(), Object.assign(new PassThrough(), { isTTY: true })];
  const keys = ["r\r", "e\r", "\x15Refunds wait a week.\r", "a\r", "s\r"];
  let screen = "";
  output.setEncoding("utf8").on("data", (text) => {
    screen += text;
    const awaited = keys[0]?.startsWith("\x15") ? "> " : "[q]uit? ";
    const typed = text.endsWith(awaited) && keys.shift();
    if (typed) setImmediate(() => input.write(typed));
  });
  const context = { cwd: world.root, env: { ...world.env, NO_COLOR: "1" }, stdout: output, stderr: output };
  expect(await run({ ...context, args: ["review"], terminal: () => ({ input, output }) }), screen).toBe(0);
  expect(screen).toContain(`Quote: "${FACTS[0]}"`);
  expect(world.read(ARTICLE)).toMatch(/## Known\n+- Refunds wait a week\. \(\[.*\n$/);
  expect((await world.json(["review"])).notes).toEqual([{ id: names[2], text: FACTS[2] }]);
});

test("in team mode, a note that is rejected or still waits is not pushed", async () => {
  const { people, remote } = await createTeam();
  const { world, names } = await withDrafts(people[0]);
  const pushed = () => factsIn(world.git(["--git-dir", remote, "log", "--all", "-p"]));
  await world.json(["review", "--accept", names[0]]);
  await world.cwm(["share"]);
  expect(pushed().filter((fact) => fact !== FACTS[0])).toEqual([]);
  await world.json(["review", "--reject", names[1], names[2]]);
  await world.cwm(["share"]);
  expect(pushed()).toEqual([FACTS[0]]);
});

const editor = (script) => ({ env: { EDITOR: `sh -c '${script}' editor` } });

test("edit records the result, and undo takes it back", async () => {
  const world = await createWorld({ files: SEED });
  expect(await world.json(["edit", "facts"], editor('sed -i s/3/5/ "$1"'))).toEqual({ path: ARTICLE, changed: true });
  expect(world.read(ARTICLE)).toBe(SEED[ARTICLE].replace("3", "5"));
  await world.json(["undo"]);
  expect(world.read(ARTICLE)).toBe(SEED[ARTICLE]);
});

test("an edit that meets another in the same line saves nothing, and keeps the text", async () => {
  const world = await createWorld({ files: SEED });
  const { stderr } = await world.cwm(["edit", "facts"], editor(`sed -i s/3/5/ "$1"; sed -i s/3/7/ ${ARTICLE}`));
  expect(world.read(ARTICLE)).toContain("7 tries");
  const copy = /Your text is in (.*)\./.exec(stderr)[1];
  expect(fs.readFileSync(path.resolve(copy), "utf8")).toContain("5 tries");
});

test("in team mode, edit reaches an article that is on no disk, and leaves the checkout alone", async () => {
  const [world] = (await createTeam()).people;
  await learn(world, FACTS[1]);
  const checkout = checkoutOf(world);
  await world.json(["edit", "facts"], editor('sed -i s/five/six/ "$1"'));
  expect((await world.start()).context).toContain("Refunds wait six days.");
  expect(checkoutOf(world)).toEqual(checkout);
});
