import type { Rule } from "../rule.ts";

export const unreadable: Rule = {
  name: "unreadable",
  severity: "warning",
  check: ({ skipped }) =>
    skipped
      .filter(({ tooLarge }) => !tooLarge)
      .map(({ file, reason }) => ({ file, line: 1, message: `No command reads this page: ${reason}.` })),
};
