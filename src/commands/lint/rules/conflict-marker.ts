import { parseArticle } from "../../../wiki/article.ts";
import { mayHoldConflict } from "../../../wiki/markers.ts";
import type { Rule } from "../rule.ts";

export const conflictMarker: Rule = {
  name: "conflict-marker",
  severity: "error",
  check: ({ pages, logs }) =>
    [...pages, ...logs].flatMap(({ file, text }) => {
      const line = mayHoldConflict(text) ? (parseArticle(text).conflict ?? -1) + 1 : 0;
      return line > 0
        ? { file, line, message: "A merge conflict starts here. Resolve it, and remove its markers." }
        : [];
    }),
};
