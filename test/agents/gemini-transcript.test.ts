import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createBench, createPlace, wordsIn } from "../support/capture.ts";
import { createGeminiSession, geminiPrompt, geminiReply } from "../support/transcript.ts";

const shownAs = (text) => ({ displayContent: [{ text }] });
const call = (name, args, output = "", status = "success") =>
  geminiReply("", { toolCalls: [{ name, args, status, result: [{ functionResponse: { response: { output } } }] }] });
const madeUpReply = (text) => geminiReply([{ text }], { model: undefined });

/** What the client writes to keep `kept` and to drop all of `old`. */
function compaction(old, kept) {
  const copies = kept.map(({ type, content }) => (type === "user" ? geminiPrompt(content[0].text) : madeUpReply("ok")));
  const history = [geminiPrompt("<state_snapshot>So far.</state_snapshot>"), madeUpReply("Got it."), ...copies];
  return { history, lines: [...history, { $patch: { removeIds: old.map(({ id }) => id) } }] };
}

test.each([
  [
    "none of the client's own",
    [
      "<session_context>x</session_context>",
      "<hook_context>wiki</hook_context>",
      "I ran the following shell command:\n```sh\nls\n```",
      "System: Potential loop detected.",
      "Please continue.",
    ].map((text) => geminiPrompt(text)),
    [],
  ],
  ["no tool's result", [geminiPrompt("", { content: [{ functionResponse: {} }, { text: "OUTPUT" }] })], []],
  [
    "no attached file and no hook's text",
    [
      geminiPrompt("", {
        content: [{ text: "see @a" }, { text: "\n--- Content from referenced files ---" }, { text: "CODE" }],
      }),
    ],
    ["user: see @a"],
  ],
  ["a prompt after a hook's text", [geminiPrompt("<hook_context>wiki</hook_context>\n\nhello")], ["user: hello"]],
  ["a command as typed", [geminiPrompt("EXPANDED", shownAs("/mine now"))], ["command: /mine now"]],
  [
    "a prompt once when a hook sends the agent on",
    [geminiPrompt("go"), geminiPrompt("run the tests", shownAs("go"))],
    ["user: go"],
  ],
  [
    "a prompt twice when it is typed twice",
    [geminiPrompt("go", shownAs("go")), geminiPrompt("go", shownAs("go"))],
    ["user: go", "user: go"],
  ],
  [
    "a hint typed meanwhile",
    [geminiPrompt("User steering update:\n<user_input>\nuse pg\n</user_input>\nInternal.")],
    ["user: use pg"],
  ],
  [
    "answers",
    [call("ask_user", { questions: [{ question: "Which?" }] }, '{"answers":{"0":"pg"}}')],
    ['user: Asked "Which?": pg'],
  ],
  [
    "edits and commits that worked",
    [
      call("replace", { file_path: "a.ts" }),
      call("write_file", { file_path: "b.ts" }, "", "cancelled"),
      call("run_shell_command", { command: "git commit -m 'Cap it'" }),
      call("run_shell_command", { command: "git commit -m 'Failed'" }, "Output: no\nExit Code: 1"),
    ],
    ["edit: a.ts", "commit: Cap it"],
  ],
  [
    "what follows a patch that only tidies",
    [
      { id: "i", type: "info" },
      geminiPrompt("a"),
      geminiReply("ok"),
      geminiPrompt("b"),
      { $patch: { removeIds: ["i"] } },
    ],
    ["user: a", "user: b"],
  ],
])("it reads %s", (_, lines, expected) => {
  expect(wordsIn(createGeminiSession(createPlace()).add(...lines).file)).toEqual(expected);
});

test("through any compactions and rewinds, each live prompt is read once", () => {
  const session = createGeminiSession(createPlace());
  const head = fs.readFileSync(session.file);
  const steps = fc.array(fc.tuple(fc.constantFrom("say", "say", "compact", "rewind"), fc.nat(2)), { maxLength: 14 });
  fc.assert(
    fc.property(steps, (list) => {
      fs.writeFileSync(session.file, head);
      let history = [];
      let live = [];
      for (const [n, [step, back]] of list.entries()) {
        const prompts = history.filter(({ type, content }) => type === "user" && content[0].text.startsWith("p"));
        const target = prompts.at(-1 - back);
        if (step === "say") {
          history.push(geminiPrompt(`p${n}`), geminiReply("ok"));
          session.add(...history.slice(-2));
          live.push(`p${n}`);
        } else if (target && step === "rewind") {
          session.add({ $rewindTo: target.id });
          history = history.slice(0, history.indexOf(target));
          live = live.slice(0, live.indexOf(target.content[0].text));
        } else if (target) {
          const compacted = compaction(history, history.slice(history.indexOf(target)));
          session.add(...compacted.lines);
          history = compacted.history;
        }
      }
      expect(wordsIn(session.file)).toEqual(live.map((text) => `user: ${text}`));
    }),
    { numRuns: 200 },
  );
});

test("on a resume the session's own file is read, and not the stub that the hook names", async () => {
  const bench = createBench();
  const session = createGeminiSession(bench).say("one");
  await bench.end(session);
  session.say("two");
  await bench.end(createGeminiSession(bench, { id: session.id, minute: "05" }));
  expect(bench.queued()).toEqual(["one", "two"]);
});

test.each([
  ["is headless with no input history", [], "program"],
  ["is a person's after /clear, by its text", [{ sessionId: "old", message: "one", timestamp: "2999" }], "user"],
  [
    "is headless though a person typed the same earlier",
    [{ sessionId: "old", message: "one", timestamp: "2001" }],
    "program",
  ],
])("a session %s", async (_, history, role) => {
  const bench = createBench();
  const session = createGeminiSession(bench, { typed: false }).say("one");
  fs.writeFileSync(path.join(session.file, "../../logs.json"), JSON.stringify(history));
  await bench.end(session);
  expect(bench.excerpts()[0].messages[0].role).toBe(role);
});

test("no JSON at all makes the reader throw", () => {
  const session = createGeminiSession(createPlace());
  const head = fs.readFileSync(session.file);
  const odd = fc.jsonValue({ maxDepth: 2 });
  const fields = {
    id: fc.oneof(odd, fc.string()),
    content: odd,
    displayContent: odd,
    toolCalls: odd,
    $patch: odd,
    $rewindTo: odd,
  };
  const line = fc.record({ type: fc.constantFrom("user", "gemini"), ...fields }, { requiredKeys: ["type"] });
  fc.assert(
    fc.property(fc.array(line), (lines) => {
      fs.writeFileSync(session.file, head);
      expect(wordsIn(session.add(...lines, geminiPrompt("last")).file).at(-1)).toBe("user: last");
    }),
  );
});
