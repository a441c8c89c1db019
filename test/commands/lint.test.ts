import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { localDate } from "../../src/base/time.ts";
import { lint } from "../../src/commands/lint/command.ts";
import { DATA, HAS_DATA } from "../support/paths.ts";
import { cite, entryText } from "../support/wiki.ts";
import { createWorld } from "../support/world.ts";

const PROSE = "A charge is tried three times, and then it waits for a person. ".repeat(3);
const A = "knowledge/concepts/a.md";
const HEALTHY = {
  "knowledge/index.md": "# Index\n\n[[a]]\n",
  [A]: `# A\n\n${PROSE} [B](b.md)\n`,
  "knowledge/concepts/b.md": `# B\n\n${PROSE} [[a]]\n`,
};
const withA = (more) => ({ [A]: `${HEALTHY[A]}\n${more}\n` });
const TOKEN = ["ghp", "Zx8Kq2Lm9Rt4Vw7Yb1Nc5Df3Gh6Jk0Ps2Ua8E"].join("_").slice(0, 40);

async function findingsOf(world, options = {}) {
  const all = { structuralOnly: true, onProgress() {}, ...options };
  const { findings } = await lint(world.project(), all);
  return findings.map(({ rule, path, line }) => `${rule} ${path.replace(/^.*\//, "")}:${line}`);
}

const CASES = [
  [[], {}],
  [
    ["broken-link a.md:16"],
    {
      ...withA(
        "`[[ -f x ]]` and [[ -f y ]]\n\n```toml\n[[bin]]\n```\n\n    [[indented]]\n\n[[b|alias]] [[b#Heading]] [[B]] [[concepts/b.md]] [x](B.MD#y) [[#top]]\n" +
          "[[cafe\u0301]] [c](caf%C3%A9.md) [w](https://example.com/x) [r](../../README.md) [o](../../../outside.md)\n<!-- [[hidden]] -->\n[[gone]]",
      ),
      "knowledge/concepts/café.md": `${PROSE} [[a]]`,
    },
  ],
  [
    [],
    {
      ...withA("[[INDEX]] [g](../guide/)"),
      "knowledge/x/INDEX.md": `${PROSE} [[a]]`,
      "knowledge/guide/README.md": `${PROSE} [[a]]`,
    },
  ],
  [["orphan c.md:1", "missing-backlink a.md:1"], { "knowledge/c.md": `${PROSE} [[a]]` }],
  [["sparse b.md:1"], { "knowledge/concepts/b.md": "# B\n\n[[a]]" }],
  [[], { "knowledge/concepts/b.md": `[[a]] ${"银行在第四次失败后锁卡。".repeat(6)}` }],
  [["oversize a.md:1"], withA(PROSE.repeat(200))],
  [["frontmatter a.md:3"], { [A]: `---\ntags: [x]\ntitle: Retries: why\nsummary: S\n---\n${HEALTHY[A]}` }],
  [["frontmatter a.md:1"], { [A]: `---\ntitle: Retries\n${HEALTHY[A]}` }],
  [[], { [A]: `---\ntitle: "Retries: why"\nid: 1234e56\n---\n${HEALTHY[A]}` }],
  [["curated-marker a.md:5"], withA("<!-- curated:start -->")],
  [["conflict-marker a.md:5"], withA("<<<<<<< HEAD\nx\n=======\ny\n>>>>>>> other")],
  [["secret a.md:6"], withA(`Set \`TOKEN=<value>\`.\nOurs is ${TOKEN}`)],
  [["index-over-limit index.md:81"], { "knowledge/index.md": `${"x".repeat(99)}\n`.repeat(90) }],
  [["uncompiled 2026-01-01.md:1"], { "daily/2026-01-01.md": entryText("aaaaaaaa", "New.") }],
  [["uncited 2026-01-01.md:1"], { "daily/2026-01-01.md": entryText("aaaaaaaa", "Lost.", "used") }],
  [
    ["unconfirmed a.md:5"],
    {
      ...withA(
        `- Old. (planned) ${cite("aaaaaaaa", "2020-01-01")}\n- New. (planned) ${cite("bbbbbbbb", localDate(new Date()))}`,
      ),
      "daily/2020-01-01.md": entryText("aaaaaaaa", "Old.", "used"),
      [`daily/${localDate(new Date())}.md`]: entryText("bbbbbbbb", "New.", "used"),
    },
  ],
  [
    ["retracted a.md:5"],
    { ...withA(`- Wrong. ${cite("aaaaaaaa")}`), "daily/2026-01-01.md": entryText("aaaaaaaa", "Wrong.", "rejected") },
  ],
];
const SAVED = [
  (text) => text,
  (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`,
  (text) => Buffer.from(`\uFEFF${text}`, "utf16le"),
];

test.each(CASES)("finds %j, however the files were saved", async (expected, files) => {
  const world = await createWorld({ init: false });
  for (const save of SAVED) {
    world.write(Object.fromEntries(Object.entries({ ...HEALTHY, ...files }).map(([name, text]) => [name, save(text)])));
    expect(await findingsOf(world)).toEqual(expected);
  }
});

test("a page past the limit is named, and a link to it is not broken", async () => {
  const world = await createWorld({
    init: false,
    files: { ...HEALTHY, "knowledge/concepts/b.md": "x ".repeat(600_000) },
  });
  expect(await findingsOf(world)).toEqual(["oversize b.md:1"]);
});

test("any page can be linted, and each finding names one of its lines", async () => {
  const world = await createWorld({ init: false, git: false, files: HEALTHY });
  const pieces = [
    "---\n",
    "title: ",
    "a: [",
    "[[",
    "]]",
    "](",
    "%",
    "\0",
    "`",
    "```\n",
    "\n",
    "<!--",
    "(planned)",
    "é",
    "#",
  ];
  await fc.assert(
    fc.asyncProperty(fc.string({ unit: fc.constantFrom(...pieces), maxLength: 30 }), async (text) => {
      world.write({ [A]: text });
      for (const finding of (await findingsOf(world)).filter((each) => each.includes(" a.md:"))) {
        const line = Number(finding.split(":")[1]);
        expect(line >= 1 && line <= text.split("\n").length).toBe(true);
      }
    }),
  );
});

test("memory-index: lines that do not load, a lost note, an unlisted one", async () => {
  const world = await createWorld({ init: false, files: HEALTHY });
  const index = `- [Gone](gone.md)\n${"- [Kept](kept.md)\n".repeat(200)}`;
  world.write({ "MEMORY.md": index, "kept.md": "", "loose.md": "" }, (await world.json(["memory"])).dir);
  expect(await findingsOf(world)).toEqual(
    ["MEMORY.md:201", "MEMORY.md:1", "loose.md:1"].map((at) => `memory-index ${at}`),
  );
});

test("errors exit with 1; a report groups, annotates under Actions, and never shows a secret", async () => {
  const files = { ...HEALTHY, ...withA(`[[gone]]\n[[gone]] ${TOKEN}`), "knowledge/50%, a:b.md": `${PROSE} [[lost]]` };
  const world = await createWorld({ files });
  const { code, stdout } = await world.cwm(["lint", "--structural-only"]);
  expect(code).toBe(1);
  expect(stdout).toMatch(/a\.md:5 \[\[gone\]\] leads nowhere\. Correct .* Also knowledge\/concepts\/a\.md:6\n/);
  expect(stdout).toContain("4 errors, 1 warning, 1 notice.");
  expect(stdout).not.toContain(TOKEN.slice(4, 14));
  expect((await world.cwm(["lint", "--structural-only", "--all"])).stdout).not.toContain("Also");
  const actions = await world.cwm(["lint", "--structural-only"], { env: { GITHUB_ACTIONS: "true" } });
  expect(actions.stdout).toContain("::error file=knowledge/50%25%2C a%3Ab.md,line=1,title=cwm broken-link::");
  expect(world.api.requests).toEqual([]);
  expect((await world.cwm(["lint"], { cwd: world.home })).stderr).toContain("There is no wiki at");
});

test("--since reports what the change answers for, and no older fault", async () => {
  const files = {
    ...HEALTHY,
    ...withA("`retryCharge` stops.\n\n`src/pay.ts` pays.\n\n`oldName` went long ago. [[older]]"),
    "src/retry.ts": "export const retryCharge = 1;",
    "src/pay.ts": "export const oldName = 1;",
  };
  const world = await createWorld({ init: false, files });
  world.write({ "src/pay.ts": "export const pay = 1;" });
  const base = world.commit();
  world.write({ "src/retry.ts": "", "src/pay.ts": "export const pay = 2;" });
  fs.rmSync(path.join(world.root, "knowledge/concepts/b.md"));
  world.commit();
  expect(await findingsOf(world, { since: base })).toEqual(["broken-link a.md:3", "stale a.md:5", "touched a.md:7"]);
  expect(await findingsOf(world)).toEqual(["broken-link a.md:3", "broken-link a.md:9", "stale a.md:5", "stale a.md:9"]);
  expect((await world.cwm(["lint", "--since", "nowhere"])).stderr).toContain("is not a branch, tag or commit");
});

test.each([[["--since", "HEAD"]], [["--structural-only"]]])(
  "lint %j fails with git's reason in a repository of another owner",
  async (flags) => {
    const world = await createWorld({ init: false, files: { ...HEALTHY, ...withA("`retryCharge` stops.") } });
    const result = await world.cwm(["lint", ...flags], { env: { GIT_TEST_ASSUME_DIFFERENT_OWNER: "1" } });
    expect(result.code).toBe(1);
    expect(result.stderr).toContain("safe.directory");
    expect(result.stdout).not.toContain("No findings");
  },
);

test("with no repository, --since fails, and plain lint says what it left out", async () => {
  const world = await createWorld({ init: false, git: false, files: { ...HEALTHY, ...withA("`retryCharge` stops.") } });
  expect((await world.cwm(["lint", "--since", "main"])).code).toBe(1);
  expect(await world.cwm(["lint", "--structural-only"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("not everything could be checked"),
  });
});

test("--fix mends a moved path before it reports, --dry-run only says so, and neither calls the model", async () => {
  const files = { ...HEALTHY, ...withA("See `src/pay.ts`."), "src/pay.ts": "pay();\n" };
  const world = await createWorld({ init: false, files });
  world.git(["mv", "src/pay.ts", "src/charge.ts"]);
  const fixed = [{ path: A, from: "src/pay.ts", to: "src/charge.ts" }];
  expect(await world.json(["lint", "--fix", "--dry-run"])).toMatchObject({ fixed, findings: [{ rule: "stale" }] });
  expect(await world.json(["lint", "--fix"])).toMatchObject({ fixed, findings: [] });
  expect(world.api.requests).toEqual([]);
  expect((await world.cwm(["lint", "--dry-run"])).stderr).toContain("goes with --fix");
});

test("near-duplicate names the shorter of two articles on one subject, with the command that joins them", async () => {
  const files = {
    "knowledge/webhook retries.md":
      "Stripe retries a failed webhook for three days with exponential backoff, so each handler stores the event id and ignores a repeated delivery.",
    "knowledge/webhooks.md":
      "Failed webhooks are retried by Stripe for three days, with exponential backoff. Handlers therefore store each event id, and ignore repeated deliveries silently.",
    "knowledge/signatures.md":
      "A webhook handler verifies the Stripe signature against the raw body before parsing, and rejects timestamps older than five minutes to stop replays.",
  };
  const world = await createWorld({ init: false, git: false, files });
  const { findings } = await world.json(["lint", "--structural-only"]);
  expect(findings.filter(({ rule }) => rule === "near-duplicate")).toMatchObject([
    {
      path: "knowledge/webhook retries.md",
      message: expect.stringContaining("cwm mv 'webhook retries.md' webhooks.md --merge"),
    },
  ]);
});

test("a contradiction counts only if both quotes are there; an outage keeps the other findings", async () => {
  const world = await createWorld({ files: { ...HEALTHY, ...withA("A charge is tried\n**five** times.") } });
  const pair = (quote) => ({
    first: { path: "concepts/a.md", quote },
    second: { path: "concepts/b.md", quote: "charge is tried three times" },
    reason: "The limits differ.",
  });
  world.api.script.other = () => ({
    output: { contradictions: [pair("is tried five times"), pair("made up by the model")] },
  });
  expect((await world.json(["lint"])).findings).toMatchObject([
    { rule: "contradiction", path: A, line: 5, message: expect.stringContaining("knowledge/concepts/b.md:3") },
  ]);
  world.api.script.other = () => ({ status: 401 });
  world.write({ "knowledge/c.md": "Short." });
  const outage = await world.cwm(["lint"]);
  expect(outage).toMatchObject({ code: 1, stdout: expect.stringContaining("orphan") });
  expect(outage.stderr).toMatch(/4 pages not checked for contradictions\. .*not logged in/);
  expect((await world.cwm(["lint"], { env: { CWM_MODEL: "none" } })).code).toBe(0);
});

test("the search for contradictions is bounded in calls and size, and keeps linked articles together", async () => {
  const page = (n) => [`knowledge/p${n}.md`, `${PROSE.repeat(77)} [[p${n < 25 ? n + 25 : n - 25}]]`];
  const world = await createWorld({ files: Object.fromEntries(Array.from({ length: 50 }, (_, n) => page(n))) });
  world.api.script.other = () => ({ output: { contradictions: [] } });
  expect((await world.json(["lint"])).incomplete).toEqual([expect.stringContaining("at most 10 model calls")]);
  expect(world.api.requests).toHaveLength(10);
  expect(world.api.requests[0].text).toMatch(/path="p0.md"[^<]*<\/cwm-article>\n<cwm-article path="p25.md"/);
  for (const { text, system } of world.api.requests) expect(text.length + system.length).toBeLessThan(60_000);
});

test.skipIf(!HAS_DATA).each([
  ["t3code-memory-compiler", ".", 40],
  ["logistics-rl-gnn-ru", ".", 0],
  ["foam-docs", "knowledge", 25],
])("the report on %s is short", async (name, to, errors) => {
  const world = await createWorld({ init: false });
  fs.cpSync(path.join(DATA, "wikis", name), path.join(world.root, to), { recursive: true });
  const { stdout } = await world.cwm(["lint", "--structural-only"]);
  expect(stdout).toContain(`\n${errors} errors, `);
  expect(stdout.split("\n").length).toBeLessThan(65);
});

test("lint is silent on articles that compile has just written, however short and unlinked", async () => {
  const source = cite("aaaaaaaa", "2026-01-01");
  const files = {
    "daily/2026-01-01.md": entryText("aaaaaaaa", "Banks are slow.", "used"),
    "knowledge/concepts/a.md": `# A\n\n- Banks are slow. ${source}\n\n## Related\n\n- [B](b.md)\n`,
    "knowledge/concepts/b.md": `# B\n\n- Cards lock. ${source}\n`,
  };
  expect(await findingsOf(await createWorld({ files }))).toEqual([]);
});
