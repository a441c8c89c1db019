import fc from "fast-check";
import { expect, test } from "vitest";
import { findQuote, repeatsWords } from "../../src/text/quotes.ts";
import { wordsOf } from "../../src/text/words.ts";

test.each([
  ["the bank locks the card", 1],
  ["THE CARD. At 4", 2],
  ["retries", 0],
  ["he bank", -1],
  ["we can", -1],
  ["", -1],
  ["不会重试", 4],
])("the quote %j starts on line %i", (quote, line) => {
  expect(findQuote("# Retries\n- The **bank** locks\r\n  the card at 4.\nWe can't.\n退款不会重试。", quote)).toBe(line);
});

test.each([
  ["So the Bank, locks the card.", "The bank locks the door", true],
  ["The bank locks a card.", "The bank locks the card", false],
  ["Please use pnpm here.", "Use pnpm.", true],
  ["Misuse pnpm.", "Use pnpm.", false],
  ["Anything.", "…", false],
])("whether %j repeats four words of %j", (text, source, repeats) => {
  expect(repeatsWords(text, source, 4)).toBe(repeats);
});

test("any run of a text's words is a quote of it", () => {
  const text = fc
    .array(fc.stringMatching(/^[a-zA-Zа-яё\d]{1,8}[.,\n]?$/), { minLength: 1 })
    .map((all) => all.join(" "));
  const isFound = (said: string, from: number): boolean => {
    const words = wordsOf(said);
    return findQuote(said, words.slice(from % words.length).join(" ")) >= 0;
  };
  fc.assert(fc.property(text, fc.nat(), isFound), { seed: 1 });
});
