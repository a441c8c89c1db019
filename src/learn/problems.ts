// What holds work up. The start line, `status` and `doctor` all show this one list.

import fs from "node:fs";
import type { Problem } from "../base/errors.ts";
import { count } from "../base/text.ts";
import { findCallProblem } from "../model/may-call.ts";
import { isExcerptParked, isOver, parkedCauses, type RetryState, readRetryState } from "../model/retry.ts";
import { hasDrafts } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import type { Store } from "../project/state.ts";
import { listQueue } from "./capture/queue.ts";
import { listSessions } from "./capture/session-records.ts";

export function findProblems(project: Project, now: number): Problem[] {
  const retry = readRetryState(project);
  const { error, pause } = retry;
  const problems = [
    error && problem(error, "After that, run cwm flush."),
    findCallProblem(project, "flush", now),
    pause && isOver(pause, now) && problem(pause.cause, "The work is kept.", pause.needsPerson),
    ...findRetries(project, retry),
    hasDrafts(project) && problem("Drafts await review:", "run cwm review."),
    ...findUncaptured(project),
  ];
  return problems.filter((each) => typeof each === "object");
}

/** Whether no background call can be made just now. */
export function stopsCalls(problems: Problem[]): boolean {
  return problems.some(({ noCalls }) => noCalls);
}

function findRetries(project: Project, retry: RetryState): Problem[] {
  const failed = listQueue(project).filter((key) => retry.excerpts[key]?.badReplies);
  const causesOf = (keys: string[]): string[] => keys.map((key) => retry.excerpts[key]?.cause ?? "");
  const parked = causesOf(failed.filter((key) => isExcerptParked(retry, key)));
  const delayed = causesOf(failed.filter((key) => !isExcerptParked(retry, key)));
  const entries = parkedCauses(retry, project.root);
  const problems: Problem[] = [];
  if (parked.length > 0) {
    problems.push(problem(`${count(parked.length, "excerpt")} parked: ${parked[0]}`, "Retry with cwm flush.", true));
  }
  if (delayed.length > 0) {
    const message = `${count(delayed.length, "excerpt")} to be retried: ${delayed[0]}`;
    problems.push(problem(message, "cwm flush does it now."));
  }
  if (entries.length > 0) {
    const message = `${count(entries.length, "entry", "entries")} parked: ${entries[0]}`;
    problems.push(problem(message, "Retry with cwm compile.", true));
  }
  return problems;
}

/** The sessions that capture had to leave. Each problem names its latest case. */
export function findUncaptured(store: Store): Problem[] {
  const unknown: string[] = [];
  const doubts: string[] = [];
  for (const { status, transcript } of listSessions(store).sort((a, b) => b.at - a.at)) {
    if (status.kind === "held") doubts.push(status.doubt);
    if (status.kind === "unknown-format" && fs.existsSync(transcript)) {
      unknown.push(`${transcript} is in an unknown format (${status.format}).`);
    }
  }
  const problems: Problem[] = [];
  if (unknown.length > 0) {
    const message = `${count(unknown.length, "session")} not captured: ${unknown[0]}`;
    problems.push(problem(message, "Update cwm, then run cwm flush."));
  }
  if (doubts.length > 0) {
    const message = `${count(doubts.length, "session")} held, and not captured, because an opt-out could not be read: ${doubts[0]}`;
    problems.push(problem(message, "If none was meant, run cwm flush --held."));
  }
  return problems;
}

function problem(message: string, cure: string, needsPerson = false): Problem {
  return { message, cure, needsPerson };
}
