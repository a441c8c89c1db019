import { expect, test } from "vitest";
import { ARTICLE, inTurn, replace } from "../support/plans.ts";
import { createWorld } from "../support/world.ts";

const NEVER = "Never: run `git push -f`.";
const RULE = "Release branches are shared.";
const add = (text) => ({ op: "add", path: "concepts/facts.md", heading: "Known", text, notes: [1] });

async function compile(line, note, ...plans) {
  const world = await createWorld({ init: false, files: { [ARTICLE]: `# Facts\n\n## Known\n\n- ${line}\n` } });
  await world.json(["note", note, "--kind", "rule"]);
  world.api.script.compile = inTurn(...plans.map((edit) => ({ edits: [edit] })));
  const { stdout } = await world.cwm(["compile"]);
  return { world, stdout, article: world.read(ARTICLE) };
}

test("code puts a note's guard on its line, and the model cannot add one", async () => {
  const { article } = await compile("Other.", `${RULE} ${NEVER}`, add(`${RULE} Never: run \`git push\`.`));
  expect(article).toContain(`- ${RULE} ${NEVER} (rule) (`);
});

test("a note whose guard the wiki lacks cannot be skipped", async () => {
  const skip = { op: "skip", notes: [1], reason: "Known" };
  const { article } = await compile(RULE, `${RULE} ${NEVER}`, skip, replace(RULE, RULE));
  expect(article).toContain(`- ${RULE} ${NEVER} (rule)`);
});

test("the model cannot turn a Before into a Never", async () => {
  const line = `${RULE} Before: run \`git push -f\`.`;
  const { world } = await compile(
    line,
    "Never force a release branch.",
    replace("Before", "Never"),
    add("Never force it."),
  );
  expect(world.api.of("compile")[1].text).toContain("only code writes a guard");
});

test.each([
  replace(`${RULE} ${NEVER}`, "Release branches are not shared."),
  { op: "doubt", path: "concepts/facts.md", old: RULE, reason: "not shared", notes: [1] },
  { op: "retire", path: "concepts/facts.md", old: RULE, notes: [1] },
  { op: "rename", from: "push", to: "pull", notes: [1] },
])("a plan that would end a Never by $op waits for review", async (edit) => {
  const { article, stdout } = await compile(
    `${RULE} ${NEVER}`,
    "Release branches are not shared: `push`, `pull`.",
    edit,
  );
  expect(article).toContain(`- ${RULE} ${NEVER}\n`);
  expect(stdout).toContain(`end the guard ${NEVER}`);
});
