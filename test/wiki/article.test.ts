// Properties of the model of an article.

import fc from "fast-check";
import { expect, test } from "vitest";
import { diskTree, overlay } from "../../src/base/file-tree.ts";
import { asMerged, asUnmerged } from "../../src/history/unmerged.ts";
import { parseArticle, statementsOf } from "../../src/wiki/article.ts";
import { replaceStretches } from "../../src/wiki/article-edit.ts";
import { wordingOf } from "../../src/wiki/fingerprint.ts";
import { parseLog } from "../../src/wiki/log.ts";
import { appendEntry, withdrawNotes } from "../../src/wiki/log-edit.ts";
import { renderLabels } from "../../src/wiki/sources.ts";
import { cite } from "../support/wiki.ts";
import { scratchDir, writeFiles } from "../support/world.ts";

const saved = fc.constantFrom(
  (text) => text,
  (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`,
  (text) => text.trimEnd(),
);

test("a block has its section, words, labels, sources and children", () => {
  const text = `# T\n\n## Limits\n- Three \`tries\`. (planned) (unmerged: a/b) ${cite("abcdef01")}\n  - Below.\n\n| k |\n|---|\n| v |\n\n${cite("abcdef02")}\n`;
  const article = parseArticle(text);
  expect(article.blocks.slice(2)).toMatchObject([
    {
      section: ["T", "Limits"],
      words: "Three `tries`.",
      labels: { planned: "", unmerged: "a/b" },
      sources: [{ id: "abcdef01" }],
      spans: [{ text: "tries", line: 4 }],
      children: [{ words: "Below." }],
    },
    { depth: 2, parent: { start: 3 } },
    { kind: "table", sources: [{ id: "abcdef02" }], sourceLine: { start: 10, end: 11 } },
  ]);
  expect(statementsOf(article).map(({ words }) => words)).toEqual(["Three `tries`.", "Below.", "| v |"]);
});

test("a link's range covers its target, wherever the link stands, and nothing in code", () => {
  const inline = fc.constantFrom(
    "[a](OLD)",
    "![a [b]](OLD)",
    '[a]( OLD "t")',
    "[[OLD]]",
    "[![i](OLD)](OLD)",
    "`[a](CODE)`",
    "[x]",
    "é😀",
    "\\[",
    "*[[OLD]]*",
  );
  const words = fc.array(inline, { minLength: 1, maxLength: 4 }).map((parts) => `w ${parts.join(" ")}`);
  const shape = fc.constantFrom(
    "@",
    "# @ #",
    "- [ ] @\n  @",
    "> 1. @\n> @",
    "| @ | @ |\n|---|---|\n| a \\| @ | [[OLD\\|x]] |",
    "```\n[a](CODE)\n```",
    "[ref]: OLD",
  );
  const block = fc.tuple(shape, words).map(([text, inside]) => text.replaceAll("@", inside));
  fc.assert(
    fc.property(fc.array(block, { maxLength: 4 }), saved, (blocks, save) => {
      const text = save(`---\ntitle: T\n---\n${blocks.join("\n\n")}\n`);
      const article = parseArticle(text);
      const ranges = [...article.links, ...article.definitions].map(({ range }) => ({ ...range, text: "NEWER" }));
      expect(replaceStretches(article, ranges)).toBe(text.replaceAll("OLD", "NEWER"));
    }),
  );
});

test.each([
  ["- a\n- b", "* a\n\n* b", true],
  ["1. a\n1. b", "1) a\n2) b", true],
  ["|a|b|\n|-|-|", "| a   | b   |\n| --- | --- |", true],
  ["**a** b_c", "__a__ b\\_c", true],
  ["```js\nf('a')\n```", '~~~javascript\nf("a");\n~~~', true],
  ["n > 5", "n < 5", false],
  ["1.5 s", "15 s", false],
  ["a -1", "a +1", false],
  ["eat, then go", "eat then, go", false],
])("%j and %j have one wording: %s", (a, b, same) => {
  expect(wordingOf(a) === wordingOf(b)).toBe(same);
});

test("notes keep their numbers when others are forgotten, in any order", () => {
  const notes = [1, 2, 3, 4, 5].map((n) => ({ kind: "fact", status: "confirmed", byUser: false, text: `Note ${n}.` }));
  const log = appendEntry(null, {
    id: "abcdef01",
    date: "2026-01-01",
    time: "10:00",
    title: "T",
    meta: { session: "s" },
    notes,
  });
  fc.assert(
    fc.property(fc.shuffledSubarray([1, 2, 3, 4, 5], { maxLength: 4 }), saved, (gone, save) => {
      const after = gone.reduce((text, n) => withdrawNotes("2026-01-01.md", text, "abcdef01", [n]), save(log));
      const left = [1, 2, 3, 4, 5].filter((n) => !gone.includes(n));
      const [entry] = parseLog("2026-01-01.md", after.replace(/[\r\uFEFF]/g, ""));
      expect(entry.notes.map(({ number, text }) => [number, text])).toEqual(left.map((n) => [n, `Note ${n}.`]));
      expect(after.match(/Note \d/g)).toHaveLength(left.length);
    }),
  );
});

test("an overlay reads as the disk would after its texts were written", () => {
  const names = ["a/x.md", "a/b/y.md", "a/z.md", "c/w.md"];
  const files = fc.dictionary(fc.constantFrom(...names), fc.constantFrom("one", "я"));
  const filesIn = (tree, folder) =>
    tree.list(folder).flatMap(({ name, kind }) => {
      const file = folder ? `${folder}/${name}` : name;
      return kind === "folder" ? filesIn(tree, file) : `${file} ${tree.read(file)} ${tree.info(file).size}`;
    });
  fc.assert(
    fc.property(files, files, fc.subarray(names), (old, added, removed) => {
      const [below, expected] = [scratchDir(), scratchDir()];
      writeFiles(below, old);
      writeFiles(
        expected,
        Object.fromEntries(Object.entries({ ...old, ...added }).filter(([name]) => !removed.includes(name))),
      );
      const texts = new Map([...Object.entries(added), ...removed.map((name) => [name, null])]);
      expect(filesIn(overlay(diskTree(below), texts), "").sort()).toEqual(filesIn(diskTree(expected), "").sort());
    }),
    { numRuns: 40 },
  );
});

test("a doubt from an unmerged branch holds at once, and a line that two branches replace in turn goes with both merges", () => {
  const [a, b] = [cite("abcdef01"), cite("abcdef02")];
  const defer = (before, after, branch) => asUnmerged({ file: "a.md", before, after }, branch);
  const doubted = `# T\n\n- Three. (doubted: maybe four) ${a}\n`;
  expect(defer("# T\n\n- Three.\n", doubted, "one")).toMatchObject({ change: { after: doubted }, superseded: [] });

  const first = defer("# T\n\n- Three.\n", `# T\n\n- Four. ${a}\n`, "one");
  const second = defer(first.change.after, `# T\n\n- Three.\n- Five. ${b}\n`, "two");
  const entries = [first, second].map(({ superseded }, n) => ({
    id: `abcdef0${n + 1}`,
    written: [{}],
    supersedes: superseded.map(({ print }) => print),
  }));
  expect(asMerged(second.change.after, entries)).toBe(`# T\n\n- Five. ${b}\n`);
});

test.each([
  ["a nested item", "- Charges:\n  - OLD\n- Refunds:\n  - Need approval.\n"],
  ["a step", "1. OLD\n2. Migrate.\n3. Start.\n"],
  ["an item with items of its own", "- First.\n- OLD\n  - Below.\n"],
  ["one of two sections of one name", "## Staging\n### Limits\n- OLD\n\n## Production\n### Limits\n- Nine.\n"],
  ["a paragraph", "OLD\n\nAnother.\n"],
])("a branch's correction of %s ends up in that block's place", (_, body) => {
  const [before, after] = ["Three.", `Four. ${cite("abcdef01")}`].map((text) => `# T\n\n${body.replace("OLD", text)}`);
  const { change, superseded } = asUnmerged({ file: "a.md", before, after }, "spike");
  expect(change.after).toMatch(/^(?=.*Three\.)(?=.*Four\. \(unmerged: spike\))/s);
  expect(
    asMerged(change.after, [{ id: "abcdef01", supersedes: superseded.map(({ print }) => print), written: [{}] }]),
  ).toBe(after);
});

test("a branch's correction replaces a cited item that is indented as far as code", () => {
  const items = [`Three. ${cite("abcdef02")}`, `Four. ${cite("abcdef01")}`];
  const [before, after] = items.map((item) => `# T\n\n- Charges:\n    - ${item}\n`);
  const { change, superseded } = asUnmerged({ file: "a.md", before, after }, "spike");
  const supersedes = superseded.map(({ print }) => print);
  expect(asMerged(change.after, [{ id: "abcdef01", supersedes, written: [{}] }])).toBe(after);
});

test("a label reads back whole, whatever brackets its value holds", () => {
  const value = fc
    .array(fc.constantFrom("(", ")", "`run()`", " w", "(planned)"), { maxLength: 6 })
    .map((parts) => `w${parts.join("")}`);
  fc.assert(
    fc.property(value, (doubted) => {
      const [block] = parseArticle(`- Words. ${renderLabels({ doubted })} ${cite("abcdef01")}`).blocks;
      expect(block.words).toBe("Words.");
      expect(Object.keys(block.labels)).toEqual(["doubted"]);
      expect(block.labels.doubted.split("`run()`")).toHaveLength(doubted.split("`run()`").length);
    }),
  );
});
