import { findCurated } from "../../../wiki/curated.ts";
import type { Rule } from "../rule.ts";

export const curatedMarker: Rule = {
  name: "curated-marker",
  severity: "error",
  check: ({ articles }) =>
    articles.flatMap(({ file, text }) => {
      const { fault } = findCurated(text);
      return fault ? { file, line: fault.line, message: `Compile cannot edit this article: ${fault.message}.` } : [];
    }),
};
