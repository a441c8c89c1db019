// What the hooks tell the worker: a job for each boundary, and a record for each session that may have more to capture.
// Hooks take no lock, so each file is replaced whole, and none holds anything that capture cannot do without.

import fs from "node:fs";
import { UserError, unless } from "../../base/errors.ts";
import { readJson, removeFile, writeWithoutFsync } from "../../base/files.ts";
import { hash } from "../../base/hash.ts";
import { isRunning, processSpace } from "../../base/process.ts";
import { ageOf, DAY_MS, HOUR_MS } from "../../base/time.ts";
import { readHead } from "../../git/head.ts";
import { GitError, type GitPlace } from "../../git/run.ts";
import { ensureState, listRecords, recordPath, type Store, statePath } from "../../project/state.ts";
import { readCursor } from "./cursors.ts";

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
  /** What CWM_CAPTURE_FAILURES was for this session. */
  failures?: boolean;
  /** Known of a fork: the messages before it are its parent's. */
  forkedAt?: number;
};
/** `at` is the time of the hook. `pid` is the client's, and means something only in the process space `space`. */
export type OpenSession = Session & { at: number; pid?: number; space?: string };
/** `request` is a person's: `cwm flush`, or the phrase that makes a session private. */
export type Job = OpenSession & { event: "session-end" | "pre-compact" | "request"; unsaved?: boolean };

export type SessionStatus =
  /** Until its client is gone, because turns can follow a SessionEnd. */
  | { kind: "open" }
  /** An opt-out could not be read, and `doubt` says why. */
  | { kind: "held"; doubt: string }
  /** No reader knows the transcript, and `format` describes it. */
  | { kind: "unknown-format"; format: string };
/** `triedSize` is the transcript's size when it was last captured to its end. */
export type SessionRecord = OpenSession & { status: SessionStatus; triedSize?: number };

const RECORDS = "session-records";
const IDLE_MS = HOUR_MS;
/** For a client whose process is not known. */
const GONE_MS = 7 * DAY_MS;
/** As long as the agents keep a transcript by default. */
const UNCAPTURED_KEPT_MS = 30 * DAY_MS;

/** A session's id, made safe as a file's name. */
export function safeId(id: string): string {
  return /^\w[\w-]{0,79}$/.test(id) ? id : hash(id);
}

/** What is checked out now. Where git fails the session is still recorded, and the worker reports git's reason. */
export function lookAtHead(place: GitPlace): Pick<Session, "branches" | "commit"> {
  const head = unless(GitError, () => readHead(place));
  return head ? { branches: [{ branch: head.branch ?? "", since: head.since }], commit: head.commit } : {};
}

/** Gives the record, which keeps every branch that the session's hooks saw, and its latest client. */
export function recordSession(store: Store, session: OpenSession, status: SessionStatus): SessionRecord {
  const before = readSession(store, session.id);
  const seen = [...(before?.branches ?? []), ...(session.branches ?? [])];
  const branches = [...new Map(seen.map((each) => [each.since, each])).values()];
  const now = Date.now();
  const latest = before && ageOf(before.at, now) < ageOf(session.at, now) ? before : session;
  const record = { ...latest, forkedAt: before?.forkedAt ?? session.forkedAt, branches, status };
  write(store, RECORDS, session.id, record);
  return record;
}

/** Notes what capture found, unless the session has no record or has been held meanwhile. */
export function recordCapture(
  store: Store,
  id: string,
  tried: Pick<SessionRecord, "transcript" | "triedSize">,
  format: string | undefined,
): void {
  const record = readSession(store, id);
  if (!record || record.status.kind === "held") return;
  const status: SessionStatus = format ? { kind: "unknown-format", format } : { kind: "open" };
  write(store, RECORDS, id, { ...record, ...tried, status });
}

export function readSession(store: Store, id: string): SessionRecord | undefined {
  return readOrDiscard(recordPath(store, RECORDS, id));
}

export function listSessions(store: Store): SessionRecord[] {
  return listRecords(store, RECORDS).flatMap((id) => readSession(store, id) ?? []);
}

export function dropSession(store: Store, id: string): void {
  removeFile(recordPath(store, RECORDS, id));
}

/** Drops the records that have nothing more to give. */
export function dropFinished(store: Store, now: number): void {
  for (const record of listSessions(store)) {
    const isOpen = record.status.kind === "open";
    const isFinished = isOpen ? isGone(record, now) && !hasGrown(record) : ageOf(record.at, now) > UNCAPTURED_KEPT_MS;
    if (isFinished) dropSession(store, record.id);
  }
}

/** The sessions with words that no hook will announce: their client is gone, or they have been idle for an hour. */
export function findAbandoned(store: Store, now: number): SessionRecord[] {
  return listSessions(store).filter((record) => {
    if (record.status.kind === "held" || !hasGrown(record)) return false;
    return isGone(record, now) || quietFor(record, now) > IDLE_MS;
  });
}

export function isGone(session: OpenSession, now: number): boolean {
  const pid = (session.space ?? processSpace()) === processSpace() ? session.pid : undefined;
  return pid === undefined ? quietFor(session, now) > GONE_MS : !isRunning(pid);
}

const statsOf = (file: string): fs.Stats | undefined => (fs.existsSync(file) ? fs.statSync(file) : undefined);
export const quietFor = ({ transcript, at }: OpenSession, now: number): number =>
  ageOf(statsOf(transcript)?.mtimeMs ?? at, now);
const hasGrown = (record: SessionRecord): boolean => sizeOf(record.transcript) !== record.triedSize;

export function sizeOf(transcript: string): number {
  return statsOf(transcript)?.size ?? 0;
}

/** Whether a hook has run in a session that began at `since`. An import leaves a cursor too, but writes no record. */
export function hooksRanIn(store: Store, id: string, since: number): boolean {
  if (readSession(store, id) || listRecords(store, "jobs").some((name) => name.endsWith(id))) return true;
  const recordedAt = statsOf(statePath(store, RECORDS))?.mtimeMs ?? 0;
  return readCursor(store, id) !== undefined && recordedAt >= since;
}

export function addJob(store: Store, job: Job): void {
  write(store, "jobs", `${job.at}-${process.pid}-${job.id}`, job);
}

/** The files of the waiting jobs, oldest first. */
export function listJobs(store: Store): string[] {
  return listRecords(store, "jobs").map((name) => recordPath(store, "jobs", name));
}

/** Skips fsync for speed. If a job is lost, `findAbandoned` still finds the session. */
function write(store: Store, folder: string, name: string, value: Job | SessionRecord): void {
  ensureState(store);
  writeWithoutFsync(recordPath(store, folder, name), JSON.stringify(value));
}

/** Undefined where the file has gone or is damaged; a damaged one is removed. */
export function readOrDiscard<T>(file: string): T | undefined {
  try {
    return readJson<T>(file);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    removeFile(file);
    return undefined;
  }
}
