// A guard follows the file or folder that it names, when `mv` moves an article or git has seen a rename.

import type { Article } from "../../wiki/article.ts";
import { guardsOf, literalPathOf } from "../../wiki/guards.ts";
import type { Replacement } from "./links.ts";

export function listEditPatterns({ blocks }: Article) {
  return blocks.flatMap((block) => {
    const guards = block.kind === "paragraph" ? guardsOf(block.words) : [];
    return guards
      .flatMap(({ action, patterns }) => (action === "edit" ? patterns : []))
      .map((pattern) => ({ pattern, block }));
  });
}

/** `movedTo` takes and gives a path from the root. A pattern keeps its wildcards, and stays tied to the root if it was. */
export function followGuards(article: Article, movedTo: (path: string) => string | undefined): Replacement[] {
  return listEditPatterns(article).flatMap(({ pattern, block }) => {
    const old = literalPathOf(pattern);
    const now = old && movedTo(old);
    const line = article.lines.findLastIndex((text, at) => at < block.end && text.includes(`\`${pattern}\``));
    if (!now || line < block.start) return [];
    const losesRoot = pattern.replace(/^!/, "").startsWith(old) && old.includes("/") && !now.includes("/");
    const text = pattern.replace(old, () => (losesRoot ? `/${now}` : now));
    const from = (article.lines[line]?.lastIndexOf(`\`${pattern}\``) ?? 0) + 1;
    return { line, from, to: from + pattern.length, old: pattern, text };
  });
}
