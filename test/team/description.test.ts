import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { parseAddress } from "../../src/git/remotes.ts";
import { describeChanges, inert, keepEdits } from "../../src/team/description.ts";
import { createWorld } from "../support/world.ts";

const PIECES = [
  ...["`", "``", "```", "\\", "\\`", " ", "\n", "a", "*", "~~~", "# ", "> ", "&#64;", "&lt;"],
  ...["<img src=x>", "<!--", "![a](b)", "[a](b)", "[a]: b", "@team", "fixes #12", "fixes GH-12", "closes !12"],
  "fixes https://forge.example/team/shop/issues/12",
];
const hostile = fc.array(fc.constantFrom(...PIECES), { maxLength: 8 }).map((pieces) => pieces.join(""));

test("a note's text opens no HTML, link, image, heading or fence", () => {
  const markdown = new MarkdownIt({ html: true });
  fc.assert(
    fc.property(hostile, (text) => {
      const html = markdown.render(`- ${inert(text)}\n- Next.`);
      expect(html.replace(/<\/?(?:ul|li|p|code|em|strong|blockquote|hr)>/g, "")).toMatch(/^[^<]*Next\.\s*$/);
    }),
  );
});

test("a note's text mentions nobody and names no issue, not even in code", () => {
  fc.assert(fc.property(hostile, (text) => void expect(inert(text)).not.toMatch(/@\w|[#!]\d|GH-\d|:\/\//)));
});

test("plain words and code stay as they are", () => {
  expect(inert("`retry_charge(a[0])` stops at 3, in utf-8.")).toBe("`retry_charge(a[0])` stops at 3, in utf-8.");
});

test("a new trigger is listed, and an old one is not", async () => {
  const project = (await createWorld({ git: false })).project();
  const page = (triggers) => `---\ntriggers: [${triggers}]\n---\n# Refunds\n`;
  const change = { file: `${project.knowledgeDir}/a.md`, before: page("refund"), after: page("refund, charge back") };
  expect(describeChanges(project, [change], false).match(/^- .*/gm)).toEqual([expect.stringMatching(/: charge back$/)]);
});

const lines = fc.uniqueArray(fc.nat(12), { minLength: 1 }).map((numbers) => numbers.map((n) => `- Line ${n}.`));

test("a description that nobody edited becomes the wanted one", () => {
  fc.assert(
    fc.property(lines, lines, (first, second) => {
      const { body, written } = keepEdits(first.join("\n"), "", []);
      expect(keepEdits(second.join("\n"), body, written).body).toBe(second.join("\n"));
    }),
  );
});

test("a line that a person rewords stays reworded, through any later versions", () => {
  fc.assert(
    fc.property(lines, fc.array(lines, { minLength: 1 }), (first, later) => {
      let now = keepEdits(first.join("\n"), "", []);
      now.body = now.body.replace(first[0], "- Reworded.");
      for (const next of later) now = keepEdits(next.join("\n"), now.body, now.written);
      const expected = ["- Reworded.", ...later.at(-1).filter((line) => line !== first[0])];
      expect(now.body.split("\n").sort()).toEqual(expected.sort());
    }),
  );
});

test.each([
  ["git@github.com:team/shop.git", "github.com", "team/shop"],
  ["https://me:p@ss@GitHub.com/team/shop/", "github.com", "team/shop"],
  ["ssh://git@forge.example:2222/a/b/shop.git", "forge.example", "a/b/shop"],
  ["/srv/git/shop.git", "", "srv/git/shop"],
  ["C:\\git\\shop.git", "", "C:\\git\\shop"],
])("%s is at %j", (url, host, path) => {
  expect(parseAddress(url)).toEqual({ host, path });
});
