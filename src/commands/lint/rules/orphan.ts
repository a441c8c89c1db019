import type { Rule } from "../rule.ts";

export const orphan: Rule = {
  name: "orphan",
  severity: "notice",
  check: ({ articles }) =>
    articles
      .filter(({ from }) => from.size === 0 && articles.length > 1)
      .map(({ file }) => ({
        file,
        line: 1,
        message: "No page links here. Link it from a related article or the index.",
      })),
};
