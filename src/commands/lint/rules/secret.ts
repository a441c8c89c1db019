import { findSecrets } from "../../../redact/redact.ts";
import type { Rule } from "../rule.ts";

/** The message never holds the value: reports end up in CI logs. */
export const secret: Rule = {
  name: "secret",
  severity: "error",
  async check({ pages, logs }) {
    const files = [...pages, ...logs];
    const found = await findSecrets(files.map(({ text }) => text));
    return files.flatMap(({ file, text }, index) => {
      let line = 1;
      let from = 0;
      return (found[index] ?? []).map(({ start, kind }) => {
        line += text.slice(from, start).split("\n").length - 1;
        from = start;
        const message = `This looks like a secret (${kind}). Rotate it and remove it; if it is an example, write <value> instead.`;
        return { file, line, message };
      });
    });
  },
};
