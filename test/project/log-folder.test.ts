// A person's journal in daily/ is not taken for the logs.
import { spawnSync } from "node:child_process";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { isIgnored } from "../../src/git/ignored.ts";
import { findProject } from "../../src/open-project.ts";
import { createSession } from "../support/transcript.ts";
import { createWorld, readTree, scratchDir, writeFiles } from "../support/world.ts";

const TODAY = new Date().toISOString().slice(0, 10);
const JOURNAL = "# Tuesday\n\n## Evening\nDIARY: I told the doctor about the dreams.\n";
const OURS = '# 2026-01-02\n\n## 10:00 Retries\n<a id="a1b2c3d4"></a><!-- cwm session=s -->\n';
const PEER = "# Daily Log: 2026-01-02\n\n## Sessions\n\n### Session (10:00)\nRetries stop at three.\n";
const IGNORED = { ".gitignore": "daily/\n" };
const page = (text, name = "2026-01-02.md") => ({ [`daily/${name}`]: text });

test.each([
  ["an ignored journal", { ...IGNORED, ...page(JOURNAL) }, "cwm-daily"],
  ["a journal with no page yet", { ...IGNORED, "daily/.keep": "" }, "cwm-daily"],
  ["a journal in year folders", { ...IGNORED, ...page(JOURNAL, "2026/01-02.md") }, "cwm-daily"],
  ["a journal that info/exclude hides", { ".git/info/exclude": "/daily\r\n", ...page(JOURNAL) }, "cwm-daily"],
  ["a journal that the user's own rules hide", { "home/.config/git/ignore": "daily", ...page(JOURNAL) }, "cwm-daily"],
  ["a journal that hides itself", { "daily/.gitignore": "*\n", ...page(JOURNAL) }, "cwm-daily"],
  ["Obsidian's daily notes", { ".obsidian/daily-notes.json": '{"folder": "daily"}', ...page(JOURNAL) }, "cwm-daily"],
  [
    "a journal that we once wrote in",
    { ...IGNORED, ...page(OURS), ...page(JOURNAL + OURS, "2026-01-01.md") },
    "cwm-daily",
  ],
  [
    "a journal beside logs in the wiki",
    { ...IGNORED, ...page(JOURNAL), "knowledge/daily/2026-01-02.md": OURS },
    "knowledge/daily",
  ],
  ["our own ignored logs", { ...IGNORED, ...page(`\uFEFF${OURS.replaceAll("\n", "\r\n")}`) }, "daily"],
  ["pages in a vault", { ".obsidian/app.json": "{}", ...page(JOURNAL) }, "cwm-daily"],
  ["a peer tool's logs in a vault", { ".obsidian/app.json": "{}", ...page(PEER) }, "daily"],
  ["a peer tool's ignored logs", { ...IGNORED, ...page(PEER), ...page("About", "README.md") }, "daily"],
  ["logs by hand that git sees", { "daily/.gitignore": "*.raw.md\n", ...page(JOURNAL) }, "daily"],
])("with %s, the logs go to their folder", (_, files, expected) => {
  const root = scratchDir();
  writeFiles(root, { ".git/HEAD": "", ...files });
  expect(findProject(root, { HOME: path.join(root, "home") }).dailyDir).toBe(path.join(root, expected));
});

test.each([
  ["daily", true],
  ["knowledge/daily", true],
  ["daily", false],
])("a journal in %s is never read, sent or edited (there before init: %s)", async (dir, early) => {
  const journal = { [`${dir}/2026-01-02.md`]: JOURNAL, [`${dir}/${TODAY}.md`]: JOURNAL };
  const world = await createWorld({ files: { ...IGNORED, ...(early && journal) } });
  world.write(journal);
  const before = readTree(path.join(world.root, dir));
  await world.end(createSession(world, ["FACT: the bank settles at five"]));
  await world.json(["compile"]);
  const { context } = await world.start();
  expect(world.read("knowledge/concepts/facts.md")).toContain("cwm-daily/");
  expect(JSON.stringify([context, world.api.requests, await world.json(["search", "doctor"])])).not.toContain("DIARY");
  expect(readTree(path.join(world.root, dir))).toEqual(before);
});

test("a person who names the journal gets it as the log folder", async () => {
  const world = await createWorld({
    init: false,
    files: { ...IGNORED, ...page(JOURNAL) },
    env: { CWM_DAILY_DIR: "daily" },
  });
  expect(world.project()).toMatchObject({ dailyDir: path.join(world.root, "daily"), journalDir: undefined });
});

test("a path is ignored just where git says so", async () => {
  const world = await createWorld({ init: false, files: { "docs/daily/2026-01-02.md": "" } });
  const file = "docs/daily/2026-01-02.md";
  const part = fc.constantFrom(
    ..."docs daily d* *ly ** * *.md 2026-??-* [0-9]*.md [!d]aily [Dd]aily a(b [z-a]".split(" "),
  );
  const rule = fc
    .tuple(
      fc.constantFrom("", "", "!"),
      fc.constantFrom("", "/"),
      fc.array(part, { minLength: 1, maxLength: 3 }),
      fc.constantFrom("", "/", " ", "\r"),
    )
    .map(([not, lead, parts, end]) => not + lead + parts.join("/") + end);
  const rules = fc.array(rule, { maxLength: 4 }).map((lines) => `${lines.join("\n")}\n`);
  fc.assert(
    fc.property(rules, rules, (top, inner) => {
      world.write({ ".gitignore": top, "docs/.gitignore": inner });
      const { status } = spawnSync("git", ["check-ignore", "-q", "--no-index", file], {
        cwd: world.root,
        env: world.env,
      });
      expect(isIgnored(path.join(world.root, file), world.env)).toBe(status === 0);
    }),
    { numRuns: 300 },
  );
});
