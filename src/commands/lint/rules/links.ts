// The rules about links: where they lead, and which pages have none.
import path from "node:path";
import { isInside } from "../../../base/files.ts";
import { clip, oneLine } from "../../../base/text.ts";
import { isIndex, type Wiki } from "../../../wiki/layout.ts";
import type { Link } from "../../../wiki/markdown.ts";
import { type Fault, isCompiled, type LintInput } from "../rule.ts";

const MAX_TARGET_CHARS = 200;

/** Nothing outside the project is looked at, so such a link may well be sound. */
function leavesProject(wiki: Wiki, from: string, { kind, target }: Link): boolean {
  const file = path.join(path.dirname(from), target);
  return kind !== "wiki" && !isInside(wiki.root, file) && !isInside(wiki.knowledgeDir, file);
}

export function brokenLink({ project, pages }: LintInput): Fault[] {
  return pages.flatMap(({ file, broken }) =>
    broken
      .filter((link) => !leavesProject(project, file, link))
      .map(({ kind, target, line }) => {
        const name = clip(oneLine(target), MAX_TARGET_CHARS);
        const message =
          kind === "image"
            ? `The image ${name} does not exist. Correct the path, or add the file.`
            : `${kind === "wiki" ? `[[${name}]]` : name} leads nowhere. Correct the link, or add what it names.`;
        return { file, line, message, target };
      }),
  );
}

export function orphan({ articles }: LintInput): Fault[] {
  return articles
    .filter((page) => page.from.size === 0 && articles.length > 1 && !isCompiled(page))
    .map(({ file }) => ({
      file,
      line: 1,
      message: "No page links here. Link it from a related article or the index.",
    }));
}

const MAX_NAMED = 3;

export function missingBacklink({ articles }: LintInput): Fault[] {
  return articles.flatMap(({ file, from, to }) => {
    const names = [...from]
      .filter((page) => !to.has(page) && !isIndex(page) && !isCompiled(page))
      .map(({ path }) => path);
    if (names.length === 0) return [];
    const more = names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : "";
    const message = `It is linked from ${names.slice(0, MAX_NAMED).join(", ")}${more}, but has no link back. Add one if it helps a reader.`;
    return { file, line: 1, message };
  });
}
