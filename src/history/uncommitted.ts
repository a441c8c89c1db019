// Compiled lines that no commit is known to hold. A reset takes those, and may leave the marks of their entries.

import type { Change } from "../base/changes.ts";
import { readJson } from "../base/files.ts";
import { hash } from "../base/hash.ts";
import { DAY_MS } from "../base/time.ts";
import { changeTo, type Rooted } from "../project/journal.ts";
import { treePath } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { recordPath } from "../project/state.ts";
import { findSources } from "../wiki/sources.ts";

/** `file` is the article, from the root. `at` is in epoch milliseconds. */
export type Uncommitted = { id: string; date: string; file: string; at: number };

const KEPT_MS = 14 * DAY_MS;

const fileOf = (project: Rooted): string => recordPath(project, "uncommitted", hash(project.root, 8));

export function readUncommitted(project: Rooted): Uncommitted[] {
  return (readJson<Uncommitted[]>(fileOf(project)) ?? []).filter(({ at }) => Date.now() - at < KEPT_MS);
}

function saveUncommitted(project: Rooted, lines: Uncommitted[]): Change {
  return changeTo(fileOf(project), lines.length > 0 ? JSON.stringify(lines) : null);
}

/** `used` holds the keys of the entries that went into the changes. Lines that the changes remove are not missed. */
export function trackUncommitted(project: Project, changes: Change[], used: string[]): Change[] {
  if (project.store.name === "branch") return [];
  const isRemoved = ({ id, file }: Uncommitted): boolean =>
    changes.some(
      (change) => treePath(project, change.file) === file && change.before?.includes(id) && !change.after?.includes(id),
    );
  const added = changes.flatMap(({ file, after }) => {
    const sources = new Map(findSources(after ?? "").map(({ id, date }) => [id, date]));
    const own = [...sources].filter(([id]) => used.some((key) => key.startsWith(id)));
    return own.map(([id, date]) => ({ id, date, file: treePath(project, file), at: Date.now() }));
  });
  return [saveUncommitted(project, [...readUncommitted(project).filter((line) => !isRemoved(line)), ...added])];
}
