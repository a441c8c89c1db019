import { articleOf } from "../../../wiki/article.ts";
import type { Rule } from "../rule.ts";

export const curatedMarker: Rule = {
  name: "curated-marker",
  severity: "error",
  check: ({ articles }) =>
    articles.flatMap((page) => {
      const { fault } = articleOf(page).curated;
      return fault
        ? { file: page.file, line: fault.line, message: `Compile cannot edit this article: ${fault.message}.` }
        : [];
    }),
};
