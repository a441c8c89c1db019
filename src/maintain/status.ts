import { count } from "../base/text.ts";
import { whyEditsWait, whyEntriesWait } from "../learn/writes.ts";
import { readDrafts } from "../project/drafts.ts";
import { authorName } from "../project/git.ts";
import { readOpenDays } from "../project/logs.ts";
import type { Project } from "../project/project.ts";
import { planAutoCompile } from "../project/state/backlog.ts";
import { findBlockers } from "../project/state/blockers.ts";
import { recentFlushes } from "../project/state/flush-log.ts";
import { hasOpenJournal } from "../project/state/journal.ts";
import { isLocked } from "../project/state/lock.ts";
import { listQueue } from "../project/state/queue.ts";
import { isEntryParked, isExcerptParked, readRetryState } from "../project/state/retry.ts";
import { listJobs } from "../project/state/sessions.ts";
import { readStateLines, statePath } from "../project/state/store.ts";
import { describeUncaptured } from "../project/state/uncaptured.ts";
import { type Usage, usageToday } from "../project/state/usage.ts";
import { describeUnshared } from "../project/team/record.ts";
import { countPushes } from "../recall/push/given.ts";
import { uncompiled } from "../wiki/log.ts";

export type Status = {
  /** Sessions to capture and excerpts to flush, less the parked ones. */
  queued: number;
  /** Excerpts and entries. */
  parked: number;
  uncompiled: number;
  drafts: number;
  workerRunning: boolean;
  /** How often lines were pushed into a session on this machine. */
  pushes: number;
  today: Usage & { cap: number };
  /** Why anything waits. */
  waiting: string[];
  /** The last lines of `flushLog`. */
  recent: string[];
  flushLog: string;
};

const RECENT_LINES = 10;

export function readStatus(project: Project, now: Date): Status {
  // Work moves from jobs to the lock's holder, so reading them in this order never misses it.
  const jobs = listJobs(project).length;
  const workerRunning = isLocked(project, "worker");
  const queue = listQueue(project);
  const retry = readRetryState(project);
  const { entries, skipped } = readOpenDays(project);
  const backlog = uncompiled(entries);
  const parkedExcerpts = queue.filter((key) => isExcerptParked(retry, key)).length;
  const me = authorName(project);
  const { waits, take } = planAutoCompile(project, entries, (author) => author === me, now);
  const blockers = findBlockers(project, now.getTime());
  const hasWork = project.config.writeTo === "tree" && queue.length + take.length > 0;
  const inGitsWay = hasWork && (take.length > 0 ? whyEditsWait(project, take) : whyEntriesWait(project));
  const idle =
    !inGitsWay &&
    !workerRunning &&
    !blockers.modelBlocked &&
    (jobs + queue.length - parkedExcerpts + take.length > 0 || hasOpenJournal(project));
  return {
    queued: jobs + queue.length - parkedExcerpts,
    parked: parkedExcerpts + backlog.filter((entry) => isEntryParked(retry, entry)).length,
    uncompiled: backlog.length,
    drafts: readDrafts(project)?.drafts.length ?? 0,
    workerRunning,
    pushes: countPushes(project),
    today: { ...usageToday(project), cap: project.config.maxCallsPerDay },
    waiting: [
      ...blockers.messages,
      ...describeUncaptured(project),
      ...readStateLines(project, "notices.log"),
      ...[describeUnshared(project), inGitsWay && `Writes wait: ${inGitsWay}.`].filter(
        (each) => typeof each === "string",
      ),
      ...(idle ? ["Work is due. It goes on when a session starts or ends, or now with cwm flush."] : []),
      ...(waits && !blockers.messages.includes(`${waits}.`)
        ? [`${count(backlog.length, "entry", "entries")} not compiled: ${waits}. To do it now, run cwm compile.`]
        : []),
      ...skipped.map(({ file, reason }) => `${file} is not read: ${reason}.`),
    ],
    recent: recentFlushes(project, RECENT_LINES),
    flushLog: statePath(project, "flush.log"),
  };
}
