// The one answer to "may I call the model now?".

import { describeProblem, type Problem } from "../base/errors.ts";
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
export function findCallProblem(project: Project, caller: Caller, now = Date.now()): Problem | undefined {
  const model = findModel(project);
  if ("absent" in model) {
    const message = "Raw mode, so sessions are kept but not distilled:";
    return { code: "no-model", message, cure: model.absent, needsPerson: false };
  }
  return caller === "person" ? undefined : (findPause(project, now) ?? findCap(project, caller));
}

/** The same, as the failure of a call that is not made. */
export function whyNoCall(project: Project, caller: Caller, now = Date.now()): Failure | undefined {
  const problem = findCallProblem(project, caller, now);
  if (problem?.code === "no-model") return { kind: "absent", cause: problem.cure };
  return problem && { kind: "withheld", cause: describeProblem(problem) };
}

function findPause(project: Project, now: number): Problem | undefined {
  const { pause } = readRetryState(project);
  if (!pause || isOver(pause, now)) return undefined;
  const cure = `The work is kept, and is retried after ${localTime(new Date(pause.until))} or by cwm flush.`;
  return { code: "paused", message: pause.cause, cure, needsPerson: pause.needsPerson ?? false };
}

function findCap(project: Project, caller: Caller): Problem | undefined {
  const cap = project.config.maxCallsPerDay;
  const { backgroundCalls, headlessCalls } = usageToday(project);
  const name = `daily cap of ${cap} background model calls (CWM_MAX_CALLS_PER_DAY)`;
  const capped = (message: string, cure = "Work waits for tomorrow, or run cwm flush."): Problem => {
    return { code: "capped", message, cure, needsPerson: false };
  };
  if (backgroundCalls >= cap) return capped(`The ${name} is reached.`);
  if (caller === "compile" && backgroundCalls >= Math.ceil(cap * COMPILE_SHARE)) {
    return capped(`The last fifth of the ${name} is kept for flushing sessions.`, "Compile waits for tomorrow.");
  }
  if (caller === "headless" && headlessCalls >= Math.floor(cap * HEADLESS_SHARE)) {
    return capped(`Headless sessions have had their half of the ${name}.`);
  }
  return undefined;
}
