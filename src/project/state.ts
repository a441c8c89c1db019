import fs from "node:fs";
import path from "node:path";
import { UserError } from "../base/errors.ts";
import { listNames, makeFolder, readIfThere, readJson, writeAtomic, writeWithoutFsync } from "../base/files.ts";
import { hash } from "../base/hash.ts";
import { clip, oneLine } from "../base/text.ts";
import { localDate, localTime } from "../base/time.ts";
import { type Identity, recordIdentity } from "./identity.ts";

/** Anything that knows the project's state folder. */
export type Store = { stateDir: string; unrecorded?: Identity };

const FORMAT = 1;
const PRIVATE = 0o700;

export function statePath(store: Store, ...parts: string[]): string {
  return path.join(store.stateDir, ...parts);
}

/** Where `cwm view` writes by default. */
export function viewPath(store: Store): string {
  return statePath(store, "view.html");
}

/** The folder that holds every project's state. */
export const statesDirOf = (scriptsDir: string): string => path.join(scriptsDir, ".state");

/** Makes the folder above the states: closed to other users, and ignored by any repository that it lies in. */
export function privateRoot(store: Store): string {
  const dir = path.dirname(store.stateDir);
  const ignore = path.join(dir, ".gitignore");
  if (fs.existsSync(ignore)) return dir;
  makeFolder(dir, PRIVATE);
  fs.writeFileSync(ignore, "# cwm keeps excerpts of conversations here. Never commit them.\n*\n");
  return dir;
}

/** Makes the private state folder. Call it before any write there. */
export function ensureState(store: Store): void {
  const file = statePath(store, "format");
  const format = readIfThere(file);
  if (Number(format) > FORMAT) {
    throw new UserError(`${store.stateDir} was written by a newer cwm (format ${Number(format)}). Update cwm.`);
  }
  privateRoot(store);
  if (!format) {
    makeFolder(store.stateDir, PRIVATE);
    fs.writeFileSync(file, `${FORMAT}\n`);
  }
  if (store.unrecorded) recordIdentity(store.stateDir, store.unrecorded);
}

export function writeState(store: Store, name: string, value: unknown): void {
  ensureState(store);
  writeAtomic(statePath(store, name), JSON.stringify(value));
}

/** The names of the records in one of the state's folders, without `.json`. */
export function listRecords(store: Store, folder: string): string[] {
  return listNames(statePath(store, folder))
    .filter((name) => name.endsWith(".json"))
    .map((name) => name.slice(0, -".json".length));
}

export function recordPath(store: Store, folder: string, name: string): string {
  return statePath(store, folder, `${name}.json`);
}

export function readRecords<T>(store: Store, folder: string): T[] {
  return listRecords(store, folder).flatMap((name) => readJson<T>(recordPath(store, folder, name)) ?? []);
}

export function appendStateLine(store: Store, name: string, line: string): void {
  ensureState(store);
  makeFolder(path.dirname(statePath(store, name)));
  fs.appendFileSync(statePath(store, name), `${line}\n`);
}

export function readStateLines(store: Store, name: string): string[] {
  return readIfThere(statePath(store, name)).split("\n").filter(Boolean);
}

// Results that can be worked out again. Deleting the folder changes no result, and `forget` deletes it.

type Worktree = Store & { root: string };

/** Each worktree has its own. */
export function cachePath(project: Worktree, name: string): string {
  return statePath(project, "cache", hash(project.root, 8), name);
}

/** Undefined where it is missing or damaged. */
export function readCache<T>(project: Worktree, name: string): T | undefined {
  try {
    return JSON.parse(fs.readFileSync(cachePath(project, name), "utf8")) as T;
  } catch {
    return undefined;
  }
}

/** Takes no lock and never fails: in a sandbox or on a full disk, the next reader works it out again. */
export function writeCache(project: Worktree, name: string, value: unknown): void {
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

// The two logs that a person reads: what each flush came to, and the notices.

export type FlushOutcome =
  | "SAVED"
  | "FLUSH_OK"
  | "RAW"
  | "DUPLICATE"
  | "DELAYED"
  | "PARKED"
  | "MISSED"
  | "EMPTY"
  | "PRIVATE"
  | "COMPILED"
  | "ERROR";
export type FlushRecord = {
  session: string;
  outcome: FlushOutcome;
  turns?: number;
  notes?: number;
  dropped?: number;
  tokens?: number;
  costUsd?: number;
  detail?: string;
};

const MAX_DETAIL_CHARS = 400;

export function logFlush(store: Store, record: FlushRecord): void {
  const now = new Date();
  const { session, outcome, turns = 0, notes = 0, dropped = 0, tokens = 0, costUsd = 0, detail = "" } = record;
  const figures = `turns=${turns} notes=${notes} dropped=${dropped} tokens=${tokens} cost=$${costUsd.toFixed(4)}`;
  const line = `${localDate(now)} ${localTime(now)} ${session} ${outcome} ${figures} ${clip(detail, MAX_DETAIL_CHARS)}`;
  appendStateLine(store, "flush.log", oneLine(line));
}

export function recentFlushes(store: Store, limit: number): string[] {
  return readStateLines(store, "flush.log").slice(-limit);
}

/** Something that the user should hear once, at the next start. */
export function addNotice(store: Store, notice: string): void {
  appendStateLine(store, "notices.log", oneLine(notice));
}
