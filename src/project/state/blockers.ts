// What waits and why, in sentences for the user. SessionStart, `status` and `doctor` all say the same.
import { count } from "../../base/text.ts";
import { localTime } from "../../base/time.ts";
import { capReached, findModel } from "../model.ts";
import type { Project } from "../project.ts";
import { hasDrafts } from "./backlog.ts";
import { listQueue } from "./queue.ts";
import { isEntryParked, isExcerptParked, readRetryState } from "./retry.ts";
import { usageToday } from "./usage.ts";

/** `modelBlocked`: no background call can be made just now. */
export type Blockers = { messages: string[]; modelBlocked: boolean };

export function findBlockers(project: Project, now: number): Blockers {
  const setbacks = readRetryState(project);
  const queue = listQueue(project);
  const parked = queue.filter((key) => isExcerptParked(setbacks, key));
  const delayed = queue.filter((key) => !parked.includes(key) && (setbacks.excerpts[key]?.badReplies ?? 0) > 0);
  const parkedEntries = Object.keys(setbacks.entries).filter(
    (key) => isEntryParked(setbacks, key) && setbacks.entries[key]?.root === project.root,
  );
  const model = findModel(project);
  const capped = usageToday(project).backgroundCalls >= project.config.maxCallsPerDay;
  const { pause } = setbacks;
  const paused = pause !== undefined && pause.until > now;
  const messages = [
    setbacks.error,
    "absent" in model && `Raw mode, so sessions are kept but not distilled: ${model.absent}`,
    pause &&
      `${pause.cause} The work is kept${paused ? `, and is retried after ${localTime(new Date(pause.until))} or by cwm flush` : ""}.`,
    capped && capReached(project),
    parked.length > 0 &&
      `${count(parked.length, "excerpt")} parked: ${setbacks.excerpts[parked[0] ?? ""]?.cause} Retry with cwm flush.`,
    delayed.length > 0 &&
      `${count(delayed.length, "excerpt")} to be retried: ${setbacks.excerpts[delayed[0] ?? ""]?.cause}`,
    parkedEntries.length > 0 &&
      `${count(parkedEntries.length, "entry", "entries")} parked: ${setbacks.entries[parkedEntries[0] ?? ""]?.cause} Retry with cwm compile.`,
    hasDrafts(project) && "Drafts await review: run cwm review.",
  ];
  return {
    messages: messages.filter((message) => typeof message === "string"),
    modelBlocked: "absent" in model || capped || paused,
  };
}
