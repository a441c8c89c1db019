import { findConflict } from "../../../wiki/page.ts";
import type { Rule } from "../rule.ts";

export const conflictMarker: Rule = {
  name: "conflict-marker",
  severity: "error",
  check: ({ pages, logs }) =>
    [...pages, ...logs].flatMap(({ file, text }) => {
      const line = findConflict(text) + 1;
      return line > 0
        ? { file, line, message: "A merge conflict starts here. Resolve it, and remove its markers." }
        : [];
    }),
};
