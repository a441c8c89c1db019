// From a rule that the user says to a guard. The model is scripted.

import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { proposalSchema, toNote } from "../../src/learn/flush/prove.ts";
import { guardsOf } from "../../src/wiki/guards.ts";
import { claudeEdit, claudeRun } from "../support/calls.ts";
import { createSession, userLine } from "../support/transcript.ts";
import { createWorld, run } from "../support/world.ts";

const CLAIM = "Release branches aren't for rewriting.";
const SAID = "Never run git push --force on release branches.";
const at = (minute, lines) => [lines].flat().map((line) => ({ ...line, timestamp: `2026-03-01T10:0${minute}:00Z` }));

async function learn(proposed, { said = SAID, past = [], turns = () => [] } = {}) {
  const world = await createWorld({ env: { CWM_MIN_TURNS: "1" } });
  for (const command of past) createSession(world, ["Work."]).add(...claudeRun(command));
  const note = { kind: "rule", status: "confirmed", text: CLAIM, quote: said, ...proposed };
  world.api.script.flush = () => ({ output: { title: "Rules", notes: [note] } });
  const session = createSession(world)
    .add(...turns(world))
    .say(said, "Thanks.", "Bye.");
  await world.end(session);
  const stops = async (command) => (await world.json(["recall", "--command", command])).lines.map(({ guard }) => guard);
  return { world, stops, log: world.logs() };
}

test("a rule holds as a Before from its flush on, and the start line's command makes it a Never", async () => {
  const { world, stops, log } = await learn({ run: ["git push --force*", "npm publish"], edit: ["schema/"] });
  expect(log).toContain(`(user): ${CLAIM} Before: run \`git push --force*\`.\n`);
  expect(await stops("git push --force-with-lease")).toEqual(["before"]);
  const [, words] = /To make it a Never, run in a terminal: cwm (.*)/.exec((await world.start()).message);
  const { stdout } = await run("sh", ["-c", `printf '%s\\n' ${words}`], { env: world.env });
  const { id } = await world.json(stdout.trim().split("\n"));
  expect(await stops("git push --force")).toEqual(["never", "before"]);
  await world.json(["forget", id]);
  expect(await stops("git push --force")).toEqual(["before"]);
});

test("where the user did not say never, the start line only names the guard", async () => {
  const said = "Changesets are patch bumps while we are in beta.";
  const { world } = await learn({ text: said, edit: [".changeset/"] }, { said });
  expect((await world.start()).message).toMatch(/A new guard stops such a call once. Before: edit `.changeset\/`.$/);
});

test.each([
  [`${CLAIM} Never: run \`git push --force\`, \`rm\`.`, `${CLAIM} Before: run \`git push --force\`.`],
  ["Never: run `git push --force`.", "Never run `git push --force`. Before: run `git push --force`."],
])("the model's own %j becomes a Before", async (text, logged) => {
  expect((await learn({ text })).log).toContain(`: ${logged}\n`);
});

test.each([{ kind: "fact" }, { quote: "Understood." }])("a note with %j gets no guard", async (change) => {
  const { log } = await learn({ run: ["git push --force"], text: `${CLAIM} Never: run \`git push\`.`, ...change });
  expect(log).not.toMatch(/Before:|Never:/);
});

test("a pattern may come from the calls that the user objected to, and from no earlier turn", async () => {
  const turns = ({ root }) => [
    ...at(1, [userLine("Install."), ...claudeRun("npm ci")]),
    ...at(2, [userLine("Ship it."), ...claudeRun("sudo git push -f"), ...claudeEdit(path.join(root, "gen/a.ts"))]),
    ...at(3, userLine("Stop!")),
  ];
  const said = "Do not do that, release branches aren't for rewriting.";
  const { log } = await learn({ run: ["git push -f", "npm ci", "git reset"], edit: ["gen/", "src/"] }, { said, turns });
  expect(log).toContain(`${CLAIM} Before: run \`git push -f\`. Before: edit \`gen/\`.\n`);
});

test.each([
  [["git push", "ls", "ls"], ["git push"], undefined],
  [["git push", "git push", ...Array(6).fill("ls")], ["git push"], undefined],
  [["git push", "cd a && git push", ...Array(5).fill("ls")], ["git push"], "2 of 7 sessions"],
  [[], ["*"], "every call"],
])("after the sessions %j, the guard %j waits for: %s", async (past, patterns, figure) => {
  const { world, stops } = await learn({ run: patterns }, { past });
  expect(await stops("git push")).toEqual(figure ? [] : ["before"]);
  if (!figure) return;
  expect((await world.start()).message).toContain(`would stop ${figure}, so it waits for cwm review`);
  expect((await world.cwm(["review"])).stdout).toContain(`! Broad guard, which would stop ${figure}.`);
  await world.cwm(["compile"]);
  expect(await stops("git push")).toEqual([]);
  expect((await world.json(["review"])).guards).toEqual([
    `New guard, which stops such a call once for each agent. Before: run \`${patterns}\`.`,
    `Broad guard, which would stop ${figure}. Before: run \`${patterns}\`.`,
  ]);
  await world.json(["review", "--accept"]);
  expect(await stops("git push")).toEqual(["before"]);
});

test("no words of the model's are read as a guard", () => {
  const piece = fc.constantFrom(
    "Never",
    "Before",
    ":",
    ": ",
    " ",
    "run ",
    "edit ",
    "`x`",
    "`",
    ".",
    "**",
    "(rule)",
    "\n",
  );
  const words = fc
    .array(fc.oneof(piece, fc.constant(" Never: run `x`.")), { maxLength: 12 })
    .map((all) => all.join(""));
  fc.assert(
    fc.property(words, words, (text, symptom) => {
      const proposal = proposalSchema.parse({
        kind: "rule",
        status: "confirmed",
        text: `${text} `,
        quote: SAID,
        symptom,
      });
      expect(guardsOf(toNote(proposal, [{ role: "user", text: SAID + symptom }], false).text)).toEqual([]);
    }),
  );
});
