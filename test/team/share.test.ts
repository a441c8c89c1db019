// Team mode, on real git. The model is scripted.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { defaultBranch } from "../../src/git/branches.ts";
import { inTurn, replace, SEED } from "../support/plans.ts";
import { times } from "../support/quick.ts";
import { ARTICLE, checkoutOf, createTeam, learn } from "../support/team.ts";
import { createSession } from "../support/transcript.ts";
import { createWorld } from "../support/world.ts";

const MINE = "cwm/dev-one";
const THEIRS = "cwm/dev-two";
const TWO = ["Dev One", "Dev Two"];

test("a session's fact becomes commits on my branch, and every checkout of mine knows it at once", async () => {
  const [me] = (await createTeam(undefined, SEED)).people;
  me.write({ "README.md": "Staged.\n" });
  me.git(["add", "README.md"]);
  const before = checkoutOf(me);
  await me.end(createSession(me, ["FACT: the bank settles at five"]), { env: { CWM_COMPILE_AFTER_HOUR: "0" } });
  expect(checkoutOf(me)).toEqual(before);
  expect(me.git(["show", `${MINE}:${ARTICLE}`])).toContain("the bank settles at five");

  const other = path.join(me.base, "other");
  me.git(["worktree", "add", "-q", "--detach", other]);
  for (const cwd of [me.root, other]) {
    const { context, message } = await me.start(undefined, { cwd });
    expect(context).toContain("the bank settles at five");
    expect(message).toContain("cwm share");
    const [, given] = /File: (\S*facts\.md)/.exec(context);
    const [hit] = (await me.json(["search", "settles"], { cwd })).hits;
    for (const file of [given, hit.path]) expect(me.read(path.resolve(cwd, file))).toContain("settles at five");
  }
  expect(me.read((await me.json(["view"])).path)).toContain("settles at five");
  await me.waitForWorker();
  me.git(["worktree", "remove", other]);
});

test.each(["merge", "squash", "rebase"])("after a teammate's %s, mine merges cleanly with no call", async (how) => {
  const { people, forge } = await createTeam(TWO);
  const [me, mate] = people;
  await Promise.all([learn(me, "Mine is here."), learn(mate, "Theirs is here.")]);
  await Promise.all([me.json(["share"]), mate.json(["share"])]);
  forge.merge(THEIRS, how, { deletes: false });
  await me.json(["share"]);
  forge.merge(MINE, how);
  expect(forge.main().match(/\w+ is here|## .*/g)).toEqual(["## Known", "Theirs is here", "Mine is here"]);
  for (const world of people) {
    expect(await world.json(["share"])).toMatchObject({ changed: [], pushed: false });
    expect(world.api.requests).toHaveLength(1);
    world.git(["pull", "-q", "--rebase"]);
    expect(times((await world.start()).context, "Mine is here")).toBe(1);
  }
});

test.each([
  ["other words of the line", "It stops", "A charge stops", /A charge stops after 4 tries/, 1],
  ["the same words", "3 tries", "5 tries", /It stops after 4 tries/, 2],
])(
  "where a teammate changed %s, only an edit whose old text is gone costs a call",
  async (_, old, text, result, calls) => {
    const { people, forge } = await createTeam(TWO, SEED);
    const [me, mate] = people;
    me.api.script.compile = inTurn(
      { edits: [replace("3 tries", "4 tries")] },
      { edits: [replace("5 tries", "4 tries")] },
    );
    mate.api.script.compile = inTurn({ edits: [replace(old, text)] });
    await Promise.all([learn(me, "It stops after 4 tries."), learn(mate, "A charge stops after 5 tries.")]);
    await Promise.all([me.json(["share"]), mate.json(["share"])]);
    forge.merge(THEIRS, "squash");
    await me.json(["share"]);
    forge.merge(MINE, "squash");
    expect(forge.main()).toMatch(result);
    expect(times(forge.main(), "stops after")).toBe(1);
    expect(me.api.requests).toHaveLength(calls);
  },
);

test.each([
  ["before it is merged", "merge", false],
  ["when it is squashed unseen", "squash", true],
  ["when it is rebased unseen", "rebase", true],
])("the reviewer has the last word %s", async (_, how, unseen) => {
  const { people, forge } = await createTeam(TWO, SEED);
  const [me, mate] = people;
  const ids = [];
  for (const text of ["Reword this.", "Delete this.", "Drop the entry too."]) ids.push(await learn(me, text));
  await me.json(["share"]);
  const commit = forge.review(MINE, (world) => {
    world.write({
      [ARTICLE]: world
        .read(ARTICLE)
        .replace("Reword this", "Reworded")
        .replace(/- (Delete|Drop).*\n/g, ""),
    });
    world.git(["rm", "-q", `daily/*${ids[2]}.md`]);
  });
  if (unseen) forge.merge(MINE, how);
  await learn(mate, "Theirs is here.");
  await mate.json(["share"]);
  forge.merge(THEIRS);
  await learn(me, "A later fact.");
  await me.json(["share"]);
  if (!unseen) me.git(["merge-base", "--is-ancestor", commit, `origin/${MINE}`]);
  forge.merge(MINE, how);
  expect(
    forge
      .main()
      .match(/(?<=- )[\w ]+/g)
      .sort(),
  ).toEqual(["A later fact", "It stops after 3 tries", "Reworded", "Theirs is here"]);
  me.git(["pull", "-q"]);
  expect(await me.json(["share"])).toMatchObject({ changed: [] });
  expect((await me.start()).context).not.toMatch(/Reword this|Delete this|Drop the/);
});

test("one person on two machines shares one branch, and a namesake is told to take another name", async () => {
  const { people, forge, clone } = await createTeam(["Dev One", "Dev One"]);
  const [desk, laptop] = people;
  await Promise.all([learn(desk, "From the desk."), learn(laptop, "From the laptop.")]);
  for (const world of [desk, laptop, desk]) await world.json(["share"]);
  expect((await desk.start()).context).toContain("From the laptop.");

  const namesake = await clone("Dev One");
  namesake.git(["config", "user.email", "another@example.com"]);
  await learn(namesake, "From a namesake.");
  expect(await namesake.cwm(["share"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("git config cwm.user"),
  });
  namesake.git(["config", "cwm.user", "Dev One B"]);
  await namesake.json(["share"]);
  forge.merge(MINE, "squash");
  await namesake.json(["share"]);
  forge.merge("cwm/dev-one-b");
  expect(forge.main().match(/From [\w ]+/g)).toEqual(["From the desk", "From the laptop", "From a namesake"]);
});

test("with no remote, no gh or a refused push, share says so and loses nothing", async () => {
  const { people, remote } = await createTeam();
  const [me] = people;
  await learn(me, "Refunds never retry.");
  const hook = path.join(remote, "hooks/pre-receive");
  fs.writeFileSync(hook, "#!/bin/sh\necho protected >&2; exit 1", { mode: 0o755 });
  expect(await me.cwm(["share"])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/refused the push.*protected/),
  });
  expect((await me.start()).message).toContain("cwm share");
  fs.rmSync(hook);
  expect((await me.cwm(["share"])).stdout).toContain(`Open a pull request from ${MINE} into main`);
  me.git(["remote", "remove", "origin"]);
  expect(await me.cwm(["share"])).toMatchObject({ code: 1, stderr: expect.stringContaining("has no remote") });
  expect(me.git(["show", `${MINE}:${ARTICLE}`])).toContain("Refunds never retry.");
});

test("forget, undo and drafts work on the branch, and forgotten words are never pushed", async () => {
  const { people, forge } = await createTeam(undefined, SEED);
  const [me] = people;
  const before = checkoutOf(me);
  await me.json(["forget", await learn(me, "Classified words.")]);
  await learn(me, "A regretted claim.");
  await me.json(["undo"]);
  await me.json(["note", "A reviewed claim."]);
  await me.json(["compile", "--pending"]);
  await me.json(["review", "--accept"]);
  expect(checkoutOf(me)).toEqual(before);
  await me.json(["share"]);
  forge.merge(MINE);
  expect(forge.main().match(/\w+ claim/g)).toEqual(["reviewed claim"]);
  expect(forge.world.git(["log", "-p"])).not.toContain("Classified");
});

test("going into team mode and out of it loses nothing", async () => {
  const world = await createWorld({ files: SEED });
  world.commit();
  await world.json(["note", "From before team mode."]);
  const team = { env: { CWM_WRITE_TO: "branch" } };
  await world.json(["note", "From team mode."], team);
  await world.json(["compile"], team);
  expect(world.read(ARTICLE)).toBe(SEED[ARTICLE]);
  expect((await world.start()).message).toContain("cwm share --here");
  await world.json(["share", "--here"]);
  await world.json(["compile"]);
  expect(
    world
      .read(ARTICLE)
      .match(/From [\w ]+/g)
      .sort(),
  ).toEqual(["From before team mode", "From team mode"]);
  expect(world.api.requests).toHaveLength(1);
  expect((await world.start()).message ?? "").not.toContain("cwm share");
});

test("a branch from before team mode follows the default branch's choice", async () => {
  const [me] = (await createTeam()).people;
  await learn(me, "Learnt on main.");
  me.git(["switch", "-qc", "old", "HEAD~1"]);
  await me.json(["note", "Learnt on an old branch."]);
  expect(me.git(["status", "--porcelain"])).toBe("");
  expect((await me.start()).context).toMatch(/Learnt on main[\s\S]*unmerged.*Learnt on an old branch/);
});

test("what is shared after a review and a move of the default branch outlives a rebase", async () => {
  const { people, forge } = await createTeam(undefined, SEED);
  const [me] = people;
  await learn(me, "The first is reviewed.");
  await me.json(["share"]);
  const review = forge.review(MINE, (world) =>
    world.write({ [ARTICLE]: world.read(ARTICLE).replace("Intro.", "Read.") }),
  );
  forge.review("main", (world) => world.write({ "code.js": "Work.\n" }));
  await learn(me, "The second comes with a merge.");
  await me.json(["share"]);
  me.git(["merge-base", "--is-ancestor", review, `origin/${MINE}`]);
  forge.merge(MINE, "rebase");
  for (const words of ["Read.", "The first is", "The second comes"]) expect(times(forge.main(), words)).toBe(1);
  expect(await me.json(["share"])).toMatchObject({ changed: [] });
});

test("an entry that the reviewer dropped stays out, though my branch was rebased after the push", async () => {
  const { people, forge } = await createTeam();
  const [me] = people;
  const [, dropped] = [await learn(me, "Keep this."), await learn(me, "Drop this.")];
  await me.json(["share"]);
  forge.review("main", (world) => world.write({ "code.js": "Work.\n" }));
  me.git(["pull", "-q"]);
  await me.json(["flush"]);
  forge.review(MINE, (world) => {
    world.write({ [ARTICLE]: world.read(ARTICLE).replace(/- Drop.*\n/, "") });
    world.git(["rm", "-q", `daily/*${dropped}.md`]);
  });
  forge.merge(MINE);
  expect(await me.json(["share"])).toMatchObject({ changed: [] });
});

test("a commit that was forced off the default branch never comes back with mine", async () => {
  const [me] = (await createTeam()).people;
  me.write({ "secret.env": "Taken out.\n" });
  me.commit();
  me.git(["push", "-q"]);
  await learn(me, "Pushed before.");
  await me.json(["share"]);
  await learn(me, "Not pushed before.");
  me.git(["reset", "-q", "--hard", "HEAD~1"]);
  me.git(["push", "-qf"]);
  expect((await me.json(["share"])).description).toMatch(/Pushed before[\s\S]*Not pushed before/);
  expect(me.git(["log", "--name-only", `origin/${MINE}`])).not.toContain("secret.env");
});

test.each([
  ["a reverted proposal", true, (world) => world.git(["revert", "--no-commit", "HEAD"])],
  [
    "a reviewer's line that was deleted later",
    false,
    (world) => world.write({ [ARTICLE]: world.read(ARTICLE).replace("- Added.\n", "") }),
  ],
])("%s does not come back", async (_, deletes, edit) => {
  const { people, forge } = await createTeam();
  const [me] = people;
  await learn(me, "Once merged.");
  await me.json(["share"]);
  forge.review(MINE, (world) => world.write({ [ARTICLE]: `${world.read(ARTICLE)}- Added.\n` }));
  forge.merge(MINE, "squash", { deletes });
  forge.review("main", edit);
  expect(await me.json(["share"])).toMatchObject({ changed: [] });
});

test("a default branch with an unusual name does not change with the checkout", async () => {
  const world = await createWorld();
  world.git(["branch", "-m", "production"]);
  world.git(["switch", "-qc", "a-feature"]);
  expect(defaultBranch(world.project()).name).toBe("production");
});

test("forget reaches an entry that is both on my branch and in the work tree", async () => {
  const world = await createWorld();
  world.commit();
  const { id } = await world.json(["note", "Classified words."]);
  for (const command of [["compile"], ["forget", id]]) await world.json(command, { env: { CWM_WRITE_TO: "branch" } });
  expect(world.logs() + world.git(["log", "-p", MINE])).not.toContain("Classified");
});

test("a move takes along a teammate's line that merged first, and is known as merged when a reviewer has edited it", async () => {
  const { people, forge } = await createTeam(TWO, SEED);
  const [me, mate] = people;
  const moved = "knowledge/concepts/tries.md";
  await me.json(["mv", "concepts/facts.md", "concepts/tries.md"]);
  await learn(mate, "Theirs is here.");
  await mate.json(["share"]);
  forge.merge(THEIRS);
  await me.json(["share"]);
  forge.review(MINE, (world) => world.write({ [moved]: world.read(moved).replace("Intro.\n\n", "") }));
  forge.merge(MINE, "squash");
  expect(forge.mainTree()).toEqual({ [moved]: expect.stringContaining("Theirs is here.") });
  expect(await me.json(["share"])).toMatchObject({ changed: [] });
});

test("--here leaves the work of another project in the same repository on the branch", async () => {
  const world = await createWorld({ init: false, files: { "a/x": "", "b/x": "" } });
  const [a, b] = ["a", "b"].map((name) => ({ cwd: path.join(world.root, name) }));
  for (const options of [a, b]) await world.json(["init", "--team"], options);
  world.commit();
  await world.json(["note", "Of the first."], a);
  await world.json(["note", "Of the second."], b);
  await world.json(["share", "--here"], b);
  expect(world.git(["log", "-p", `main..${MINE}`]).match(/\): Of the \w+/g)).toEqual(["): Of the first"]);
});

test("a note that is made while my branch is checked out moves no HEAD, and a deleted proposal goes again without forgotten words", async () => {
  const { people, forge } = await createTeam();
  const [me] = people;
  const id = await learn(me, "Classified words.");
  await me.json(["share"]);
  me.git(["switch", "-q", MINE]);
  expect((await me.cwm(["note", "Noted meanwhile."])).stdout).toContain("Added entry");
  expect(me.git(["rev-parse", "HEAD"])).toBe(me.git(["rev-parse", `origin/${MINE}`]));
  me.git(["switch", "-q", "main"]);
  me.git(["push", "-q", "origin", `:${MINE}`]);
  for (const command of [["flush"], ["forget", id], ["share"]]) await me.json(command);
  forge.merge(MINE);
  expect(forge.main()).toContain("Noted meanwhile.");
  expect(forge.world.git(["log", "-p"])).not.toContain("Classified");
});
