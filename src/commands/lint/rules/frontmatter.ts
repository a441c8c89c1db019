import { isMap, parseDocument } from "yaml";
import { splitFrontmatter } from "../../../wiki/frontmatter.ts";
import { mayHoldConflict } from "../../../wiki/markers.ts";
import type { Rule } from "../rule.ts";

/** The YAML library takes time that grows faster than its input. */
const MAX_YAML_CHARS = 20_000;
/** Lines of `key: plain words`, which is all that compile writes, need no parser. */
const PLAIN = /^title: \w[^:#\n]*\n(?:summary: \w[^:#\n]*\n)?$/;

function faultOf(text: string): { line: number; message: string } | undefined {
  const { yaml, bodyLine } = splitFrontmatter(text);
  if (yaml === undefined) {
    const open = /^\s*---[ \t]*\n(?:title|summary|description|tags|aliases):/i.test(text);
    return open ? { line: 1, message: "The frontmatter is never closed. Add a line of --- after it." } : undefined;
  }
  if (PLAIN.test(yaml) || mayHoldConflict(yaml)) return undefined;
  if (yaml.length > MAX_YAML_CHARS) {
    return { line: 1, message: `The frontmatter has over ${MAX_YAML_CHARS} characters. Move text into the body.` };
  }
  const { errors, contents } = parseDocument(yaml, { schema: "failsafe", prettyErrors: false });
  const [error] = errors;
  if (error) {
    const line = bodyLine - Math.max(1, yaml.slice(error.pos[0]).split("\n").length - 1);
    const cure = error.code === "DUPLICATE_KEY" ? "Keep one of the two." : "Put the value in double quotes.";
    return { line, message: `The frontmatter is not valid YAML (${error.message}). ${cure}` };
  }
  if (contents === null || isMap(contents)) return undefined;
  return { line: 1, message: "The frontmatter is not a list of fields. Write each as key: value." };
}

export const frontmatter: Rule = {
  name: "frontmatter",
  severity: "warning",
  check: ({ pages }) =>
    pages.flatMap(({ file, text }) => {
      const fault = faultOf(text);
      return fault ? { file, ...fault } : [];
    }),
};
