// The capture half of the worker: the hooks' jobs, and the sessions that never ended.

import { findTranscript, isNamedFor } from "../../agents/table.ts";
import { removeFile } from "../../base/files.ts";
import { ageOf } from "../../base/time.ts";
import { authorName, shortCommit } from "../../git/revisions.ts";
import { inWorktree, type Project } from "../../project/project.ts";
import { logFlush } from "../../project/state.ts";
import { type Captured, captureSession } from "./capture.ts";
import { positionIn, readCursor } from "./cursors.ts";
import { findPrivate, releaseHeld } from "./privacy.ts";
import { type Known, loadKnown } from "./seen-messages.ts";
import {
  addJob,
  dropFinished,
  findAbandoned,
  isGone,
  type Job,
  listJobs,
  listSessions,
  lookAtHead,
  type OpenSession,
  readOrDiscard,
  recordCapture,
  recordSession,
  sizeOf,
} from "./session-records.ts";
import { withdrawPrivate } from "./withdraw.ts";

/** Runs one step of the work. A step that throws is reported, and is not run again by this worker. */
export type RunStep = (name: string, step: () => unknown) => Promise<unknown>;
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
    await runStep(session.id, () => capture(round, session, "session-end"));
  }
  await runStep("records", () => dropFinished(project, Date.now()));
}

/** For `cwm flush`: a job for each open session, and each in an unknown format. With `held`, for each held one too. */
export function requestCapture(project: Project, options: { held?: boolean }): void {
  for (const { status, ...session } of listSessions(project)) {
    if (status.kind === "open") requestOpen(project, session);
    else if (status.kind === "unknown-format" || options.held) {
      releaseHeld(project, session.id);
      addJob(project, { ...session, event: "session-end" });
    }
  }
}

function requestOpen(project: Project, session: OpenSession): void {
  // The user may have opted out since the session's last hook.
  if (project.config.capture === "none" || findPrivate(project, session.id) || isGone(session, Date.now())) return;
  // What is checked out now says nothing of earlier words, so it counts only beside what a hook saw.
  const now = session.branches?.length ? lookAtHead(inWorktree(project, session.root)) : {};
  const branches = [...(session.branches ?? []), ...(now.branches ?? [])];
  addJob(project, { ...session, ...now, branches, at: Date.now(), event: "request" });
}

async function runJob(round: Round, job: Job): Promise<void> {
  const { project } = round;
  const isRecorded = job.event !== "request" && !findPrivate(project, job.id);
  const { branches } = isRecorded ? recordSession(project, job, { kind: "open" }) : job;
  if (job.event === "pre-compact" && wasJustQueued(project, job)) return;
  const captured = await capture(round, { ...job, branches }, job.event);
  if (job.event === "request") return;
  // An agent writes no transcript until the first prompt, so one that is rightly named and missing was never there.
  const isEmpty = captured ? captured.empty : job.unsaved || isNamedFor(job.id, job.transcript);
  const detail = isEmpty ? NO_DIALOGUE : `no transcript of this session at "${job.transcript}"`;
  if (isEmpty || !captured) logFlush(project, { session: job.id, outcome: isEmpty ? "EMPTY" : "MISSED", detail });
}

function wasJustQueued(project: Project, { id, at }: Job): boolean {
  const { flushDedupSeconds } = project.config;
  return flushDedupSeconds > 0 && ageOf(readCursor(project, id)?.queuedAt ?? 0, at) < flushDedupSeconds * 1000;
}

/** Undefined where the session has no transcript. */
async function capture(
  round: Round,
  session: OpenSession,
  event: Job["event"],
): Promise<Partial<Captured> | undefined> {
  const { project } = round;
  const found = findTranscript(session.id, session.transcript, project.env);
  const transcript = found ?? session.transcript;
  // Capture may leave the last turns of a session that has not ended, so only an end settles a size.
  const triedSize = event === "session-end" ? sizeOf(transcript) : undefined;
  const captured = found ? await captureFile(round, { ...session, transcript }, event) : undefined;
  const { unreadable = 0, unknownFormat } = captured ?? {};
  const missed = (detail: string): void => logFlush(project, { session: session.id, outcome: "MISSED", detail });
  if (unreadable > 0) missed(`unreadable lines passed over: ${unreadable}, in ${transcript}`);
  if (unknownFormat) missed(`unknown format (${unknownFormat}) in ${transcript}`);
  recordCapture(project, session.id, { transcript, triedSize }, unknownFormat);
  return captured;
}

async function captureFile(round: Round, session: OpenSession, event: Job["event"]): Promise<Partial<Captured>> {
  const mark = findPrivate(round.project, session.id);
  const withdraws = event === "request" && mark !== undefined && !mark.held;
  const isRead =
    positionIn(session.transcript, readCursor(round.project, session.id))?.offset === sizeOf(session.transcript);
  if (!withdraws && (mark || isRead)) return {};
  const project = inWorktree(round.project, session.root);
  round.known ??= loadKnown(project);
  if (withdraws) {
    withdrawPrivate(project, session, round.known);
    return {};
  }
  const { minTurnsSessionEnd, minTurnsPreCompact } = project.config;
  return captureSession(project, session, round.known, {
    minTurns: event === "pre-compact" ? minTurnsPreCompact : minTurnsSessionEnd,
    ended: event === "session-end",
    origin: { by: authorName(project), commit: shortCommit(project, session.commit) },
  });
}
