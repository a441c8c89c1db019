// What cwm writes, judged by the real markdownlint and Prettier.
import fc from "fast-check";
import { lint } from "markdownlint/sync";
import { format } from "prettier";
import { expect, test } from "vitest";
import { parseArticle } from "../../src/wiki/article.ts";
import { newArticle, setSummary } from "../../src/wiki/article-edit.ts";
import { fingerprint } from "../../src/wiki/fingerprint.ts";
import { applyAdd, applyDoubt, applyRename, applyReplace, applyRetire } from "../../src/wiki/line-edits.ts";
import { entryKey, parseLog } from "../../src/wiki/log.ts";
import { appendEntry, markEntries } from "../../src/wiki/log-edit.ts";
import { tidyText } from "../../src/wiki/tidy.ts";
import { createSession } from "../support/transcript.ts";
import { createWorld, readTree } from "../support/world.ts";

async function expectToPass(text, filepath = "a.md") {
  expect(await format(text, { filepath }), filepath).toBe(text);
  if (!filepath.endsWith(".md")) return;
  const findings = lint({ strings: { text }, config: { MD013: false, MD033: false } }).text;
  expect(
    findings.map(({ ruleNames, lineNumber }) => `${ruleNames[0]} at ${filepath}:${lineNumber}`),
    text,
  ).toEqual([]);
}

const citation = {
  labels: {},
  sources: [{ id: "a1b2c3d4", link: "[2026-01-02](../../daily/2026-01-02.md#a1b2c3d4)" }],
};
const grounds = { citation, wasCompiled: () => true };
const add = (text, heading, words) => applyAdd(parseArticle(text), heading, words, citation);
const FRESH = newArticle("Retries", "When to stop.");

const WORDS = [
  ...["plain", "слово", "snake_case", "`a * b`", "*very*", "**never**", "_so_", "*", "2*3", "*.ts", "src/**/*.js"],
  ...["__init__.py", "_private", "rows[0][1]", "f(x)[0]", "https://a.example/b_c_?d=1", "(https://a.example/x)."],
  ...[
    "www.a.example",
    "dev@example.com,",
    "git@example.com:a/b.git",
    "Array<string>",
    "a|b",
    "#12",
    "C#",
    "~/x",
    "R&D",
  ],
  ...["[the page](https://a.example)", "<https://a.example>", "[draft]", '"*.log"', "end.", "why:", "SELECT *,"],
];
const sentences = fc.array(fc.constantFrom(...WORDS), { minLength: 1, maxLength: 6 }).map((words) => words.join(" "));

test("any sentence passes as a note, a title, a summary, a heading and a line", async () => {
  await fc.assert(
    fc.asyncProperty(sentences, async (words) => {
      const notes = [{ kind: "fact", status: "confirmed", byUser: false, text: words }];
      const entry = { id: "a1b2c3d4", date: "2026-01-02", time: "10:00", title: words, meta: { session: "s" }, notes };
      await expectToPass(appendEntry(appendEntry(null, entry), { ...entry, id: "00000001" }));
      await expectToPass(add(newArticle(`On ${words}`, words), `Of ${words}`, `Use ${words}`));
    }),
    { numRuns: Number(process.env.TEST_RUNS ?? 40) },
  );
});

test("tidying changes no fingerprint, and nothing the second time", () => {
  fc.assert(
    fc.property(sentences, (words) => {
      expect(fingerprint(tidyText(words))).toBe(fingerprint(words));
      expect(tidyText(tidyText(words))).toBe(tidyText(words));
    }),
  );
});

test.each([
  ["a list with stars", "* One\n* Two\n  * Below"],
  ["numbered steps", "1. One\n2. Two"],
  ["a fence with no language", "Run this:\n\n```\nmake all\n```"],
  ["a fence of tildes", "~~~sh\nmake all\n~~~"],
  ["a table", "|Name|Limit|Mid|\n|-|--:|:-:|\n|`a\\|b`|3|x|\n|重试 *.ts|1000000|wider|"],
])("an article passes with %s", async (_name, words) => {
  await expectToPass(add(add(add(FRESH, "Limits:", words), "Limits.", "One more."), "Related", "See the rest."));
});

const EDITED = add(
  add(FRESH, "Limits", "Stop `retry` at 3.\n\nWait."),
  "Banks",
  "|Bank|Tries|\n|-|-|\n|Longest name|3|\n|B|4|",
);
test.each([
  ["a replaced line", (article) => applyReplace(article, { ...grounds, old: "at 3", text: "at *4*, for *.ts" })],
  ["a replaced cell", (article) => applyReplace(article, { ...grounds, old: "Longest name", text: "A" })],
  ["a replaced heading", (article) => applyReplace(article, { ...grounds, old: "Banks", text: "Our banks:" })],
  ["a doubt", (article) => applyDoubt(article, "Wait.", "see https://a.example")],
  ["a retired row", (article) => applyRetire(article, "Longest name")],
  ["a retired line", (article) => applyRetire(article, "Wait.")],
  ["a new name", (article) => applyRename(article, "retry", "tryAgain")],
  ["a first summary", () => setSummary("# Mine\n", `It's "long": ${"and so on ".repeat(20)}end.`)],
])("an article passes after %s", (_name, edit) => expectToPass(edit(parseArticle(EDITED))));

test("a person's own style stays beside an edit", () => {
  const after = applyReplace(parseArticle("Stop *soon*, at 3.\n"), { ...grounds, old: "at 3", text: "at 4" });
  expect(after).toContain("Stop *soon*, at 4.");
});

test("someone else's log still passes once it is marked", async () => {
  const [file, log] = ["2026-01-02.md", "# Day\n\nFirst words.\n\n## Morning\n\nMore words.\n"];
  await expectToPass(
    markEntries(file, log, new Map(parseLog(file, log).map((each) => [entryKey(each), { result: "used" }]))),
  );
});

test.each([
  ["day", "en"],
  ["entry", "ru"],
])("every file of a project's first days passes, in the layout %s", async (layout, language) => {
  const init = ["claude", "codex", "gemini", "agents-md"].flatMap((agent) => ["--agent", agent]);
  const world = await createWorld({ init, env: { CWM_DAILY_LAYOUT: layout, CWM_LANGUAGE: language } });
  await world.end(createSession(world, ["FACT: the bank settles at five\nFACT: refunds take a week"]));
  const [, first] = /<a id="(\w+)"/.exec(world.logs());
  const mistake = await world.json(["note", "The limit is 9."]);
  const todo = await world.json(["note", "--kind", "todo", "Ask the bank."]);
  await world.json(["note", "Skip *.snap files, as https://a.example says."]);
  await world.json(["compile"]);
  await world.json(["done", todo.id]);
  await world.json(["forget", mistake.id]);
  await world.json(["forget", `${first}#2`]);
  await world.json(["mv", "knowledge/concepts/facts.md", "knowledge/concepts/bank.md"]);
  for (const [name, text] of Object.entries(readTree(world.root, /(?<!local)\.(?:md|json)$/))) {
    await expectToPass(text, name);
  }
});
