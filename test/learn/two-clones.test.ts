// Two people with real clones of one repository.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { readEntries } from "../../src/project/logs.ts";
import { fileNotes } from "../support/api.ts";
import { times } from "../support/quick.ts";
import { createSession } from "../support/transcript.ts";
import { createWorld, readTree } from "../support/world.ts";

async function createTeam(layout, union) {
  const env = { CWM_DAILY_LAYOUT: layout, CWM_COMPILE_AFTER_HOUR: "0" };
  const one = await createWorld({ env });
  if (!union) fs.rmSync(path.join(one.root, "daily/.gitattributes"));
  one.commit();
  const two = await createWorld({ env, init: false, git: false });
  fs.rmSync(two.root, { recursive: true });
  two.git(["clone", "-q", one.root, two.root], { cwd: two.base });
  two.git(["config", "user.name", "Dev Two"]);
  await two.json(["init", "--local"]);
  if (!union) fs.rmSync(path.join(two.root, "daily/.gitattributes"));
  two.api.script.compile = (request) => fileNotes(request, "concepts/two.md");
  return { one, two, pull: () => two.git(["pull", "-q", "--no-rebase", "--no-edit"]) };
}

async function work(world, name) {
  for (const when of ["morning", "evening"])
    await world.end(createSession(world, [`FACT: ${name} learned this one ${when}`]));
  world.commit();
}

async function expectEachOnce(world) {
  const calls = world.api.requests.length;
  expect(await world.json(["compile"])).toMatchObject({ calls: 0 });
  const facts = ["one", "two"].flatMap((name) =>
    ["morning", "evening"].map((when) => `${name} learned this one ${when}`),
  );
  expect(
    readEntries(world.project())
      .entries.map(({ notes, result }) => [notes.map(({ text }) => text), result])
      .sort(),
  ).toEqual(facts.map((fact) => [[fact], "used"]).sort());
  const wiki = Object.values(readTree(path.join(world.root, "knowledge"))).join();
  expect([facts.map((fact) => times(wiki, fact)), world.api.requests.length]).toEqual([[1, 1, 1, 1], calls]);
}

test.each([
  ["day", true],
  ["entry", true],
  ["entry", false],
])("layout %s, union driver %s: a day's work merges cleanly, and survives a formatter", async (layout, union) => {
  const { one, two, pull } = await createTeam(layout, union);
  await Promise.all([work(one, "one"), work(two, "two")]);
  pull();
  await expectEachOnce(two);

  const dir = path.join(two.root, "daily");
  const format = (text) =>
    `\uFEFF${text
      .replace(/^- \*\*Fact\*\*/gm, "* __Fact__")
      .replaceAll(" this ", " this\n  ")
      .replace(/^(##|<).*$/gm, "$&\n")
      .replaceAll("\n", "\r\n")}`;
  two.write(
    Object.fromEntries(
      Object.entries(readTree(dir))
        .filter(([name]) => name.endsWith(".md"))
        .map(([name, text]) => [name, format(text)]),
    ),
    dir,
  );
  await expectEachOnce(two);
});

test("layout day with no driver conflicts; a session that ends meanwhile is kept, and compile waits", async () => {
  const { one, two, pull } = await createTeam("day", false);
  await Promise.all([work(one, "one"), work(two, "two")]);
  expect(pull).toThrow();
  await expectEachOnce(two);
  await two.end(createSession(two, ["FACT: learned in the middle of a merge"]));
  expect(await two.json(["status"])).toMatchObject({
    uncompiled: 1,
    waiting: [expect.stringContaining("a merge or rebase is under way")],
  });
  two.git(["merge", "--abort"]);
  expect(times(two.logs(), "middle of a merge")).toBe(1);
});

test.each(["day", "entry"])(
  "layout %s: what one forgot does not come back with the other's compile of it",
  async (layout) => {
    const { one, two, pull } = await createTeam(layout, true);
    const { id } = await one.json(["note", "The regretted claim."]);
    one.commit();
    pull();
    await two.json(["note", "A sound claim."]);
    await two.json(["compile"]);
    two.commit();
    await one.json(["forget", id]);
    one.commit();
    pull();
    const told = await two.start(undefined, { env: { CWM_DRY_START: "1" } });
    expect(JSON.stringify([told, await two.json(["search", "regretted"])])).not.toContain("regretted");
    expect(await two.json(["compile"])).toMatchObject({ calls: 0 });
    expect(two.read("knowledge/concepts/two.md").match(/\w+ claim/g)).toEqual(["sound claim"]);
  },
);

test("a branch switch loses nothing: the entry lands where the user now is, and import --again restores a discarded one", async () => {
  const world = await createWorld();
  world.commit();
  await world.end(createSession(world, ["FACT: committed on a branch"]));
  world.git(["switch", "-qc", "feature"]);
  world.commit();
  await world.end(createSession(world, ["FACT: waited in the queue"]), { env: { CWM_MAX_CALLS_PER_DAY: "0" } });
  world.git(["switch", "-q", "main"]);
  await world.json(["flush"]);
  expect(world.logs().match(/\): .*/g)).toEqual(["): waited in the queue"]);

  world.git(["clean", "-fdq", "daily"]);
  expect(await world.json(["import", "--again"])).toMatchObject({ restored: 1, flushed: [] });
  expect(world.logs().match(/\): .*/g)).toEqual(["): waited in the queue"]);
});
