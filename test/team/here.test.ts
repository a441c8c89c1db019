// Where team mode meets the work tree: `cwm share --here`, and sparse checkouts.
import { expect, test } from "vitest";
import { SEED } from "../support/plans.ts";
import { ARTICLE, createTeam, learn } from "../support/team.ts";
import { createSession } from "../support/transcript.ts";
import { createWorld } from "../support/world.ts";

const AT_ONCE = { env: { CWM_COMPILE_AFTER_HOUR: "0" } };

test("compile --again restores what git checkout took after share --here", async () => {
  const [me] = (await createTeam(undefined, SEED)).people;
  await learn(me, "Taken by git.");
  await me.json(["share", "--here"]);
  const placed = me.read(ARTICLE);
  me.git(["checkout", "."]);
  expect((await me.start()).message).toContain("cwm compile --again");
  await me.json(["compile", "--again"]);
  expect(me.read(ARTICLE)).toBe(placed);
  expect(me.api.requests).toHaveLength(1);
});

test("in the default mode, a write waits while a sparse checkout leaves the wiki out", async () => {
  const world = await createWorld({ files: { ...SEED, "src/code.js": "Work.\n" } });
  await learn(world, "Committed before.");
  world.commit();
  world.git(["sparse-checkout", "set", "src", ".claude"]);
  await world.end(createSession(world, ["FACT: this was learnt while it was sparse"]), AT_ONCE);
  await world.cwm(["compile"]);
  expect(world.git(["status", "--porcelain"])).toBe("");
  expect((await world.cwm(["status"])).stdout).toContain("git sparse-checkout add");

  world.git(["sparse-checkout", "disable"]);
  await world.json(["flush"]);
  await world.json(["compile"]);
  expect(world.read(ARTICLE)).toMatch(/3 tries.*Committed before.*while it was sparse/s);
  expect(world.logs()).toContain("Committed before.");
});

test("in team mode, a sparse checkout that leaves the wiki out knows it, and adds to it", async () => {
  const { people, forge } = await createTeam(undefined, { ...SEED, "src/code.js": "Work.\n" });
  const [me] = people;
  me.git(["sparse-checkout", "set", "src", ".claude"]);
  await learn(me, "Learnt while it was sparse.");
  expect((await me.start()).context).toMatch(/3 tries.*while it was sparse/s);
  await me.json(["share"]);
  forge.merge("cwm/dev-one");
  expect(forge.main()).toMatch(/3 tries.*while it was sparse/s);
});
