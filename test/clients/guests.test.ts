// Real agents that run the hooks which were written for Claude Code, or that have copied them.
import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { useCodex } from "../support/codex.ts";
import { withCodexServer } from "../support/codex-server.ts";
import { useCopilot } from "../support/copilot.ts";
import { useGemini } from "../support/gemini.ts";
import { sentenceWiki } from "../support/hooks.ts";
import { inTurn } from "../support/loopback.ts";
import { times } from "../support/quick.ts";
import { createWorld } from "../support/world.ts";

const WIKI = sentenceWiki(200);
const FACT = "FACT: the bank settles at five";
const settingsWith = (env) => ({ ".claude/settings.json": JSON.stringify({ env }) });

function expectWhole(text, { marks }, copies = 1) {
  expect(times(text, "INDEX-MARK")).toBe(copies);
  expect(marks.filter((mark) => times(text, mark) !== copies)).toEqual([]);
}

describe("Copilot CLI", () => {
  test("the largest start text arrives once and whole: at the start, on a resume and from a subfolder", async () => {
    const wiki = sentenceWiki(500);
    const world = await createWorld({ files: { ...wiki.files, ...settingsWith({ CWM_MAX_CONTEXT_CHARS: "60000" }) } });
    const copilot = await useCopilot(world);
    await copilot.run(["-p", "Hello"]);
    await copilot.run(["-p", "Go on", "--continue"]);
    await copilot.run(["-p", "Hello"], { cwd: `${world.root}/knowledge` });
    expect(copilot.requests).toHaveLength(3);
    for (const { text } of copilot.requests) expectWhole(text, wiki);
    await world.waitForWorker();
    expect((await world.cwm(["status"])).stdout).not.toContain("MISSED");
  });

  test("a teammate without cwm gets the index and the names", async () => {
    const world = await createWorld({ files: WIKI.files });
    fs.rmSync(`${world.home}/.claude`, { recursive: true });
    fs.rmSync(`${world.root}/.claude/settings.local.json`);
    const copilot = await useCopilot(world);
    await copilot.run(["-p", "Hello"]);
    const [{ text }] = copilot.requests;
    expect(times(text, "INDEX-MARK")).toBe(1);
    expect(Object.keys(WIKI.files).filter((name) => !text.includes(name))).toEqual([]);
  });
});

describe("hooks that Codex's importer has copied", () => {
  async function createCopied(wiki) {
    const world = await createWorld({ files: wiki.files });
    const codex = await useCodex(world);
    await withCodexServer(world, async ({ ask }) => {
      const { items } = await ask("externalAgentConfig/detect", { cwds: [world.root] });
      await ask("externalAgentConfig/import", { migrationItems: items }, "externalAgentConfig/import/completed");
    });
    expect(times(world.read(".codex/hooks.json"), "start --part 1")).toBe(2);
    return { world, codex };
  }

  test.each([
    ["one-byte", WIKI],
    ["two-byte", sentenceWiki(100, "действует для каждого заказа в магазине, что бы ни лежало в корзине покупателя")],
  ])("give a wiki of %s letters once and whole at each start, and capture the session", async (_name, wiki) => {
    const { world, codex } = await createCopied(wiki);
    await codex.trustHooks();
    await codex.run(["exec", FACT]);
    await codex.run(["exec", "resume", "--last", "Go on"]);
    await codex.run(["exec", "resume", "--last", "Go on"]);
    for (const copies of [1, 2, 3]) expectWhole(codex.of("chat")[copies - 1].text, wiki, copies);
    await world.waitForWorker();
    expect(world.logs()).toMatch(/agent=codex[\s\S]*the bank settles at five/);
  });

  test("are replaced by init, and are silent beside Codex's own", async () => {
    const { world, codex } = await createCopied(WIKI);
    const copied = world.read(".codex/hooks.json");
    await world.json(["init"]);
    expect(world.read(".codex/hooks.json")).not.toContain("--part");
    world.write({ "hooks.json": copied }, codex.home);
    await codex.trustHooks();
    await codex.run(["exec", "Hello"]);
    expectWhole(codex.of("chat")[0].text, WIKI);
    await world.waitForWorker();
  });
});

test("hooks that Gemini has migrated give the wiki once and whole, and capture the session once", async () => {
  const world = await createWorld({ files: WIKI.files, env: { CWM_MIN_TURNS_PRE_COMPACT: "0" } });
  const gemini = await useGemini(world);
  await gemini.run(["hooks", "migrate", "--from-claude"]);
  gemini.script.chat = inTurn({ tool: "read_file", input: { file_path: "README.md" } });
  await gemini.run(["-p", FACT]);
  expectWhole(gemini.of("chat").at(-1).text, WIKI);
  await world.waitForWorker();
  expect(world.api.of("flush")).toHaveLength(1);
  expect(world.logs()).toMatch(/agent=gemini[\s\S]*the bank settles at five/);
});
