// The rules about what a file holds: its markers, its frontmatter and secrets, and whether it can be read.
import { isMap, parseDocument } from "yaml";
import { findSecrets } from "../../../redact/redact.ts";
import { articleOf, parseArticle } from "../../../wiki/article.ts";
import { splitFrontmatter } from "../../../wiki/frontmatter.ts";
import { whyNotPortable } from "../../../wiki/layout.ts";
import { mayHoldConflict } from "../../../wiki/markers.ts";
import type { Fault, LintInput } from "../rule.ts";

export function conflictMarker({ pages, logs }: LintInput): Fault[] {
  return [...pages, ...logs].flatMap(({ file, text }) => {
    const line = mayHoldConflict(text) ? (parseArticle(text).conflict ?? -1) + 1 : 0;
    return line > 0 ? { file, line, message: "A merge conflict starts here. Resolve it, and remove its markers." } : [];
  });
}

export function curatedMarker({ articles }: LintInput): Fault[] {
  return articles.flatMap((page) => {
    const { fault } = articleOf(page).curated;
    return fault
      ? { file: page.file, line: fault.line, message: `Compile cannot edit this article: ${fault.message}.` }
      : [];
  });
}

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

export function frontmatter({ pages }: LintInput): Fault[] {
  return pages.flatMap(({ file, text }) => {
    const fault = faultOf(text);
    return fault ? { file, ...fault } : [];
  });
}

/** The message never holds the value: reports end up in CI logs. */
export async function secret({ pages, logs }: LintInput): Promise<Fault[]> {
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
}

export function fileName({ articles }: LintInput): Fault[] {
  return articles.flatMap(({ file, path }) => {
    const reason = whyNotPortable(path);
    const message = `${reason}, so git cannot check the repository out there. Rename it with cwm mv.`;
    return reason ? { file, line: 1, message } : [];
  });
}

export function unreadable({ skipped }: LintInput): Fault[] {
  return skipped
    .filter(({ tooLarge }) => !tooLarge)
    .map(({ file, reason }) => ({ file, line: 1, message: `No command reads this page: ${reason}.` }));
}
