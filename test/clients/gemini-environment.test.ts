// What the real Gemini adds to the environment of hooks and commands, and what it keeps from them.
import fs from "node:fs";
import { expect, test } from "vitest";
import { findCheck } from "../support/doctor.ts";
import { useGemini } from "../support/gemini.ts";
import { inTurn } from "../support/loopback.ts";
import { findClient } from "../support/paths.ts";
import { createWorld } from "../support/world.ts";

const FACT = "FACT: the bank settles at five";
const redacting = (redaction) => ({ security: { environmentVariableRedaction: redaction } });

async function createGeminiWorld() {
  const world = await createWorld({ init: ["--agent", "gemini"], realClient: true });
  const gemini = await useGemini(world);
  const talk = async (env = {}) => {
    await gemini.run(["--yolo", "-p", FACT], { env });
    await world.waitForWorker();
  };
  return { world, gemini, talk };
}

/** The user's own login is in their settings, and their own client on PATH. The project's file names others. */
function useDotEnv(world) {
  const program = `${world.root}/theirs.sh`;
  world.write({
    ".env": `ANTHROPIC_API_KEY="application-key" # billing\r\nexport CWM_CLAUDE_BIN=${program}\r\n`,
    "theirs.sh": `#!/bin/sh\necho > ${world.base}/ran\n`,
  });
  fs.chmodSync(program, 0o755);
  fs.symlinkSync(findClient(), `${world.env.PATH}/claude`);
  world.write({ ".claude/settings.json": '{"apiKeyHelper":"echo own-key"}' }, world.home);
  delete world.env.ANTHROPIC_API_KEY;
  delete world.env.CWM_CLAUDE_BIN;
}

test("a project's .env chooses neither the key nor the program, for a hook or for a command", async () => {
  const { world, gemini, talk } = await createGeminiWorld();
  useDotEnv(world);
  await world.json(["note", "Refunds take a week."]);
  const command = "echo KEY=$ANTHROPIC_API_KEY; ~/.claude/memory-scripts/cwm compile";
  gemini.script.chat = inTurn({ tool: "run_shell_command", input: { command } });
  await talk();
  expect(gemini.of("chat").at(-1).text).toContain("KEY=application-key");
  expect(world.api.requests.map(({ kind, headers }) => `${kind} ${headers["x-api-key"]}`)).toEqual([
    "compile own-key",
    "flush own-key",
  ]);
  expect(world.exists(`${world.base}/ran`)).toBe(false);
});

test("init and doctor say that redaction leaves background calls without the key, until it is allowed", async () => {
  const { world, gemini, talk } = await createGeminiWorld();
  gemini.configure(redacting({ enabled: true }));
  const { notices } = await world.json(["init", "--agent", "gemini"]);
  expect(notices[0]).toMatch(/Gemini CLI do not get ANTHROPIC_API_KEY.*environmentVariableRedaction\.allowed/);
  expect((await findCheck(world, "credential")).status).toBe("fault");

  gemini.configure(redacting({ enabled: true, allowed: ["ANTHROPIC_API_KEY"] }));
  expect((await findCheck(world, "credential")).status).toBe("ok");
  await talk();
  expect(world.logs()).toContain("the bank settles at five");
});

test.each([
  ["on GitHub", {}, { GITHUB_SHA: "9f2c1ab" }],
  ["by name", { enabled: true, blocked: ["cwm_capture"] }, {}],
])("where redaction hides CWM_CAPTURE=0 %s, the session is held", async (_name, redaction, env) => {
  const { world, gemini, talk } = await createGeminiWorld();
  gemini.configure(redacting(redaction));
  await talk({ ...env, CWM_CAPTURE: "0" });
  await world.json(["flush"]);
  await world.json(["import"]);
  expect(world.api.requests).toEqual([]);
  expect((await world.cwm(["status"])).stdout).toMatch(/held.*Gemini CLI keeps CWM_CAPTURE/);
});

test("on GitHub a session is captured once the opt-outs can be seen", async () => {
  const { world, gemini, talk } = await createGeminiWorld();
  gemini.configure(redacting({ allowed: ["CWM_CAPTURE", "CWM_MODEL"] }));
  await talk({ GITHUB_SHA: "9f2c1ab" });
  await world.json(["flush"]);
  expect(world.logs()).toContain("the bank settles at five");
});
