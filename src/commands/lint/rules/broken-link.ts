import path from "node:path";
import { isInside } from "../../../base/files.ts";
import { clip, oneLine } from "../../../base/text.ts";
import type { Wiki } from "../../../wiki/layout.ts";
import type { Link } from "../../../wiki/markdown.ts";
import type { Rule } from "../rule.ts";

const MAX_TARGET_CHARS = 200;

/** Nothing outside the project is looked at, so such a link may well be sound. */
function leavesProject(wiki: Wiki, from: string, { kind, target }: Link): boolean {
  const file = path.join(path.dirname(from), target);
  return kind !== "wiki" && !isInside(wiki.root, file) && !isInside(wiki.knowledgeDir, file);
}

export const brokenLink: Rule = {
  name: "broken-link",
  severity: "error",
  check: ({ project, pages }) =>
    pages.flatMap(({ file, broken }) =>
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
    ),
};
