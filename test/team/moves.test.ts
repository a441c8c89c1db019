// `cwm mv` in team mode, while a teammate changes what is moved.
import { expect, test } from "vitest";
import { times } from "../support/quick.ts";
import { ARTICLE, createTeam } from "../support/team.ts";

const MINE = "cwm/dev-one";
const OTHER = "knowledge/concepts/other.md";
const FILES = {
  [ARTICLE]: "# Facts\n\nIntro.\n\n## Known\n\n- It stops after 3 tries.\n\n## Refunds\n\n- Refunds take 5 days.\n",
  [OTHER]: "# Other\n\nMore.\n",
};
const MOVES = {
  move: ["concepts/facts.md", "billing/facts.md"],
  split: ["concepts/facts.md#Refunds", "concepts/refunds.md"],
  merge: ["concepts/facts.md", "concepts/other.md", "--merge"],
};
const CHANGES = {
  "corrects it": [(world) => world.write({ [ARTICLE]: FILES[ARTICLE].replace("5 days", "9 days") }), ["9 days"]],
  "deletes the line": [(world) => world.write({ [ARTICLE]: FILES[ARTICLE].replace(/- Refunds.*\n/, "") }), []],
  "deletes the article": [(world) => world.git(["rm", "-q", ARTICLE]), []],
};
const CASES = Object.keys(MOVES).flatMap((move) => Object.keys(CHANGES).map((change) => [move, change]));
const daysIn = (text) => text.match(/\d days/g) ?? [];

test.each(CASES)("I %s an article while a teammate %s: their change wins", async (move, change) => {
  const { people, forge } = await createTeam(undefined, FILES);
  const [me] = people;
  const [edit, expected] = CHANGES[change];
  await me.json(["mv", ...MOVES[move]]);
  forge.review("main", edit);
  if ((await me.json(["share"])).pushed) forge.merge(MINE, "squash");
  expect(daysIn(Object.values(forge.mainTree()).join())).toEqual(expected);
  expect(daysIn((await me.start()).context)).toEqual(expected);
});

test("a move that rewrites 500 links in a page keeps a teammate's edit of that page", async () => {
  const lines = Array.from({ length: 500 }, (_, index) => `- Case ${index} is in [the facts](facts.md).\n`);
  const page = `# Other\n\n${lines.join("")}`;
  const { people, forge } = await createTeam(undefined, { ...FILES, [OTHER]: page });
  const [me] = people;
  await me.json(["mv", "concepts/facts.md", "concepts/tries.md"]);
  forge.review("main", (world) => world.write({ [OTHER]: page.replace("Case 250 is", "Case 250 was never") }));
  me.git(["pull", "-q"]);
  expect((await me.start()).context).toContain("tries.md");
  await me.json(["share"]);
  forge.merge(MINE);
  expect(times(forge.main(OTHER), "(tries.md)")).toBe(500);
  expect(forge.main(OTHER)).toContain("Case 250 was never");
});
