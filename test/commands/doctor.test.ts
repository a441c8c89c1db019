import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { OLD_CLIENT } from "../support/paths.ts";
import { useProgram } from "../support/quick.ts";
import { createSession } from "../support/transcript.ts";
import { createWorld, readTree } from "../support/world.ts";

const SHARED = ".claude/settings.json";
const edit = (world, more) => world.write({ [SHARED]: JSON.stringify({ ...JSON.parse(world.read(SHARED)), ...more }) });
const inConfig = (world, name) => path.join(world.home, ".claude", name);

function failCalls(world, reply) {
  world.api.script.flush = () => reply;
  return world.end(createSession(world, ["Hello"]));
}

test("a sound install passes, names who pays, and changes and spends nothing", async () => {
  const world = await createWorld({ realClient: true });
  await world.claude(["-p", "Hello"]);
  await world.waitForWorker();
  const before = [readTree(world.root), world.api.requests.length];
  const { ok, checks } = await world.json(["doctor"]);
  expect([ok, ...new Set(checks.map(({ status }) => status))]).toEqual([true, "ok"]);
  expect(JSON.stringify(checks)).toMatch(
    /hooks ran in the last one.*Claude Code 2\.1\.358.*API key from ANTHROPIC_API_KEY/,
  );
  expect(JSON.stringify(checks)).not.toContain("made-up-key");
  expect([readTree(world.root), world.api.requests.length]).toEqual(before);
});

test.each([
  ["fault settings", "trailing comma", (world) => world.write({ [SHARED]: "{,}" })],
  ["fault settings", '"permissions.allow" is not', (world) => edit(world, { permissions: { allow: "Bash" } })],
  ["fault settings", "defaultMode", (world) => edit(world, { permissions: { defaultMode: "yolo" } })],
  ["fault settings", "statusLine", (world) => edit(world, { statusLine: { command: "date" } })],
  ["fault credential", "Nothing is sent", (world) => edit(world, { apiKeyHelper: "echo key" })],
  ["fault work", "not logged in", (world) => failCalls(world, { status: 401 })],
  ["fault work", "on hold", (world) => failCalls(world, { status: 400, message: "Your account is on hold." })],
  [
    "fault state",
    "Git tracks",
    (world) => {
      world.git(["init", "-q"], { cwd: world.home });
      world.git(["add", "-f", "."], { cwd: world.home });
    },
  ],
  ["fault settings", "disableAllHooks", (world) => edit(world, { disableAllHooks: true })],
  ["fault hooks", "is not registered", (world) => world.json(["uninstall"])],
  [
    "fault hooks",
    "SessionEnd runs cwm twice",
    (world) =>
      edit(world, {
        hooks: { SessionEnd: [{ hooks: [{ type: "command", command: "~/.claude/hooks/cwm-session-end" }] }] },
      }),
  ],
  ["warning hooks", "subfolder", (world) => fs.rmSync(path.join(world.root, ".claude/settings.local.json"))],
  ["fault variables", "CWM_LANGUAGE", (world) => edit(world, { env: { CWM_LANGUAGE: "xx" } })],
  ["fault engine", "is missing", (world) => fs.rmSync(inConfig(world, "hooks/cwm-pre-compact"))],
  ["fault engine", "not executable", (world) => fs.chmodSync(inConfig(world, "hooks/cwm-session-end"), 0o644)],
  ["fault engine", "hook fails", (world) => fs.writeFileSync(inConfig(world, "memory-scripts/hook.cjs"), "")],
  ["warning commands", "is your own", (world) => fs.writeFileSync(inConfig(world, "commands/learn.md"), "Mine")],
  [
    "warning sessions",
    "without the hooks",
    (world) => world.claude(["-p", "Hi", "--settings", '{"disableAllHooks":true}']),
  ],
  [
    "warning work",
    "unknown format",
    (world) => {
      world.write({ "other.jsonl": '{"speaker":"me","said":"Hello"}\n' }, world.base);
      return world.end({ payload: { session_id: "other", transcript_path: path.join(world.base, "other.jsonl") } });
    },
  ],
  [
    "warning state",
    "left 1 excerpt",
    async (world) => {
      await failCalls(world, { status: 529 });
      fs.renameSync(world.root, path.join(world.home, "moved"));
      fs.cpSync(path.join(world.home, "moved"), world.root, { recursive: true });
      fs.rmSync(path.join(world.root, ".git/cwm-state"));
    },
  ],
  ["fault client", "does not run", (world) => useProgram(world, "exit 1")],
  ["fault credential", "not logged in", (world) => delete world.env.ANTHROPIC_API_KEY],
  ["warning credential", "Background calls use", (world) => edit(world, { env: { CLAUDE_CODE_USE_BEDROCK: "1" } })],
  ["warning index", "cut off", (world) => world.write({ "knowledge/index.md": "word\n".repeat(2000) })],
  ["warning work", "rate limit", (world) => failCalls(world, { status: 429 })],
])("%s: %s", async (expected, cause, harm) => {
  const world = await createWorld();
  await harm(world);
  const { code, stdout } = await world.cwm(["doctor", "--json"]);
  const [status, name] = expected.split(" ");
  expect(JSON.parse(stdout).checks.filter((check) => check.status !== "ok")).toEqual([
    { name, status, message: expect.stringContaining(cause), cure: expect.stringMatching(/\w+.*\.$/) },
  ]);
  expect(code).toBe(status === "fault" ? 1 : 0);
});

test("an old client is told to update, and is never given a command that it would take as a prompt", async () => {
  const world = await createWorld();
  useProgram(world, `exec node ${OLD_CLIENT} "$@"`);
  const { checks } = JSON.parse((await world.cwm(["doctor", "--json"])).stdout);
  expect(checks.find(({ name }) => name === "client")).toMatchObject({
    status: "fault",
    cure: "cwm needs 2.1.41 or later, so update it.",
  });
  expect(world.api.requests).toEqual([]);
});
