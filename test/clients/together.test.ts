// One wiki for three real agents, against scripted models.
import { expect, test } from "vitest";
import { useCodex } from "../support/codex.ts";
import { useGemini } from "../support/gemini.ts";
import { findCodex } from "../support/paths.ts";
import { times } from "../support/quick.ts";
import { createWorld } from "../support/world.ts";

const env = { CWM_COMPILE_AFTER_HOUR: "0" };

test("what is said in Codex reaches Gemini and Claude Code, and what is said in Gemini reaches Codex", async () => {
  const world = await createWorld({ init: false, env });
  const [codex, gemini] = [await useCodex(world), await useGemini(world)];
  const { notices } = await world.json(["init", "--agent", "claude", "--agent", "codex", "--agent", "gemini"]);
  expect(notices.join()).toContain("Codex CLI (OpenAI) and Gemini CLI (Google) will be sent to Anthropic");
  await codex.trustHooks();

  await codex.run(["exec", "FACT: the proxy owns port 3000"]);
  await world.waitForWorker();
  await gemini.run(["-p", "FACT: refunds never retry"]);
  await world.waitForWorker();
  await world.claude(["-p", "Hello"]);
  await codex.run(["exec", "Hello"]);
  await world.waitForWorker();

  expect(times(gemini.of("chat")[0].text, "the proxy owns port 3000")).toBe(1);
  expect(times(JSON.stringify(world.api.of("chat")[0].body), "the proxy owns port 3000")).toBe(1);
  expect(times(codex.of("chat")[1].text, "refunds never retry")).toBe(1);
  expect(times(world.read("knowledge/concepts/facts.md"), "port 3000")).toBe(1);
});

test("with no Claude Code at all, a Codex session becomes an article", async () => {
  const world = await createWorld({ init: false, env: { ...env, CWM_CLAUDE_BIN: "", CWM_CODEX_BIN: findCodex() } });
  const codex = await useCodex(world);
  expect((await world.json(["init", "--agent", "codex"])).notices.join()).not.toContain("will be sent");
  await codex.trustHooks();
  await codex.run(["exec", "FACT: the proxy owns port 3000"]);
  await world.waitForWorker();
  expect(world.read("knowledge/concepts/facts.md")).toContain("the proxy owns port 3000");
  expect(await world.cwm(["doctor"])).toMatchObject({ code: 0 });
});

test("Codex is pointed to the wiki by AGENTS.md alone", async () => {
  const world = await createWorld({ init: ["--agent", "agents-md"] });
  const codex = await useCodex(world);
  await codex.run(["exec", "Hello"]);
  expect(codex.requests[0].text).toContain("`knowledge/index.md`");
});
