// What the hooks tell the worker: which sessions are open, and which have turns to capture.
import fs from "node:fs";
import { UserError } from "../../base/errors.ts";
import { readJson, removeFile, writeWithoutFsync } from "../../base/files.ts";
import { hash } from "../../base/hash.ts";
import { isRunning, processSpace } from "../../base/process.ts";
import { DAY_MS, HOUR_MS } from "../../base/time.ts";
import { ensureState, listRecords, recordPath, type Store } from "../../project/state.ts";

/** A branch, empty for a detached HEAD, and when it was checked out. Times are in epoch milliseconds. */
export type BranchSeen = { branch: string; since: number };
export type Session = {
  id: string;
  transcript: string;
  root: string;
  /** What the session's hooks saw in git. */
  branches?: BranchSeen[];
  commit?: string;
  /** Whether CWM_CAPTURE was `interactive` for this session. */
  peopleOnly?: boolean;
};
/** `at` is the time of the hook. `pid` is the client's, and means something only in the process space `space`. */
export type OpenSession = Session & { at: number; pid?: number; space?: string };
/** `request` is a person's: `cwm flush`, or the phrase that makes a session private. */
export type Job = OpenSession & { event: "session-end" | "pre-compact" | "request" };

/** A session's id, made safe as a file's name. */
export function safeId(id: string): string {
  return /^\w[\w-]{0,79}$/.test(id) ? id : hash(id);
}

const IDLE_MS = HOUR_MS;
/** For a client whose process is not known. */
const FORGET_MS = 7 * DAY_MS;

/** Skips fsync for speed. If a job is lost, `findAbandoned` still captures the session. */
export function writeSession(store: Store, folder: string, name: string, record: OpenSession): void {
  ensureState(store);
  writeWithoutFsync(recordPath(store, folder, name), JSON.stringify(record));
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

export function readSessions<T extends OpenSession>(store: Store, folder: string): T[] {
  return listRecords(store, folder).flatMap((name) => readOrDiscard<T>(recordPath(store, folder, name)) ?? []);
}

/** A resumed session has a new client, and so a record of its own. */
const nameOf = (session: OpenSession): string => `${session.id}-${session.pid ?? 0}`;

/**
 * A session stays registered until its client is gone, because turns can follow a SessionEnd. Gives the record, which
 * keeps the branches that the session's earlier hooks saw.
 */
export function registerSession(store: Store, session: OpenSession): OpenSession {
  const before = readOrDiscard(recordPath(store, "sessions", nameOf(session)));
  const seen = [...(before?.branches ?? []), ...(session.branches ?? [])];
  const record = { ...session, branches: [...new Map(seen.map((each) => [each.since, each])).values()] };
  writeSession(store, "sessions", nameOf(session), record);
  return record;
}

export function unregisterSession(store: Store, session: OpenSession): void {
  removeFile(recordPath(store, "sessions", nameOf(session)));
}

export function listOpenSessions(store: Store): OpenSession[] {
  return readSessions(store, "sessions");
}

/** Registered sessions whose client is gone, or that have been idle for an hour since they last grew. */
export function findAbandoned(store: Store, now: number): (OpenSession & { gone: boolean })[] {
  return listOpenSessions(store).flatMap((session) => {
    const written = modifiedAt(session.transcript);
    const quietFor = now - (written || session.at);
    const pid = (session.space ?? processSpace()) === processSpace() ? session.pid : undefined;
    const gone = pid === undefined ? quietFor > FORGET_MS : !isRunning(pid);
    const isUnread = (folder: string): boolean => written > modifiedAt(recordPath(store, folder, session.id));
    const idle = quietFor > IDLE_MS && isUnread("cursors") && isUnread("uncaptured");
    return gone || idle ? [{ ...session, gone }] : [];
  });
}

function modifiedAt(file: string): number {
  return fs.existsSync(file) ? fs.statSync(file).mtimeMs : 0;
}

export function addJob(store: Store, job: Job): void {
  writeSession(store, "jobs", `${job.at}-${process.pid}-${job.id}`, job);
}

/** The files of the waiting jobs, oldest first. */
export function listJobs(store: Store): string[] {
  return listRecords(store, "jobs").map((name) => recordPath(store, "jobs", name));
}
