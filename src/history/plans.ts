// The plans that the model made here. Each can be replayed on a later wiki, so that no entry is paid for twice.

import path from "node:path";
import type { Change } from "../base/changes.ts";
import { readJson } from "../base/files.ts";
import { changeTo } from "../project/journal.ts";
import { treePath } from "../project/pages.ts";
import { listRecords, recordPath, type Store } from "../project/state.ts";
import type { Wiki } from "../wiki/layout.ts";
import type { Mark } from "../wiki/log-comments.ts";

/** `changes` are to articles, with paths from the root. `hold` says why a person must see them first. */
export type StoredPlan = { changes: Change[]; marks: [string, Mark][]; hold?: string };

const FOLDER = "plans";
const KEPT_PLANS = 100;

/** A plan's name is its time, then the ids of its entries, so that finding one reads no other. */
export function savePlan(wiki: Wiki & Store, { changes, marks, hold }: StoredPlan): Change[] {
  const relative = changes.map((change) => ({ ...change, file: treePath(wiki, change.file) }));
  const name = [Date.now(), ...new Set(marks.slice(0, 20).map(([key]) => key.slice(0, 8)))].join("-");
  const expired = listRecords(wiki, FOLDER).slice(0, -(KEPT_PLANS - 1));
  return [
    changeTo(recordPath(wiki, FOLDER, name), JSON.stringify({ changes: relative, marks, hold })),
    ...expired.map((old) => changeTo(recordPath(wiki, FOLDER, old), null)),
  ];
}

/** Newest first, with absolute paths; with an `id`, only that entry's. */
export function listPlans(wiki: Wiki & Store, id = ""): (StoredPlan & { file: string })[] {
  const names = listRecords(wiki, FOLDER).filter((name) => name.includes(`-${id}`));
  return names.reverse().flatMap((name) => {
    const file = recordPath(wiki, FOLDER, name);
    const plan = readJson<StoredPlan>(file);
    if (!plan) return [];
    return {
      ...plan,
      file,
      changes: plan.changes.map((change) => ({ ...change, file: path.resolve(wiki.root, change.file) })),
    };
  });
}
