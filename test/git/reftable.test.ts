// What is learnt on a branch of a reftable repository is labelled, as in any other.
import { expect, test } from "vitest";
import { createRepository } from "../support/git.ts";
import { createSession } from "../support/transcript.ts";

const ARTICLE = "knowledge/concepts/facts.md";

async function createOnBranch(skip) {
  const world = await createRepository("reftable", skip);
  await world.json(["init"]);
  world.commit("Start");
  world.git(["switch", "-qc", "fix"]);
  world.write({ "a.ts": "const fixed = true;\n" });
  world.commit("Fix");
  return world;
}

test("a note is labelled until its branch is merged", async ({ skip }) => {
  const world = await createOnBranch(skip);
  await world.json(["note", "The bank settles at five."]);
  await world.json(["compile"]);
  expect(world.read(ARTICLE)).toContain("(unmerged: fix)");
  world.commit("Learn");
  world.git(["switch", "-q", "main"]);
  world.git(["merge", "-q", "fix"]);
  world.git(["branch", "-qd", "fix"]);
  await world.json(["compile"]);
  expect(world.read(ARTICLE)).not.toContain("(unmerged:");
});

test("a hook sees the branch of a session whose transcript names none", async ({ skip }) => {
  const world = await createOnBranch(skip);
  await world.end(createSession(world, ["FACT: the bank settles at five"]));
  expect(world.logs()).toContain("branch=fix");
});

test("a session of the real client has its branch", async ({ skip }) => {
  const world = await createOnBranch(skip);
  const { code, stderr } = await world.claude(["-p", "FACT: the bank settles at five"]);
  expect(code, stderr).toBe(0);
  await world.waitForWorker();
  expect(world.logs()).toContain("branch=fix");
});
