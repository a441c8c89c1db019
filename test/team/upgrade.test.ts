// Team work as the last release left it opens whole. That release is built from this repository's history, and run.
import { expect, test } from "vitest";
import { SEED } from "../support/plans.ts";
import { HAS_HISTORY, RELEASES, releasedCli } from "../support/release.ts";
import { ARTICLE, createTeam } from "../support/team.ts";

const MINE = "cwm/dev-one";
const released = test.skipIf(!HAS_HISTORY);
const factsIn = (text) => text.match(/\w+ then/g);

async function releasedTeam() {
  const { people, forge } = await createTeam(undefined, SEED);
  const [me] = people;
  const old = releasedCli(me, RELEASES.second);
  const learnOld = async (text) => {
    const { id } = await old(["note", text]);
    await old(["compile"]);
    return id;
  };
  return { me, forge, old, learnOld };
}

released("shared and unshared work is proposed once, with the reviewer's edit, and can be undone", async () => {
  const { me, forge, old, learnOld } = await releasedTeam();
  await learnOld("Shared then.");
  await learnOld("Refused then.");
  await old(["share"]);
  await learnOld("Unshared then.");
  await learnOld("Regretted then.");
  forge.review(MINE, (world) => world.write({ [ARTICLE]: world.read(ARTICLE).replace(/- Refused.*\n/, "") }));
  expect((await me.start()).context).toContain("Unshared then.");
  await me.waitForWorker();
  const calls = me.api.requests.length;
  await me.json(["undo"]);
  await me.json(["share"]);
  forge.merge(MINE, "squash");
  expect(factsIn(forge.main())).toEqual(["Shared then", "Unshared then"]);
  expect(await me.json(["share"])).toMatchObject({ changed: [] });
  expect(me.api.requests).toHaveLength(calls);
});

released("what was merged before the upgrade, and deleted since, does not come back", async () => {
  const { me, forge, old, learnOld } = await releasedTeam();
  await learnOld("Merged then.");
  await old(["share"]);
  await learnOld("Unshared then.");
  forge.merge(MINE, "squash");
  forge.review("main", (world) => world.write(SEED));
  await me.json(["share"]);
  forge.merge(MINE);
  expect(factsIn(forge.main())).toEqual(["Unshared then"]);
});

released("what was forgotten or undone before the upgrade is never pushed", async () => {
  const { me, forge, old, learnOld } = await releasedTeam();
  await learnOld("Kept then.");
  await old(["forget", await learnOld("Classified then.")]);
  await learnOld("Regretted then.");
  await old(["undo"]);
  await me.json(["share"]);
  forge.merge(MINE);
  expect([...new Set(factsIn(forge.world.git(["log", "-p"])))]).toEqual(["Kept then"]);
});
