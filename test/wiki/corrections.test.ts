import fc from "fast-check";
import { expect, test } from "vitest";
import { parseArticle } from "../../src/wiki/article.ts";
import { applyDoubt, applyRename, applyRetire } from "../../src/wiki/line-edits.ts";
import { detailsOf, parseNotes, renderNote, withDetails } from "../../src/wiki/notes.ts";

const OLD = "([2026-01-01](../daily/2026-01-01.md#00000000))";
const TABLE = "| k | v |\n|---|---|\n| `maxTries` | 3 |\n| wait | 4 |\n";

test.each([
  [`- It stops at 3. ${OLD}\r\n`, `- It stops at 3. (doubted: it is 4 (now)) ${OLD}\r\n`],
  [`It stops at 3. (amended) ${OLD}\n`, `It stops at 3. (doubted: it is 4 (now)) (amended) ${OLD}\n`],
  ["It stops at 3.\n", "It stops at 3. (doubted: it is 4 (now))\n"],
  [TABLE, `${TABLE}\n(doubted: it is 4 (now))\n`],
])("doubt labels %j", (before, after) => {
  expect(applyDoubt(parseArticle(before), " 3", "it is 4 (now)")).toBe(after);
});

test("a call in a doubt's reason stays readable", () => {
  expect(applyDoubt(parseArticle("It stops.\n"), "stops", "see `save()`")).toBe("It stops. (doubted: see `save()`)\n");
});

test("retire removes the whole line, and of a table only the row", () => {
  expect(applyRetire(parseArticle(`- It stops at 3. ${OLD}\n- Other.\n`), "at 3")).toBe("- Other.\n");
  expect(applyRetire(parseArticle(TABLE), "maxTries")).toBe("| k | v |\n|---|---|\n| wait | 4 |\n");
});

test.each([
  [`- \`maxTries\`, \`a.maxTries()\`, maxTries. ${OLD}\n`, `- \`limit\`, \`a.limit()\`, limit. ${OLD}\n`],
  [`## maxTries\n\n${TABLE}`, `## limit\n\n${TABLE.replace("maxTries", "limit")}`],
  ["```\nmaxTries = 3\n```\n", "```\nlimit = 3\n```\n"],
  ["`maxTriesLeft` and `no-maxTries`\n"],
  ["`maxTries` is 3. (doubted: `maxTries` has gone)\n", "`limit` is 3. (doubted: `maxTries` has gone)\n"],
  ["`maxTries` is now `limit`.\n"],
  ["<!-- curated:start -->\n`maxTries`\n<!-- curated:end -->\n"],
])("rename in %j", (before, after = before) => {
  expect(applyRename(parseArticle(before), "maxTries", "limit")).toBe(after);
});

test.each([
  ["cwm old clean", "cwm clean"],
  ["src/clean.go", "clean.go"],
])("%s can become %s", (from, to) => {
  expect(applyRename(parseArticle(`Use \`${from}\`.\n`), from, to)).toBe(`Use \`${to}\`.\n`);
});

test("a plain word is renamed only in code", () => {
  expect(applyRename(parseArticle("To retry, call `retry`.\n"), "retry", "again")).toBe("To retry, call `again`.\n");
});

test("only the user's words make a rule", () => {
  const kinds = parseNotes("- **Rule** (user): Never.\n- **Rule**: Always.").map(({ kind }) => kind);
  expect(kinds).toEqual(["rule", "decision"]);
});

test("a note's symptom, files and corrections come back from the log", () => {
  const words = fc.stringMatching(/^[a-zя][a-z:.,*"( ]{0,12}[a-z]$/).filter((text) => !text.includes("  "));
  const details = fc.record({ claim: words, symptoms: fc.array(words), files: fc.array(words) });
  const corrects = [{ id: "00000000", number: 2 }, { id: "abcdef01" }];
  fc.assert(
    fc.property(details, (given) => {
      const note = { kind: "gotcha", status: "planned", byUser: true, text: withDetails(given), corrects };
      expect(parseNotes(renderNote(note))).toEqual([note]);
      expect(detailsOf(note.text)).toEqual({ ...given, guards: [] });
    }),
    { seed: 1 },
  );
});
