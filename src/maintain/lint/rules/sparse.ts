import { splitFrontmatter } from "../../../wiki/page.ts";
import { stripSources } from "../../../wiki/sources.ts";
import type { Rule } from "../rule.ts";

const MIN_WORDS = 30;
/** Enough of an article to find that many words in. */
const SAMPLE_CHARS = 3000;
/** Chinese and Japanese have no spaces: two characters count as a word. */
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]{1,2}|[\p{L}\p{N}]\S*/gu;

function isSparse(text: string): boolean {
  const { body } = splitFrontmatter(text);
  return body.length < SAMPLE_CHARS && (stripSources(body).match(WORD)?.length ?? 0) < MIN_WORDS;
}

export const sparse: Rule = {
  name: "sparse",
  severity: "notice",
  check: ({ articles }) =>
    articles
      .filter(({ text }) => isSparse(text))
      .map(({ file }) => ({
        file,
        line: 1,
        message: `It has under ${MIN_WORDS} words. Merge it into a related article, unless it is still growing.`,
      })),
};
