import { isRetracted } from "../../wiki/log.ts";
import { drawnOnlyFrom } from "../../wiki/retracted.ts";
import type { Rule } from "../rule.ts";

/** A merge can bring back what `forget` or `undo` removed. */
export const retracted: Rule = {
  name: "retracted",
  severity: "error",
  check: ({ articles, entries }) => {
    const ids = new Set(entries.filter(isRetracted).map(({ id }) => id));
    const message = "This line comes from an entry that was forgotten or rejected. Delete it, or run cwm compile.";
    return (ids.size > 0 ? articles : []).flatMap(({ file, text }) =>
      text.split("\n").flatMap((line, index) => (drawnOnlyFrom(line, ids) ? { file, line: index + 1, message } : [])),
    );
  },
};
