// Which articles a plan's edits go to, and in what order.

import path from "node:path";
import type { Change } from "../../base/changes.ts";
import { UserError } from "../../base/errors.ts";
import { toArticlePath } from "../../project/article-path.ts";
import { exactOf, readForEdit, type WikiFiles } from "../../project/pages.ts";
import { parseArticle } from "../../wiki/article.ts";
import { findPage, type Page } from "../../wiki/layout.ts";
import { namePattern } from "../../wiki/line-edits.ts";
import type { Edit } from "./plan.ts";

export type FileEdit = Exclude<Edit, { op: "skip" }>;
/** An edit, the path that it goes to, and the change to that article that it adds to. */
export type Target = { edit: FileEdit; path: string; change: Change };
/** `refused` are the paths outside the articles. */
type Targets = { targets: Target[]; refused: string[] };

/** A plan may add to an article before it creates it, or add a line that it removes elsewhere. A rename reaches all. */
const ORDER: Record<FileEdit["op"], number> = {
  create: 0,
  describe: 1,
  replace: 1,
  doubt: 1,
  symptom: 1,
  retire: 1,
  rename: 3,
  add: 2,
};

export function findTargets(wiki: WikiFiles, pages: Page[], edits: Edit[]): Targets {
  const ordered = edits.filter((edit) => edit.op !== "skip").sort((a, b) => ORDER[a.op] - ORDER[b.op]);
  const wanted = ordered.flatMap((edit) => pathsOf(edit, pages, edits).map((given) => ({ edit, given })));
  const targets: Target[] = [];
  const refused: string[] = [];
  for (const { edit, given } of wanted) {
    const relative = toArticlePath(wiki, findPage(pages, given)?.path ?? given);
    if (!relative) {
      refused.push(given);
      continue;
    }
    const page = findPage(pages, relative);
    const earlier = page ? targets.find((each) => each.path === page.path) : findPage(targets, relative);
    targets.push({ edit, path: page?.path ?? relative, change: earlier?.change ?? openChange(wiki, page, relative) });
  }
  return { targets, refused };
}

/** A rename goes to every article that has the name, or that the plan adds to. */
export function pathsOf(edit: FileEdit, pages: Page[], edits: Edit[]): string[] {
  if (edit.op !== "rename") return [edit.path];
  const holders = pages.filter(({ text }) => edit.from && text.search(namePattern(edit.from)) >= 0);
  return [...new Set([...holders, ...edits.filter((other) => other.op === "add")].map((each) => each.path))];
}

function openChange(wiki: WikiFiles, page: Page | undefined, relative: string): Change {
  const file = page?.file ?? path.join(wiki.knowledgeDir, relative);
  const before = page ? exactOf(page) : readForEdit(wiki, file);
  const { curated, conflict } = parseArticle(before ?? "");
  if (curated.fault) throw new UserError(`${file}:${curated.fault.line}: ${curated.fault.message}.`);
  if (conflict !== undefined) throw new UserError(`${file} holds a merge conflict. Resolve it.`);
  return { file, before, after: before };
}
