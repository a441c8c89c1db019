// From each agent's payloads to moments.
import path from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { shellMoments } from "../../src/agents/moments.ts";
import { HOSTS } from "../../src/agents/table.ts";
import { scratchDir, writeFiles } from "../support/world.ts";

const cwd = scratchDir();
writeFiles(cwd, { "src/a.ts": "", "src/b c.ts": "", "log.txt": "" });
const [claude, codex, gemini] = HOSTS;

const brief = (moments) =>
  moments.map((moment) => `${moment.kind} ${moment.path ? path.relative(cwd, moment.path) : moment.text}`);
const momentsOf = (host, payload) => brief(host.readPayload({ cwd, ...payload }, {}).moments);
const ran = (command, output = "") => brief(shellMoments({ command, output, failed: false }, cwd));

describe("a shell command", () => {
  test.each([
    ["cat src/a.ts", ["src/a.ts"]],
    ["sed -n '1,20p' src/a.ts 2>&1 | head -5", ["src/a.ts"]],
    ['cd src && /usr/bin/head -n 3 a.ts "b c.ts"', ["src/a.ts", "src/b c.ts"]],
    ["cd elsewhere; cat log.txt", ["log.txt"]],
    ["LC_ALL=C grep -n 'x|y' src/b\\ c.ts src", ["src/b c.ts"]],
    ["cat > log.txt <<'END'\ncat src/a.ts\nEND\necho done", ["log.txt"]],
    ["printf x >>log.txt # cat src/a.ts", ["log.txt"]],
    ["git add src/a.ts; echo 'cat log.txt'", []],
    ["cat missing.ts", []],
    ["Get-Content src/a.ts", ["src/a.ts"]],
  ])("%j names %j", (command, files) => {
    expect(ran(command)).toEqual(files.map((file) => `file ${file}`));
  });

  test.each([
    "src/a.ts(1,2): error TS2304: Cannot find name",
    "TypeError: x is not a function",
    " FAIL  test/a.test.ts > adds",
    "Tests: 2 failed, 3 passed",
    "error[E0432]: unresolved import",
    "listen EADDRINUSE :::3000",
    "make: *** [Makefile:2: all] Error 1",
    "sh: 1: vite: not found",
    "\u001b[31mFAIL\u001b[0m test/a.test.ts",
    "ERROR:  relation does not exist",
  ])("a failure behind a pipe is one: %j", (output) => {
    expect(ran("npm test 2>&1 | tail", output)).toEqual([`error ${output.replace(/.\[\d+m/g, "").trim()}`]);
  });

  test.each([
    ["npm test | tail", "Tests: 0 failed, 12 passed\n0 errors"],
    ["npm test", "✓ src/error.test.ts (3)\n✓ handles an error well"],
    ["bun test", "(pass) says error: no table\n1 pass"],
    ["cat missing.log | grep x", "TypeError: x is not a function"],
    ["git log -3", "Fix TypeError: x is not a function"],
  ])("%j with %j is no failure", (command, output) => {
    expect(ran(command, output).join()).not.toMatch(/^error/);
  });

  test("an output with no sign of a failure may still hold a symptom, unless it is data", () => {
    expect(ran("npm test | tail", "Missing DB_URL")).toEqual(["output Missing DB_URL"]);
    expect(ran("grep -r DB_URL . | tail", "Missing DB_URL")).toEqual([]);
  });
});

test("no payload makes a host throw", () => {
  const names = ["prompt", "tool_name", "tool_input", "tool_response", "error", "cwd", "session_id"];
  const input = fc.record({ command: fc.string({ unit: "binary-ascii" }), file_path: fc.jsonValue() });
  const value = fc.oneof(fc.jsonValue({ maxDepth: 1 }), fc.constantFrom("Bash", "run_shell_command"), input);
  fc.assert(
    fc.property(fc.constantFrom(...HOSTS), fc.dictionary(fc.constantFrom(...names), value), (host, payload) => {
      expect(host.readPayload(payload, {}).moments).toBeInstanceOf(Array);
    }),
  );
});

test.each([
  [claude, { prompt: "Look at @src/a.ts, and ask @ann" }, ["prompt Look at @src/a.ts, and ask @ann", "file src/a.ts"]],
  [claude, { prompt: "\n<task-notification>done</task-notification>" }, []],
  [claude, { tool_name: "Write", tool_input: { file_path: path.join(cwd, "new.ts") } }, ["file new.ts"]],
  [claude, { tool_name: "Bash", tool_input: { command: "make" }, error: "Exit code 2\nboom" }, ["error boom"]],
  [claude, { tool_name: "Bash", tool_input: { command: "make" }, error: "Stopped", is_interrupt: true }, []],
  [codex, { tool_name: "Bash", tool_input: { command: "make" }, tool_response: "fatal: no\n" }, ["error fatal: no"]],
  [
    codex,
    { tool_name: "apply_patch", tool_input: { command: "*** Update File: a\n*** Move to: b\n+*** Add File: c" } },
    ["file a", "file b"],
  ],
  [
    gemini,
    { prompt: "<hook_context>wiki</hook_context>\n\nWhy?\n--- Content from referenced files ---\nx" },
    ["prompt Why?"],
  ],
  [
    gemini,
    {
      tool_name: "run_shell_command",
      tool_input: { command: "make; cat a.ts", dir_path: "src" },
      tool_response: { llmContent: "<untrusted_context>\nOutput: boom\nExit Code: 3\n</untrusted_context>" },
    },
    ["error boom", "file src/a.ts"],
  ],
])("$0.name: %#", (host, payload, expected) => {
  expect(momentsOf(host, payload)).toEqual(expected);
});
