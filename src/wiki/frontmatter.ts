import { oneLine } from "../base/text.ts";
import type { Page } from "./layout.ts";

/** `yaml` is the text between the fences, and `bodyLine` the index of the first line after them. */
export function splitFrontmatter(text: string): { yaml?: string; body: string; bodyLine: number } {
  const match = /^(\s*---[ \t]*\n)((?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|$)/.exec(text);
  // Text between two rules at the top of a page is no frontmatter unless it opens with a key.
  if (!match || !/^(?:\s|#.*\n)*(?:$|[^\s:][^\n:]*:)/.test(match[2] ?? "")) return { body: text, bodyLine: 0 };
  return { yaml: match[2], body: text.slice(match[0].length), bodyLine: match[0].trimEnd().split("\n").length };
}

/**
 * A top-level text field of frontmatter, as one line. It needs no YAML library, so hooks can use it, and it still
 * reads a page whose YAML is broken, as by a colon in the title.
 */
export function fieldOf(yaml: string | undefined, key: string): string | undefined {
  const match = new RegExp(`^${key}[ \\t]*:(.*(?:\\n[ \\t]+.*)*)`, "im").exec(yaml ?? "");
  const value = oneLine((match?.[1] ?? "").replace(/^\s*[>|][-+\d]*[ \t]*\n/, ""));
  const double = /^"((?:[^"\\]|\\.)*)"(?: #.*)?$/.exec(value)?.[1]?.replace(/\\(["\\])/g, "$1");
  const single = /^'((?:[^']|'')*)'(?: #.*)?$/.exec(value)?.[1]?.replaceAll("''", "'");
  return (double ?? single ?? value) || undefined;
}

/** The title falls back on the first heading, then the file's name. */
export function describePage(page: Pick<Page, "path" | "text">): { title: string; summary?: string } {
  const { yaml, body } = splitFrontmatter(page.text);
  const heading = (): string => oneLine(/^# +(.+)/m.exec(body.split(/^(?:```|~~~)/m, 1)[0] ?? "")?.[1] ?? "");
  return {
    title: fieldOf(yaml, "title") ?? (heading() || page.path.replace(/^.*\/|\.md$/gi, "")),
    summary: fieldOf(yaml, "summary") ?? fieldOf(yaml, "description"),
  };
}
