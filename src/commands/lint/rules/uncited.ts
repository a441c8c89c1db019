import { articleOf } from "../../../wiki/article.ts";
import type { Rule } from "../rule.ts";

export const uncited: Rule = {
  name: "uncited",
  severity: "warning",
  check: ({ pages, entries }) => {
    const cited = new Set(pages.flatMap((page) => articleOf(page).links.map(({ anchor }) => anchor)));
    return entries
      .filter(({ id, result }) => result === "used" && !cited.has(id))
      .map(({ file, start, id }) => ({
        file,
        line: start + 1,
        message: `Entry ${id} is marked used, but no article cites it. If a merge lost its lines, run cwm compile --again; if they were removed on purpose, run cwm forget ${id}.`,
      }));
  },
};
