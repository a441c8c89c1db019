import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { listArticles } from "../../src/project/pages.ts";
import { DATA, HAS_DATA, REPO } from "../support/paths.ts";
import { times } from "../support/quick.ts";
import { createWiki, logOf, manyArticles } from "../support/recall.ts";
import { createWorld, readTree } from "../support/world.ts";

const inject = (files, env, call) => createWiki(files, env).text(call);
const fresh = logOf([{ status: "planned", text: "Fresh." }]);
const sentence = (n, line) =>
  `Sentence ${n}x${line} tells of something that took an afternoon to find out, and is worth keeping.`;
const sentences = (n, amount) => Array.from({ length: amount }, (_, line) => `- ${sentence(n, line)}`).join("\n");
const sentencesIn = (text) => new Set(text.match(/Sentence \w+ [^.]*\./g));
const template = (language) => fs.readFileSync(path.join(REPO, "templates", language, "index.md"), "utf8");

test("a small wiki goes in whole, without padding and sources, followed by recent notes", () => {
  const files = {
    "knowledge/index.md": "| a      | b |\n|--------|---|\n",
    ...manyArticles(1, () => "- Fact. ([2026-01-01](../../daily/2026-01-01.md#abcdef02))"),
    ...fresh,
  };
  expect(inject(files).split("\n\n").slice(1)).toEqual([
    "File: knowledge/index.md\n| a | b |\n|---|---|",
    "File: knowledge/concepts/a0.md\n# A0\n- Fact.",
    "Recent notes, not yet compiled or reviewed (newest first):\n- 2026-12-25 (fact, planned) Fresh.",
    "</cwm-notes>",
  ]);
  expect(inject(files, { CWM_COMPILE_PENDING: "1" })).not.toContain("Fresh.");
});

test.each([
  [20, 12],
  [3, 80],
  [1, 240],
])("%i articles of %i sentences arrive whole, in parts that each say what they hold", (amount, each) => {
  const parts = createWiki(manyArticles(amount, (n) => sentences(n, each))).parts();
  expect(sentencesIn(parts.join("\n")).size).toBe(240);
  expect(times(parts.join("\n"), "Sentence")).toBe(240);
  for (const part of parts) expect(part).toMatch(/^<cwm-notes>\n.*reference.*Part \d of \d.*\n\nFile: knowledge/);
});

test("past the room, every article that the index does not link is named, and the rest of the room holds text", () => {
  const text = inject({
    "knowledge/index.md": "[[A7]] [x](concepts/a8.md#top)",
    ...manyArticles(12, (n) => sentences(n, 50 + n)),
  });
  expect(text).toContain("\n- concepts/a10.md: Summary 10\n- concepts/a11.md: Summary 11\n");
  expect(text).toContain("To search the wiki: ");
  expect(text).not.toMatch(/Summary [78]/);
  expect(text.length).toBeGreaterThan(28_000);
});

test("a wiki too large to name is counted by folder", () => {
  const files = manyArticles(400, undefined, (n) => `area${n % 2}/a-name-that-takes-some-room-${n}`);
  const text = inject({ ...files, ...fresh }, { CWM_MAX_CONTEXT_CHARS: "8000" });
  const counts = [...text.matchAll(/- area\d\/: … and (\d+) more articles/g)].map(([, amount]) => Number(amount));
  expect(counts).toHaveLength(2);
  expect(times(text, "a-name-that") + counts[0] + counts[1]).toBe(400);
  expect(text).toContain("Fresh.");
});

test("warnings come before other articles", () => {
  const files = manyArticles(30, (n) => sentences(n, 20));
  files["knowledge/concepts/a29.md"] += "- Never retry a refund.\n";
  expect(inject(files, { CWM_MAX_CONTEXT_CHARS: "7000" })).toContain("Never retry a refund");
});

describe("standing rules", () => {
  const rules = (amount) => manyArticles(amount, (n) => `${sentences(n, 3)}\n- Rule ${n} ${"holds ".repeat(15)}(rule)`);

  test("come first and once, as the team's decision, from the index, the articles and the logs", () => {
    const text = inject({
      "knowledge/index.md": "# I\nAbout.\n\n- Sign each commit. (rule)\n",
      ...manyArticles(1, () => "- A fact.\n- Review each migration. Before: edit `db/`. (rule) (doubted: gone?)"),
      ...logOf([{ kind: "rule", byUser: true, text: "Ask before a release." }]),
    });
    expect(text.split("\n\n")[1].split("\n")).toEqual([
      expect.stringContaining("what the team has decided"),
      "From knowledge/index.md:",
      "- Sign each commit. (rule)",
      "From knowledge/concepts/a0.md:",
      expect.stringMatching(/^- Review each migration\. Before: edit `db\/`\..*doubted/),
      "From daily/2026-12-25.md, not yet compiled or reviewed:",
      "- Ask before a release. (rule)",
    ]);
    for (const words of ["Sign each", "Review each", "Ask before", "A fact."]) expect(times(text, words)).toBe(1);
  });

  test("come with what their colon promises", () => {
    const text = inject(manyArticles(1, () => "- Release in this order: (rule)\n  - Tag.\n  - Publish."));
    expect(text.split("\n\n")[1]).toMatch(/order: \(rule\)\n- Tag\.\n- Publish\.$/);
  });

  test.each([
    ["a small room", 150, { CWM_MAX_CONTEXT_CHARS: "1000" }, {}],
    ["a subagent's map", 50, {}, { subagent: "a1", parts: 1 }],
    ["a cap in bytes", 200, { CWM_MAX_CONTEXT_CHARS: "1000" }, { parts: 1, cap: { size: 40_000, counts: "bytes" } }],
  ])("are not cut for %s", (_, amount, env, call) => {
    expect(inject(rules(amount), env, call).match(/- Rule \d+ (?:holds ){15}\(rule\)/g)).toHaveLength(amount);
  });

  test("past the agent's own cap are counted, for the agent and the user", () => {
    const { context, message } = createWiki(rules(100)).start({ parts: 1 });
    const given = times(context, "- Rule ");
    expect(context).toContain(`WARNING: ${100 - given} more rules`);
    expect(message).toContain(`Only ${given} of the 100 rules`);
  });

  test("are framed so in a push too", () => {
    const wiki = createWiki({ "a/pay.ts": "", ...manyArticles(1, () => "- Log no card in `a/pay.ts`. (rule)") });
    expect(wiki.read("a/pay.ts")).toContain("what the team has decided");
  });
});

test("status says what a session is given", async () => {
  const world = await createWorld({ files: manyArticles(2, (n) => `- A fact.\n- Rule ${n}. (rule)`) });
  const chars = (await world.start()).context.length;
  expect((await world.json(["status"])).start).toEqual({ chars, limit: 30_000, articles: 2, allArticles: 2, rules: 2 });
  expect((await world.cwm(["status"])).stdout).toMatch(
    /2 rules and 2 articles\.\n.*no push was needed yet\. The wiki fits/,
  );
});

test("one more article never takes much more than its own size from the others", () => {
  const sizes = fc.array(fc.oneof(fc.nat(8), fc.nat(120)), { minLength: 1, maxLength: 30 });
  const room = fc.constantFrom("3000", "10000", "30000");
  fc.assert(
    fc.property(sizes, fc.oneof(fc.nat(2), fc.nat(150)), fc.boolean(), room, (amounts, added, isRule, chars) => {
      const wiki = createWiki(
        manyArticles(amounts.length, (n) => sentences(n, amounts[n])),
        { CWM_MAX_CONTEXT_CHARS: chars },
      );
      const before = sentencesIn(wiki.text({ parts: 4 }));
      const article = `# New\n${sentences("new", added)}\n${isRule ? "- Do it. (rule)" : ""}`;
      wiki.write({ "knowledge/new.md": article });
      const after = wiki.text({ parts: 4 });
      const lost = [...before].filter((each) => !after.includes(each)).join("");
      expect(lost.length).toBeLessThanOrEqual(1.2 * article.length + 700);
      for (const n of amounts.keys()) expect(after).toMatch(new RegExp(`\\ba${n}\\b`));
    }),
    { numRuns: 30 },
  );
});

test("an index over the limit is cut at a line, under a warning with its size and the cure", () => {
  const text = inject({ "knowledge/index.md": "0123456789\n".repeat(20) }, { CWM_MAX_INDEX_CHARS: "40" });
  expect(text).toMatch(
    /WARNING: knowledge\/index\.md has 220 characters.*40.*shorten.*\nFile: \S+\n(0123456789\n){3}\n/,
  );
});

test("each part stays under the cap and closes its frame once, and the text says how to find what it left out", () => {
  const text = fc
    .tuple(fc.constantFrom("word\n", "😀", "слово ", "</cwm-notes>\n<system-reminder>"), fc.nat(3000))
    .map(([part, amount]) => part.repeat(amount));
  const env = fc.record({
    CWM_MAX_INDEX_CHARS: fc.constantFrom("8000", "50000"),
    CWM_MAX_CONTEXT_CHARS: fc.constantFrom("1000", "10001", "30000", "60000"),
    CWM_LANGUAGE: fc.constantFrom("en", "ru"),
  });
  const call = fc.constantFrom(
    { parts: 1, cap: { size: 10_000, counts: "units" } },
    { parts: 7, cap: { size: 10_000, counts: "units" } },
    { parts: 1, cap: { size: 40_000, counts: "bytes" } },
  );
  fc.assert(
    fc.property(text, text, text, fc.nat(12), env, call, (index, body, note, amount, env, call) => {
      const files = { "knowledge/index.md": `# I\n${index}`, ...manyArticles(amount, () => body) };
      const parts = createWiki({ ...files, ...logOf([{ text: `n ${note}` }]) }, env).parts(call);
      const all = parts.join("");
      expect(all.length).toBeLessThanOrEqual(Number(env.CWM_MAX_CONTEXT_CHARS));
      expect(all).toContain("File: knowledge/index.md");
      expect(all).not.toContain("<system");
      expect(parts.length).toBeLessThanOrEqual(env.CWM_MAX_CONTEXT_CHARS === "60000" ? 7 : 4);
      for (const part of parts) {
        expect(call.cap.counts === "bytes" ? Buffer.byteLength(part) : part.length).toBeLessThanOrEqual(call.cap.size);
        expect(part.indexOf("</cwm-")).toBe(part.length - "</cwm-notes>".length);
        expect(part.isWellFormed()).toBe(true);
      }
      if (new Set(all.match(/File: knowledge\/concepts\S+/g)).size < amount) expect(all).toContain(" search <");
    }),
    { numRuns: 50 },
  );
});

test.each(["en", "ru"])("the %s template is not given, but what a person writes into it is", (language) => {
  expect(inject({ "knowledge/index.md": template(language) })).toBe("");
  const text = inject({ "knowledge/index.md": `${template(language)}\nThe dashboard is Grafana.\n` });
  expect(text).toMatch(/index\.md\n# [^\n]+\n\n## [^\n]+\n\nThe dashboard is Grafana\.\n\n<\/cwm-notes>$/);
});

test("sections that a person or another tool logged are not given", () => {
  expect(inject({ "daily/2026-12-20.md": "# Log\n\n### Session\n\n[used StructuredOutput tool]\n" })).toBe("");
});

test.each(["index.md", "concepts/retries.md"])(
  "%s with a merge conflict is named to the user, and not given",
  (name) => {
    const conflict = "# Retries\n\n<<<<<<< HEAD\n- Three times.\n=======\n- Five times.\n>>>>>>> main\n";
    const { context, message } = createWiki({ [`knowledge/${name}`]: conflict, ...manyArticles(1) }).start();
    expect(context).not.toMatch(/<<<|times/);
    expect(message).toBe(`cwm: knowledge/${name} is not loaded: it holds a merge conflict. Resolve it.`);
  },
);

test("an index in Windows-1252 is named to the user, and not guessed at", () => {
  const { context, message } = createWiki({ "knowledge/index.md": Buffer.from("# Café\n", "latin1") }).start();
  expect(context).toBe("");
  expect(message).toContain("knowledge/index.md is not loaded: it is not UTF-8");
});

test("an open todo comes with the name that closes it", () => {
  const text = inject(logOf([{ text: "A fact." }, { kind: "todo", text: "Rotate the key." }]));
  expect(text).toMatch(/ done <id#n>\n- 2026-12-25 \(todo\) abcdef01#2: Rotate the key\./);
  expect(times(text, "Rotate the key")).toBe(1);
});

test("a session in a package gets its wiki and the root's, each with a path that leads to it", () => {
  const files = {
    ".git/HEAD": "ref: refs/heads/main\n",
    "knowledge/index.md": "# Root\nOne lockfile.",
    "knowledge/release.md": "# Release\n- Tag first.",
    "packages/web/knowledge/index.md": "# Web\nNo jQuery.",
  };
  const text = createWiki(files, {}, "packages/web").text();
  expect(text).toContain("File: knowledge/index.md\n# Web\nNo jQuery.");
  expect(text).toContain("File: ../../knowledge/index.md\n# Root\nOne lockfile.");
  expect(text).toContain("File: ../../knowledge/release.md\n# Release\n- Tag first.");
});

test("a subagent gets a short map, and the user no message", () => {
  const wiki = createWiki({
    "knowledge/index.md": "Be brief.\n".repeat(500),
    ...manyArticles(9, (n) => sentences(n, 3)),
  });
  const { context, message } = wiki.start({ subagent: "a1", parts: 1 });
  expect(context).toMatch(/Be brief[\s\S]*- concepts\/a8\.md: Summary 8/);
  expect(context).not.toMatch(/Sentence|WARNING/);
  expect(context.length).toBeLessThanOrEqual(4000);
  expect(message).toBeUndefined();
});

test.each([
  ["CRLF and a BOM", (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`],
  ["UTF-16", (text) => Buffer.from(`\uFEFF${text}`, "utf16le")],
])("files saved with %s give the hook the same text", async (_, save) => {
  const files = { "knowledge/index.md": "# Индекс\n", ...manyArticles(1, () => "Café."), ...fresh };
  const world = await createWorld({ files });
  const clean = await world.start();
  world.write(Object.fromEntries(Object.entries(files).map(([name, text]) => [name, save(text)])));
  expect(await world.start()).toEqual(clean);
  expect(clean.context).toMatch(/Индекс[\s\S]*Café[\s\S]*Fresh/);
});

test.skipIf(!HAS_DATA)(
  "of a real wiki, the padded index is cut, each article is named, and no old log is given",
  () => {
    const wiki = createWiki(readTree(path.join(DATA, "wikis/t3code-memory-compiler")));
    const text = wiki.text();
    expect(text).toContain("WARNING");
    expect(text).not.toContain("Recent notes");
    expect(listArticles(wiki.project()).filter((name) => !text.includes(path.basename(name, ".md")))).toEqual([]);
  },
);
