import { WANTED_ARTICLE_CHARS } from "../../../learn/compile/request.ts";
import { stripSources } from "../../../wiki/sources.ts";
import type { Rule } from "../rule.ts";

export const oversize: Rule = {
  name: "oversize",
  severity: "warning",
  check: ({ articles, skipped }) => [
    ...articles
      .filter(({ text }) => text.length > WANTED_ARTICLE_CHARS && stripSources(text).length > WANTED_ARTICLE_CHARS)
      .map(({ file }) => ({
        file,
        line: 1,
        message: `It has over ${WANTED_ARTICLE_CHARS} characters, so compile never sees it whole. Split it by topic.`,
      })),
    ...skipped
      .filter(({ tooLarge }) => tooLarge)
      .map(({ file, reason }) => ({ file, line: 1, message: `No command reads this page: ${reason}.` })),
  ],
};
