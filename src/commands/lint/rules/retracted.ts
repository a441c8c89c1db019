import { articleOf } from "../../../wiki/article.ts";
import { citesRetracted, findRetracted } from "../../../wiki/retraction.ts";
import type { Rule } from "../rule.ts";

/** A merge can bring back what `forget` or `undo` removed. */
export const retracted: Rule = {
  name: "retracted",
  severity: "error",
  check: ({ articles, entries, retractions }) => {
    const message = "This line comes from an entry that was forgotten or rejected. Delete it, or run cwm compile.";
    const inArticles = articles
      .filter(({ text }) => citesRetracted(text, retractions))
      .flatMap((page) => {
        const { removed } = findRetracted(articleOf(page), retractions);
        return removed
          .filter(({ heading }) => !heading)
          .map(({ start }) => ({ file: page.file, line: start + 1, message }));
      });
    const inLogs = entries
      .filter(({ remnant }) => remnant)
      .map(({ file, start, id }) => ({
        file,
        line: start + 1,
        message: `Words that were forgotten in entry ${id} are back in its log. Run cwm compile to remove them.`,
      }));
    return [...inArticles, ...inLogs];
  },
};
