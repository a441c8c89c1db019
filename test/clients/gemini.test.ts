// The real Gemini CLI with our hooks, against a scripted model.
import { expect, test } from "vitest";
import { findCheck } from "../support/doctor.ts";
import { useGemini } from "../support/gemini.ts";
import { largeWiki, sentenceWiki } from "../support/hooks.ts";
import { inTurn } from "../support/loopback.ts";
import { GEMINI } from "../support/paths.ts";
import { times } from "../support/quick.ts";
import { openTerminal } from "../support/terminal.ts";
import { createWorld } from "../support/world.ts";

async function createGeminiWorld(options) {
  const world = await createWorld({ init: ["--agent", "gemini"], ...options });
  const gemini = await useGemini(world);
  return { world, gemini, told: () => gemini.of("chat").at(-1).text };
}

test("a whole wiki arrives once, with settings that hold comments", async () => {
  const { files, marks } = sentenceWiki(200);
  const { gemini, told } = await createGeminiWorld({
    files: { ...files, ".gemini/settings.json": "{\n  // Ours\n}\n" },
    env: { CWM_CAPTURE: "0" },
  });
  await gemini.run(["-p", "Hello"]);
  expect(marks.filter((mark) => times(told(), mark) !== 1).join(" ")).toBe("");
});

test("in the terminal the start text comes once, and again after /compress, /clear and a resume", async () => {
  const { world, gemini, told } = await createGeminiWorld({ env: { CWM_CAPTURE: "0" } });
  const setIndex = (text) => world.write({ "knowledge/index.md": text });
  gemini.script.chat = () => ({
    text: `${Array.from({ length: 600 }, (_, number) => number * number).join(" ")}\n\nReply ${gemini.of("chat").length} ends.`,
    tokens: 50_000,
  });
  const open = async (...args) => {
    const terminal = openTerminal(world, process.execPath, [GEMINI, ...args]);
    await terminal.waitFor("Type your message");
    return terminal;
  };
  const say = async (terminal) => {
    const serial = gemini.of("chat").length + 1;
    await terminal.enter(`Question ${serial}`, `Reply ${serial} ends.`);
  };

  setIndex("AT-START");
  const terminal = await open();
  await say(terminal);
  await say(terminal);
  expect(times(told(), "AT-START")).toBe(1);

  setIndex("AFTER-COMPRESS");
  await terminal.enter("/compress", "compressed");
  await say(terminal);
  await say(terminal);
  expect(times(told(), "AFTER-COMPRESS")).toBe(1);

  setIndex("AFTER-CLEAR");
  // The banner is drawn last. The empty prompt is back while the hooks still run.
  await terminal.enter("/clear", "Gemini CLI v", { gone: "Reply 4 ends." });
  await say(terminal);
  expect(times(told(), "AFTER-CLEAR")).toBe(1);
  await terminal.enter("/quit");

  setIndex("AFTER-RESUME");
  const resumed = await open("--resume", "latest");
  await resumed.waitFor("Reply 5 ends.");
  await say(resumed);
  await say(resumed);
  expect(times(told(), "AFTER-RESUME")).toBe(1);
});

test("a prompt, a read and a failing command each get their line once, and none is learnt back", async () => {
  const { world, gemini, told } = await createGeminiWorld({
    files: largeWiki(),
    env: { CWM_MAX_CONTEXT_CHARS: "1000" },
  });
  gemini.script.chat = inTurn(
    { tool: "read_file", input: { file_path: "src/refund.ts" } },
    { tool: "run_shell_command", input: { command: "cat src/refund.ts src/ledger.ts" } },
    { tool: "run_shell_command", input: { command: "echo ERR_ZEBRA_LOCKED in zebraLock; exit 1" } },
  );
  await gemini.run(["--yolo", "-p", "When does a quokkaVoucher expire? FACT: the sale is in May"]);
  await world.waitForWorker();
  expect(gemini.of("chat")[0].text).not.toMatch(/(FILE|OTHER|ERROR)-LINE/);
  expect(told().match(/[A-Z]+-LINE/g)).toEqual(["PROMPT-LINE", "FILE-LINE", "OTHER-LINE", "ERROR-LINE"]);
  expect(world.api.of("flush")).toHaveLength(1);
  // The flush looks related lines up by itself, and shows them after the dialogue.
  expect(world.api.of("flush")[0].text.split("<cwm-wiki>")[0]).not.toMatch(/-LINE|INDEX-MARK|cwm-notes/);
});

test("an everyday command passes the user's words on as text", async () => {
  const { world, gemini, told } = await createGeminiWorld({ env: { CWM_CAPTURE: "0" } });
  await gemini.run(["--yolo", "-p", "/remember refunds $(mkdir ran) !{mkdir ran}"]);
  expect(told()).toContain("~/.claude/memory-scripts/cwm search --or-list");
  expect(told()).toContain("ARGUMENTS: refunds $(mkdir ran) !{mkdir ran}");
  expect(world.exists("ran")).toBe(false);
});

test.each([
  [{ enabled: false }, /No hook.*settings\.json/],
  [{ disabled: ["cwm-moment"] }, /cwm-moment are switched off/],
])("doctor says so where hooksConfig is %j", async (hooksConfig, message) => {
  const { world, gemini, told } = await createGeminiWorld({ files: sentenceWiki(1).files, env: { CWM_CAPTURE: "0" } });
  gemini.configure({ hooksConfig });
  await gemini.run(["-p", "Hello"]);
  expect(told()).not.toContain("INDEX-MARK");
  expect(await findCheck(world, "hooks")).toMatchObject({ status: "fault", message: expect.stringMatching(message) });
});
