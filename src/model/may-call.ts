// The one answer to "may I call the model now?".

import { localTime } from "../base/time.ts";
import type { Project } from "../project/project.ts";
import { findModel } from "./client.ts";
import { type Failure, isOver, readRetryState } from "./retry.ts";
import { usageToday } from "./usage.ts";

/** A `person` ran a command. The others are the worker's calls; `headless` flushes a session that a program ran. */
export type Caller = "person" | "flush" | "headless" | "compile";

/** Compile leaves the rest of the daily cap to the flushes still to come. */
const COMPILE_SHARE = 0.8;
const HEADLESS_SHARE = 0.5;

/** Undefined where the call may be made. No cap or pause holds a person back. */
export function whyNoCall(project: Project, caller: Caller, now = Date.now()): Failure | undefined {
  const model = findModel(project);
  if ("absent" in model) return { kind: "absent", cause: model.absent };
  const cause = caller !== "person" && (describePause(project, now) ?? describeCap(project, caller));
  return cause ? { kind: "withheld", cause } : undefined;
}

function describePause(project: Project, now: number): string | undefined {
  const { pause } = readRetryState(project);
  if (!pause || isOver(pause, now)) return undefined;
  return `${pause.cause} The work is kept, and is retried after ${localTime(new Date(pause.until))} or by cwm flush.`;
}

function describeCap(project: Project, caller: Caller): string | undefined {
  const cap = project.config.maxCallsPerDay;
  const { backgroundCalls, headlessCalls } = usageToday(project);
  const name = `daily cap of ${cap} background model calls (CWM_MAX_CALLS_PER_DAY)`;
  const cure = "Work waits for tomorrow, or run cwm flush.";
  if (backgroundCalls >= cap) return `The ${name} is reached. ${cure}`;
  if (caller === "compile" && backgroundCalls >= Math.ceil(cap * COMPILE_SHARE)) {
    return `The last fifth of the ${name} is kept for flushing sessions. Compile waits for tomorrow.`;
  }
  if (caller === "headless" && headlessCalls >= Math.floor(cap * HEADLESS_SHARE)) {
    return `Headless sessions have had their half of the ${name}. ${cure}`;
  }
  return undefined;
}
