// What the worker leaves for hooks, and the other questions that are put to the repository.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { refreshStaleMarks } from "../../src/code/checks.ts";
import { findRenames } from "../../src/code/removals.ts";
import { findAbsent } from "../../src/code/work-tree.ts";
import { findGuards } from "../../src/recall/guard/guarded-lines.ts";
import { withLookups } from "../../src/recall/lookup/lookup.ts";
import { isStaleCheckDue, readStaleMarks } from "../../src/recall/stale-marks.ts";
import { ARTICLE, createTeam } from "../support/team.ts";
import { cite } from "../support/wiki.ts";
import { createWorld } from "../support/world.ts";

const RETRY = "src/billing/retry.ts";
const BLOCK = `- Charges stop after 3 tries,\n  in \`retryCharge\`. ${cite("aaaaaaaa")}`;
const FILES = {
  [RETRY]: "export function retryCharge() {}\n",
  "knowledge/billing.md": `# Billing\n\n${BLOCK}\n- See \`${RETRY}\`.\n`,
  "knowledge/index.md": "Start at `retryCharge`.\n",
};
const REASON = "`retryCharge` was removed";
const shop = () => createWorld({ init: false, files: FILES });

async function markedShop() {
  const world = await shop();
  world.write({ [RETRY]: "" });
  world.commit();
  // A file has no version until the clock has moved on.
  await sleep(30);
  refreshStaleMarks(world.project());
  return world;
}

test("a mark is found by a line, its block or its words, in the index too", async () => {
  const reasonOf = readStaleMarks((await markedShop()).project());
  for (const text of [BLOCK, BLOCK.split("\n")[1], "Charges stop after 3 tries, in `retryCharge`."]) {
    expect(reasonOf("billing.md", text), text).toBe(REASON);
  }
  expect(reasonOf("index.md", "Start at `retryCharge`.")).toBe(REASON);
});

test("a mark is found for no other words, and in no other page", async () => {
  const reasonOf = readStaleMarks((await markedShop()).project());
  expect(reasonOf("billing.md", "- Charges stop after 3 tries,")).toBeUndefined();
  expect(reasonOf("billing.md", "- `retryCharge` was removed.")).toBeUndefined();
  expect(reasonOf("other.md", BLOCK)).toBeUndefined();
});

test.each([
  ["a commit", (world) => world.commit()],
  ["an edit", (world) => world.write({ "knowledge/billing.md": "# Billing\n" })],
  ["a new article", (world) => world.write({ "knowledge/new.md": "# New\n" })],
])("the check is due again after %s", async (_, change) => {
  const world = await markedShop();
  world.git(["pack-refs", "--all"]);
  refreshStaleMarks(world.project());
  expect(withLookups(world.project(), ([own]) => isStaleCheckDue(own.project, 1, own.version))).toBe(false);
  change(world);
  expect(withLookups(world.project(), ([own]) => isStaleCheckDue(own.project, 1, own.version))).toBe(true);
});

test("while nothing has changed, the worker starts no git", async () => {
  const world = await markedShop();
  const trace = path.join(world.base, "trace");
  refreshStaleMarks({ ...world.project(), env: { ...world.env, GIT_TRACE: trace } });
  expect(fs.existsSync(trace)).toBe(false);
});

test("where git fails, the earlier marks stay", async () => {
  const world = await markedShop();
  world.commit();
  refreshStaleMarks({ ...world.project(), env: { PATH: "" } });
  expect(readStaleMarks(world.project())("billing.md", BLOCK)).toBe(REASON);
});

test("a deletion that is not committed is marked until it is taken back", async () => {
  const world = await markedShop();
  const reason = () => {
    refreshStaleMarks(world.project());
    return readStaleMarks(world.project())("billing.md", `See \`${RETRY}\`.`);
  };
  fs.rmSync(path.join(world.root, RETRY));
  expect(reason()).toBe(`\`${RETRY}\` was removed`);
  world.git(["checkout", "--", RETRY]);
  expect(reason()).toBeUndefined();
});

test("names, paths and commits exist only if the repository has them outside the wiki", async () => {
  const world = await shop();
  const present = ["retryCharge", RETRY, "billing/", "retry.ts", world.commit().slice(0, 8)];
  const absent = ["retryChar", "Charges", "src/pay.ts", "0123abc"];
  expect([...findAbsent(world.project(), [...present, ...absent])]).toEqual(absent);
});

test("a rename is followed through commits and the index; a folder that was split has none", async () => {
  const world = await createWorld({ init: false, files: { "a/one.ts": "one\n", "a/two.ts": "two\n" } });
  world.git(["mv", "a/one.ts", "first.ts"]);
  world.git(["mv", "a/two.ts", "second.ts"]);
  world.commit();
  fs.rmSync(path.join(world.root, "a"), { recursive: true, force: true });
  world.git(["mv", "first.ts", "last.ts"]);
  const [one, folder, last] = ["a/one.ts", "a", "last.ts"].map((file) => path.join(world.root, file));
  expect(findRenames(world.project(), [one, folder])).toEqual(new Map([[one, last]]));
});

test("the first session after a pull is told which lines' code has changed, until the worker has looked", async () => {
  const lines =
    "# Jobs\n\n- `runNightly` waits.\n- `sendMail` is slow.\n- Ship with `npm run ship`.\n- Banks are slow.\n";
  const manifest = (task) => JSON.stringify({ scripts: { [task]: "tsc" } });
  const code = { "jobs.ts": "runNightly();\n", "mail.ts": "sendMail();\n", "package.json": manifest("ship") };
  const world = await createWorld({ files: { ...code, "knowledge/jobs.md": lines } });
  await sleep(30);
  refreshStaleMarks(world.project());
  world.write({ "jobs.ts": "runHourly();\n", "package.json": manifest("release") });
  const given = async () => (await world.start({}, { env: { CWM_DRY_START: "1" } })).context.match(/^- .*/gm);
  expect((await given()).join()).not.toContain("unchecked");
  world.write({ "knowledge/jobs.md": `${lines}- \`dropAll\` came with the pull.\n` });
  world.commit();
  expect(await given()).toEqual([
    "- `runNightly` waits. (unchecked since the code changed)",
    "- `sendMail` is slow.",
    "- Ship with `npm run ship`. (unchecked since the code changed)",
    "- Banks are slow.",
    "- `dropAll` came with the pull. (unchecked since the code changed)",
  ]);
  refreshStaleMarks(world.project());
  expect((await given())[0]).toBe("- `runNightly` waits. (stale: `runNightly` was removed)");
});

test("a guard stays in force while its line is only unchecked", async () => {
  const line = "# Jobs\n\n- `runNightly` owns the queue. Never: run `redis-cli flushall`. (rule)\n";
  const world = await createWorld({ files: { "jobs.ts": "runNightly(1);\n", "knowledge/jobs.md": line } });
  refreshStaleMarks(world.project());
  world.write({ "jobs.ts": "runNightly(2);\n" });
  world.commit();
  expect(findGuards(world.project(), { command: "redis-cli flushall", cwd: world.root, edited: [] })).toHaveLength(1);
});

test("in team mode, the first session after a pull has no line that the reviewer deleted, and none unmarked", async () => {
  const { people, forge } = await createTeam(["Dev One"], { "jobs.ts": "runNightly();\n" });
  const [world] = people;
  for (const text of ["`runNightly` waits for the bank.", "Mail is slow."]) await world.json(["note", text]);
  await world.json(["compile"]);
  const { branch } = await world.json(["share"]);
  forge.review(branch, (reviewer) => {
    reviewer.write({ [ARTICLE]: reviewer.read(ARTICLE).replace(/- Mail.*\n/, ""), "jobs.ts": "runHourly();\n" });
  });
  forge.merge(branch);
  world.git(["pull", "-q"]);
  const { context } = await world.start({}, { env: { CWM_DRY_START: "1" } });
  expect(context).toContain("`runNightly` waits for the bank. (unchecked since the code changed)");
  expect(context).not.toContain("Mail is slow");
});

test.each([
  ["mv", async () => ["mv", "billing", "concepts/billing.md"]],
  ["edit", async () => ["edit", "billing"]],
  ["forget", async (world) => ["forget", (await world.json(["note", "Something else."])).id]],
])("the first session after %s still has the mark", async (_, commandIn) => {
  const world = await markedShop();
  await world.json(["init"]);
  await world.json(await commandIn(world), { env: { EDITOR: "sed -i.old s/Charges/Payments/" } });
  const { context } = await world.start(undefined, { env: { CWM_DRY_START: "1" } });
  expect(context).toMatch(/3 tries.*\(stale: `retryCharge` was removed\)/);
});

test("a new worktree takes what is stale in the main one for unchecked", async () => {
  const world = await markedShop();
  const tree = path.join(world.base, "tree");
  world.git(["worktree", "add", "-q", tree]);
  const reasonOf = readStaleMarks(world.project(tree));
  expect(reasonOf("billing.md", BLOCK)).toBe("unchecked since the code changed");
  expect(reasonOf("billing.md", `- See \`${RETRY}\`.`)).toBeUndefined();
});
