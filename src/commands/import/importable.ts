// What a project has to start from, for `init` to tell. It makes no model call.

import { UserError } from "../../base/errors.ts";
import { listTracked } from "../../git/work-tree.ts";
import type { Project } from "../../project/project.ts";
import { withoutRead } from "./candidates.ts";
import { pickCommits } from "./commits.ts";
import { readDocuments } from "./documents.ts";

const MAX_DOCUMENTS = 20;
/** The likeliest first. */
const DOCUMENT_PATHS = [
  /^(?:\.github\/|docs?\/)?(?:releas(?:e|ing)(?:.process)?|publishing|contributing|develop(?:ment|ing|ers?)|hacking|maintain\w+|testing|deploy\w*|runbook|troubleshooting|conventions)\.\w+$/i,
  /(?:^|[/_-])(?:adrs?|decisions?)[/_.-]/i,
  /(?:^|[/_-])(?:architecture|design|rfcs?|internals)[/_.-]/i,
];
const NOT_A_DOCUMENT =
  /template|(?:^|\/)(?:\.(?!github\/)|node_modules|vendor|third.party|test(?!ing\.)|fixtures|examples|skills\/)|(?:adrs?|decisions|rfcs)\/(?:readme|index)\./i;

/** What is not yet imported. `documents` are paths from the root. */
export function findImportable(project: Project): { commits: number; documents: string[] } {
  const tracked = listTracked(project, ["*.md", "*.rst", "*.adoc"]).filter((file) => !NOT_A_DOCUMENT.test(file));
  const likely = new Set(DOCUMENT_PATHS.flatMap((pattern) => tracked.filter((file) => pattern.test(file))));
  const documents = readDocuments(project, [...likely].slice(0, MAX_DOCUMENTS), () => {});
  const commits = unlessRefused(() => pickCommits(project, {}).picked);
  const unread = withoutRead(project, [...commits, ...documents]);
  return {
    commits: unread.filter(({ role }) => role === "commit").length,
    documents: unread.flatMap(({ role, name }) => (role === "document" ? name : [])),
  };
}

function unlessRefused<T>(find: () => T[]): T[] {
  try {
    return find();
  } catch (error) {
    if (error instanceof UserError) return [];
    throw error;
  }
}
