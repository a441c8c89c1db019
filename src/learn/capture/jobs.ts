// The capture half of the worker: the hooks' jobs, and the sessions that never ended.

import fs from "node:fs";
import { findTranscript, isNamedFor } from "../../agents/table.ts";
import { removeFile } from "../../base/files.ts";
import { shortCommit } from "../../git/revisions.ts";
import { authorName } from "../../git/settings.ts";
import { logFlush } from "../../project/flush-log.ts";
import { inWorktree, type Project } from "../../project/project.ts";
import { type Captured, captureSession } from "./capture.ts";
import { packCaptured, readCursor } from "./cursors.ts";
import { findPrivate, releaseHeld } from "./private-sessions.ts";
import { type Known, loadKnown } from "./seen-messages.ts";
import { lookAtHead } from "./session-branches.ts";
import {
  addJob,
  findAbandoned,
  type Job,
  listJobs,
  listOpenSessions,
  type OpenSession,
  readOrDiscard,
  registerSession,
  unregisterSession,
} from "./session-records.ts";
import { addUncaptured, forgetOldUncaptured, listUncaptured, removeUncaptured } from "./uncaptured.ts";
import { withdrawPrivate } from "./withdraw.ts";

/** Runs one step of the work. A step that throws is reported, and is not run again by this worker. */
export type RunStep = (name: string, step: () => Promise<void>) => Promise<void>;
/** `known` is loaded when the first session needs it. */
type Round = { project: Project; known?: Known };

const NO_DIALOGUE = "the session has no dialogue, so there was nothing to capture";

export async function captureDue(project: Project, runStep: RunStep): Promise<void> {
  const round: Round = { project };
  for (const file of listJobs(project)) {
    await runStep(file, async () => {
      const job = readOrDiscard<Job>(file);
      if (job) await runJob(round, job);
      removeFile(file);
    });
  }
  for (const session of findAbandoned(project, Date.now())) {
    await runStep(session.id, async () => {
      const transcript = findTranscript(session.id, session.transcript, project.env);
      if (transcript) await capture(round, { ...session, transcript }, "session-end");
      if (session.gone) unregisterSession(project, session);
    });
  }
}

/** For `cwm flush`: a job for each open session, and each in an unknown format. With `held`, for each held one too. */
export function requestCapture(project: Project, options: { held?: boolean }): void {
  const waiting = listUncaptured(project).filter(({ doubt }) => !doubt || options.held);
  for (const session of waiting) {
    releaseHeld(project, session.id);
    removeUncaptured(project, session.id);
    addJob(project, { ...session, event: "session-end" });
  }
  for (const session of listRunning(project)) {
    // What is checked out now says nothing of earlier words, so it counts only beside what a hook saw.
    const now = session.branches?.length ? lookAtHead(inWorktree(project, session.root)) : {};
    const branches = [...(session.branches ?? []), ...(now.branches ?? [])];
    addJob(project, { ...session, ...now, branches, at: Date.now(), event: "request" });
  }
}

/** None where the user has opted out, as they may have done since those sessions' last hooks. */
function listRunning(project: Project): OpenSession[] {
  if (project.config.capture === "none") return [];
  const gone = findAbandoned(project, Date.now()).filter((session) => session.gone);
  const isGone = ({ id, pid }: OpenSession): boolean => gone.some((each) => each.id === id && each.pid === pid);
  return listOpenSessions(project).filter((session) => !isGone(session) && !findPrivate(project, session.id));
}

/** Keeps the state from growing by files for each session. The caller holds the worker lock. */
export function tidyCaptured(project: Project): void {
  packCaptured(project, new Set(listOpenSessions(project).map(({ id }) => id)));
  forgetOldUncaptured(project, Date.now());
}

async function runJob(round: Round, job: Job): Promise<void> {
  const { project } = round;
  const session = job.event === "request" ? job : registerSession(project, job);
  const sinceLast = job.at - (readCursor(project, job.id)?.queuedAt ?? 0);
  const { flushDedupSeconds } = project.config;
  if (job.event === "pre-compact" && flushDedupSeconds > 0 && sinceLast < flushDedupSeconds * 1000) return;
  const transcript = findTranscript(job.id, job.transcript, project.env);
  const captured = transcript ? await capture(round, { ...session, transcript }, job.event) : undefined;
  if (job.event === "request") return;
  // An agent writes no transcript until the first prompt, so one that is rightly named and missing was never there.
  const isEmpty = captured ? captured.empty : isNamedFor(job.id, job.transcript);
  if (isEmpty) {
    logFlush(project, { session: job.id, outcome: "EMPTY", detail: NO_DIALOGUE });
  } else if (!captured) {
    const detail = `no transcript of this session at "${job.transcript}"`;
    logFlush(project, { session: job.id, outcome: "MISSED", detail });
  }
}

async function capture(round: Round, session: OpenSession, event: Job["event"]): Promise<Partial<Captured>> {
  const mark = findPrivate(round.project, session.id);
  const withdraws = event === "request" && mark !== undefined && !mark.held;
  if (!withdraws && (mark || isRead(round.project, session))) return {};
  const project = inWorktree(round.project, session.root);
  round.known ??= loadKnown(project);
  if (withdraws) {
    withdrawPrivate(project, session, round.known);
    return {};
  }
  const { minTurnsSessionEnd, minTurnsPreCompact } = project.config;
  const captured = await captureSession(project, session, round.known, {
    minTurns: event === "pre-compact" ? minTurnsPreCompact : minTurnsSessionEnd,
    ended: event === "session-end",
    origin: { by: authorName(project), commit: shortCommit(project, session.commit) },
  });
  reportUnread(project, session, captured);
  return captured;
}

function isRead(project: Project, { id, transcript }: OpenSession): boolean {
  const cursor = readCursor(project, id);
  return cursor?.transcript === transcript && cursor.offset === fs.statSync(transcript).size;
}

function reportUnread(project: Project, session: OpenSession, { unreadable, unknownFormat }: Captured): void {
  const missed = (detail: string): void => logFlush(project, { session: session.id, outcome: "MISSED", detail });
  if (unreadable > 0) missed(`unreadable lines passed over: ${unreadable}, in ${session.transcript}`);
  if (unknownFormat) {
    missed(`unknown format (${unknownFormat}) in ${session.transcript}`);
    addUncaptured(project, { ...session, format: unknownFormat });
  } else {
    removeUncaptured(project, session.id);
  }
}
