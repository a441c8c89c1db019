import { count } from "../../../base/text.ts";
import { uncompiled as waiting } from "../../../wiki/log.ts";
import type { Rule } from "../rule.ts";

export const uncompiled: Rule = {
  name: "uncompiled",
  severity: "notice",
  check: ({ entries }) => {
    const logs = new Map<string, { line: number; amount: number }>();
    for (const { file, start } of waiting(entries)) {
      const { line = Infinity, amount = 0 } = logs.get(file) ?? {};
      logs.set(file, { line: Math.min(line, start + 1), amount: amount + 1 });
    }
    return [...logs].map(([file, { line, amount }]) => ({
      file,
      line,
      message: `It has ${count(amount, "entry", "entries")} not compiled. Run cwm compile, or cwm compile --mark-done to leave them be.`,
    }));
  },
};
