// A commit or a document that may hold a reason worth keeping, and the record of which ones the model has read.

import type { Change } from "../../base/changes.ts";
import { readJson } from "../../base/files.ts";
import { changeTo } from "../../project/journal.ts";
import { readEntries } from "../../project/logs.ts";
import type { Project } from "../../project/project.ts";
import { statePath } from "../../project/state.ts";
import type { NewEntry } from "../../wiki/log-edit.ts";

/** It becomes one entry, whose `id`, `date` and `time` are the same in every clone. `text` is not yet redacted. */
export type Importable = Pick<NewEntry, "id" | "date" | "time" | "meta"> & {
  role: "commit" | "document";
  /** A short commit id, or a path from the root. */
  name: string;
  text: string;
  /** Those that a commit changed, from the root. */
  files: string[];
};

const READ = "imported.json";

const readHere = (project: Project): string[] => readJson<string[]>(statePath(project, READ)) ?? [];

/** One that gave no note has no entry. It is listed in another entry's `read`, and in this machine's state. */
export function withoutRead<T extends Pick<Importable, "id">>(project: Project, candidates: T[]): T[] {
  if (candidates.length === 0) return [];
  const logged = readEntries(project).entries.flatMap(({ id, meta }) => [id, ...(meta?.read?.split(",") ?? [])]);
  const read = new Set([...logged, ...readHere(project)]);
  return candidates.filter(({ id }) => !read.has(id));
}

export function markRead(project: Project, candidates: Importable[]): Change {
  const ids = [...readHere(project), ...candidates.map(({ id }) => id)];
  return changeTo(statePath(project, READ), JSON.stringify(ids));
}
