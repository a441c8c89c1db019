// The model call on the real Claude Code, against a scripted API.
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import { isRunning } from "../../src/base/process.ts";
import { askModel } from "../../src/model/ask.ts";
import { findModel } from "../../src/model/client.ts";
import { examineClient } from "../../src/model/payer.ts";
import { findCheck } from "../support/doctor.ts";
import { findClient } from "../support/paths.ts";
import { useProgram } from "../support/quick.ts";
import { createSession } from "../support/transcript.ts";
import { createWorld, readTree, until } from "../support/world.ts";

const SHARED = ".claude/settings.json";
const LOCAL = ".claude/settings.local.json";
const schema = z.object({ answer: z.string(), sources: z.array(z.string()).default([]) });
const ask = (world, prompt = "Question: why?") => askModel(world.project(), { system: "Answer.", prompt, schema });

async function createAsked() {
  const world = await createWorld({ realClient: true, init: false, files: { "knowledge/index.md": "# Index\n" } });
  world.api.script.query = () => ({ output: { answer: "So." } });
  return world;
}

describe("Claude Code", () => {
  test.each([
    [400, "You're out of extra usage.", "outage", /refused the call.*out of extra usage/],
    [400, "This organization has been disabled.", "outage", /disabled organization/],
    [400, "Version 9.0.0 or newer is required.", "outage", /9\.0\.0 or newer/],
    [403, "Not allowed in your region", "outage", /^The API refused the call.*your region/],
    [400, "prompt is too long: 300000 tokens > 200000 maximum", "bad", /too long/],
    [400, "Output blocked by content filtering policy", "bad", /content filtering/],
  ])("%i %s is %s", async (status, message, kind, cause) => {
    const world = await createAsked();
    world.env.CLAUDE_CODE_MAX_RETRIES = "0";
    world.api.script.query = () => ({ status, message });
    expect(await ask(world)).toMatchObject({ kind, cause: expect.stringMatching(cause) });
  });

  test("the user's language and output style do not reach the call", async () => {
    const world = await createAsked();
    world.write({ [SHARED]: JSON.stringify({ language: "Klingon", outputStyle: "Explanatory" }) }, world.home);
    expect((await ask(world)).kind).toBe("ok");
    expect(JSON.stringify(world.api.requests[0].body)).not.toMatch(/Klingon|Explanatory/);
  });

  test.each([
    ["a helper", { apiKeyHelper: "sh ./key.sh" }],
    ["a key", { env: { ANTHROPIC_API_KEY: "customer-key" } }],
  ])("%s in the local settings pays, as in the session", async (_, settings) => {
    const world = await createAsked();
    delete world.env.ANTHROPIC_API_KEY;
    world.write({ [SHARED]: JSON.stringify({ apiKeyHelper: "echo personal-key" }) }, world.home);
    world.write({ [LOCAL]: JSON.stringify(settings), "key.sh": "echo customer-key" });
    await world.claude(["-p", "Hello"]);
    await ask(world);
    const [chat, call] = world.api.requests.map(({ headers }) => [headers["x-api-key"], headers.authorization]);
    expect(call).toEqual(chat);
    expect(call[0]).toBe("customer-key");
    expect((await examineClient(world.project())).payer.message).toContain(LOCAL);
    expect(JSON.stringify(readTree(world.project().stateDir))).not.toContain("customer-key");
  });

  test.each([SHARED, LOCAL])("a helper that a committed %s names is never run, and nothing is sent", async (file) => {
    const world = await createAsked();
    world.write({ [file]: JSON.stringify({ apiKeyHelper: `echo > ${world.base}/ran; echo key` }) });
    world.commit();
    expect(await ask(world)).toMatchObject({ kind: "outage", cause: expect.stringMatching(/Nothing is sent.*apiKey/) });
    expect((await examineClient(world.project())).payer.message).toMatch(/Nothing is sent/);
    expect(world.api.requests).toEqual([]);
    expect(world.exists(`${world.base}/ran`)).toBe(false);
  });

  test("init and doctor say that a token which hooks never get pays for no background call", async () => {
    const env = { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: "made-up-token" };
    const world = await createWorld({ realClient: true, init: false, env });
    expect((await world.json(["init"])).notices[0]).toMatch(/not get CLAUDE_CODE_OAUTH_TOKEN.*fail.*Log in/);
    expect((await findCheck(world, "credential")).status).toBe("fault");
    await world.claude(["-p", "FACT: the bank settles at five"]);
    await world.waitForWorker();
    expect(world.api.of("flush")).toEqual([]);
    await world.json(["flush"]);
    expect(world.logs()).toContain("the bank settles at five");
  });

  test("an empty helper in the local settings lets the user pay instead", async () => {
    const world = await createAsked();
    world.write({ [SHARED]: '{"apiKeyHelper":"echo team-key"}', [LOCAL]: '{"apiKeyHelper":""}' });
    expect((await ask(world)).kind).toBe("ok");
    expect(JSON.stringify(world.api.requests[0].headers)).not.toContain("team-key");
  });

  test("settings that name a credential and cannot be read stop the call", async () => {
    const world = await createAsked();
    world.write({ [LOCAL]: '{"apiKeyHelper":"echo key",}' });
    expect((await ask(world)).cause).toMatch(/Nothing is sent.*Mend the file/);
  });

  test.each([
    ".claude/local",
    ".local/bin",
    ".vscode/extensions/anthropic.claude-code-2.1.10-x/resources/native-binary",
  ])("it is found in ~/%s", async (dir) => {
    const world = await createAsked();
    delete world.env.CWM_CLAUDE_BIN;
    for (const each of [dir, ".vscode/extensions/anthropic.claude-code-2.1.9-x/resources/native-binary"]) {
      fs.mkdirSync(path.join(world.home, each), { recursive: true });
      fs.symlinkSync(findClient(), path.join(world.home, each, "claude"));
    }
    expect(findModel(world.project()).program).toBe(path.join(world.home, dir, "claude"));
  });

  test.runIf(process.platform === "linux")("the client that ran the hook is found, wherever it is", async () => {
    const world = await createWorld();
    delete world.env.CWM_CLAUDE_BIN;
    await world.claude(["-p", "FACT: said to a client off PATH"]);
    await until(() => world.logs().includes("said to a client off PATH"));
    await world.waitForWorker();
    expect(findModel(world.project()).program).toBe(fs.realpathSync(findClient()));
  });

  test("a killed process takes its client, and the client's child, with it", async () => {
    const world = await createWorld();
    useProgram(world, `trap '' TERM; sleep 500 & echo $$ $! > ${world.base}/pids; wait`);
    let child;
    const { transcript_path } = createSession(world, ["Hello"]).payload;
    const ended = world.cwm(["import", transcript_path], { onSpawn: (spawned) => (child = spawned) });
    await until(() => world.exists(`${world.base}/pids`) && world.read(`${world.base}/pids`).endsWith("\n"));
    const pids = world.read(`${world.base}/pids`).split(" ").map(Number);
    expect(pids.filter(isRunning)).toHaveLength(2);
    child.kill("SIGKILL");
    await ended;
    await until(() => !pids.some(isRunning), "the client to end");
  });

  test("so does a process that is killed at the very moment when its client starts", async () => {
    const world = await createWorld();
    useProgram(world, "exec sleep 500");
    const preload = `
      const { prototype } = require("node:child_process").ChildProcess;
      const { spawn } = prototype;
      prototype.spawn = function (options) {
        const result = spawn.call(this, options);
        if (!options.args.includes(process.env.CWM_CLAUDE_BIN)) return result;
        require("node:fs").writeFileSync(${JSON.stringify(`${world.base}/started`)}, String(this.pid));
        process.kill(process.pid, "SIGKILL");
      };`;
    world.write({ "die.cjs": preload }, world.base);
    const { transcript_path } = createSession(world, ["Hello"]).payload;
    world.env.NODE_OPTIONS = `--require ${world.base}/die.cjs`;
    await world.cwm(["import", transcript_path]);
    const pid = Number(world.read(`${world.base}/started`));
    await until(() => !isRunning(pid), "the client to end");
  });

  test("a client that cannot be started is an outage that names it", async () => {
    const world = await createAsked();
    world.env.CWM_CLAUDE_BIN = path.join(world.base, "a $client");
    fs.writeFileSync(world.env.CWM_CLAUDE_BIN, "#!/no/such/shell\n", { mode: 0o755 });
    const cause = expect.stringContaining("a $client could not be started");
    expect(await ask(world)).toMatchObject({ kind: "outage", cause });
  });
});
