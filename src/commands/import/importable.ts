// What a project has to start from, for `init` to tell. It makes no model call.

import { UserError } from "../../base/errors.ts";
import { listTracked } from "../../git/work-tree.ts";
import type { Project } from "../../project/project.ts";
import { withoutRead } from "./candidates.ts";
import { pickCommits } from "./commits.ts";
import { readDocument } from "./documents.ts";

const MAX_DOCUMENTS = 20;
/** The likeliest first. */
const DOCUMENT_PATHS = [
  /(?:^|[/_-])(?:adrs?|decisions?)[/_.-]/i,
  /(?:^|[/_-])(?:architecture|design|rfcs?|internals)[/_.-]/i,
];
const NOT_A_DOCUMENT =
  /template|(?:^|\/)(?:\.|node_modules|vendor|third.party|test|fixtures|examples)|(?:adrs?|decisions|rfcs)\/(?:readme|index)\./i;

/** What is not yet imported. `documents` are paths from the root. */
export function findImportable(project: Project): { commits: number; documents: string[] } {
  const tracked = listTracked(project, ["*.md"]).filter((file) => !NOT_A_DOCUMENT.test(file));
  const likely = new Set(DOCUMENT_PATHS.flatMap((pattern) => tracked.filter((file) => pattern.test(file))));
  const documents = [...likely]
    .slice(0, MAX_DOCUMENTS)
    .flatMap((file) => unlessRefused(() => [readDocument(project, project.root, file)]));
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
