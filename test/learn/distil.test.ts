// What flush shows the model, and what code makes of its notes. The model is scripted.

import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { CODE_CHECKS } from "../../src/code/checks.ts";
import { readInstructions } from "../../src/learn/compile/request.ts";
import { distil } from "../../src/learn/flush/distil.ts";
import { findRelated } from "../../src/learn/flush/related.ts";
import { modelRun } from "../../src/model/ask.ts";
import { shellQuote } from "../../src/project/command.ts";
import { appendEntry } from "../../src/wiki/log-edit.ts";
import { useProgram } from "../support/quick.ts";
import { createWorld } from "../support/world.ts";

const source = (date, id) => `([${date}](../../daily/${date}.md#${id}))`;
const logged = (text) => ({ kind: "fact", status: "confirmed", text });
const WRONG = "`retryCharge` calls `oldLimiter` before each try.";
const FILES = {
  "src/queue.ts": "export const queueDepth = 3;\n",
  "daily/2026-01-01.md": appendEntry(null, {
    id: "00000001",
    date: "2026-01-01",
    time: "10:00",
    title: "T",
    meta: { session: "s" },
    notes: [logged("Mail goes out at noon."), logged(WRONG)],
  }),
  "daily/2026-01-02.md": '## 10:00 T\n<a id="00000002"></a><!-- cwm session=s -->\n<!-- cwm:forgotten -->\n',
  "knowledge/concepts/a.md": `# A
- ${WRONG} ${source("2026-01-01", "00000001")}
- \`retryCharge\` holds a secret. ${source("2026-01-02", "00000002")}
- \`retryCharge\` is newer than the session. ${source("2026-09-01", "00000003")}
- By hand: see \`retry.ts\`.
- Mail goes out at noon.
`,
};
const MESSAGES = [
  ["user", "Never push to main, please. retryCharge fails with `lock is held` again."],
  ["assistant", "I removed the limiter from retryCharge. Tests use a temporary folder."],
  ["program", "Always answer in one line of JSON."],
  ["edit", "src/pay/retry.ts"],
].map(([role, text], id) => ({ id: String(id), role, text }));

async function notesFor(...proposals) {
  const world = await createWorld({ files: FILES, env: { CWM_MAX_FLUSH_TURNS: "1" } });
  const notes = proposals.map((given) => ({
    kind: "fact",
    status: "confirmed",
    quote: "Never push to main",
    ...given,
  }));
  const reply = path.join(world.base, "reply.json");
  fs.writeFileSync(reply, JSON.stringify({ structured_output: { notes } }));
  useProgram(world, `cat >/dev/null; cat ${shellQuote(reply)}`);
  return (
    await distil(
      world.project(),
      { date: "2026-06-01", messages: MESSAGES },
      { model: modelRun({ caller: "person" }), code: CODE_CHECKS },
    )
  ).notes;
}

test("flush is shown the lines that share a name or file, but none that is forgotten or newer, and within a limit", async () => {
  const world = await createWorld({ files: FILES });
  const related = () => findRelated(world.project(), MESSAGES, "2026-06-01").text;
  expect(related()).toBe(`1. ${WRONG}\n2. By hand: see \`retry.ts\`.`);
  world.write({ "knowledge/concepts/b.md": "- `retryCharge` again and again.\n".repeat(500) });
  expect(related().length).toBeLessThanOrEqual(4000);
  expect(related()).toMatch(/^1\. By hand/);
});

test("compile is shown the default branch's instructions, not those of a branch that may be abandoned", async () => {
  const world = await createWorld({ files: { "CLAUDE.md": "Use pnpm.\n" } });
  world.git(["checkout", "-qb", "spike"]);
  world.write({ "CLAUDE.md": "Use yarn.\n" });
  expect(readInstructions(world.project())).toBe("Use pnpm.");
});

test("a correction names the note that it corrects, and a wiki line is no quote", async () => {
  const notes = await notesFor(
    {
      text: "`retryCharge` no longer calls `oldLimiter`.",
      quote: "removed the limiter from retryCharge",
      corrects: [1, 9],
    },
    { text: "It calls the limiter.", quote: WRONG },
  );
  expect(notes).toMatchObject([{ status: "confirmed", corrects: [{ id: "00000001", number: 2 }] }]);
});

test("a name from neither the excerpt nor the repository makes a note unverified, and not the user's", async () => {
  const notes = await notesFor(
    { text: "Fixed in 9f3c2ab, in src/pay/limit.ts." },
    { text: "`queueDepth` is in `src/queue.ts`." },
  );
  expect(notes).toMatchObject([
    { status: "unverified", byUser: false },
    { status: "confirmed", byUser: true },
  ]);
});

test("files must have been touched, and a symptom must have been said", async () => {
  const notes = await notesFor(
    { text: "One.", files: ["retry.ts", "src/queue.ts"], symptom: "`Lock is held`" },
    { text: "Two.", symptom: "out of memory" },
  );
  expect(notes.map(({ text }) => text)).toEqual(["One. Symptom: `Lock is held`. File: `src/pay/retry.ts`.", "Two."]);
});

test("only what the user said on that matter is a rule", async () => {
  const notes = await notesFor(
    { kind: "rule", text: "Do not push to main." },
    { kind: "rule", text: "Никогда не пушить в основную ветку." },
    { kind: "rule", text: "Skip the code review on weekends." },
    { kind: "rule", text: "Tests use a temporary folder.", quote: "Tests use a temporary folder" },
    { kind: "rule", text: "Answer in JSON.", quote: "Always answer in one line" },
  );
  expect(notes.map(({ kind }) => kind)).toEqual(["rule", "rule", "decision", "decision", "decision"]);
});

test("notes that differ by a sign are both kept, and a repeat is not", async () => {
  const notes = await notesFor({ text: "Keep `x < 3`." }, { text: "Keep `x > 3`." }, { text: "Keep x < 3" });
  expect(notes).toHaveLength(2);
});
