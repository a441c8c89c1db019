import { articleOf } from "../../../wiki/article.ts";
import { citesRetracted, findRetracted } from "../../../wiki/retraction.ts";
import type { Rule } from "../rule.ts";

/** Where a block has other words or sources too, only a person can tell what the retracted entry gave it. */
export const retractedSource: Rule = {
  name: "retracted-source",
  severity: "warning",
  check: ({ articles, retractions }) => {
    const message =
      "This line cites an entry that was forgotten or rejected. Take out what came from it, and its link.";
    return articles
      .filter(({ text }) => citesRetracted(text, retractions))
      .flatMap((page) =>
        findRetracted(articleOf(page), retractions).kept.map(({ start }) => ({
          file: page.file,
          line: start + 1,
          message,
        })),
      );
  },
};
