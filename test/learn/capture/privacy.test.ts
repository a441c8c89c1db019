import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { echoRemover } from "../../../src/learn/capture/excerpts.ts";
import { requestCapture } from "../../../src/learn/capture/jobs.ts";
import { findPastSessions } from "../../../src/learn/capture/past-sessions.ts";
import { isOffTheRecord } from "../../../src/learn/capture/privacy.ts";
import { listQueue } from "../../../src/learn/capture/queue.ts";
import { dropSession } from "../../../src/learn/capture/session-records.ts";
import { takeInSessions } from "../../../src/learn/migrate.ts";
import { fileNotes, noteFacts } from "../../support/api.ts";
import { createBench } from "../../support/capture.ts";
import { useQuickClaude } from "../../support/quick.ts";
import {
  assistantLine,
  codexItem,
  codexPrompt,
  codexReply,
  createCodexSession,
  createGeminiSession,
  createSession,
  geminiReply,
  userLine,
} from "../../support/transcript.ts";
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
  ["cwm:off the record", true],
  ["cwm:\u00a0off\u00a0the\u00a0record", true],
  ["ｃｗｍ：off the record", true],
  ["**cwm:** __off the record__", true],
  ["1. cwm — off the\nrecord", true],
  ["Thanks. Keep this one cwm: off the record, please", true],
  ["[Image #1]cwm: off the record", true],
  ["请cwm：off the record", true],
  ["<b>cwm:</b>&nbsp;off the re\u00adcord", true],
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

const prompt = (world, session, text) => world.hook("UserPromptSubmit", { ...session.payload, prompt: text });
const answer = (text) =>
  userLine([{ type: "tool_result", content: "User has answered your questions" }], {
    toolUseResult: { questions: [], answers: { "Go on?": text } },
  });

test.each([
  ["a prompt", (world, session) => prompt(world, session, PHRASE)],
  ["an answer that no hook sees", (_, session) => session.add(answer(PHRASE))],
])("the phrase as %s, while the flush is under way, throws the reply away", async (_, goPrivate) => {
  const world = await createWorld();
  const session = createSession(world, ["FACT: my salary is small"]);
  world.api.script.flush = async (request) => {
    await goPrivate(world, session);
    return noteFacts(request);
  };
  await world.end(session);
  expect(world.api.of("flush")).toHaveLength(1);
  expect(JSON.stringify([readTree(world.root), readTree(world.project().stateDir)])).not.toContain("salary");
});

test.each([
  ["the phrase, with no prompt hook", (_, session) => session.say(PHRASE)],
  ["a resume that opts out", (world, session) => world.start(session.payload, { env: OFF })],
])("an excerpt that waits is not sent after %s", async (_, goPrivate) => {
  const world = await createWorld({ env: { CWM_MAX_CALLS_PER_DAY: "0" } });
  const session = createSession(world, ["FACT: my salary is small"]);
  await world.end(session);
  dropSession(world.project(), session.id);
  await goPrivate(world, session);
  await world.json(["flush"]);
  expect(world.api.requests).toEqual([]);
  expect(listQueue(world.project())).toEqual([]);
});

test("the user is told of a phrase that no hook saw", async () => {
  const world = await createWorld();
  const session = createSession(world, ["FACT: my salary is small"]).add(answer(PHRASE));
  await world.end(session);
  expect((await world.start()).message).toContain(`Session ${session.id.slice(0, 8)} is private`);
});

test("what was logged before the phrase is not compiled, nor given to a later session", async () => {
  const world = await createWorld();
  const session = createSession(world, ["FACT: my salary is small"]);
  for (const each of [session, createSession(world, ["FACT: refunds never retry"])]) await world.end(each);
  await prompt(world, session, PHRASE);
  await world.waitForWorker();
  expect((await world.start()).context).not.toContain("salary");
  await world.json(["compile"]);
  expect(world.api.of("compile").map(({ text }) => text.includes("salary"))).toEqual([false]);
});

test("the phrase while compile is under way costs that session its lines, and no other", async () => {
  const world = await createWorld();
  const session = createSession(world, ["FACT: my salary is small"]);
  for (const each of [session, createSession(world, ["FACT: refunds never retry"])]) await world.end(each);
  world.api.script.compile = (request) => {
    session.say(PHRASE);
    return fileNotes(request);
  };
  await world.json(["compile"]);
  expect(world.read("knowledge/concepts/facts.md").match(/salary|refunds/g)).toEqual(["refunds"]);
});

test("a fork that was captured first loses its copy of words that are then made private", async () => {
  const bench = createBench();
  const session = createSession(bench, ["private"]);
  await bench.end(forkOf(bench, session).say("open"));
  await bench.end(session.say(PHRASE));
  expect(bench.queued()).toEqual(["open"]);
});

test("a fork that goes off the record leaves its parent's words to the parent", async () => {
  const bench = createBench();
  const session = createSession(bench, ["open"], { at: new Date(Date.now() - 60_000).toISOString() });
  const fork = forkOf(bench, session);
  bench.start(fork, {}, "fork");
  await bench.end(fork.say(PHRASE));
  await bench.end(session);
  expect(bench.queued()).toEqual(["open"]);
});

const SPAN = "The job failed. <private>Sam had switched off the alert. His code is 4471-B.</private>";
const ECHO = "So **Sam had switched off\nthe alert**, and the job failed.";
const said = (bench) => bench.excerpts().flatMap(({ messages }) => messages.map(({ text }) => text));

test.each([
  ["Claude Code", createSession, assistantLine],
  ["Codex", createCodexSession, codexReply],
  ["Gemini", createGeminiSession, geminiReply],
])("in %s a private span stays out when the agent repeats it, two captures later", async (_, create, reply) => {
  const bench = createBench();
  const session = create(bench);
  for (const text of [SPAN, "Go on"]) await bench.end(session.say(text));
  await bench.end(session.add(reply(ECHO)));
  expect(said(bench).at(-1)).toBe("So **[private]**, and the job failed.");
});

test("a fork that only points to its parent keeps the parent's spans out", async () => {
  const bench = createBench();
  const parent = createCodexSession(bench).say(SPAN);
  await bench.end(createCodexSession(bench, { forked_from_id: parent.id }).add(codexPrompt("Who?"), codexReply(ECHO)));
  expect(said(bench).join()).not.toContain("Sam");
});

const PLAN = "1. Tell no one that Sam had switched off the alert";
/** Each gives the session that opens with the plan of another, in which `said` was said. */
const FRESH_CONTEXTS = [
  [
    "Claude Code",
    (bench, said) => {
      const from = `before exiting plan mode, read the full transcript at: ${createSession(bench, [said]).file}`;
      const text = `Implement the following plan:\n\n${PLAN}\n\nIf you need specific details from ${from}`;
      return createSession(bench).add(userLine(text));
    },
  ],
  [
    "Codex",
    (bench, said) => {
      createCodexSession(bench)
        .say(said)
        .add(codexItem({ type: "Plan", text: PLAN }));
      return createCodexSession(bench).add(codexPrompt(`A previous agent produced the plan below.\n\n${PLAN}`));
    },
  ],
];

test.each(FRESH_CONTEXTS)("in %s the fresh context for a private session's plan is private", async (_, carryOut) => {
  const bench = createBench();
  await bench.end(carryOut(bench, PHRASE).say("Go on"));
  expect(bench.queued()).toEqual([]);
  expect(bench.state("notices.log")).toContain("is private");
});

test.each(FRESH_CONTEXTS)("in %s the fresh context for a plan keeps its session's spans out", async (_, carryOut) => {
  const bench = createBench();
  await bench.end(carryOut(bench, SPAN));
  expect(bench.queued()).toEqual(["1. Tell no one that [private]"]);
});

test("a plan that names its own session as its source is captured", async () => {
  const bench = createBench();
  const session = createSession(bench);
  const from = `If you need specific details from before exiting plan mode, read the full transcript at: ${session.file}`;
  await bench.end(session.add(userLine(`Implement the following plan:\n\n1. Use pg\n\n${from}`)));
  expect(bench.queued()).toEqual(["1. Use pg"]);
});

test("in Codex the phrase counts as the answer to a question that was open at the last capture", async () => {
  const bench = createBench();
  const sent = (payload) => ({ type: "response_item", payload });
  const questions = JSON.stringify({ questions: [{ id: "q", question: "Go on?" }] });
  const session = createCodexSession(bench).say("private");
  await bench.end(session.add(sent({ type: "function_call", name: "request_user_input", arguments: questions })));
  const output = JSON.stringify({ answers: { q: { answers: [PHRASE] } } });
  await bench.end(session.add(sent({ type: "function_call_output", output })));
  expect(bench.queued()).toEqual([]);
});

test("a note that the agent writes loses what repeats a span", async () => {
  const world = await createWorld();
  await world.start(createSession(world, [SPAN]).payload);
  const { stderr } = await world.cwm(["note", ECHO], { env: { CLAUDECODE: "1" } });
  expect(world.logs()).toContain("So **[private]**, and the job failed.");
  expect(stderr).toContain("left out");
});

test("a waiting note of a session that has gone private is not shown to another's flush", async () => {
  const world = await createWorld();
  const session = createSession(world, ["FACT: `payRaise` gives me nothing"]);
  await world.end(session);
  session.add(answer(PHRASE));
  await world.end(createSession(world, ["FACT: `payRaise` runs in May"]));
  expect(world.api.of("flush").at(-1).text).not.toContain("gives me nothing");
});

test.each([
  ["Sam had switched off the alert", "I hear that sam had switched off something", "I hear that [private] something"],
  ["Call Ann. She is leaving us in May", "Shall I call Ann?", "Shall I [private]?"],
  ["his code is 4471-B and no other", "Try `4471-B`.", "Try `[private]`."],
  ["Acme", "Acme's order, not Acmeville's", "[private]'s order, not Acmeville's"],
  ["张三关闭了警报", "原因是张三关闭了警报。", "原因是[private]。"],
  ["no", "There is no limit", "There is no limit"],
  ["Sam had switched off the alert", "The alert is off", "The alert is off"],
])("after the span %j, %j is kept as %j", (span, text, kept) => {
  expect(echoRemover([span])(text)).toBe(kept);
});

test("no span of two words or more survives, wherever it is repeated", () => {
  const span = fc.array(fc.stringMatching(/^[a-zя]{1,6}$/), { minLength: 2 }).map((words) => words.join(" "));
  fc.assert(
    fc.property(span, fc.stringMatching(/^[0-9 .*]*$/), (words, around) => {
      expect(echoRemover([words])(`${around} ${words} ${around}`)).toBe(`${around} [private] ${around}`);
    }),
  );
});
