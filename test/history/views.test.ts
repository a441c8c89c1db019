// Undo, forget and --again are views of one history, so they agree after edits, moves and commits. The model is scripted.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { expireOperations, listOperations, listWrittenEntries } from "../../src/history/operations.ts";
import { transact } from "../../src/project/journal.ts";
import { ARTICLE, inTurn, replace, SEED, withNote } from "../support/plans.ts";
import { learn } from "../support/team.ts";
import { createWorld, readTree } from "../support/world.ts";

const MOVED = "knowledge/ops/limits.md";
const everything = (world) => JSON.stringify([readTree(world.root), readTree(world.project().stateDir)]);
const loseState = (world) => fs.rmSync(world.project().stateDir, { recursive: true });

async function committedWorld() {
  const world = await createWorld({ files: SEED });
  world.commit("Set cwm up");
  return world;
}

test("undo takes out its own lines, and leaves a section that a person has added since", async () => {
  const { world } = await withNote();
  await world.json(["compile"]);
  const mine = "\n## Mine\n\nAsk the bank first.\n";
  fs.appendFileSync(path.join(world.root, ARTICLE), mine);
  await world.json(["undo"]);
  expect(world.read(ARTICLE)).toBe(SEED[ARTICLE] + mine);
});

test("undo on another branch changes nothing, and says where the change was made", async () => {
  const world = await committedWorld();
  world.git(["branch", "other"]);
  await learn(world, "Learnt on main.");
  world.commit();
  world.git(["switch", "-q", "other"]);
  expect((await world.cwm(["undo"])).stderr).toContain("was made on main");
});

test.each(["this clone", "another clone"])(
  "in %s, lint's advice restores a line that a commit deleted",
  async (where) => {
    const world = await committedWorld();
    await learn(world, "Refunds never retry.");
    const compiled = world.read(ARTICLE);
    world.commit();
    world.write(SEED);
    world.commit("A bad merge");
    if (where === "another clone") loseState(world);
    const { findings } = await world.json(["lint", "--structural-only"]);
    const [, advice] = /run cwm (compile --again \w+)/.exec(findings.find(({ rule }) => rule === "uncited").message);
    await world.json(advice.split(" "));
    expect(world.read(ARTICLE)).toBe(compiled);
  },
);

test.each(["knowledge/concepts/other.md", "CLAUDE.md", ARTICLE])(
  "--again leaves a line that a person has put into %s without its source",
  async (file) => {
    const world = await committedWorld();
    await learn(world, "Refunds never retry.");
    world.write({ ...SEED, [file]: `${SEED[ARTICLE]}- Refunds never retry.\n` });
    expect(await world.json(["compile", "--again"])).toMatchObject({ changed: [] });
  },
);

test("import --again leaves an entry that another worktree or the stash holds", async () => {
  const world = await committedWorld();
  const cwd = path.join(world.base, "other");
  world.git(["worktree", "add", "-q", "-b", "other", cwd]);
  await world.json(["note", "In the other worktree."], { cwd });
  await world.json(["note", "In the stash."]);
  world.git(["stash", "-qu"]);
  expect(await world.json(["import", "--again"])).toMatchObject({ restored: 0 });
});

test.each(["this clone", "another clone"])("in %s, forget puts back a person's line after a move", async (where) => {
  const world = await committedWorld();
  world.api.script.compile = inTurn({ edits: [replace("It stops after 3 tries.", "It stops after 4 tries.")] });
  const id = await learn(world, "It stops after 4 tries.");
  world.commit();
  await world.json(["mv", "concepts/facts", "ops/limits"]);
  if (where === "another clone") loseState(world);
  await world.json(["forget", id]);
  expect(world.read(MOVED)).toBe(SEED[ARTICLE]);
});

async function corrected() {
  const world = await committedWorld();
  await learn(world, "The vault opens on Sundays.");
  const older = world.read(ARTICLE);
  world.api.script.compile = inTurn({ edits: [replace("on Sundays", "on Mondays")] });
  return { world, older, id: await learn(world, "The vault opens on Mondays.") };
}

test("forgetting a correction of a compiled line brings the older line back, and leaves no copy", async () => {
  const { world, older, id } = await corrected();
  expect(await world.json(["forget", id])).toMatchObject({ changed: [ARTICLE], stillCited: [] });
  expect(world.read(ARTICLE)).toBe(older);
  expect(everything(world)).not.toContain("Mondays");
});

test("when git brings a forgotten correction back, no session gets it, and compile restores the older line", async () => {
  const { world, older, id } = await corrected();
  world.commit();
  await world.json(["forget", id]);
  world.git(["checkout", "."]);
  expect((await world.start()).context).not.toContain("Mondays");
  await world.json(["compile"]);
  expect(world.read(ARTICLE)).toBe(older);
});

test("a compile can still be undone after an earlier entry is forgotten", async () => {
  const world = await committedWorld();
  const first = await learn(world, "The vault opens on Sundays.");
  await learn(world, "Refunds never retry.");
  await world.json(["forget", first]);
  await world.json(["undo"]);
  expect(world.read(ARTICLE)).toBe(SEED[ARTICLE]);
});

test("an old entry leaves the operations for the archive, where forget still reaches it", async () => {
  const { world, id } = await withNote(SEED, "The vault opens on Sundays.");
  const project = world.project();
  transact(project, () => expireOperations(project, Date.now() + 100 * 86_400_000));
  expect(listOperations(project)).toEqual([]);
  expect(listWrittenEntries(project)).toMatchObject([{ id }]);
  await world.json(["forget", id]);
  expect(everything(world)).not.toContain("vault");
});
