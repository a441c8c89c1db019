import fs from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { findTranscript, recognise } from "../../src/agents/table.ts";
import { createBench, createPlace, wordsIn } from "../support/capture.ts";
import { codexItem, codexPrompt, codexReply, createCodexSession } from "../support/transcript.ts";

const sent = (payload) => ({ type: "response_item", payload });
const command = (line, exit_code) => codexItem({ type: "CommandExecution", command: ["bash", "-lc", line], exit_code });

test.each([
  [
    "nothing that only the model was sent",
    [sent({ type: "message", role: "user", content: [{ text: "# AGENTS.md" }] }), codexPrompt("hello")],
    ["user: hello"],
  ],
  [
    "no selection of an editor",
    [codexPrompt("# Context from my IDE setup:\nx\n## My request for Codex:\nwhy?")],
    ["user: why?"],
  ],
  [
    "/init as a command",
    [codexPrompt("Generate a file named AGENTS.md that serves as a contributor guide for this repository.")],
    ["command: /init"],
  ],
  [
    "no prompt of a review",
    [
      codexItem({ type: "EnteredReviewMode" }),
      codexPrompt("Review."),
      codexItem({ type: "ExitedReviewMode" }),
      codexPrompt("thanks"),
    ],
    ["user: thanks"],
  ],
  [
    "answers",
    [
      sent({
        type: "function_call",
        name: "request_user_input",
        arguments: '{"questions":[{"id":"db","question":"Which?"}]}',
      }),
      sent({ type: "function_call_output", output: '{"answers":{"db":{"answers":["pg"]}}}' }),
    ],
    ['user: Asked "Which?": pg'],
  ],
  [
    "edits and commits that worked",
    [
      codexItem({ type: "FileChange", status: "completed", changes: { "/a.ts": { unified_diff: "CODE" } } }),
      codexItem({ type: "FileChange", status: "declined", changes: { "/b.ts": {} } }),
      command("git commit -m 'Cap it'", 0),
      command("git commit -m 'Failed'", 1),
      command("cat a.ts", 0),
    ],
    ["edit: /a.ts", "commit: Cap it"],
  ],
])("it reads %s", (_, lines, expected) => {
  expect(wordsIn(createCodexSession(createPlace()).add(...lines).file)).toEqual(expected);
});

test("an edited prompt replaces what followed it, though the hook names the first file", async () => {
  const bench = createBench();
  const session = createCodexSession(bench).say("one", "two");
  const first = { ...session };
  await bench.end(first);
  session.editFrom(3).say("two, edited", "three");
  session.editFrom(6).say("three, edited");
  await bench.end(first);
  expect(bench.queued()).toEqual(["one", "two, edited", "three, edited"]);
});

test("editing the first prompt leaves nothing of the first file", () => {
  expect(wordsIn(createCodexSession(createPlace()).say("one").editFrom(0).say("again").file)).toEqual(["user: again"]);
});

test("a resumed session gives only its new words, and its excerpts name the agent", async () => {
  const bench = createBench();
  const session = createCodexSession(bench).say("one");
  await bench.end(session);
  await bench.end(session.say("two"));
  expect(bench.queued()).toEqual(["one", "two"]);
  expect(bench.excerpts().map(({ agent, messages }) => `${agent} ${messages.length}`)).toEqual(["codex 2", "codex 2"]);
});

test("an exec session is headless until a person resumes it", async () => {
  const bench = createBench();
  const session = createCodexSession(bench, { source: "exec" }).say("one");
  await bench.end(session.add(codexPrompt("two", { client_id: "terminal" })));
  expect(bench.excerpts().map(({ messages }) => messages[0].role)).toEqual(["program", "user"]);
});

test("another session's file is never taken", () => {
  const place = createPlace();
  expect(findTranscript("missing", createCodexSession(place).say("one").file, place.env)).toBeUndefined();
});

test("a file with replies but no items is of an unknown format", () => {
  const { file } = createCodexSession(createPlace()).add(sent({ type: "message", role: "assistant", content: [] }));
  expect(recognise(file).reader.read(file, undefined, true)).toMatchObject({
    unknown: { type: "response_item" },
    position: { offset: 0 },
  });
});

const event = (type, more = {}) => ({ type: "event_msg", payload: { type, ...more } });
const olderTurn = (message) => [event("user_message", { message }), event("agent_message", { message: "Done." })];

test("the older history gives a repeated prompt twice, and nothing that was rolled back", async () => {
  const bench = createBench();
  const session = createCodexSession(bench, { history_mode: "legacy" });
  await bench.end(session.add(...["yes", "wrong"].flatMap(olderTurn)));
  await bench.end(session.add(event("thread_rolled_back", { num_turns: 1 }), ...olderTurn("yes")));
  expect(bench.queued()).toEqual(["yes", "yes"]);
});

test("a person's session is a program's while codex exec resumes it", async () => {
  const bench = createBench();
  const session = createCodexSession(bench).say("one");
  await bench.end(session.add(event("task_started", { turn_attribution: { turn_trigger: "exec" } })).say("two"));
  expect(bench.excerpts().map(({ messages }) => messages[0].role)).toEqual(["user", "program"]);
});

test("no JSON at all makes the reader throw", () => {
  const session = createCodexSession(createPlace());
  const head = fs.readFileSync(session.file);
  const odd = fc.jsonValue({ maxDepth: 2 });
  const type = fc.constantFrom("UserMessage", "AgentMessage", "FileChange", "CommandExecution", "Plan");
  const item = fc.record({ type, id: odd, content: odd, changes: odd, command: odd, text: odd }).map(codexItem);
  fc.assert(
    fc.property(
      fc.array(fc.oneof(item, fc.record({ type: odd, payload: odd, ordinal: odd, timestamp: odd }))),
      (lines) => {
        fs.writeFileSync(session.file, head);
        expect(wordsIn(session.add(...lines, codexPrompt("last"), codexReply("ok")).file).at(-1)).toBe("user: last");
      },
    ),
  );
});
