import { isIndex } from "../../../wiki/layout.ts";
import type { Rule } from "../rule.ts";

const MAX_NAMED = 3;

export const missingBacklink: Rule = {
  name: "missing-backlink",
  severity: "notice",
  check: ({ articles }) =>
    articles.flatMap(({ file, from, to }) => {
      const names = [...from].filter((page) => !to.has(page) && !isIndex(page)).map(({ path }) => path);
      if (names.length === 0) return [];
      const more = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : "";
      const message = `It is linked from ${names.slice(0, MAX_NAMED).join(", ")}${more}, but has no link back. Add one if it helps a reader.`;
      return { file, line: 1, message };
    }),
};
