// What waits and why, in sentences for the user. SessionStart, `status` and `doctor` all say the same.

import { count } from "../base/text.ts";
import { whyNoCall } from "../model/may-call.ts";
import { isExcerptParked, isOver, parkedCauses, readRetryState } from "../model/retry.ts";
import type { Project } from "../project/project.ts";
import { listQueue } from "./capture/queue.ts";
import { hasDrafts } from "./compile/backlog.ts";

/** `modelBlocked`: no background call can be made just now. */
export type Blockers = { messages: string[]; modelBlocked: boolean };

export function findBlockers(project: Project, now: number): Blockers {
  const retry = readRetryState(project);
  const queue = listQueue(project);
  const parked = queue.filter((key) => isExcerptParked(retry, key));
  const delayed = queue.filter((key) => !parked.includes(key) && (retry.excerpts[key]?.badReplies ?? 0) > 0);
  const causeOf = (keys: string[]): string | undefined => retry.excerpts[keys[0] ?? ""]?.cause;
  const parkedEntries = parkedCauses(retry, project.root);
  const noCall = whyNoCall(project, "flush", now);
  const pauseIsOver = retry.pause && isOver(retry.pause, now);
  const messages = [
    retry.error,
    noCall?.kind === "absent" ? `Raw mode, so sessions are kept but not distilled: ${noCall.cause}` : noCall?.cause,
    pauseIsOver && `${retry.pause?.cause} The work is kept.`,
    parked.length > 0 && `${count(parked.length, "excerpt")} parked: ${causeOf(parked)} Retry with cwm flush.`,
    delayed.length > 0 && `${count(delayed.length, "excerpt")} to be retried: ${causeOf(delayed)}`,
    parkedEntries.length > 0 &&
      `${count(parkedEntries.length, "entry", "entries")} parked: ${parkedEntries[0]} Retry with cwm compile.`,
    hasDrafts(project) && "Drafts await review: run cwm review.",
  ];
  return { messages: messages.filter((message) => typeof message === "string"), modelBlocked: noCall !== undefined };
}
