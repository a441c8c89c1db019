// The histories that the real Codex CLI writes, converts and copies.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { useCodex } from "../support/codex.ts";
import { withCodexServer } from "../support/codex-server.ts";
import { inTurn } from "../support/loopback.ts";
import { findCodex } from "../support/paths.ts";
import { HAS_HISTORY, RELEASES, releasedCli } from "../support/release.ts";
import { openTerminal } from "../support/terminal.ts";
import { assistantLine, createSession, userLine } from "../support/transcript.ts";
import { createWorld } from "../support/world.ts";

async function createCodexWorld(options = { init: false }) {
  const world = await createWorld(options);
  return { world, codex: await useCodex(world) };
}

/** Each fact, as often as it was sent to the model. */
const sent = (world) =>
  world.api
    .of("flush")
    .flatMap(({ text }) => text.match(/(?<=FACT: )\w+/g) ?? [])
    .sort();
const fact = (word) => `FACT: ${word} is worth keeping`;

/** A session of the older history for each word. Gives their ids. */
function sayInOlderHistory(world, words) {
  return withCodexServer(world, async ({ ask, say }) => {
    const ids = [];
    for (const word of words) {
      const { thread } = await ask("thread/start", { cwd: world.root, historyMode: "legacy" });
      await say(thread.id, fact(word));
      ids.push(thread.id);
    }
    return ids;
  });
}

/** Gives the copies' ids, by their originals' files. */
async function copyClaudeSessions(world, codex) {
  await withCodexServer(world, async ({ ask }) => {
    const { items } = await ask("externalAgentConfig/detect", { includeHome: true });
    const migrationItems = items.filter(({ itemType }) => itemType === "SESSIONS");
    await ask("externalAgentConfig/import", { migrationItems }, "externalAgentConfig/import/completed");
  });
  const { records } = JSON.parse(world.read(path.join(codex.home, "external_agent_session_imports.json")));
  return Object.fromEntries(records.map((record) => [record.source_path, record.imported_thread_id]));
}

test("each word of the older history is sent once: imported, resumed, forked and migrated", async () => {
  const { world, codex } = await createCodexWorld();
  const [first] = await sayInOlderHistory(world, ["a", "b"]);
  await world.json(["import"]);
  await codex.run(["exec", "resume", first, fact("c")]);
  await withCodexServer(world, async ({ ask, say }) => {
    await say((await ask("thread/fork", { threadId: first })).thread.id, fact("d"));
  });
  await world.json(["import"]);
  await sayInOlderHistory(world, ["e", "f"]);
  await codex.run(["migrate-rollouts", "--apply"]);
  await codex.run(["exec", "resume", first, fact("g")]);
  expect((await world.json(["import"])).unreadable).toEqual([]);
  await world.json(["import", "--again"]);
  expect(sent(world)).toEqual([..."abcdefg"]);
});

test("the hooks capture a resumed session of the older history", async () => {
  const { world, codex } = await createCodexWorld({ init: ["--agent", "codex"] });
  const [id] = await sayInOlderHistory(world, ["a"]);
  await codex.trustHooks();
  await codex.run(["exec", "resume", id, fact("b")]);
  await world.waitForWorker();
  expect(sent(world)).toEqual(["a", "b"]);
});

test.runIf(HAS_HISTORY)("import --again takes what the last release missed of migrated sessions", async () => {
  const { world, codex } = await createCodexWorld();
  await sayInOlderHistory(world, ["a", "b", "c"]);
  await codex.run(["migrate-rollouts", "--apply"]);
  await releasedCli(world, RELEASES.second)(["import"]);
  expect(sent(world)).toEqual(["a"]);
  await world.json(["import", "--again"]);
  expect(sent(world)).toEqual(["a", "b", "c"]);
});

test.each(["as written", "migrated"])("a copy of a Claude Code session, %s, is that session", async (form) => {
  const { world, codex } = await createCodexWorld({});
  const [open, closed, gone] = ["open", "closed", "gone"].map((word) => createSession(world, [fact(word)]));
  gone.add(
    assistantLine([{ type: "tool_use", id: "t", name: "Bash", input: { command: "cat notes" } }]),
    userLine([{ type: "tool_result", tool_use_id: "t", content: fact("output") }]),
  );
  await world.start(closed.payload, { env: { CWM_CAPTURE: "0" } });
  const copies = await copyClaudeSessions(world, codex);
  await codex.run(["exec", "resume", copies[open.file], fact("openLater")]);
  await codex.run(["exec", "resume", copies[closed.file], fact("closedLater")]);
  if (form === "migrated") await codex.run(["migrate-rollouts", "--apply"]);
  fs.rmSync(gone.file);
  await world.json(["import"]);
  expect(sent(world)).toEqual(["gone", "open", "openLater"]);
});

test("codex exec --ephemeral leaves nothing to capture, and no miss", async () => {
  const { world, codex } = await createCodexWorld({ init: ["--agent", "codex"] });
  await codex.trustHooks();
  await codex.run(["exec", "--ephemeral", fact("a")]);
  await world.waitForWorker();
  expect(world.read(path.join(world.project().stateDir, "flush.log"))).toMatch(/^[^\n]* EMPTY .*nothing to capture\n$/);
});

test("a plan that is carried out in a fresh context keeps its session's private span out", async () => {
  const { world, codex } = await createCodexWorld({ init: ["--agent", "codex"] });
  await codex.trustHooks();
  const plan = "<proposed_plan>\n1. Check that Sam had switched off the alert\n</proposed_plan>";
  codex.script.chat = inTurn({ text: plan });
  const terminal = openTerminal(world, findCodex(), ["--no-daemon", "--no-alt-screen"]);
  await terminal.waitFor("Ask Codex to do anything");
  await terminal.enter(
    "/plan Mend it. <private>Sam had switched off the alert</private>",
    "clear context and implement",
  );
  await terminal.press("2", "Understood.");
  await terminal.waitFor("Worked for");
  await world.json(["import"]);
  const requests = world.api.of("flush").map(({ text }) => text);
  expect(requests.join()).not.toContain("Sam");
  expect(requests.join()).toMatch(/from="plan">\s*1\. Check that \[private\]/);
});
