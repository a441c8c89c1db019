import { articleOf } from "../../../wiki/article.ts";
import { splitFrontmatter } from "../../../wiki/frontmatter.ts";
import type { Page } from "../../../wiki/layout.ts";
import type { Rule } from "../rule.ts";

const MIN_WORDS = 30;
/** Enough of an article to find that many words in. */
const SAMPLE_CHARS = 3000;
/** Chinese and Japanese have no spaces: two characters count as a word. */
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]{1,2}|[\p{L}\p{N}]\S*/gu;

function isSparse(page: Page): boolean {
  if (splitFrontmatter(page.text).body.length >= SAMPLE_CHARS) return false;
  const words = articleOf(page).blocks.flatMap((block) => block.words.match(WORD) ?? []);
  return words.length < MIN_WORDS;
}

export const sparse: Rule = {
  name: "sparse",
  severity: "notice",
  check: ({ articles }) =>
    articles.filter(isSparse).map(({ file }) => ({
      file,
      line: 1,
      message: `It has under ${MIN_WORDS} words. Merge it into a related article, unless it is still growing.`,
    })),
};
