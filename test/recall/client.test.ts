// What reaches the model on the real client. The model is scripted, so this proves delivery, not that a line helps.
import path from "node:path";
import { expect, test } from "vitest";
import { listArticles } from "../../src/project/pages.ts";
import { largeWiki } from "../support/hooks.ts";
import { inTurn } from "../support/loopback.ts";
import { DATA, HAS_DATA } from "../support/paths.ts";
import { times } from "../support/quick.ts";
import { createWorld, readTree } from "../support/world.ts";

test("with a wiki too large to load, a prompt, a read, a failure and a subagent each get their line once, and flush none", async () => {
  const files = { ...largeWiki(), "build.sh": "echo 'Error: ERR_ZEBRA_LOCKED'; exit 3\n" };
  const world = await createWorld({ files });
  const read = (name) => ({ tool: "Read", input: { file_path: path.join(world.root, name) } });
  const build = { tool: "Bash", input: { command: "sh build.sh" } };
  const task = { description: "Look", prompt: "SUBTASK", subagent_type: "general-purpose", run_in_background: false };
  const done = { text: "Done." };
  const main = inTurn(read("src/refund.ts"), build, build, read("src/refund.ts"), { tool: "Agent", input: task }, done);
  const sub = inTurn(read("src/refund.ts"), read("src/ledger.ts"), done);
  const isMain = ({ text }) => text.includes("FACT: ");
  world.api.script.chat = (request) => (isMain(request) ? main(request) : sub(request));

  const prompt = "When does a quokkaVoucher expire?\nFACT: We ship on Tuesdays.";
  await world.claude(["-p", prompt, "--allowedTools", "Read", "Bash(sh build.sh)", "Agent"]);
  await world.waitForWorker();

  const chats = world.api.of("chat");
  expect(chats[0].text).not.toMatch(/FILE-LINE|ERROR-LINE/);
  const told = chats.findLast(isMain).text;
  for (const mark of ["PROMPT-LINE", "FILE-LINE", "ERROR-LINE"]) expect(times(told, mark), mark).toBe(1);
  expect(told).not.toContain("OTHER-LINE");
  const toldSubagent = chats.findLast((request) => !isMain(request)).text;
  for (const mark of ["INDEX-MARK", "FILE-LINE", "OTHER-LINE"]) expect(times(toldSubagent, mark), mark).toBe(1);
  expect(toldSubagent).toContain("vouchers");

  const [flush] = world.api.of("flush");
  expect(flush.text).toContain("We ship on Tuesdays");
  // Flush itself shows the model the wiki's lines on what the dialogue names, in a frame that no note may quote.
  expect(flush.text.replace(/<cwm-wiki>[\s\S]*<\/cwm-wiki>/, "")).not.toMatch("PROMPT-LINE");
  expect(flush.text).not.toMatch(/FILE-LINE|ERROR-LINE|INDEX-MARK|cwm-notes/);
});

test.skipIf(!HAS_DATA)("each article of a real wiki is named to the model", async () => {
  const files = readTree(path.join(DATA, "wikis/t3code-memory-compiler"));
  const world = await createWorld({ files, env: { CWM_CAPTURE: "0" } });
  await world.claude(["-p", "Hello"]);
  const { text } = world.api.of("chat").at(-1);
  expect(listArticles(world.project()).filter((name) => !text.includes(path.basename(name, ".md")))).toEqual([]);
  expect(text).not.toContain("[used StructuredOutput tool]");
});
