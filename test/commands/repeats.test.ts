import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { claudeRun, codexRun, geminiRun } from "../support/calls.ts";
import { runHooks } from "../support/hooks.ts";
import { logOf } from "../support/recall.ts";
import { createTeam, learn } from "../support/team.ts";
import { createCodexSession, createGeminiSession, createSession } from "../support/transcript.ts";
import { createWorld } from "../support/world.ts";

const SYMPTOM = "Missing DB_URL or DB_HOST";
const OUTPUT = `error: ${SYMPTOM}`;
const LINE = `Run \`npm run db:start\` before the tests. Symptom: \`${SYMPTOM}\`.`;
const meet = (world, at = undefined) =>
  createSession(world, ["Go on."], { at }).add(...claudeRun("npm test", OUTPUT, 1));
const repeatsOf = async (world, ...args) => (await world.json(["repeats", ...args])).repeats;

test("it counts the sessions of all three agents, the commonest first, with no model call", async () => {
  const world = await createWorld();
  const noProtoc = () => claudeRun("make proto", "sh: protoc: command not found", 127);
  meet(world).add(...claudeRun("npm run db:start"), ...claudeRun("npm test", "4 pass"), ...noProtoc());
  createSession(world, ["Go on."]).add(...noProtoc());
  createCodexSession(world)
    .say("Go on.")
    .add(...codexRun("npm test | tail", OUTPUT), ...codexRun("npm test", OUTPUT, 1));
  createGeminiSession(world)
    .say("Go on.")
    .add(...geminiRun("npm test", OUTPUT, 1));

  expect(await repeatsOf(world)).toMatchObject([
    {
      symptom: SYMPTOM,
      sessions: 3,
      calls: 4,
      command: "npm test",
      fix: "npm run db:start",
      line: null,
      sessionsSince: null,
    },
    { symptom: "protoc: command not found", sessions: 2, calls: 2, command: "make proto", fix: null },
  ]);
  const { stdout } = await world.cwm(["repeats"]);
  expect(stdout).toContain(`3 sessions, 4 calls   ${SYMPTOM}\n    after  npm test      mended by  npm run db:start\n`);
  expect(stdout).toContain("after  make proto      no fix was seen");
  expect(world.api.requests).toEqual([]);
});

test("it leaves out private sessions, their copies, what came before --since, and secrets", async () => {
  const world = await createWorld();
  const closed = meet(world);
  const fork = createSession(world);
  fs.writeFileSync(fork.file, world.read(closed.file).replaceAll(closed.id, fork.id));
  await runHooks(world, "UserPromptSubmit", { ...closed.payload, prompt: "cwm: off the record" });
  await world.waitForWorker();
  meet(world).say("cwm: off the record");
  meet(world, "2026-01-05T10:00:00Z");
  meet(world).add(...claudeRun("DB_PASSWORD=hunter2hunter2 npm test", "4 pass"));

  expect(await repeatsOf(world)).toMatchObject([
    { sessions: 2, fix: expect.stringMatching(/^DB_PASSWORD=\[REDACTED/) },
  ]);
  expect(await repeatsOf(world, "--since", "2026-02-01")).toEqual([]);
});

test("it shows no word of a private span, and no failure that was forgotten", async () => {
  const world = await createWorld();
  const fix = [...claudeRun("npm run seed -- Blorp-9921"), ...claudeRun("npm test", "4 pass")];
  meet(world)
    .say("Seed it for <private>Blorp-9921</private>.")
    .add(...fix);
  meet(world);
  expect(await repeatsOf(world)).toMatchObject([{ fix: "npm run seed -- [private]" }]);
  await world.json(["import"]);
  await world.json(["forget", (await world.json(["note", LINE])).id]);
  expect(await repeatsOf(world)).toEqual([]);
});

test("it names the wiki's line, and counts the sessions since it was learnt", async () => {
  const files = {
    ...logOf([{ text: LINE }], { date: "2026-02-16" }),
    "knowledge/concepts/tests.md": `# Tests\n\n- ${LINE} ([2026-02-16](../../daily/2026-02-16.md#abcdef01))\n`,
  };
  const world = await createWorld({ files });
  for (const at of ["2026-02-15T10:00:00Z", "2026-02-16T09:00:00Z", "2026-02-16T11:00:00Z"]) meet(world, at);
  expect(await repeatsOf(world)).toMatchObject([
    { line: { path: "knowledge/concepts/tests.md", line: 3 }, sessionsSince: 1 },
  ]);
});

test("it and lint say where a failure keeps coming back although its line was pushed", async () => {
  const world = await createWorld({ files: { "knowledge/concepts/tests.md": `# Tests\n\n- ${LINE}\n` } });
  const told = async () => [
    (await world.cwm(["repeats"])).stdout,
    (await world.cwm(["lint", "--structural-only"])).stdout,
  ];
  for (const _ of [1, 2, 3]) {
    expect((await told()).join()).not.toContain("keeps coming back");
    const failure = { tool_name: "Bash", tool_input: { command: "npm test" }, error: OUTPUT };
    await runHooks(world, "PostToolUseFailure", { ...meet(world).payload, ...failure });
  }
  for (const text of await told()) expect(text).toMatch(/keeps coming back.* 3 sessions/);
});

test("it says what it cannot read, and reads the rest", async () => {
  const world = await createWorld({ files: { "old/notes.jsonl": '{"kind":"other"}\n' } });
  expect((await world.cwm(["repeats"])).stdout).toContain("no past sessions");
  expect((await world.cwm(["repeats", "nowhere"])).stderr).toContain("nowhere does not exist");
  for (const name of ["a", "b"]) fs.renameSync(meet(world).file, path.join(world.root, `old/${name}.jsonl`));
  const { stdout, stderr } = await world.cwm(["repeats", "old"]);
  expect(stdout).toContain("1 failure came back in 2 sessions.");
  expect(stderr).toContain("notes.jsonl is skipped");
});

test("init says that failed commands are read, and names it where there is something to see", async () => {
  const world = await createWorld({ init: false });
  meet(world);
  const { stdout } = await world.cwm(["init"]);
  expect(stdout).toContain("CWM_CAPTURE_FAILURES=0");
  expect(stdout).not.toContain("cwm repeats");
  meet(world);
  expect((await world.cwm(["init"])).stdout).toMatch(/1 failure came back.*\n +cwm repeats/);
});

test("in team mode it names a person's line in an article that is on no disk", async () => {
  const [world] = (await createTeam()).people;
  await learn(world, "Refunds wait five days.");
  const env = { EDITOR: `sh -c 'printf "\\n- %s\\n" "$LINE" >> "$0"'`, LINE };
  await world.json(["edit", "facts"], { env });
  meet(world);
  meet(world);
  expect(await repeatsOf(world)).toMatchObject([{ line: { path: expect.stringContaining("concepts/facts.md") } }]);
});
