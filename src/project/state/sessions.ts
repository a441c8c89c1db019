// What the hooks tell the worker: which sessions are open, which have turns to capture, and which are private.
import fs from "node:fs";
import path from "node:path";
import { UserError } from "../../base/errors.ts";
import { makeFolder, readJson, removeFile, temporaryOf } from "../../base/files.ts";
import { hash } from "../../base/hash.ts";
import { isRunning } from "../../base/process.ts";
import { DAY_MS, HOUR_MS } from "../../base/time.ts";
import { ensureState, listRecords, readRecords, recordPath, type Store, writeState } from "./store.ts";

/** `forkedAt`, in epoch milliseconds, is known of a private fork: the messages before it are its parent's. */
export type Session = { id: string; transcript: string; root: string; forkedAt?: number };
/** `at` is in epoch milliseconds, and `pid` is the client's. */
export type OpenSession = Session & { at: number; pid?: number };
export type Job = OpenSession & { event: "session-end" | "pre-compact" };

/** A session's id, made safe as a file's name. */
export function safeId(id: string): string {
  return /^\w[\w-]{0,79}$/.test(id) ? id : hash(id);
}

const IDLE_MS = HOUR_MS;
/** For a client that gave no process id. */
const FORGET_MS = 7 * DAY_MS;

/** A hook cannot wait for the disk. A job that a power cut empties is made up for by the session's registration. */
function writeWithoutFsync(store: Store, file: string, record: OpenSession): void {
  ensureState(store);
  const temporary = `${temporaryOf(file)}${process.pid}`;
  makeFolder(path.dirname(file));
  fs.writeFileSync(temporary, JSON.stringify(record));
  fs.renameSync(temporary, file);
}

/** Undefined where the record has gone or is damaged; a damaged one is removed. */
export function readOrDiscard<T extends OpenSession>(file: string): T | undefined {
  try {
    return readJson<T>(file);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    removeFile(file);
    return undefined;
  }
}

/** A resumed session has a new client, and so a record of its own. */
const nameOf = (session: OpenSession): string => `${session.id}-${session.pid ?? 0}`;

/** A session stays registered until its client is gone, because turns can follow a SessionEnd. */
export function registerSession(store: Store, session: OpenSession): void {
  writeWithoutFsync(store, recordPath(store, "sessions", nameOf(session)), session);
}

export function unregisterSession(store: Store, session: OpenSession): void {
  removeFile(recordPath(store, "sessions", nameOf(session)));
}

/** Registered sessions whose client is gone, or that have been idle for an hour since they last grew. */
export function findAbandoned(store: Store, now: number): (OpenSession & { gone: boolean })[] {
  return listRecords(store, "sessions").flatMap((name) => {
    const session = readOrDiscard<OpenSession>(recordPath(store, "sessions", name));
    if (!session) return [];
    const written = modifiedAt(session.transcript);
    const quietFor = now - (written || session.at);
    const gone = session.pid === undefined ? quietFor > FORGET_MS : !isRunning(session.pid);
    const idle = quietFor > IDLE_MS && written > modifiedAt(recordPath(store, "cursors", session.id));
    return gone || idle ? [{ ...session, gone }] : [];
  });
}

function modifiedAt(file: string): number {
  return fs.existsSync(file) ? fs.statSync(file).mtimeMs : 0;
}

export function addJob(store: Store, job: Job): void {
  writeWithoutFsync(store, recordPath(store, "jobs", `${job.at}-${process.pid}-${job.id}`), job);
}

/** The files of the waiting jobs, oldest first. */
export function listJobs(store: Store): string[] {
  return listRecords(store, "jobs").map((name) => recordPath(store, "jobs", name));
}

/** The mark outlives the session, so that neither a resume, a fork nor an import captures it. */
export function markPrivate(store: Store, session: Session): void {
  const before = readOrDiscard<OpenSession>(recordPath(store, "private", session.id));
  writeState(store, `private/${session.id}.json`, {
    ...(before ?? session),
    transcript: session.transcript || before?.transcript || "",
  });
}

export function isPrivate(store: Store, id: string): boolean {
  return fs.existsSync(recordPath(store, "private", id));
}

export function listPrivate(store: Store): Session[] {
  return readRecords<Session>(store, "private");
}
