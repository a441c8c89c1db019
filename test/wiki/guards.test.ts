import fc from "fast-check";
import { expect, test } from "vitest";
import { parseArticle } from "../../src/wiki/article.ts";
import { guardsOf, hasUnreadGuard, mergeGuards, renderGuard, takeGuards } from "../../src/wiki/guards.ts";
import { detailsOf, parseNotes, renderNote, withDetails } from "../../src/wiki/notes.ts";

const read = (line) => parseArticle(line).blocks.flatMap(({ words }) => guardsOf(words).map(renderGuard));

test.each([
  [
    "- Shared. Never: run `git push --force*`, `git push -f`. (rule)",
    ["Never: run `git push --force*`, `git push -f`."],
  ],
  ["\ufeff- Beta.\r\n  Before: edit\r\n  `.changeset/`\r\n", ["Before: edit `.changeset/`."]],
  ["- **Never:** Run `a` or `b`; edit `c`", ["Never: run `a`, `b`.", "Never: edit `c`."]],
  ["- Made. never: edit `a`. Before: run `b`. File: `c`.", ["Never: edit `a`.", "Before: run `b`."]],
  ["- Made. File: `c`. Never: edit `a`. (rule) ([2026-01-02](../daily/x.md#0123abcd))", ["Never: edit `a`."]],
  ["- The step before: run `make`.", []],
  ["- Before: run `npm i`. After: run `pnpm i`.", []],
  ["- Write ``Never: run `x`.``", []],
  ["```\n- Never: run `x`.\n```", []],
  ["<!-- Never: run `x`. -->", []],
])("%j has the guards %j", (line, expected) => expect(read(line)).toEqual(expected));

test.each([
  ["Shared. Never: run git push -f.", true],
  ["Shared. Never: `git push -f`.", true],
  ["Never: edit `a`. It is generated.", true],
  ["Shared. Never: run `a`.", false],
  ["Before: `a`. After: `b`.", false],
  ["Write ``Never: run `x`.``", false],
])("whether %j has a guard that is not read is %j", (words, expected) => {
  expect(hasUnreadGuard(words, false)).toBe(expected);
});

const guard = fc.record({
  strength: fc.constantFrom("before", "never"),
  action: fc.constantFrom("run", "edit"),
  patterns: fc.array(fc.stringMatching(/^[a*./я!-]([a*:,]{1,3} ?[b.])?$/), { minLength: 1, maxLength: 3 }),
});

test("a note's guards come back from the log", () => {
  fc.assert(
    fc.property(fc.array(guard), fc.subarray(["a.ts"]), (guards, files) => {
      const text = withDetails({ claim: "So.", symptoms: [], files, guards });
      const note = { kind: "rule", status: "confirmed", byUser: true, text, wouldStop: "3 of 4 sessions" };
      expect(parseNotes(renderNote(note))).toEqual([note]);
      expect(detailsOf(text)).toMatchObject({ claim: "So.", symptoms: [], files, guards });
    }),
  );
});

test("no guard is left in words whose guards were taken", () => {
  const pieces = fc.constantFrom(
    "Never:",
    "Never",
    ":",
    " run `a`",
    " Never: run `b`.",
    " (rule)",
    "(planned)",
    "\n",
    " ",
  );
  fc.assert(
    fc.property(fc.array(pieces), (parts) => {
      expect(read(`- So. ${takeGuards(parts.join("")).rest.replaceAll("\n", " ")}`)).toEqual([]);
    }),
  );
});

test("a Never takes the place of a Before, and not the other way round", () => {
  const merged = mergeGuards(
    guardsOf("Before: run `a`, `b`. Never: run `c`."),
    guardsOf("Never: run `a`. Before: run `c`."),
  );
  expect(merged.map(renderGuard)).toEqual(["Before: run `b`.", "Never: run `c`.", "Never: run `a`."]);
});
