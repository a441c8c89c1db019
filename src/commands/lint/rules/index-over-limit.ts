import { measureIndex } from "../../../recall/start/preview.ts";
import type { Rule } from "../rule.ts";

export const indexOverLimit: Rule = {
  name: "index-over-limit",
  severity: "warning",
  check: ({ project }) => {
    const index = measureIndex(project);
    if (!index || index.chars <= index.limit) return [];
    const { file, chars, limit, shownLines } = index;
    const message = `Sessions see none of the index from here on: it has ${chars} characters, and the limit is ${limit}. Move detail into articles.`;
    return [{ file, line: shownLines + 1, message }];
  },
};
