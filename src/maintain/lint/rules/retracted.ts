import { findRetracted, retractedIds } from "../../../wiki/retracted.ts";
import type { Rule } from "../rule.ts";

/** A merge can bring back what `forget` or `undo` removed. */
export const retracted: Rule = {
  name: "retracted",
  severity: "error",
  check: ({ articles, entries }) => {
    const ids = retractedIds(entries);
    const message = "This line comes from an entry that was forgotten or rejected. Delete it, or run cwm compile.";
    return articles.flatMap(({ file, text }) =>
      findRetracted(text, ids).map(({ start }) => ({ file, line: start + 1, message })),
    );
  },
};
