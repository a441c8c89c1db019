// What the start text, pushes, search and query say beside a line, and which lines they prefer, in a real repository.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { refreshStaleMarks } from "../../src/code/checks.ts";
import { search } from "../../src/commands/search.ts";
import { useQuickClaude } from "../support/quick.ts";
import { createWiki, logOf, manyArticles } from "../support/recall.ts";
import { createWorld } from "../support/world.ts";

const hitsOf = (project, words) => search(project, words, 10).hits;
const lineIn = (hits, file) => hits.find((hit) => hit.path === file).lines[0];

test("a stale line has the word and the reason on the same line, wherever it is shown", async () => {
  const files = {
    "src/refund.ts": "export function refundOrder() {}\n",
    "knowledge/refunds.md": "# Refunds\n\n- Call `refundOrder` once,\n  or the bank pays twice.\n",
  };
  const world = await createWorld({ files });
  world.write({ "src/refund.ts": "export const nothing = 1;\n" });
  world.commit("Drop it");
  refreshStaleMarks(world.project());
  const STALE = /Call `refundOrder`.*stale: `refundOrder` was removed/;
  expect((await world.start()).context).toMatch(STALE);
  expect((await world.cwm(["recall", "--prompt", "why does the bank pay twice"])).stdout).toMatch(STALE);
  expect((await world.cwm(["search", "refundOrder"])).stdout).toMatch(STALE);
  world.api.script.query = () => ({ output: {} });
  await world.json(["query", "How do I refund?"]);
  expect(world.api.of("query")[0].text).toMatch(STALE);
});

test("search marks a note that a later one corrects, and no other", () => {
  const wiki = createWiki({
    ...logOf([{ text: "Webhooks retry 3 times." }, { text: "Mail is slow." }], { date: "2026-12-01" }),
    ...logOf([{ text: "Webhooks retry 5 times.", corrects: [{ id: "abcdef01", number: 1 }] }], { id: "abcdef02" }),
  });
  const hits = hitsOf(wiki.project(), "webhooks");
  expect(lineIn(hits, "daily/2026-12-01.md").corrected).toBe("2026-12-25");
  expect(lineIn(hits, "daily/2026-12-25.md").corrected).toBeUndefined();
  expect(lineIn(hitsOf(wiki.project(), "mail"), "daily/2026-12-01.md").corrected).toBeUndefined();
});

test("search ranks an article above its log, and marks the note once compile has rewritten its line", async () => {
  const world = await createWorld();
  const compile = async (note, edits) => {
    await world.json(["note", note]);
    world.api.script.compile = () => ({
      output: { edits: edits.map((edit) => ({ path: "concepts/hooks.md", ...edit })) },
    });
    await world.json(["compile"]);
  };
  const old = "Webhooks retry 3 times.";
  await compile(old, [
    { op: "create", title: "Hooks", summary: "Calls from outside." },
    { op: "add", heading: "Known", text: old, notes: [1] },
  ]);
  fs.appendFileSync(
    path.join(world.root, "knowledge/concepts/hooks.md"),
    `\n## More\n\n${"Other things. ".repeat(400)}\n`,
  );
  const hits = hitsOf(world.project(), "webhooks retry");
  expect(hits.map((hit) => path.dirname(hit.path))).toEqual(["knowledge/concepts", "daily"]);
  expect(hits[1].lines[0].corrected).toBeUndefined();
  await compile("Webhooks retry 5 times.", [{ op: "replace", old, text: "Webhooks retry 5 times.", notes: [1] }]);
  const { stdout } = await world.cwm(["search", "webhooks retry"]);
  expect(stdout).toMatch(/retry 3 times\. \[corrected by a note of \d{4}/);
  expect(stdout).not.toMatch(/retry 5 times\. \[corrected/);
});

test("a note from a branch that is not merged says so, unless it is a rule", () => {
  const notes = [{ text: "Queues use Redis." }, { kind: "rule", byUser: true, text: "Sign each commit." }];
  const wiki = createWiki(logOf(notes, { meta: { branch: "spike" } }));
  expect(wiki.text()).toMatch(
    /only on that branch[\s\S]*- Sign each commit\. \(rule\)\n[\s\S]*\(fact, unmerged: spike\) Queues/,
  );
  expect(hitsOf(wiki.project(), "redis")[0].lines[0].unmerged).toBe("spike");
});

test("the start text prefers what the session's folder and its branch touch", async () => {
  const filler = "- Orders are taken and paid for in the usual way.\n".repeat(30);
  const special = { 17: "- See `src/mail/send.ts`.", 18: "- See `src/tax/rates.ts`.", 19: "- More." };
  const articles = manyArticles(
    20,
    (n) => filler + (special[n] ?? ""),
    (n) => (n === 19 ? "vouchers" : `a${n}`),
  );
  const files = { ...articles, "src/mail/send.ts": "", "src/tax/rates.ts": "" };
  const world = await createWorld({ files, env: { CWM_MAX_CONTEXT_CHARS: "6000" } });
  const given = async (cwd = world.root) => (await world.start({ cwd })).context.match(/(?<=File: knowledge\/)\w+/g);
  expect((await given())[0]).toBe("a0");
  expect((await given(path.join(world.root, "src/mail")))[0]).toBe("a17");
  world.git(["switch", "-qc", "fix/voucher"]);
  world.write({ "src/tax/rates.ts": "1" });
  world.commit();
  expect((await given()).slice(0, 2).sort()).toEqual(["a18", "vouchers"]);
});

test("a correction noted after an undo is given, though a newer log appears", async () => {
  const world = await createWorld();
  useQuickClaude(world);
  await world.json(["note", "The limit is 3."]);
  await world.json(["compile"]);
  await world.json(["undo"]);
  await world.json(["note", "The limit is 5."]);
  world.write({ "daily/2099-01-01.md": "# 2099-01-01\n" });
  const { context } = await world.start();
  expect(context).toContain("The limit is 5.");
  expect(context).not.toContain("The limit is 3.");
});

test("a log of 200 MB is not read", () => {
  const wiki = createWiki({ ...logOf([{ text: "Fresh." }]), "daily/2026-12-26.md": "" });
  fs.truncateSync(path.join(wiki.top, "daily/2026-12-26.md"), 200e6);
  const before = process.resourceUsage().maxRSS;
  expect(wiki.text()).toContain("Fresh.");
  expect(process.resourceUsage().maxRSS - before).toBeLessThan(100_000);
});
