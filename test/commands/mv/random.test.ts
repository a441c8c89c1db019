import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { diskTree } from "../../../src/base/file-tree.ts";
import { linkPages } from "../../../src/project/graph.ts";
import { listArticles, readWikiPages } from "../../../src/project/pages.ts";
import { articleOf } from "../../../src/wiki/article.ts";
import { lineOfAnchor } from "../../../src/wiki/links.ts";
import { hrefTo } from "../../../src/wiki/sources.ts";
import { DATA, HAS_DATA } from "../../support/paths.ts";
import { brokenLinks, moved, sentencesOf, wikiOf } from "./support.ts";

const PATHS = ["a", "b", "x/a", "x/b", "x/c d", "x/y/a", "x/y/тема", "z/c", "z/README"];
const HEADINGS = ["Limits", "Why not", "Related", "Детали"];
const pick = (items) => fc.constantFrom(...items);

const LINKS = [
  (_, to, heading) => `[[${to}${heading && `#${heading}`}|L]]`,
  (_, to, heading) => `[[${path.posix.basename(to)}${heading && `#${heading}`}]]`,
  (from, to, heading) =>
    `[L](${hrefTo(`/${from}`, `/${to}.md`)}${heading && `#${heading.toLowerCase().replace(" ", "-")}`})`,
  (_, __, heading) => `[[#${heading || "Limits"}]]`,
  (from) => `([2026-01-01](${hrefTo(`/knowledge/${from}`, "/daily/2026-01-01.md")}#aaaaaaaa))`,
];
const BLOCKS = [
  (text) => text,
  (text) => `- ${text}\n  - nested`,
  (text) => `> ${text}`,
  (text) => `| h |\n|---|\n| ${text.replace("|", "\\|")} |`,
  (text) => `<!-- curated:start -->\n${text}\n<!-- curated:end -->`,
  (text) => `<!-- curated:start -->\n### Kept\n\n${text}\n<!-- curated:end -->`,
  (text) => `\`\`\`\n## No heading [[a]]\n\`\`\`\n\n${text}`,
];
const block = fc.record({
  heading: fc.option(fc.tuple(pick(["##", "###"]), pick(HEADINGS)), { freq: 2 }),
  shape: pick(BLOCKS),
  link: fc.tuple(pick(LINKS), pick(PATHS), pick(["", ...HEADINGS])),
});
const article = fc.record({
  blocks: fc.array(block, { maxLength: 6 }),
  head: pick(["", "# T\n\n", "---\ntitle: T\ntags: [t]\n---\n# T\n\n", "\uFEFF# T\n\n"]),
  eol: pick(["\n", "\r\n"]),
});
const wikis = fc.dictionary(pick(PATHS), article, { minKeys: 2 }).map((articles) => {
  let sentences = 0;
  const files = Object.entries(articles).map(([name, { blocks, head, eol }]) => {
    const parts = blocks.map(({ heading, shape, link: [spell, to, anchor] }) => {
      const text = shape(`S${sentences++}S ${spell(name, to, anchor)}`);
      return heading ? `${heading.join(" ")}\n\n${text}` : text;
    });
    return [`knowledge/${name}.md`, `${head}${parts.join("\n\n")}\n`.replaceAll("\n", eol)];
  });
  return { ...Object.fromEntries(files), "daily/2026-01-01.md": "# Log\n" };
});

/** For each numbered sentence whose link resolves: the file that it leads to, and the heading's words there. */
function destinations(wiki) {
  const { pages, resolve } = linkPages(wiki, readWikiPages(wiki));
  const found = new Map();
  for (const page of pages) {
    const { links, lines } = articleOf(page);
    for (const link of links) {
      const file = resolve(page.file, link);
      const other = pages.find((each) => each.file === file);
      const index = other && lineOfAnchor(articleOf(other), link.anchor);
      const below = index >= 0 ? articleOf(other).lines.slice(index) : [];
      const name = /S\d+S/.exec(lines[link.line - 1])?.[0];
      if (name && file) found.set(name, { file, heading: below[0]?.replace(/^#+ /, ""), own: link.target === "" });
    }
  }
  return found;
}

function expectAllKept(before, after) {
  const left = sentencesOf(after);
  for (const sentence of sentencesOf(before)) {
    expect(left).toContain(sentence);
    left.splice(left.indexOf(sentence), 1);
  }
}

describe.each(["move", "merge", "split"])("on random wikis, after a %s", (kind) => {
  test("no sentence is lost, and each link leads where it did", () => {
    const names = fc.tuple(fc.nat(), fc.nat(), pick([...PATHS, "new/deep/a", "x/A"]), pick(HEADINGS));
    fc.assert(
      fc.property(wikis, names, (files, [first, second, fresh, heading]) => {
        const before = wikiOf(files);
        const articles = listArticles(before);
        const from = `knowledge/${articles[first % articles.length]}${kind === "split" ? `#${heading}` : ""}`;
        const to = `knowledge/${kind === "merge" ? articles[second % articles.length] : fresh}`;
        let result;
        try {
          result = moved(before, from, to, { merge: kind === "merge" });
        } catch (error) {
          fc.pre(!/Both names|exists\.|no heading|more than once/.test(error.message));
          throw error;
        }
        const { wiki, move } = result;
        expectAllKept(before, wiki);
        const now = destinations(wiki);
        for (const [name, was] of destinations(before)) {
          const heirs = kind === "split" ? [move.from, move.to] : [move.to];
          expect(was.file === move.from ? heirs : [was.file], name).toContain(now.get(name)?.file);
          if (was.heading) expect(now.get(name).heading, name).toBe(was.heading);
        }
      }),
    );
  });
});

describe.skipIf(!HAS_DATA).each([
  ["t3code-memory-compiler", "knowledge", "daily"],
  ["foam-docs", "user", "daily"],
  ["logistics-rl-gnn-ru", "knowledge", "knowledge/daily_logs"],
])("on %s", (name, knowledge, daily) => {
  test("the best-linked article is moved, merged and split with no sentence lost and no link broken", () => {
    const root = fs.realpathSync(path.join(DATA, "wikis", name));
    const before = {
      root,
      knowledgeDir: path.join(root, knowledge),
      dailyDir: path.join(root, daily),
      files: diskTree(root),
    };
    const pages = linkPages(before, readWikiPages(before)).pages.filter((page) => page.path !== "index.md");
    const [first, second] = pages.sort((a, b) => b.from.size - a.from.size);
    const heading = articleOf(first).blocks.find((each) => each.heading?.level === 2).heading.text;
    const results = [
      moved(before, first.path, "one/two/three.md"),
      moved(before, first.path, second.path, { merge: true }),
      moved(before, `${first.path}#${heading}`, "one/part.md"),
    ];
    for (const { wiki } of results) {
      expectAllKept(before, wiki);
      expect(brokenLinks(wiki).length).toBe(brokenLinks(before).length);
    }
  });
});
