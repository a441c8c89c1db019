// One file a day, one line an event. A call is written down before it is made, so a crash cannot hide it from the cap.

import type { Change } from "../base/changes.ts";
import { listNames } from "../base/files.ts";
import { daysSince, localDate } from "../base/time.ts";
import { changeTo } from "../project/journal.ts";
import { appendStateLine, readStateLines, type Store, statePath } from "../project/state.ts";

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
