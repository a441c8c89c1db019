// A lock is a folder that holds one file, named for its owner. A rename puts it in place, which fails while another
// owner's file is there. A dead owner's file is removed by its own name, so a takeover never removes a live lock.

import fs from "node:fs";
import path from "node:path";
import { codeOf, UserError } from "../base/errors.ts";
import { ifExists, listNames, makeFolder, removeFile, sleepSync } from "../base/files.ts";
import { isRunning, processSpace } from "../base/process.ts";
import { ageOf, HOUR_MS, MINUTE_MS } from "../base/time.ts";
import { ensureState, type Store, statePath } from "./state.ts";

/** `worker` is held for a whole run of model calls; `write` only while files change. */
type LockName = "worker" | "write";
type Release = () => void;

/** An owner that has been silent this long is another process with a reused id. */
const SILENCE_MS = HOUR_MS;
const MISSED_BEATS_MS = 3 * MINUTE_MS;
const WRITE_WAIT_MS = MINUTE_MS;
const POLL_MS = 20;

function isAlive(ownerFile: string): boolean {
  const touched = fs.statSync(ownerFile, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const [pid, , space = processSpace()] = path.basename(ownerFile).split("-");
  // A devcontainer shares the state but not the process ids, so its owner is known by its heartbeat alone.
  if (space !== processSpace()) return ageOf(touched) < MISSED_BEATS_MS;
  return ageOf(touched) < SILENCE_MS && isRunning(Number(pid));
}

export function isLocked(store: Store, name: LockName): boolean {
  const dir = statePath(store, "locks", name);
  return listNames(dir).some((owner) => isAlive(path.join(dir, owner)));
}

export function tryLock(store: Store, name: LockName): Release | undefined {
  ensureState(store);
  const dir = statePath(store, "locks", name);
  for (const other of listNames(dir)) {
    if (isAlive(path.join(dir, other))) return undefined;
    removeFile(path.join(dir, other));
  }
  const owner = `${process.pid}-${Math.random().toString(36).slice(2)}-${processSpace()}`;
  const claim = `${dir}.${owner}`;
  makeFolder(claim);
  try {
    fs.writeFileSync(path.join(claim, owner), "");
    // Windows cannot rename onto an empty folder.
    if (process.platform === "win32") ifExists(() => fs.rmdirSync(dir));
    fs.renameSync(claim, dir);
  } catch (error) {
    fs.rmSync(claim, { recursive: true, force: true });
    if (["ENOTEMPTY", "EEXIST", "EPERM"].includes(codeOf(error) ?? "")) return undefined;
    throw error;
  }
  const file = path.join(dir, owner);
  const heartbeat = setInterval(() => fs.utimes(file, new Date(), new Date(), () => {}), MINUTE_MS).unref();
  return () => {
    clearInterval(heartbeat);
    removeFile(file);
  };
}

/** The states whose write lock this process holds. */
const held = new Set<string>();

export function withWriteLock<T>(store: Store, work: () => T): T {
  if (held.has(store.stateDir)) return work();
  for (const deadline = performance.now() + WRITE_WAIT_MS; performance.now() < deadline; ) {
    const release = tryLock(store, "write");
    if (release) {
      held.add(store.stateDir);
      try {
        return work();
      } finally {
        held.delete(store.stateDir);
        release();
      }
    }
    sleepSync(POLL_MS);
  }
  throw new UserError(`Another cwm process holds ${statePath(store, "locks", "write")}. Try again when it has ended.`);
}
