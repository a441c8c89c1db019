import { describe, expect, test } from "vitest";
import { toLf } from "../../../src/base/text.ts";
import { parseArticle } from "../../../src/wiki/article.ts";
import { fingerprint } from "../../../src/wiki/fingerprint.ts";
import { entryKey, parseLog } from "../../../src/wiki/log.ts";
import { markEntries } from "../../../src/wiki/log-edit.ts";
import { cite, entryText } from "../../support/wiki.ts";
import { moved, wikiOf } from "./support.ts";

const A = "knowledge/concepts/a.md";
const B = "knowledge/concepts/b.md";
const OTHER = "knowledge/concepts/other.md";
const mv = (files, ...args) => moved(wikiOf(files), ...args);

describe("a move", () => {
  test.each([
    ["[[a]]", "[[new name]]"],
    ["[[a|the alias]] ![[a#Limits]]", "[[new name|the alias]] ![[new name#Limits]]"],
    ["[[concepts/a.md#^x1]]", "[[ops/deep/new name.md#^x1]]"],
    ["[[knowledge/concepts/A]]", "[[knowledge/ops/deep/new name]]"],
    ["[[./a]]", "[[../ops/deep/new name]]"],
    ['[x](a.md#limits "Title")', '[x](../ops/deep/new%20name.md#limits "Title")'],
    ["[x](<a.md>) [y](a)", "[x](<../ops/deep/new%20name.md>) [y](../ops/deep/new%20name)"],
    ["[x](/knowledge/concepts/a.md)", "[x](/knowledge/ops/deep/new%20name.md)"],
    ["[x][r]\n\n[r]: a.md", "[x][r]\n\n[r]: ../ops/deep/new%20name.md"],
    ["| h |\n|-|\n| [[a\\|x]] |", "| h |\n|-|\n| [[new name\\|x]] |"],
    ['<a href="a.md#limits">x</a>', '<a href="../ops/deep/new%20name.md#limits">x</a>'],
    ['---\nup: "[[a]]"\n---', '---\nup: "[[new name]]"\n---'],
    ['---\nconnects:\n  - "concepts/a"\n---', '---\nconnects:\n  - "ops/deep/new name"\n---'],
    ["---\nsee: [x/y, a.md]\n---", "---\nsee: [x/y, new name.md]\n---"],
  ])("rewrites %j", (before, after) => {
    const { read } = mv({ [A]: "# A\n\n## Limits\n", [OTHER]: before }, "concepts/a", "ops/deep/new name");
    expect(read(OTHER)).toBe(after);
  });

  test.each([
    "`[[a]]`",
    "```\n[x](a.md)\n```",
    "[x](https://example.com/a.md)",
    "---\ntags: [concepts/a]\n---",
    "a.md",
  ])("leaves %j alone", (text) => expect(mv({ [A]: "# A\n", [OTHER]: text }, "a", "b").read(OTHER)).toBe(text));

  test("the article's own relative links lead where they did, even those that lead nowhere", () => {
    const text = (up) =>
      `![p](${up}../img/p.png?raw=true) [s](${up}../../src/) [g](${up}../gone.md) <img src="${up}../img/p.png"> [h](#x) [[other]]\n\n[^1]: Word\n`;
    const files = { [A]: text(""), [OTHER]: "", "knowledge/img/p.png": "", "src/x.ts": "" };
    expect(mv(files, A, "concepts/deep/").read("knowledge/concepts/deep/a.md")).toBe(text("../"));
  });

  test("a BOM, CRLF and a missing last line end stay", () => {
    const { read } = mv({ [A]: "\uFEFF# A\r\n\r\n[[a]]", "knowledge/index.md": "\uFEFF[[a]]\r\nx\r\n" }, "a", "b");
    expect(read(B)).toBe("\uFEFF# A\r\n\r\n[[b]]");
    expect(read("knowledge/index.md")).toBe("\uFEFF[[b]]\r\nx\r\n");
  });

  test("a bare name that it would capture or make ambiguous gets a path", () => {
    const files = { [A]: "", "knowledge/ops/b.md": "", [OTHER]: "[[b]] [[a]]", "knowledge/ops/c.md": "[[b]]" };
    const { read } = mv(files, "concepts/a", "concepts/b");
    expect(read(OTHER)).toBe("[[ops/b]] [[concepts/b]]");
    expect(read("knowledge/ops/c.md")).toBe("[[ops/b]]");
  });

  test("a change of letter case alone is a move", () => {
    const { read } = mv({ [A]: "x", [OTHER]: "[[a]] [x](a.md)" }, "a", "A");
    expect(read(A)).toBeUndefined();
    expect(read("knowledge/concepts/A.md")).toBe("x");
    expect(read(OTHER)).toBe("[[A]] [x](A.md)");
  });

  test("also where the file system gives a name its old spelling back", () => {
    const wiki = wikiOf({ [A]: "x" });
    wiki.files.resolve = (file) => file.toLowerCase();
    expect(moved(wiki, "a", "A").read("knowledge/concepts/A.md")).toBe("x");
  });

  test("in a curated block only the link's target changes, and the user is told", () => {
    const block = (name) => `<!-- curated:start -->\nSee  [[${name}]].\n<!-- curated:end -->\n`;
    const { read, notes } = mv({ [A]: "", [OTHER]: block("a") }, "a", "b");
    expect(read(OTHER)).toBe(block("b"));
    expect(notes).toEqual([expect.stringContaining(`${OTHER}:2 is curated`)]);
  });

  test("a link that it cannot rewrite is named", () => {
    expect(mv({ [A]: "", [OTHER]: "[x](\na.md)" }, "a", "b").notes).toEqual([expect.stringContaining("by hand")]);
  });

  test("a compiled block keeps its fingerprint", () => {
    const text = `- See [[a]] and [that](other.md). ${cite("aaaaaaaa")}\n`;
    const printOf = (exact) => fingerprint(parseArticle(exact).blocks[0].words);
    expect(printOf(mv({ [A]: text, [OTHER]: "" }, "a", "./knowledge/b").read("knowledge/b.md"))).toBe(printOf(text));
  });

  test("an entry whose link follows keeps its id, key and result, move after move", () => {
    const LOG = "daily/2026-01-01.md";
    const bare = `${entryText("aaaaaaaa", "See [[a]].", "used")}## Mine\n\nRead [[a]].\n\n## Done\n\nIn [[a]] now.\n`;
    const log = markEntries(LOG, bare, new Map([[entryKey(parseLog(LOG, bare)[2]), { result: "skipped" }]]));
    const stateOf = (text) => parseLog(LOG, toLf(text)).map((entry) => [entryKey(entry), entry.hash, entry.result]);
    const { read } = moved(mv({ [A]: "", [LOG]: log }, "a", "b").wiki, "b", "c");
    expect(read(LOG).match(/\[\[.*?\]\]/g)).toEqual(["[[c]]", "[[c]]", "[[c]]"]);
    expect(stateOf(read(LOG))).toEqual(stateOf(log));
    expect(parseLog(LOG, read(LOG).replace("See", "Never see"))[0].result).toBeUndefined();
  });
});

describe("the names", () => {
  const FILES = {
    [A]: "# A\n",
    [B]: "# B\n",
    "knowledge/ops/b.md": "",
    "knowledge/C#.md": "",
    "docs/x.md": "",
    "README.md": "",
    "knowledge/ops/README.md": "",
  };
  test.each([
    ["a", "new", "", "knowledge/concepts/new.md"],
    ["concepts/a.md", "new.md", "", "knowledge/new.md"],
    [A, "knowledge/ops/new.md", "", "knowledge/ops/new.md"],
    [A, "ops", "docs", "knowledge/ops/a.md"],
    ["a.md", "../ops/v1.2", "knowledge/concepts", "knowledge/ops/v1.2.md"],
    ["C#", "csharp", "", "knowledge/csharp.md"],
  ])("%s %s in '%s'", (from, to, cwd, file) => expect(mv(FILES, from, to, { cwd }).read(file)).toBeDefined());

  test.each([
    ["nope", "x", "There is no article nope"],
    ["docs/x.md", "x", "There is no article"],
    ["README.md", "x", "There is no article"],
    ["b", "x", "could be concepts/b.md or ops/b.md"],
    ["a", "concepts/B", "Add --merge"],
    ["a", "concepts/a.md", "Both names"],
    ["a#Nope", "x", "Its headings are: #a"],
    ["a#A", "x", "is the title"],
    ...["../x", "/x.md", "docs/new.md", "knowledge/index.md", "_pending/x", ".x", "CLAUDE.md", "x.txt", "x]]", ""].map(
      (to) => ["concepts/a", to, "cannot be an article"],
    ),
  ])("%s %s is refused", (from, to, message) => expect(() => mv(FILES, from, to)).toThrow(message));
});

describe("a merge", () => {
  const merge = (files, from = "a") => mv(files, from, "b", { merge: true });

  test("joins sections of one name, and keeps the rest above Related", () => {
    const { read, notes } = merge({
      [A]: "---\ntitle: A\nsummary: Sum of A.\ntags: [x, y]\nowner: Ann\nupdated: 1\n---\n# A\n\nIntro.\n\n## Limits\n\n- A1\n\n### Deep\n\nA2\n\n## Own\n\nA3\n\n## Related\n\n- A4\n",
      [B]: "---\ntags: [y, z]\nupdated: 2\n---\n# B\n\n## Limits\n\n- B1\n\n### Deep\n\nB2\n\n## Related\n\n- B3\n",
      [OTHER]: "[[a]] [[a#Limits]] [x](a.md#deep) [y](b.md#deep)",
    });
    expect(read(A)).toBeUndefined();
    expect(read(B)).toBe(
      "---\ntags:\n  - y\n  - z\n  - x\nupdated: 2\nowner: Ann\n---\n# B\n\n## Limits\n\n- B1\n- A1\n\n### Deep\n\nB2\n\n### Deep\n\nA2\n\n" +
        "## A\n\nSum of A.\n\nIntro.\n\n## Own\n\nA3\n\n## Related\n\n- B3\n- A4\n",
    );
    expect(read(OTHER)).toBe("[[b]] [[b#Limits]] [x](b.md#deep-1) [y](b.md#deep)");
    expect(notes).toEqual([`${B} keeps its own value, not "updated: 1"`]);
  });

  test("takes one section alone", () => {
    const { read } = merge({ [A]: "# A\n\n### Part\n\nText.\n", [B]: "# B\n" }, "a#Part");
    expect(read(B)).toBe("# B\n\n## Part\n\nText.\n");
  });

  test.each([
    [{ [A]: "Text.\n", [B]: "```\nopen\n" }, "left open"],
    [{ [A]: "<!-- curated:start -->\n", [B]: "" }, "never closed"],
    [{ [A]: "x[^1]\n\n[^1]: One note.\n", [B]: "y[^1]\n\n[^1]: Another note.\n" }, "Both articles define [^1]"],
    [{ [A]: "" }, "no article b to merge into"],
  ])("refuses what would change its meaning: %j", (files, message) => expect(() => merge(files)).toThrow(message));
});

describe("a split", () => {
  test("takes the section with its subsections and definitions, and leaves a link", () => {
    const { read } = mv(
      {
        [A]: "# A\n\n[down](#deep) [k]\n\n## Stay\n\n## Limits\n\n[up](#stay) [r] [k]\n\n### Deep\n\nText ^b1\n\n[r]: other.md\n[k]: other.md#k\n",
        [OTHER]: "[[a]] [[a#Limits]] [[a#^b1]] [x](a.md#deep) [[a#Stay]]",
      },
      "concepts/a#limits",
      "ops/limits",
    );
    expect(read(A)).toBe(
      "# A\n\n[down](../ops/limits.md#deep) [k]\n\n## Stay\n\n→ [Limits](../ops/limits.md)\n\n[k]: other.md#k\n",
    );
    expect(read("knowledge/ops/limits.md")).toBe(
      "---\ntitle: Limits\n---\n# Limits\n\n[up](../concepts/a.md#stay) [r] [k]\n\n## Deep\n\nText ^b1\n\n[r]: ../concepts/other.md\n[k]: ../concepts/other.md#k\n",
    );
    expect(read(OTHER)).toBe("[[a]] [[limits#Limits]] [[limits#^b1]] [x](../ops/limits.md#deep) [[a#Stay]]");
  });

  test("a curated block goes whole, or not at all", () => {
    const block = "<!-- curated:start -->\n## One\n\nText.\n\n## Two\n<!-- curated:end -->\n";
    const files = { [A]: `# A\n\n${block}\n## Three\n` };
    expect(mv(files, "a#One", "b").read(B)).toContain(block);
    expect(() => mv(files, "a#Two", "b")).toThrow("inside a curated block");
  });

  test("a repeated heading must be named by its anchor", () => {
    const files = { [A]: "# A\n\n## Use\n\nFirst.\n\n## Use\n\nSecond.\n" };
    expect(() => mv(files, "a#Use", "b")).toThrow("#use, #use-1");
    expect(mv(files, "a#use-1", "b").read(B)).toContain("Second.");
  });
});
