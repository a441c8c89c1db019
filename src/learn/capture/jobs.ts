// The capture half of the worker: the hooks' jobs, and the sessions that never ended.
import fs from "node:fs";
import { findTranscript } from "../../agents/claude/transcripts.ts";
import { removeFile } from "../../base/files.ts";
import { authorName, headCommit } from "../../project/git.ts";
import { inWorktree, type Project } from "../../project/project.ts";
import { readCursor } from "../../project/state/cursors.ts";
import { logFlush } from "../../project/state/flush-log.ts";
import {
  findAbandoned,
  type Job,
  listJobs,
  readOrDiscard,
  registerSession,
  type Session,
  unregisterSession,
} from "../../project/state/sessions.ts";
import { type AlreadyCaptured, captureSession, loadCaptured } from "./capture.ts";

/** Runs one step of the work. A step that throws is reported, and is not run again by this worker. */
export type RunStep = (name: string, step: () => Promise<void>) => Promise<void>;

export async function captureDue(project: Project, attempt: RunStep): Promise<void> {
  let known: AlreadyCaptured | undefined;
  const capture = async (session: Session, ended: boolean): Promise<boolean> => {
    const transcript = findTranscript(session.id, session.transcript, project.env);
    if (!transcript) return false;
    if (readCursor(project, session.id)?.offset === fs.statSync(transcript).size) return true;
    const home = inWorktree(project, session.root);
    const minTurns = ended ? home.config.minTurnsSessionEnd : home.config.minTurnsPreCompact;
    const origin = { by: authorName(home), commit: headCommit(home) };
    known ??= await loadCaptured(home);
    await captureSession(home, { id: session.id, root: session.root, transcript }, known, { minTurns, ended, origin });
    return true;
  };

  for (const file of listJobs(project)) {
    await attempt(file, async () => {
      const job = readOrDiscard<Job>(file);
      if (!job) return;
      registerSession(project, job);
      const sinceLast = job.at - (readCursor(project, job.id)?.queuedAt ?? 0);
      const { flushDedupSeconds } = project.config;
      const tooSoon = job.event === "pre-compact" && flushDedupSeconds > 0 && sinceLast < flushDedupSeconds * 1000;
      if (!tooSoon && !(await capture(job, job.event === "session-end"))) {
        const detail = `no transcript of this session at "${job.transcript}"; an empty session has none`;
        logFlush(project, { session: job.id, outcome: "MISSED", detail });
      }
      removeFile(file);
    });
  }
  for (const session of findAbandoned(project, Date.now())) {
    await attempt(session.id, async () => {
      await capture(session, true);
      if (session.gone) unregisterSession(project, session);
    });
  }
}
