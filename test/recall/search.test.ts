import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { rank } from "../../src/text/rank.ts";
import { DATA, HAS_DATA } from "../support/paths.ts";
import { createWorld } from "../support/world.ts";

const best = (texts, query) =>
  rank(
    texts.map((text) => ({ path: "", text })),
    query,
  ).found[0]?.text;

test.each([
  ["retry", "It retries."],
  ["retried charges", "`retryCharge` stops."],
  ["retrycharge", "`retryCharge` stops."],
  ["RETRY_LIMIT", "Set RETRY_LIMIT."],
  ["limit", "Set RETRY_LIMIT."],
  ["server", "An HTTPServer."],
  ["github", "On GitHub."],
  ["src/billing/retry.ts", "See `src/billing/retry.ts:12`."],
  ["billing", "See `src/billing/retry.ts:12`."],
  ["ECONNRESET: socket hang up", "Fails with ECONNRESET: socket hang up."],
  ["--no-verify", "Never --no-verify."],
  ["c++", "Written in C++."],
  ["?.", "Use a?.b here."],
  ["платежей", "Платёж повторяется."],
  ["cafe\u0301", "Le Café."],
  ["退款", "我们从不重试退款请求"],
  ["checks", "Check it."],
  ["fix", "It was fixed."],
  ["30s", "Waits 30s."],
  ["款", "我们从不重试退款请求"],
  ["βιβλίο", "Ένα Βιβλίο"],
])("%j finds %j", (query, text) => {
  expect(best(["Unlimited sock, no verification, c or d.", text], query)).toBe(text);
});

test("the text as typed beats its scattered parts, and rare words beat common ones", () => {
  expect(best(["retry a charge", "retryCharge"], "retryCharge")).toBe("retryCharge");
  expect(best(["the shop", "the shop", "a webhook", "the shop"], "the shop webhook")).toBe("a webhook");
});

test("any query is safe, and any word of a text finds it", () => {
  fc.assert(
    fc.property(fc.string({ unit: "binary" }), fc.stringMatching(/^([a-z]{1,12}|[а-яё]{1,12})$/), (noise, word) => {
      expect(best([`${noise} ${word} x`], `${word} ${noise}`)).toBeDefined();
    }),
    { numRuns: 1000 },
  );
});

test.skipIf(!HAS_DATA).each(["en", "ru", "zh"])(
  "XQuAD %s: the right passage is in the first five for 98 questions in 100",
  (language) => {
    const { passages, questions } = JSON.parse(
      fs.readFileSync(path.join(DATA, `search/xquad.${language}.json`), "utf8"),
    );
    const pages = passages.map((text) => ({ path: "", text }));
    const found = questions.filter(({ question, passage }) =>
      rank(pages, question).found.slice(0, 5).includes(pages[passage]),
    );
    console.log(`XQuAD ${language}: ${found.length} of ${questions.length}`);
    expect(found.length / questions.length).toBeGreaterThanOrEqual(0.98);
  },
);

const FILES = {
  "knowledge/concepts/retries.md": "---\ntitle: Billing: retries\n---\n\nIt stops after 3 retries.\x1b[31m\n",
  "knowledge/concepts/mail.md": "# Mail\n",
};

test("search covers wiki, logs and auto-memory, and names a page that is too large", async () => {
  const world = await createWorld({
    files: { ...FILES, "daily/2026-01-01.md": "We retried.\n", "knowledge/big.md": "retry ".repeat(200_000) },
  });
  const { dir } = await world.json(["memory"]);
  world.write({ "mine.md": "I retry by hand.\n" }, dir);
  const { hits } = await world.json(["search", "retry"]);
  expect(hits.map((hit) => hit.path).sort()).toEqual([
    path.join(dir, "mine.md"),
    "daily/2026-01-01.md",
    "knowledge/concepts/retries.md",
  ]);
  expect(hits[0]).toEqual({
    path: "knowledge/concepts/retries.md",
    title: "Billing: retries",
    lines: [
      { line: 2, text: "title: Billing: retries" },
      { line: 5, text: "It stops after 3 retries." },
    ],
  });
  const { stdout, stderr } = await world.cwm(["search", "-", "--limit", "1"], { input: "retry $(x)" });
  expect([stdout.trim().split("\n").length, stdout.includes("\x1b"), stderr]).toEqual([
    3,
    false,
    expect.stringMatching(/big\.md is skipped: it is over/),
  ]);
});

test("query gives only sources that exist, says when the wiki does not know, and falls back on search", async () => {
  const world = await createWorld({ files: FILES });
  world.api.script.query = () => ({
    output: { answer: "Three.", sources: ["concepts/retries.md", "concepts/invented.md"] },
  });
  expect(await world.json(["query", "/cost of retries?"])).toEqual({
    answer: "Three.",
    sources: ["knowledge/concepts/retries.md"],
  });
  expect(world.api.requests[0].text).toContain("# Mail");
  world.api.script.query = () => ({ output: { answer: "From general knowledge.", sources: ["concepts/invented.md"] } });
  expect((await world.cwm(["query", "Who?"])).stdout).toMatch(/^The wiki does not know/);
  expect((await world.json(["query", "retries?"], { env: { CWM_MODEL: "none" } })).hits).toHaveLength(1);
  expect(world.api.requests).toHaveLength(2);
});

test("on a wiki too large for one request, query shows the hits and lets the model read on", async () => {
  const filler = Object.fromEntries(
    Array.from({ length: 40 }, (_, n) => [`knowledge/n${n}.md`, `# N${n}\n${"Filler words. ".repeat(400)}`]),
  );
  const world = await createWorld({ files: { ...FILES, ...filler, "knowledge/z.md": "# Z\nHidden answer." } });
  world.api.script.query = ({ text }) => ({
    output: text.includes("Hidden answer") ? { answer: "Found.", sources: ["z.md"] } : { read: ["z.md"] },
  });
  expect(await world.json(["query", "retries?"])).toEqual({ answer: "Found.", sources: ["knowledge/z.md"] });
  expect(world.api.requests.map(({ text }) => [text.includes("It stops after 3"), text.length < 57_000])).toEqual([
    [true, true],
    [true, true],
  ]);
});
