// In tree mode a background writer shares the user's work tree, and must never be in git's way.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { fileNotes, noteFacts } from "../support/api.ts";
import { ARTICLE, inTurn, replace, SEED } from "../support/plans.ts";
import { times } from "../support/quick.ts";
import { learn } from "../support/team.ts";
import { createSession } from "../support/transcript.ts";
import { createWorld } from "../support/world.ts";

const AT_ONCE = { env: { CWM_COMPILE_AFTER_HOUR: "0" } };

async function committedWorld() {
  const world = await createWorld({ files: SEED });
  world.commit("Set cwm up");
  return world;
}

function commitCode(world, text) {
  world.write({ "code.js": text });
  world.git(["add", "code.js"]);
  world.git(["commit", "-qm", text]);
}

test("during a bisect all writes wait", async () => {
  const world = await committedWorld();
  for (const text of ["a", "b", "c"]) commitCode(world, text);
  world.git(["bisect", "start", "HEAD", "HEAD~3"]);
  await world.end(createSession(world, ["FACT: found while bisecting"]), AT_ONCE);
  expect(world.git(["status", "--porcelain"])).toBe("");
  expect((await world.json(["status"])).waiting.join()).toContain("bisect");
  world.git(["bisect", "reset"]);
  await world.json(["flush"], AT_ONCE);
  expect(world.read(ARTICLE)).toContain("found while bisecting");
  expect(world.api.requests).toHaveLength(2);
});

test("a rebase that starts during the call can go on, and the call is not paid again", async () => {
  const world = await committedWorld();
  await world.json(["note", "Compiled later."]);
  world.commit();
  commitCode(world, "a");
  world.api.script.compile = (request) => {
    expect(() => world.git(["rebase", "--exec", "exit 1", "HEAD~1"])).toThrow();
    return fileNotes(request);
  };
  expect(await world.json(["compile"])).toMatchObject({ compiled: 0, stopped: expect.stringContaining("rebase") });
  world.git(["rebase", "--continue"]);
  expect(await world.json(["compile"])).toMatchObject({ compiled: 1, calls: 0 });
  expect(world.read(ARTICLE)).toContain("Compiled later.");
});

test("on a branch from before cwm no second wiki starts", async () => {
  const world = await createWorld();
  world.commit("Set cwm up");
  world.api.script.flush = (request) => {
    world.git(["switch", "-qc", "old", "HEAD~1"]);
    return noteFacts(request);
  };
  await world.end(createSession(world, ["FACT: said before the switch"]), AT_ONCE);
  await world.json(["note", "Noted after it."]);
  expect(world.git(["status", "--porcelain"])).toBe("");
  world.git(["switch", "-q", "main"]);
  await world.json(["flush"]);
  expect(
    world
      .logs()
      .match(/\): .*/g)
      .sort(),
  ).toEqual(["): Noted after it.", "): said before the switch"]);
});

test("a flush and a compile between stash and pop leave the pop possible", async () => {
  const world = await committedWorld();
  await world.json(["note", "Stashed with the work."]);
  fs.appendFileSync(path.join(world.root, ARTICLE), "- My own edit.\n");
  world.git(["stash", "-qu"]);
  await world.end(createSession(world, ["FACT: learnt in between"]), AT_ONCE);
  world.git(["stash", "pop", "-q"]);
  await world.json(["compile"]);
  for (const text of ["My own edit", "Stashed with the work", "learnt in between"]) {
    expect(times(world.read(ARTICLE), text), text).toBe(1);
  }
});

test.each([[["reset", "--hard"]], [["checkout", "."]]])(
  "compile --again restores what git %j took",
  async (command) => {
    const world = await committedWorld();
    await learn(world, "Taken by git.");
    const compiled = world.read(ARTICLE);
    world.git(command);
    expect((await world.start()).message).toContain("cwm compile --again");
    await world.json(["compile", "--again"]);
    expect(world.read(ARTICLE)).toBe(compiled);
    expect(world.api.requests).toHaveLength(1);

    world.commit();
    world.write(SEED);
    world.commit("Deleted on purpose");
    expect((await world.start()).message ?? "").not.toContain("--again");
    await world.json(["compile", "--again"]);
    expect(world.read(ARTICLE)).toBe(SEED[ARTICLE]);
  },
);

test("an entry that two branches compile costs one call, and they merge cleanly", async () => {
  const world = await committedWorld();
  await world.json(["note", "Committed before its compile."]);
  world.commit();
  for (const branch of ["left", "right"]) {
    world.git(["switch", "-qc", branch, "main"]);
    await world.json(["compile"]);
    world.commit(branch);
  }
  world.git(["merge", "-q", "--no-edit", "left"]);
  expect(times(world.read(ARTICLE), "Committed before")).toBe(1);
  expect(world.api.requests).toHaveLength(1);
});

test("drafts belong to their branch", async () => {
  const world = await committedWorld();
  world.git(["switch", "-qc", "spike"]);
  await world.json(["note", "The spike's fact."]);
  await world.json(["compile", "--pending"]);
  world.git(["switch", "-q", "main"]);
  expect(await world.cwm(["review", "--accept"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("made on spike"),
  });
  await learn(world, "Main goes on.");
  expect(world.read(ARTICLE).match(/spike's|Main goes/g)).toEqual(["Main goes"]);
  world.git(["switch", "-q", "spike"]);
  await world.json(["review", "--accept"]);
  expect(world.read(ARTICLE)).toContain("The spike's fact.");
});

test("the entries of a removed worktree are kept, once", async () => {
  const world = await committedWorld();
  const cwd = path.join(world.base, "other");
  world.git(["worktree", "add", "-q", "-b", "other", cwd]);
  await world.json(["note", "Committed there."], { cwd });
  world.commit("Work", { cwd });
  await world.json(["note", "Never committed."], { cwd });
  world.git(["worktree", "remove", "--force", cwd]);
  for (let start = 0; start < 2; start++) {
    await world.start();
    await world.json(["flush"]);
  }
  expect(world.logs().match(/\): .*/g)).toEqual(["): Never committed."]);
});

test.each([
  ["a merge", [["merge", "-q", "--no-ff", "--no-edit", "spike"]]],
  ["a fast-forward", [["merge", "-q", "spike"]]],
  [
    "a squash",
    [
      ["merge", "-q", "--squash", "spike"],
      ["commit", "-qm", "Squashed"],
    ],
  ],
  ["a rebase", [["cherry-pick", "-x", "main..spike"]]],
])("what a branch taught stands beside today's truth, labelled, until %s", async (_, commands) => {
  const world = await committedWorld();
  world.git(["switch", "-qc", "spike"]);
  await world.json(["note", "It stops after 4 tries."]);
  for (const text of ["a", "b"]) commitCode(world, text);
  world.git(["switch", "-q", "main"]);
  expect((await world.start()).context).toMatch(/unmerged: spike.* 4 tries/);
  world.api.script.compile = inTurn({ edits: [replace("3 tries", "4 tries")] });
  await world.json(["compile"]);
  expect(world.read(ARTICLE)).toMatch(/- It stops after 3 tries\.\n- It stops after 4 tries\. \(unmerged: spike\)/);

  for (const command of commands) world.git(command);
  world.git(["branch", "-qD", "spike"]);
  await world.json(["flush"]);
  expect(world.read(ARTICLE)).toMatch(/## Known\n- It stops after 4 tries\. \(amended\) \S+\n$/);
  expect(world.api.requests).toHaveLength(1);
});

test("an abandoned branch never becomes fact, but a standing rule said on it holds", async () => {
  const world = await committedWorld();
  world.git(["switch", "-qc", "spike"]);
  await world.json(["note", "The queue is gone."]);
  await world.json(["note", "--kind", "rule", "Never log card numbers."]);
  world.git(["switch", "-q", "main"]);
  world.git(["branch", "-qD", "spike"]);
  await world.json(["compile"]);
  await world.json(["flush"]);
  expect(world.read(ARTICLE)).toMatch(/queue is gone\. \(unmerged: spike\)/);
  expect(world.read(ARTICLE)).toMatch(/card numbers\. \(rule\) \(\[/);
});

test("a branch's name that is used again, and merged, does not confirm the abandoned one", async () => {
  const world = await committedWorld();
  world.git(["switch", "-qc", "fix"]);
  commitCode(world, "abandoned");
  await learn(world, "The queue is gone.");
  world.git(["switch", "-q", "main"]);
  world.git(["switch", "-qC", "fix"]);
  commitCode(world, "kept");
  world.git(["switch", "-q", "main"]);
  world.git(["merge", "-q", "fix"]);
  await world.json(["compile"]);
  expect(world.read(ARTICLE)).toContain("(unmerged: fix)");
});

test("a squash is recognised when the worktree, the branch and its last commit have all gone", async () => {
  const world = await committedWorld();
  const cwd = path.join(world.base, "other");
  world.git(["worktree", "add", "-q", "-b", "feature", cwd]);
  world.write({ "code.js": "first();\n" }, cwd);
  world.commit("First", { cwd });
  await world.json(["note", "Learnt half-way."], { cwd });
  world.write({ "code.js": "first();\nsecond();\n" }, cwd);
  world.git(["commit", "-qam", "Second"], { cwd });
  world.git(["worktree", "remove", "--force", cwd]);
  await world.json(["flush"], AT_ONCE);
  expect(world.read(ARTICLE)).toContain("(unmerged: feature)");
  world.git(["merge", "-q", "--squash", "feature"]);
  world.git(["commit", "-qm", "Squashed"]);
  world.git(["branch", "-qD", "feature"]);
  await world.json(["compile"]);
  expect(world.read(ARTICLE)).toMatch(/Learnt half-way\. \(\[/);
});

test("lines that are only stashed are not lost", async () => {
  const world = await committedWorld();
  await learn(world, "In the stash.");
  world.git(["stash", "-q"]);
  expect(await world.json(["compile", "--again"])).toMatchObject({ changed: [] });
  world.git(["stash", "pop", "-q"]);
});

test("a line that a branch only removes stays until the merge, and may be written again after it", async () => {
  const world = await committedWorld();
  world.git(["switch", "-qc", "spike"]);
  commitCode(world, "a");
  world.git(["reset", "-q", "HEAD~1"]);
  world.api.script.compile = inTurn({ edits: [replace("It stops after 3 tries.", "")] });
  await learn(world, "It no longer stops after 3 tries.");
  commitCode(world, "b");
  expect(world.read(ARTICLE)).toBe(SEED[ARTICLE]);
  world.git(["switch", "-q", "main"]);
  world.git(["merge", "-q", "spike"]);
  await world.json(["compile"]);
  expect(world.read(ARTICLE)).not.toContain("3 tries");
  world.write(SEED);
  await world.json(["compile"]);
  expect(world.read(ARTICLE)).toBe(SEED[ARTICLE]);
});
