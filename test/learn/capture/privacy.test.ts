import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { findPastSessions } from "../../../src/commands/import/sessions.ts";
import { isOffTheRecord } from "../../../src/learn/capture/consent.ts";
import { requestCapture } from "../../../src/learn/capture/jobs.ts";
import { takeInSessions } from "../../../src/learn/migrate.ts";
import { createBench } from "../../support/capture.ts";
import { useQuickClaude } from "../../support/quick.ts";
import { createCodexSession, createGeminiSession, createSession } from "../../support/transcript.ts";
import { createWorld, readTree, writeFiles } from "../../support/world.ts";

const OFF = { CWM_CAPTURE: "0" };
const PHRASE = "cwm: off the record";
const LOCAL = ".claude/settings.local.json";

function forkOf(bench, parent) {
  const fork = createSession(bench);
  fs.copyFileSync(parent.file, fork.file);
  return fork;
}

function otherProject(bench) {
  const root = path.join(bench.base, "copy");
  writeFiles(root, { "knowledge/index.md": "# Copy\n" });
  return createBench({ ...bench, root });
}

test("a private session stays out in a project with another state: resumed, forked or imported", async () => {
  const bench = createBench();
  const session = createSession(bench, ["private"]);
  bench.start(session, OFF);
  const other = otherProject(bench);
  await other.end(forkOf(bench, session).say("open"));
  await other.end(session.say("resumed"));
  expect(other.queued()).toEqual(["open"]);
  expect(findPastSessions(other.project(), [session.file])).toEqual([]);
});

test("a mark that the first release left in another project's state still counts", async () => {
  const bench = createBench();
  const session = createSession(bench, ["private"]);
  const mark = JSON.stringify({ id: session.id, transcript: session.file, root: "/old/shop", at: 1 });
  writeFiles(path.dirname(bench.project().stateDir), { [`shop-0123456789ab/private/${session.id}.json`]: mark });
  takeInSessions(bench.project());
  await bench.end(forkOf(bench, session).say("open"));
  await bench.end(session);
  expect(bench.queued()).toEqual(["open"]);
});

test("a private session's words stay out of its fork after its transcript is deleted", async () => {
  const bench = createBench();
  const session = createSession(bench, ["private"]);
  bench.start(session, OFF);
  const fork = forkOf(bench, session);
  await bench.end(createSession(bench, ["other"]));
  fs.rmSync(session.file);
  await bench.end(fork.say("open"));
  expect(bench.queued().sort()).toEqual(["open", "other"]);
});

test.each([
  ["a trailing comma", "root", LOCAL, '{"env":{"CWM_CAPTURE":"0",}}'],
  ["a comment", "root", ".claude/settings.json", '{ // mine\n"env":{"CWM_CAPTURE":false}}'],
  ["a fault in the user's own settings", "home", ".claude/settings.json", '{"env":{"CWM_CAPTURE":"0"},}'],
  ["a value that means nothing", "root", LOCAL, '{"env":{"CWM_CAPTURE":"never"}}'],
  ["a place outside env", "root", LOCAL, '{"CWM_CAPTURE":"0"}'],
])("an opt-out with %s holds the session, until the user releases it", async (_, where, name, text) => {
  const bench = createBench();
  const session = createSession(bench, ["held"]);
  writeFiles(bench[where], { [name]: text });
  expect(() => bench.start(session)).toThrow(/session is held.*settings/);
  writeFiles(bench[where], { [name]: "{}" });
  await bench.end(session);
  await bench.end(forkOf(bench, session).say("open"));
  requestCapture(bench.project(), {});
  await bench.work();
  expect(bench.queued()).toEqual(["open"]);
  expect(findPastSessions(bench.project(), [session.file])).toEqual([]);
  expect(bench.uncaptured()).toEqual([expect.stringMatching(/^1 session held.*cwm flush --held/)]);

  requestCapture(bench.project(), { held: true });
  await bench.work();
  expect(bench.queued().sort()).toEqual(["held", "open"]);
  expect(bench.uncaptured()).toEqual([]);
});

test("cwm flush leaves an open session once the settings opt out", async () => {
  const bench = createBench();
  bench.start(createSession(bench, ["private"]));
  bench.write({ [LOCAL]: '{"env":{"CWM_CAPTURE":"0"}}' });
  requestCapture(bench.project(), {});
  await bench.work();
  expect(bench.queued()).toEqual([]);
});

test("a held session whose opt-out is then read can no longer be released", async () => {
  const bench = createBench();
  const session = createSession(bench, ["private"]);
  bench.leave(session, { CWM_CAPTURE: "never" });
  bench.leave(session, OFF);
  bench.leave(session, { CWM_CAPTURE: "never" });
  requestCapture(bench.project(), { held: true });
  await bench.work();
  expect(bench.queued()).toEqual([]);
});

test.each(['{"env":{"CWM_CAPTURE":"1"},}', '{"permissions":{"allow":["Bash(CWM_CAPTURE=0 claude)"]}}'])(
  "the user's settings %s hold nothing",
  async (text) => {
    const bench = createBench();
    writeFiles(bench.home, { ".claude/settings.json": text });
    await bench.end(createSession(bench, ["open"]));
    expect(bench.queued()).toEqual(["open"]);
  },
);

test.each([
  ["cwm: off the record", true],
  ["CWM off the record. What do we pay them?", true],
  ["One more thing.\r\n`cwm: off-the-record`", true],
  ["What does cwm: off the record do?", false],
  ["Off the record, it is slow", false],
])("%j makes a session private: %s", (prompt, expected) => {
  expect(isOffTheRecord(prompt)).toBe(expected);
});

test.each([
  ["Claude Code", createSession],
  ["Codex", createCodexSession],
  ["Gemini", createGeminiSession],
])("in %s the phrase keeps all of a session out, and withdraws what is queued", async (_, create) => {
  const bench = createBench();
  const session = create(bench).say("queued before");
  await bench.end(session);
  await bench.end(session.say("said before", PHRASE));
  await bench.end(session.say("said after a resume"));
  expect(bench.queued()).toEqual([]);
});

test("the prompt hook withdraws at once, and leaves other sessions alone", async () => {
  const bench = createBench();
  const [session, other] = [createSession(bench, ["private"]), createSession(bench, ["open"])];
  for (const each of [session, other]) await bench.end(each);
  expect(bench.prompt(other, "hello")).toBeUndefined();
  expect(bench.prompt(session, PHRASE)).toContain("now private");
  await bench.work();
  expect(bench.queued()).toEqual(["open"]);
});

test("the next start says how to forget what was logged before the phrase, and import takes nothing", async () => {
  const world = await createWorld();
  useQuickClaude(world);
  const session = createSession(world, ["FACT: logged before the phrase"]);
  await world.end(session);
  await world.end(session.say(PHRASE));
  const [, id] = /cwm:end (\w+)/.exec(world.logs());
  expect((await world.start()).message).toContain(`cwm forget ${id}`);
  createSession(world, ["FACT: never seen by a hook", PHRASE]);
  expect(await world.json(["import"])).toMatchObject({ sessions: 0 });
});

test("the phrase takes a session's words out of the raw log", async () => {
  const world = await createWorld({ env: { CWM_MODEL: "none" } });
  const session = createSession(world, ["my salary"]);
  const everything = () => JSON.stringify([readTree(world.root), readTree(world.project().stateDir)]);
  await world.end(session);
  expect(everything()).toContain("my salary");
  await world.end(session.say(PHRASE));
  expect(everything()).not.toContain("my salary");
});
