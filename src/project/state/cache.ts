// Results that can be worked out again. Deleting the folder changes no result, and `forget` deletes it.

import fs from "node:fs";
import { writeWithoutFsync } from "../../base/files.ts";
import { hash } from "../../base/hash.ts";
import { ensureState, type Store, statePath } from "./store.ts";

type Checkout = Store & { root: string };

/** Each worktree has its own. */
export function cachePath(project: Checkout, name: string): string {
  return statePath(project, "cache", hash(project.root, 8), name);
}

/** Undefined where it is missing or damaged. */
export function readCache<T>(project: Checkout, name: string): T | undefined {
  try {
    return JSON.parse(fs.readFileSync(cachePath(project, name), "utf8")) as T;
  } catch {
    return undefined;
  }
}

/** Takes no lock and never fails: in a sandbox or on a full disk, the next reader works it out again. */
export function writeCache(project: Checkout, name: string, value: unknown): void {
  try {
    ensureState(project);
    writeWithoutFsync(cachePath(project, name), JSON.stringify(value));
  } catch {
    // Nothing depends on it.
  }
}

export function clearCaches(store: Store): void {
  fs.rmSync(statePath(store, "cache"), { recursive: true, force: true, maxRetries: 3 });
}
