// Properties of the parsers and editors of logs and articles.
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { lettersOf, oneLine, spliceLines, toLf } from "../../src/base/text.ts";
import { parseArticle } from "../../src/wiki/article.ts";
import { addToSection, newArticle, setSummary } from "../../src/wiki/article-edit.ts";
import { describePage, splitFrontmatter } from "../../src/wiki/frontmatter.ts";
import { entryKey, parseLog } from "../../src/wiki/log.ts";
import { appendEntry, forgetEntry, markEntries } from "../../src/wiki/log-edit.ts";
import { escapeMarks, NOTE_KINDS, NOTE_STATUSES } from "../../src/wiki/notes.ts";
import { hideRetracted, retractFrom } from "../../src/wiki/retraction.ts";
import { findSources, sourceOf, stripSources } from "../../src/wiki/sources.ts";
import { tidyHeading, tidyText } from "../../src/wiki/tidy.ts";

const FILE = "/daily/2026-12-25.md";
const TRICKY = [
  "\n",
  "\r\n",
  " ",
  "# ",
  "## 10:00 x",
  "- ",
  "```",
  "`",
  "<!--",
  "-->",
  "<!-- cwm:forgotten -->",
  "<!-- cwm:end 00000000 -->",
  '<a id="00000000"></a>',
  "<!-- curated:start -->",
  "FLUSH_ERROR",
  "FLUSH_OK",
  "=======",
  ": ",
  '"',
  "'",
  "\\",
  "#",
  "é",
  "я",
  "😀",
  "$&",
  "word",
];
const tricky = fc.array(fc.constantFrom(...TRICKY), { maxLength: 8 }).map((parts) => `${parts.join("")}w`);
const note = fc
  .record({
    kind: fc.constantFrom(...NOTE_KINDS),
    status: fc.constantFrom(...NOTE_STATUSES),
    byUser: fc.boolean(),
    text: tricky,
  })
  .filter(({ kind, byUser }) => kind !== "rule" || byUser);
const entries = fc
  .array(fc.record({ title: tricky, by: tricky, notes: fc.array(note, { minLength: 1, maxLength: 3 }) }), {
    minLength: 1,
    maxLength: 3,
  })
  .map((list) =>
    list.map(({ by, ...rest }, n) => ({
      ...rest,
      id: `abcdef0${n}`,
      date: "2026-12-25",
      time: `10:0${n}`,
      meta: { session: "s", by },
    })),
  );
const saved = fc.constantFrom(
  (text) => text,
  (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`,
  (text) => text.trimEnd(),
);
const findCurated = (text) => parseArticle(text).curated;
const retractions = (id) => new Map([[id, { whole: true, said: "" }]]);
const read = (log) => parseLog(FILE, toLf(log));
const linesOf = (text) => toLf(text).split("\n").filter(Boolean);

test("entries read back as they were written, whatever their text", () => {
  fc.assert(
    fc.property(entries, saved, (list, save) => {
      const log = list.reduce((text, entry) => save(appendEntry(text && toLf(text), entry)), null);
      const expected = list.map(({ id, notes }) => ({
        id,
        result: undefined,
        notes: notes.map((each, n) => ({ ...each, number: n + 1, text: escapeMarks(tidyText(oneLine(each.text))) })),
      }));
      expect(read(log).map(({ id, result, notes }) => ({ id, result, notes }))).toEqual(expected);
      expect(findCurated(toLf(log))).toEqual({ ranges: [] });
    }),
  );
});

test("a mark only adds a line, survives a formatter, and lapses on a real edit", () => {
  fc.assert(
    fc.property(entries, saved, (list, save) => {
      const log = save(list.reduce(appendEntry, null));
      const marked = markEntries(FILE, log, new Map(read(log).map((entry) => [entryKey(entry), { result: "used" }])));
      expect(marked.replace(/<!-- cwm:compiled .*\r?\n/g, "")).toBe(log);
      const formatted = toLf(marked)
        .replace(/^- \*\*(\w+)\*\*/gm, "*   __$1__")
        .replace(/^(##.*|<.*)$/gm, "\n$1\n")
        .replace(/ (word)/g, "\n    $1");
      fc.pre(!/^(##|<).*\n {4}word/m.test(formatted));
      expect(read(formatted).map(({ result }) => result)).toEqual(list.map(() => "used"));
      expect(read(marked.replace(/^(- \*\*.*)/m, "$1 not"))[0].result).toBeUndefined();
    }),
  );
});

test("forgetting one entry removes its words and leaves the others as they were", () => {
  fc.assert(
    fc.property(entries, (list) => {
      const log = [
        { ...list[0], title: "Secret", notes: [{ ...list[0].notes[0], text: "Secret" }] },
        ...list.slice(1),
      ].reduce(appendEntry, null);
      const after = forgetEntry(FILE, log, list[0].id);
      expect(after).not.toContain("Secret");
      expect(read(after).map(({ id, result }) => [id, result])).toEqual(
        list.map(({ id }, n) => [id, n === 0 ? "forgotten" : undefined]),
      );
      expect(
        read(after)
          .slice(1)
          .map(({ hash }) => hash),
      ).toEqual(
        read(log)
          .slice(1)
          .map(({ hash }) => hash),
      );
    }),
  );
});

test("any text can be read as a log and marked, and then holds nothing new", () => {
  const line = fc.constantFrom(
    "",
    "# Day",
    "## Part",
    "### Session",
    "#### Deep",
    "text",
    "- item",
    "```",
    "---",
    "key: value",
    "FLUSH_OK",
    "FLUSH_ERROR: x",
    "<<<<<<< HEAD",
    "слово",
  );
  fc.assert(
    fc.property(fc.array(line, { maxLength: 14 }), saved, (lines, save) => {
      const log = save(lines.join("\n"));
      const marked = markEntries(
        FILE,
        log,
        new Map(read(log).map((entry) => [entryKey(entry), { result: "skipped" }])),
      );
      expect(read(marked).map(({ id, result }) => [id, result])).toEqual(read(log).map(({ id }) => [id, "skipped"]));
      expect(linesOf(marked).filter((each) => !/^<(a |!--)/.test(each))).toEqual(linesOf(log));
    }),
    { numRuns: 1000 },
  );
});

test.each(["2026-01-05.md", "2026-1-5.MD", "2026_01_05.md", "2026.01.05 standup.md"])(
  "the log %s is of 2026-01-05",
  (name) => {
    expect(parseLog(name, "A lesson.")[0].date).toBe("2026-01-05");
  },
);

test("a note keeps its kind behind a no-break space or colour codes", () => {
  const log = "## T\n<!-- cwm session=s -->\n-\u00a0**Todo**: a\n\x1b[31m- **gotcha:** b\x1b[0m\n";
  expect(read(log)[0].notes.map(({ kind, text }) => `${kind} ${text}`)).toEqual(["todo a", "gotcha b"]);
});

test("another tool's log is read by section, less its noise", () => {
  const log =
    "# Log\n\n### Flush (01:25)\n\nFLUSH_OK - Nothing\n\n### Flush (01:30)\n\nFLUSH_ERROR: x\nTraceback\n\n### Session (02:01)\n\nA lesson.\n```sh\n# not a heading\n```\n";
  expect(read(log).map(({ title, notes }) => [title, notes[0].text])).toEqual([
    ["Session (02:01)", "A lesson.\n```sh\n# not a heading\n```"],
  ]);
});

test("a title and summary survive as YAML, and the light reader agrees with the library", () => {
  fc.assert(
    fc.property(tricky.map(oneLine), tricky.map(oneLine), tricky.map(oneLine), saved, (title, first, summary, save) => {
      const text = toLf(setSummary(save(`${newArticle(title, first)}\nBody.\n`), summary));
      expect(parse(splitFrontmatter(text).yaml)).toEqual({ summary });
      expect(describePage({ path: "a.md", text })).toEqual({ title: tidyHeading(title), summary });
      expect(splitFrontmatter(text).body.trim()).toBe(`# ${tidyHeading(title)}\n\nBody.`);
    }),
  );
});

test("adding keeps every line and curated block, and retracting takes out just what was added", () => {
  const part = fc.constantFrom(
    "## Limits",
    "## Related",
    "### Deep",
    "Prose.",
    "- one\n- two",
    "* star",
    "1. first",
    "```\n## Limits\n```",
    "| a |\n|---|\n| b |",
    "<!-- curated:start -->\nMine.\n\n## Kept\n<!-- curated:end -->",
  );
  const source = sourceOf({ date: "2026-12-25", id: "abcdef01", file: "/my (logs)/2026-12-25.md" }, "/wiki/a.md");
  fc.assert(
    fc.property(fc.array(part, { maxLength: 6 }), saved, (parts, save) => {
      const before = save(`${["# Title", "Intro.", ...parts].join("\n\n")}\n`);
      const after = addToSection(parseArticle(before), "Limits", [`- New. (${source.link})`]);
      const isNew = (line) => line.includes("New.") || (line === "## Limits" && !parts.includes("## Limits"));
      expect(linesOf(after).filter((line) => !isNew(line))).toEqual(linesOf(before).filter((line) => !isNew(line)));
      expect(after.includes("\r\n") ? after.replaceAll("\r\n", "") : "").not.toContain("\n");
      const curated = (text) => parseArticle(text).curated.ranges.map(({ start, end }) => end - start);
      expect(curated(after)).toEqual(curated(before));
      expect([findSources(after), /New\.\r?$/m.test(stripSources(after))]).toEqual([[source], true]);
      const words = (text) => lettersOf(text).replaceAll("Limits", "");
      expect(words(retractFrom(after, retractions(source.id)))).toBe(words(before));
    }),
  );
});

test.each([
  ["a label in any place", "# T\n\n- Mine. (amended) (planned) @\n", "# T\n\n- Mine. (amended) (planned) @\n"],
  ["a link definition", "# T\n\n- Gone. @\n\n[runbook]: run.md\n", "# T\n\n[runbook]: run.md\n"],
])("a retraction keeps %s", (_, before, after) => {
  const cited = (text) => text.replace("@", "([2026-12-25](log.md#00000001))");
  expect(retractFrom(cited(before), retractions("00000001"))).toBe(cited(after));
});

test("readers hide just what a retraction removes", () => {
  const link = (id) => `[2026-12-25](../daily/2026-12-25.md#0000000${id})`;
  const tail = fc.constantFrom(
    "",
    ` (${link(1)})`,
    ` (${link(2)})`,
    ` (${link(1)}, ${link(2)})`,
    ` (amended) (${link(1)})`,
  );
  const shape = fc.constantFrom(
    "Prose.@",
    "Wrapped\nprose.@",
    "- one@\n- two",
    "1. wrapped\n   item@\n   - child",
    "- compiled@\ntyped below",
    "> quoted\n> twice@",
    "- compiled@\n> remark",
    "- compiled@\n<details>more</details>",
    "```\ncode\n\n- more\n```\n\n@",
    "```\nshown@\n```",
    "| a |\n|---|\n| b |\n\n@",
    "<!-- curated:start -->\nMine.@\n<!-- curated:end -->",
  );
  const block = fc.tuple(shape, tail).map(([text, sources]) => text.replace("@", sources));
  const ids = retractions("00000001");
  fc.assert(
    fc.property(fc.array(block, { maxLength: 5 }), (blocks) => {
      const text = `# Title\n\n${blocks.join("\n\n")}\n`;
      expect(lettersOf(hideRetracted({ text }, ids)?.text ?? "")).toBe(lettersOf(retractFrom(text, ids) ?? ""));
    }),
    { numRuns: 500 },
  );
});

test("a splice changes no other byte", () => {
  const lines = fc.array(
    fc.tuple(fc.constantFrom("", "a", "я"), fc.constantFrom("\n", "\r\n")).map((pair) => pair.join("")),
  );
  fc.assert(
    fc.property(lines, lines, lines, (head, middle, tail) => {
      const text = `\uFEFF${[...head, ...middle, ...tail].join("")}`;
      expect(spliceLines(text, head.length, head.length + middle.length, [])).toBe(
        `\uFEFF${[...head, ...tail].join("")}`,
      );
    }),
  );
});

test.each([
  ["<!-- curated:start -->\nx", 1],
  ["x\n<!-- curated:end -->", 2],
  ["<!-- curated:start -->\n<!--CURATED:START-->\n<!-- curated:end -->", 1],
  ["Write `<!-- curated:start -->`.\n```\n<!-- curated:end -->\n```", undefined],
])("curated markers in %j are at fault on line %s", (text, line) => {
  expect(findCurated(text).fault?.line).toBe(line);
});

test("a marked log stays marked when a formatter turns its underlined headings into ones with #", () => {
  const log = "Monday\n======\n\nA lesson.\n\nLater\n-----\n\nAnother.\n\n## Last\n\nA third.\n";
  const marked = markEntries(FILE, log, new Map(read(log).map((entry) => [entryKey(entry), { result: "used" }])));
  const formatted = marked.replace("Monday\n======", "\n# Monday").replace("Later\n-----", "## Later");
  expect(read(formatted).map(({ id, result }) => [id, result])).toEqual(read(log).map(({ id }) => [id, "used"]));
});
