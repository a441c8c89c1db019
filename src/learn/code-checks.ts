// What learning asks about the project's code. The command that starts the worker or a compile supplies the answers,
// so the way from hook to article imports no search of git's history.

import type { Project } from "../project/project.ts";
import type { Page } from "../wiki/layout.ts";

/** `file` is absolute, `line` counts from 1, and `reason` is a few words. */
export type StaleReason = { file: string; line: number; reason: string };

export type CodeChecks = {
  findStale: (project: Project, pages: Page[]) => StaleReason[];
  /** Those of `names` that the repository does not hold. All of them, where there is no repository. */
  findAbsent: (project: Project, names: string[]) => Set<string>;
  /** Works out the stale marks that hooks read. */
  refreshMarks: (project: Project) => void;
};
