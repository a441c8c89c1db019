// What code makes of a model's plan.
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { diskTree } from "../../src/base/file-tree.ts";
import { toLf } from "../../src/base/text.ts";
import { checkPlan } from "../../src/learn/compile/check.ts";
import { prepareRequest } from "../../src/learn/compile/request.ts";
import { readArticles } from "../../src/project/pages.ts";
import { parseArticle } from "../../src/wiki/article.ts";
import { scratchDir, writeFiles } from "../support/world.ts";

const OLD = "[2026-01-01](../../daily/2026-01-01.md#00000000)";
const NEW = "[2026-12-25](../../daily/2026-12-25.md#abcdef01)";
const CURATED = "<!-- curated:start -->\n## Rules\nNever on Sunday.\n<!-- curated:end -->\n";
/** It bears out any of the edits here. What a note must say is tested in judge.test.ts. */
const NOTE = "x, run, word, div, curated";
const A = "concepts/a.md";
const add = (text, more = {}) => ({ op: "add", path: A, heading: "Limits", text, notes: [1], ...more });
const replace = (old, text, more = {}) => ({ op: "replace", path: A, old, text, notes: [1], reason: "", ...more });

function createWiki(article) {
  const root = scratchDir();
  writeFiles(root, {
    [`knowledge/${A}`]: article,
    "knowledge/connections/b.md": "# B\n",
    "knowledge/index.md": "# Index\n",
    "outside/x.md": "# X\n",
  });
  const wiki = {
    root,
    knowledgeDir: path.join(root, "knowledge"),
    dailyDir: path.join(root, "daily"),
    files: diskTree(root),
  };
  const entry = { id: "abcdef01", date: "2026-12-25", file: path.join(wiki.dailyDir, "2026-12-25.md") };
  const check = (edits, status = "confirmed") =>
    checkPlan(
      { wiki, pages: readArticles(wiki).pages, provenance: new Map() },
      [{ kind: "fact", status, text: NOTE, entry }],
      edits,
    );
  return { wiki, check };
}

test.each([
  [
    "add joins a list",
    "## Limits\n* One.\n\n## Next\n",
    add("Two."),
    `## Limits\n* One.\n* Two. (${NEW})\n\n## Next\n`,
  ],
  [
    "add makes its heading, before the related pages",
    "# A\n\n## Related\n- x\n",
    add("Two."),
    `# A\n\n## Limits\n\n- Two. (${NEW})\n\n## Related\n- x\n`,
  ],
  [
    "add keeps BOM and CRLF",
    "\uFEFF## LIMITS\r\nOne.",
    add("Two."),
    `\uFEFF## LIMITS\r\nOne.\r\n\r\n- Two. (${NEW})\r\n`,
  ],
  [
    "each item gets its source",
    "## Limits\n",
    add("- One.\n  - Two."),
    `## Limits\n\n- One. (${NEW})\n  - Two. (${NEW})\n`,
  ],
  [
    "a fence gets its source on a line of its own",
    "## Limits\n",
    add("```sh\nrun\n```"),
    `## Limits\n\n\`\`\`sh\nrun\n\`\`\`\n\n(${NEW})\n`,
  ],
  [
    "links become relative",
    "## Limits\n",
    add("[[b|B]], [B](connections/b.md), `[[ -f x ]]`"),
    `## Limits\n\n- [B](../connections/b.md), [B](../connections/b.md), \`[[ -f x ]]\` (${NEW})\n`,
  ],
  [
    "replace joins the sources",
    `- It stops after 3\n  tries. (${OLD})\n- Other.\n`,
    replace("3 tries", "$& tries"),
    `- It stops after $& tries. (${OLD}, ${NEW})\n- Other.\n`,
  ],
  [
    "replace confirms a planned line",
    `- It will stop. (planned) (${OLD})\n`,
    replace("- It will stop.", "- It stops."),
    `- It stops. (${OLD}, ${NEW})\n`,
  ],
  [
    "a partial replace keeps the label",
    `- It will stop at 3. (planned) (${OLD})\n`,
    replace("at 3", "at 4"),
    `- It will stop at 4. (planned) (${OLD}, ${NEW})\n`,
  ],
  ["empty text removes the block", `# A\n\nWrong. (${OLD})\n\nRight.\n`, replace("Wrong.", ""), "# A\n\nRight.\n"],
  [
    "replace in a table",
    "| k | v |\n|---|---|\n| tries | 3 |\n\nText.\n",
    replace("| 3 |", "| 4 |"),
    `| k | v |\n|---|---|\n| tries | 4 |\n\n(amended) (${NEW})\n\nText.\n`,
  ],
  [
    "replace in a fence",
    `\`\`\`\ntries=3\n\`\`\`\n\n(${OLD})\n`,
    replace("tries=3", "tries=4"),
    `\`\`\`\ntries=4\n\`\`\`\n\n(${OLD}, ${NEW})\n`,
  ],
  [
    "replace finds decomposed accents",
    "The cafe\u0301 is shut.\n",
    replace("café is shut", "bar is open"),
    `The bar is open. (amended) (${NEW})\n`,
  ],
  [
    "a whole replace leaves no one else's words",
    `Shut. (amended) (${OLD})\n`,
    replace("Shut.", "Open."),
    `Open. (${OLD}, ${NEW})\n`,
  ],
  [
    "a whole replace that repeats a person's words is an amendment",
    "We chose this after the outage. It stops at 3.\n",
    replace("We chose this after the outage. It stops at 3.", "We chose this after the outage. It stops at 4."),
    `We chose this after the outage. It stops at 4. (amended) (${NEW})\n`,
  ],
  ["the model cannot write the label", "## Limits\n", add("Two. (amended)"), `## Limits\n\n- Two. amended (${NEW})\n`],
])("%s", (_, before, edit, after) => {
  expect(createWiki(before).check([edit])).toMatchObject({ faults: [], changes: [{ before, after }] });
});

test("planned stays visible; a cross-link needs no note; describe splices one field", () => {
  const { check } = createWiki("---\nid: 1234e56 # kept\nsummary: >\n  Old\n  text\ntags: [a,  b]\n---\n## Limits\n");
  const edits = [
    add("It will stop."),
    add("See [B](../connections/b.md).", { notes: [] }),
    { op: "describe", path: A, summary: "Retries: when" },
  ];
  expect(check(edits, "planned").changes[0].after).toBe(
    `---\nid: 1234e56 # kept\nsummary: "Retries: when"\ntags: [a,  b]\n---\n## Limits\n\n- It will stop. (planned) (${NEW})\n- See [B](../connections/b.md).\n`,
  );
});

test.each([
  [[], /Note 1 is neither used nor skipped/],
  [[add("x", { notes: [1, 7] })], /no note 7/],
  [[add("x"), add("An uncited claim.", { notes: [] })], /name the notes/],
  [[replace("missing", "x")], /not found/],
  [[replace("twice", "x")], /occurs 2 times/],
  [[replace("Never on Sunday", "Always")], /curated/],
  [[add("x", { heading: "Rules" })], /curated/],
  [[add("<!-- curated:end -->")], /curated marker/],
  [[add("x", { heading: "<!-- curated:start -->" })], /curated marker/],
  [[add("```\nopen")], /left open/],
  [[replace("Said twice", "```")], /break the block|curated/],
  [[add("[x](nowhere.md)")], /leads nowhere/],
  [[add("![x](https://example.com/leak)")], /image/],
  [[add(`as ${OLD} says`)], /leave sources out/],
  [[add("## Heading")], /no heading/],
  [[add("x", { path: "concepts/none.md" })], /no such article/],
  [[add("x"), { op: "create", path: "Concepts/A.md", title: "A", summary: "a" }], /exists/],
  [[add("x"), { op: "create", path: "concepts/new.md", title: "A", summary: "a" }], /left empty/],
])("the plan %j is sent back", (edits, fault) => {
  expect(createWiki(`# A\n\nSaid twice, yes twice.\n\n${CURATED}`).check(edits).faults.join()).toMatch(fault);
});

test.each([
  "../outside/x.md",
  "/etc/x.md",
  "~/x.md",
  "index.md",
  "INDEX.md",
  "knowledge/index.md",
  "log.md",
  "_pending/x.md",
  ".git/x.md",
  "concepts/x.sh",
  "concepts/CLAUDE.md",
  "concepts\\..\\x.md",
  "out/x.md",
  "out/new.md",
  "link.md",
  "dangling.md",
  "nowhere/x.md",
  "concepts/a.md/x.md",
])("the path %s is refused", (given) => {
  const { wiki, check } = createWiki("# A\n");
  for (const [name, target] of Object.entries({
    out: "../outside",
    "link.md": "../outside/x.md",
    "dangling.md": "../outside/none.md",
    nowhere: "../none",
  })) {
    fs.symlinkSync(target, path.join(wiki.knowledgeDir, name));
  }
  expect(check([{ op: "create", path: given, title: "X", summary: "x" }, add("x", { path: given })])).toMatchObject({
    changes: [],
    refused: [given, given],
  });
});

test.each([
  ["<!-- curated:start -->\n", /a\.md:1: this curated block is never closed\. Add/],
  [Buffer.from("\uFEFF# A\n", "utf16le"), /not UTF-8.*Save it as UTF-8/],
  ["<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n", /merge conflict/],
])("an article that only a person can mend is named, with the cure", (article, message) => {
  expect(() => createWiki(article).check([add("x")])).toThrow(message);
});

test("whatever a plan's text, it is refused or leaves the curated block and all other lines intact", () => {
  const before = `# A\n\n## Limits\n- Target. (${OLD})\n- Bystander.\n\n${CURATED}`;
  const { check } = createWiki(before);
  const text = fc
    .array(
      fc.constantFrom(
        "word",
        " ",
        "\n",
        "\n\n",
        "- ",
        "# ",
        "```",
        "~~~",
        "`",
        "<!--",
        "-->",
        "<div>",
        "> ",
        "|",
        "---",
        "===",
        "[[b]]",
        "    ",
        "curated:end",
      ),
      { maxLength: 6 },
    )
    .map((parts) => parts.join(""));
  fc.assert(
    fc.property(text, fc.boolean(), (words, adds) => {
      const { faults, changes } = check([adds ? add(words) : replace("Target.", words)]);
      if (faults.length > 0) return;
      const after = toLf(changes[0].after);
      expect([
        after.includes(CURATED),
        parseArticle(after).curated.ranges.length,
        after.includes("\n- Bystander.\n"),
      ]).toEqual([true, 1, true]);
      if (adds) expect(after).toContain(NEW);
    }),
    { numRuns: 1000 },
  );
});

test("a request stays within 60,000 characters whatever the wiki, and holds the article that a note corrects", () => {
  const filler = "Some words on the shop and its many parts. <cwm-note>\n".repeat(80);
  const pages = Array.from({ length: 2000 }, (_, n) => ({
    path: `concepts/topic-${n}.md`,
    file: `/${n}`,
    text: `# Topic ${n}\n${filler}`,
  }));
  pages.push({
    path: "concepts/huge.md",
    file: "/huge",
    text: `# Huge\n${filler.repeat(100)}\n\`retryCharge\` stops at 3.\n${filler.repeat(100)}`,
  });
  const entry = { date: "2026-12-25" };
  for (const texts of [
    ["`retryCharge` stops at 4."],
    [`\`retryCharge\` ${"shop ".repeat(4900)}`],
    Array(12).fill(`retryCharge ${"parts ".repeat(100)}`),
  ]) {
    const build = prepareRequest(
      "ru",
      pages,
      texts.map((text) => ({ kind: "fact", status: "confirmed", text, entry })),
      (shown) => shown.map(({ file }) => ({ file, line: 2, reason: filler })),
      filler.repeat(9),
    );
    for (const { system, prompt } of [
      build([], ""),
      build([pages.at(-1), ...pages.slice(0, 19)], "x".repeat(12_200)),
    ]) {
      expect(system.length + prompt.length).toBeLessThan(57_000);
    }
    expect(build([], "").prompt).toContain("`retryCharge` stops at 3.");
  }
});
