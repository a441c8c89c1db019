import { overlaps } from "../../../wiki/curated.ts";
import { findRetracted, retractedIds } from "../../../wiki/retracted.ts";
import { linesCiting } from "../../../wiki/sources.ts";
import type { Rule } from "../rule.ts";

/** Where a block has other words or sources too, only a person can tell what the retracted entry gave it. */
export const retractedSource: Rule = {
  name: "retracted-source",
  severity: "warning",
  check: ({ articles, entries }) => {
    const ids = retractedIds(entries);
    const message =
      "This line cites an entry that was forgotten or rejected. Take out what came from it, and its link.";
    return articles.flatMap(({ file, text }) => {
      const whole = findRetracted(text, ids);
      return linesCiting(text, ids)
        .filter((start) => !overlaps(whole, { start, end: start + 1 }))
        .map((start) => ({ file, line: start + 1, message }));
    });
  },
};
