// The one answer to "may I call the model now?", and the count of calls that it rests on.

import type { Change } from "../base/changes.ts";
import { describeProblem, type Problem } from "../base/errors.ts";
import { listNames } from "../base/files.ts";
import { daysSince, localDate, localTime } from "../base/time.ts";
import { changeTo } from "../project/journal.ts";
import type { Project } from "../project/project.ts";
import { appendStateLine, readStateLines, type Store, statePath } from "../project/state.ts";
import { findModel } from "./client.ts";
import { type Failure, isOver, readRetryState } from "./retry.ts";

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
    return { noCalls: "no-model", message, cure: model.absent, needsPerson: false };
  }
  return caller === "person" ? undefined : (findPause(project, now) ?? findCap(project, caller));
}

/** The same, as the failure of a call that is not made. */
export function whyNoCall(project: Project, caller: Caller, now = Date.now()): Failure | undefined {
  const problem = findCallProblem(project, caller, now);
  if (problem?.noCalls === "no-model") return { kind: "absent", cause: problem.cure };
  return problem && { kind: "withheld", cause: describeProblem(problem) };
}

function findPause(project: Project, now: number): Problem | undefined {
  const { pause } = readRetryState(project);
  if (!pause || isOver(pause, now)) return undefined;
  const cure = `The work is kept, and is retried after ${localTime(new Date(pause.until))} or by cwm flush.`;
  return { noCalls: "paused", message: pause.cause, cure, needsPerson: pause.needsPerson ?? false };
}

function findCap(project: Project, caller: Caller): Problem | undefined {
  const cap = project.config.maxCallsPerDay;
  const { backgroundCalls, headlessCalls } = usageToday(project);
  const name = `daily cap of ${cap} background model calls (CWM_MAX_CALLS_PER_DAY)`;
  const capped = (message: string, cure = "Work waits for tomorrow, or run cwm flush."): Problem => {
    return { noCalls: "capped", message, cure, needsPerson: false };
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

// One file a day, one line an event. A call is written down before it is made, so a crash cannot hide it from the cap.

export type Usage = { calls: number; backgroundCalls: number; tokens: number; costUsd: number; headlessCalls: number };

const COLUMNS = ["calls", "backgroundCalls", "tokens", "costUsd", "headlessCalls"] as const;
const DAY_FILE = /^\d{4}-\d\d-\d\d\.log$/;
const DAYS_UNPACKED = 60;

export function addUsage(store: Store, usage: Partial<Usage>): void {
  appendStateLine(store, `usage/${localDate(new Date())}.log`, COLUMNS.map((name) => usage[name] ?? 0).join(" "));
}

export function usageToday(store: Store): Usage {
  return usageOn(store, localDate(new Date()));
}

function usageOn(store: Store, date: string): Usage {
  const rows = readStateLines(store, `usage/${date}.log`).map((line) => line.split(" "));
  const total = (column: number): number => rows.reduce((sum, row) => sum + (Number(row[column]) || 0), 0);
  return Object.fromEntries(COLUMNS.map((name, column) => [name, Math.round(total(column) * 1e6) / 1e6])) as Usage;
}

/** Turns old days' files into one line each, in `usage/earlier.log`. */
export function packUsage(store: Store, now: Date): Change[] {
  const days = listNames(statePath(store, "usage")).flatMap((name) => (DAY_FILE.test(name) ? name.slice(0, 10) : []));
  const old = days.filter((date) => daysSince(date, now) > DAYS_UNPACKED);
  if (old.length === 0) return [];
  const added = old.map((date) => [date, ...Object.values(usageOn(store, date))].join(" "));
  const lines = [...readStateLines(store, "usage/earlier.log"), ...added];
  return [
    changeTo(statePath(store, "usage/earlier.log"), `${lines.join("\n")}\n`),
    ...old.map((date) => changeTo(statePath(store, `usage/${date}.log`), null)),
  ];
}
