import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readToolCalls } from "../../src/agents/table.ts";
import { claudeEdit, claudeRun, claudeTool, codexRun, geminiRun } from "../support/calls.ts";
import { createPlace } from "../support/capture.ts";
import { DATA, HAS_DATA } from "../support/paths.ts";
import { createCodexSession, createGeminiSession, createSession, toJsonl } from "../support/transcript.ts";

const brief = (file) =>
  [...readToolCalls(file)].map(({ outcome, command, edited, output }) =>
    `${outcome}: ${command || edited.join()} ${output.trim()}`.trim(),
  );

describe.each([
  ["Claude Code", createSession, claudeRun],
  ["Codex", createCodexSession, codexRun],
  ["Gemini", createGeminiSession, geminiRun],
])("%s", (_, create, run) => {
  test("each command comes once, in order, with its output and outcome", () => {
    const place = createPlace();
    const text = fc.stringMatching(/^[a-z"'\\{} ]{0,20}\.$/).map((words) => words.trim());
    fc.assert(
      fc.property(fc.array(fc.tuple(text, text, fc.nat(2)), { maxLength: 4 }), (runs) => {
        const session = create(place).add(...runs.flatMap((each) => run(...each)));
        const expected = runs.map(([command, output, code]) => `${code ? "failed" : "ok"}: ${command} ${output}`);
        expect(brief(session.file)).toEqual(expected);
      }),
      { numRuns: 30 },
    );
  });

  test("a call has its folder", () => {
    const place = createPlace();
    const [call] = readToolCalls(create(place).add(...run("ls")).file);
    expect(call.cwd).toBe(place.root);
  });

  test("lines of any other shape do no harm", () => {
    const session = create(createPlace()).add(...run("ls"));
    fs.appendFileSync(session.file, `${toJsonl(fc.sample(fc.jsonValue(), 200))}{"torn`);
    expect(brief(session.file)).toEqual(["ok: ls"]);
  });
});

const bash = (text, more) => claudeTool("Bash", { command: "make" }, text, more);

test.each([
  ["PowerShell", claudeTool("PowerShell", { command: "dir" }, "a.txt"), ["ok: dir a.txt"]],
  ["an edit", claudeEdit("/shop/a.ts"), ["ok: /shop/a.ts"]],
  ["no other tool", claudeTool("mcp__db__run", { command: "x" }, "error: no"), []],
  ["a refusal", bash("The user doesn't want to proceed. the user said: no", { is_error: true }), ["refused: make"]],
  ["a call that was never run", bash("<tool_use_error>Sibling errored", { is_error: true }), ["unknown: make"]],
  ["a call in the background", bash("Command running in background with ID: b1"), ["unknown: make"]],
  ["a call with no result yet", bash("").slice(0, 1), ["unknown: make"]],
  ["an old client's failure", bash("make: no rule", { is_error: true }), ["failed: make make: no rule"]],
  ["a wrapped subagent", bash("done").map((message) => ({ type: "progress", data: { message } })), ["ok: make done"]],
])("Claude Code: %s", (_, lines, expected) => {
  const calls = brief(createSession(createPlace(), ["Hello"]).add(...lines).file);
  expect(calls).toEqual(expected);
});

test("Claude Code: a subagent's calls are its session's", () => {
  const { file, id } = createSession(createPlace(), ["Hello"]);
  const folder = path.join(path.dirname(file), id, "subagents");
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(path.join(folder, "agent-a1.jsonl"), toJsonl(claudeRun("make", "no rule", 2)));
  expect(brief(file)).toEqual(["failed: make no rule"]);
});

const asked = (name, input, output) => [
  { type: "response_item", payload: { type: "function_call", name, call_id: name, arguments: JSON.stringify(input) } },
  { type: "response_item", payload: { type: "function_call_output", call_id: name, output } },
];

test.each([
  [
    "a command that was polled",
    [
      ...asked("exec_command", { cmd: "make" }, "Process running with session ID 7\nOutput:\none\n"),
      ...asked("write_stdin", { session_id: 7 }, "Process exited with code 2\nOutput:\ntwo\n"),
    ],
    ["failed: make one\ntwo"],
  ],
  [
    "a report in JSON",
    asked("shell", { command: ["bash", "-lc", "make"] }, JSON.stringify({ output: "no", metadata: { exit_code: 1 } })),
    ["failed: make no"],
  ],
  ["a refusal", asked("shell_command", { command: "make" }, "exec command rejected by user"), ["refused: make"]],
])("Codex's older history: %s", (_, lines, expected) => {
  expect(brief(createCodexSession(createPlace()).add(...lines).file)).toEqual(expected);
});

test.skipIf(!HAS_DATA).each([
  ["codex", ["ok: cat src/app.js export const port = 3000;", "ok: /home/dev/project/src/app.js"]],
  ["gemini", ["ok: src/app.js", "ok: NOTES.md", expect.stringMatching(/^ok: git status --short M src.*NOTES.md$/s)]],
])("what the real %s wrote", (agent, expected) => {
  expect(brief(path.join(DATA, "agents", agent, "transcript.jsonl"))).toEqual(expected);
});
