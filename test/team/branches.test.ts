// Team mode for people who live on feature branches, and in clones that are not the usual kind.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { SEED } from "../support/plans.ts";
import { times } from "../support/quick.ts";
import { ARTICLE, checkoutOf, createTeam, learn, startFeature } from "../support/team.ts";

const MINE = "cwm/dev-one";
const THEIRS = "cwm/dev-two";
const TWO = ["Dev One", "Dev Two"];

/** The start text, once the worker that the start launched has left. */
async function contextOf(world) {
  const { context } = await world.start();
  await world.waitForWorker();
  return context;
}

test("an old branch knows the fetched wiki, with its own edits and my unshared work on top", async () => {
  const { people, forge } = await createTeam(TWO, SEED);
  const [me, mate] = people;
  for (const world of people) {
    startFeature(world, "old", { [ARTICLE]: world.read(ARTICLE).replace("Intro.", "Edited on the branch.") });
    world.git(["switch", "-q", "main"]);
  }
  await me.json(["note", "--kind", "rule", "Never log card numbers."]);
  await me.json(["share"]);
  forge.merge(MINE, "squash");
  me.git(["pull", "-q"]);
  await me.json(["flush"]);
  me.git(["switch", "-q", "old"]);
  expect(times(await contextOf(me), "Never log card numbers.")).toBe(1);

  await learn(mate, "Not shared yet.");
  mate.git(["switch", "-q", "old"]);
  mate.git(["fetch", "-q"]);
  const before = checkoutOf(mate);
  await mate.json(["flush"]);
  const context = await contextOf(mate);
  for (const words of ["Never log card", "Edited on the branch.", "Not shared yet."]) expect(context).toContain(words);
  expect((await mate.cwm(["log"])).stdout).toContain("Never log card numbers.");
  expect(checkoutOf(mate)).toEqual(before);
});

test("a label goes in every clone once its branch is squashed, and the next proposal tidies the file", async () => {
  const { people, forge } = await createTeam(TWO, SEED);
  const [me, mate] = people;
  startFeature(me, "spike");
  await learn(me, "Spikes retry twice.");
  await me.json(["share"]);
  me.git(["push", "-q", "origin", "spike"]);
  forge.merge(MINE, "squash");
  mate.git(["pull", "-q"]);
  expect((await mate.cwm(["search", "spikes"])).stdout).toContain("unmerged: spike");

  forge.merge("spike", "squash");
  mate.git(["pull", "-q", "--prune"]);
  expect((await mate.cwm(["search", "spikes"])).stdout).not.toContain("unmerged: spike");
  for (const world of people) expect(await world.json(["share"])).toMatchObject({ changed: [], pushed: false });
  const { context, message = "" } = await me.start();
  expect(context).toMatch(/Spikes retry twice\.(?!.*unmerged)/);
  expect(message).not.toContain("cwm share");

  await learn(mate, "Theirs is here.");
  await mate.json(["share"]);
  forge.merge(THEIRS, "squash");
  expect(forge.main()).not.toContain("unmerged");
});

test("only a gotcha about files that the branch did not touch gets no label", async () => {
  const files = { "src/db.js": "Old.\n", "src/pay.js": "Old.\n", "src/dirty.js": "Old.\n" };
  const [me] = (await createTeam(undefined, { ...SEED, ...files })).people;
  startFeature(me, "spike", { "src/pay.js": "New.\n" });
  me.write({ "src/dirty.js": "New.\n" });
  const gotchas = ["Mind the lock in `db.js`.", "Mind `src/db.js` and `src/pay.js`.", "Mind how `src/dirty.js` fails."];
  for (const text of gotchas) await me.json(["note", "--kind", "gotcha", text]);
  await me.json(["note", "Mind that `src/db.js` has a pool."]);
  const unlabelled = async () =>
    (await contextOf(me)).match(/^.*Mind.*/gm).filter((line) => !line.includes("unmerged:"));
  expect(await unlabelled()).toEqual([expect.stringContaining(gotchas[0])]);
  await me.json(["compile"]);
  expect(await unlabelled()).toEqual([expect.stringContaining(gotchas[0])]);
});

test("what was all learnt on this branch is offered to go with it, and then has no label", async () => {
  const [me] = (await createTeam(undefined, SEED)).people;
  startFeature(me, "spike");
  await learn(me, "Spikes retry twice.");
  expect((await me.start()).message).toContain("cwm share --here");
  expect((await me.cwm(["share", "--dry-run"])).stdout).toContain("cwm share --here");
  await me.json(["share", "--here"]);
  expect(me.read(ARTICLE)).toMatch(/Spikes retry twice\. \(\[/);
  expect((await me.start()).message ?? "").not.toContain("cwm share");
});

test("lint, its fixes, cwm edit and an edit of the copy all work on what sessions see", async () => {
  const linking = { "knowledge/concepts/links.md": "# Links\n\nSee [facts](FACTS.md).\n" };
  const { people, forge } = await createTeam(undefined, { ...SEED, ...linking });
  const [me] = people;
  const before = checkoutOf(me);
  const { fixed, findings } = await me.json(["lint", "--fix"]);
  expect(fixed).toHaveLength(1);
  expect(findings.map(({ rule }) => rule)).not.toContain("broken-link");

  await learn(me, "The first wording of `README.md`.");
  await me.json(["edit", "facts"], { env: { EDITOR: "sed -i.old s/first/second/" } });
  const [{ path: copy }] = (await me.json(["search", "second"])).hits;
  expect(copy).toContain(".git/");
  me.write({ [copy]: me.read(copy).replace("second", "third") });
  expect(await contextOf(me)).toContain("The third wording");
  await learn(me, "A later fact.");
  expect((await me.cwm(["why", "README.md"])).stdout).toContain("The third wording");
  expect(checkoutOf(me)).toEqual(before);
  await me.json(["share"]);
  forge.merge(MINE);
  expect(forge.main()).toMatch(/The third wording.*A later fact/s);
});

test("a push that came after the maintainer's fetch is proposed again", async () => {
  const { people, forge } = await createTeam(undefined, SEED);
  const [me] = people;
  await learn(me, "The first.");
  await me.json(["share"]);
  const seen = forge.look(MINE);
  await learn(me, "The second.");
  await me.json(["share"]);
  forge.merge(MINE, "squash", { commit: seen });
  me.git(["pull", "-q", "--prune"]);
  expect((await me.json(["share"])).description).toMatch(/^(?!.*The first).*The second/s);
  forge.merge(MINE, "squash");
  expect(forge.main().match(/The \w+\./g)).toEqual(["The first.", "The second."]);
});

test("the first session after a pull gets no line that the reviewer deleted", async () => {
  const { people, forge } = await createTeam(undefined, SEED);
  const [me] = people;
  const [, , dropped] = [await learn(me, "Keep this."), await learn(me, "Cut the line."), await learn(me, "Cut all.")];
  await me.json(["share"]);
  await learn(me, "A later fact.");
  forge.review(MINE, (world) => {
    world.write({ [ARTICLE]: world.read(ARTICLE).replace(/- Cut.*\n/g, "") });
    world.git(["rm", "-q", `daily/*${dropped}.md`]);
  });
  forge.merge(MINE, "squash");
  me.git(["pull", "-q"]);
  expect((await contextOf(me)).match(/Keep this|Cut \w+|A later fact/g)).toEqual(["Keep this", "A later fact"]);
});

test("a default branch that is renamed is followed", async () => {
  const { people, remote } = await createTeam();
  const [me] = people;
  await learn(me, "The first.");
  me.git(["branch", "-m", "main", "stable"], { cwd: remote });
  expect(await me.json(["share"])).toMatchObject({ base: "stable", pushed: true });
});

test("in a blobless clone, only share fetches", async () => {
  const { people, forge, remote, clone } = await createTeam(undefined, SEED);
  const [mate] = people;
  mate.git(["config", "uploadpack.allowFilter", "true"], { cwd: remote });
  const me = await clone("Dev Two", ["--filter=blob:none", "--no-local"]);
  await me.json(["init", "--local"]);
  startFeature(me, "spike");
  await learn(mate, "Theirs is here.");
  await mate.json(["share"]);
  forge.merge(MINE, "squash");
  me.git(["fetch", "-q"]);
  const packs = () => fs.readdirSync(path.join(me.root, ".git/objects/pack"));
  const before = packs();
  await learn(me, "Mine is here.");
  await me.json(["flush"]);
  expect(await contextOf(me)).toContain("Mine is here.");
  expect(packs()).toEqual(before);
  await me.json(["share"]);
  forge.merge(THEIRS);
  expect(forge.main()).toMatch(/Theirs is here.*Mine is here/s);
  expect(await contextOf(me)).toContain("Theirs is here.");
});
