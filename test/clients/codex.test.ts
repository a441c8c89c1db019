// The real Codex CLI with our hooks, against a scripted model.
import { expect, test } from "vitest";
import { useCodex } from "../support/codex.ts";
import { findCheck } from "../support/doctor.ts";
import { largeWiki, sentenceWiki } from "../support/hooks.ts";
import { inTurn } from "../support/loopback.ts";
import { findCodex } from "../support/paths.ts";
import { times } from "../support/quick.ts";
import { openTerminal } from "../support/terminal.ts";
import { createWorld, until } from "../support/world.ts";

async function createCodexWorld(options) {
  const world = await createWorld({ init: ["--agent", "codex"], ...options });
  const codex = await useCodex(world);
  await codex.trustHooks();
  return { world, codex, told: () => codex.of("chat").at(-1).text };
}

test("nothing runs until the user trusts the hooks, and doctor says which is so", async () => {
  const world = await createWorld({ init: ["--agent", "codex"], files: sentenceWiki(1).files });
  const codex = await useCodex(world);
  await codex.run(["exec", "Hello"]);
  expect(codex.requests[0].text).not.toContain("INDEX-MARK");
  expect((await findCheck(world, "hooks")).cure).toContain("/hooks");
  await codex.trustHooks();
  await world.json(["init", "--agent", "codex"]);
  await codex.run(["exec", "Hello"]);
  expect(codex.requests[1].text).toContain("INDEX-MARK");
  expect((await findCheck(world, "hooks")).status).toBe("ok");
  await world.waitForWorker();
});

test("doctor knows that a worktree keeps the trust, and that a changed hook loses it", async () => {
  const { world, codex, told } = await createCodexWorld({ files: sentenceWiki(1).files, env: { CWM_CAPTURE: "0" } });
  const cwd = `${world.base}/worktree`;
  world.commit();
  world.git(["worktree", "add", cwd]);
  await codex.run(["exec", "Hello"], { cwd });
  expect(told()).toContain("INDEX-MARK");
  expect((await findCheck(world, "hooks", { cwd })).status).toBe("ok");

  const settings = JSON.parse(world.read(".codex/hooks.json"));
  settings.hooks.SessionStart[0].hooks[0].timeout++;
  world.write({ ".codex/hooks.json": JSON.stringify(settings) });
  await codex.run(["exec", "Hello"]);
  expect(told()).not.toContain("INDEX-MARK");
  expect((await findCheck(world, "hooks")).message).toContain("for SessionStart as they are now");
});

test.each([
  ["all", (config) => config.replace("features = {", "features = { hooks = false,"), /No hook.*config\.toml/],
  ["one", (config) => config.replace(/session_start:0:0"\]/, "$&\nenabled = false"), /SessionStart are switched off/],
])("doctor says so where %s of the hooks is switched off", async (_name, edit, message) => {
  const { world, codex, told } = await createCodexWorld({ files: sentenceWiki(1).files, env: { CWM_CAPTURE: "0" } });
  world.write({ "config.toml": edit(world.read(`${codex.home}/config.toml`)) }, codex.home);
  await codex.run(["exec", "Hello"]);
  expect(told()).not.toContain("INDEX-MARK");
  expect(await findCheck(world, "hooks")).toMatchObject({ status: "fault", message: expect.stringMatching(message) });
});

test("a wiki of two-byte letters arrives whole, from a subfolder too, and again on a resume", async () => {
  const { files, marks } = sentenceWiki(
    200,
    "действует для каждого заказа, что бы ни лежало в корзине и кто бы ни платил",
  );
  const { world, codex, told } = await createCodexWorld({
    files: { ...files, "src/a.ts": "" },
    env: { CWM_CAPTURE: "0" },
  });
  await codex.run(["exec", "Hello"], { cwd: `${world.root}/src` });
  expect(marks.filter((mark) => times(told(), mark) !== 1).join(" ")).toBe("");
  world.write({ "knowledge/index.md": "NEWER-INDEX" });
  await codex.run(["exec", "resume", "--last", "Again"], { cwd: `${world.root}/src` });
  expect(told()).toContain("NEWER-INDEX");
});

test("the start text comes again after a compaction", async () => {
  const { codex, told } = await createCodexWorld({ files: sentenceWiki(1).files, env: { CWM_CAPTURE: "0" } });
  codex.script.chat = inTurn({ shell: "echo BEFORE-$((1+1))", tokens: 5_000_000 });
  await codex.run(["exec", "Hello"]);
  expect(told()).not.toContain("BEFORE-2");
  expect(times(told(), "INDEX-MARK")).toBe(1);
});

test("a prompt, a read, an edit and a failing command each get their line once, and none is learnt back", async () => {
  const { world, codex, told } = await createCodexWorld({ files: largeWiki(), env: { CWM_MAX_CONTEXT_CHARS: "1000" } });
  codex.script.chat = inTurn(
    { shell: "sed -n 1,5p src/refund.ts" },
    { shell: "cat src/refund.ts" },
    { patch: "*** Begin Patch\n*** Update File: src/ledger.ts\n@@\n+// Cents\n*** End Patch" },
    { shell: `node -e 'throw new Error("ERR_ZEBRA_LOCKED in zebraLock")'` },
  );
  await codex.run(["exec", "-s", "workspace-write", "When does a quokkaVoucher expire? FACT: the sale is in May"]);
  await world.waitForWorker();
  expect(codex.of("chat")[0].text).not.toMatch(/(FILE|OTHER|ERROR)-LINE/);
  expect(told().match(/[A-Z]+-LINE/g)).toEqual(["PROMPT-LINE", "FILE-LINE", "OTHER-LINE", "ERROR-LINE"]);
  expect(world.api.of("flush")).toHaveLength(1);
  // The flush looks related lines up by itself, and shows them after the dialogue.
  expect(world.api.of("flush")[0].text.split("<cwm-wiki>")[0]).not.toMatch(/-LINE|INDEX-MARK|cwm-notes/);
});

test("the everyday commands are skills that only the user can call", async () => {
  const { codex, told } = await createCodexWorld({ env: { CWM_CAPTURE: "0" } });
  await codex.run(["exec", "$remember refunds"]);
  expect(told()).toContain("~/.claude/memory-scripts/cwm search --or-list");
  expect(told()).not.toContain("flush-status");
});

test("a subagent gets a map of the wiki", async () => {
  const { codex } = await createCodexWorld({ files: sentenceWiki(20).files, env: { CWM_CAPTURE: "0" } });
  const inSubagent = () => codex.requests.find(({ text }) => !text.includes("Ask a helper"));
  const parent = inTurn({ spawn: "Look around" });
  codex.script.chat = async () => {
    if (codex.requests.length > 1) await until(inSubagent);
    return parent();
  };
  await codex.run(["exec", "Ask a helper"]);
  expect(inSubagent().text).toContain("topic-1");
});

test("the words that make a session private need no variable", async () => {
  const { world, codex } = await createCodexWorld();
  await codex.run(["exec", "cwm: off the record\nFACT: nobody may know"]);
  await world.waitForWorker();
  expect(codex.requests).toHaveLength(1);
  expect(world.api.requests).toEqual([]);
});

test("in the terminal the start text comes again after /clear", async () => {
  const { world, codex } = await createCodexWorld({ files: sentenceWiki(1).files, env: { CWM_CAPTURE: "0" } });
  const terminal = openTerminal(world, findCodex(), ["--no-daemon", "--no-alt-screen", "Question"]);
  await terminal.waitFor("Understood.");
  // The reply is drawn before the turn is over.
  await terminal.waitFor("Worked for");
  world.write({ "knowledge/index.md": "AFTER-CLEAR" });
  await terminal.enter("/clear", "Ask Codex to do anything", { gone: "Understood." });
  await terminal.enter("Second question", "Understood.");
  expect(codex.requests.some(({ text }) => text.includes("AFTER-CLEAR"))).toBe(true);
});
