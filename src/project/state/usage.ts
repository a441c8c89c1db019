// One file a day, one line an event. A call is written down before it is made, so a crash cannot hide it from the cap.
import { localDate } from "../../base/time.ts";
import { appendStateLine, readStateLines, type Store } from "./store.ts";

export type Usage = { calls: number; backgroundCalls: number; tokens: number; costUsd: number };

export function addUsage(
  store: Store,
  { calls = 0, backgroundCalls = 0, tokens = 0, costUsd = 0 }: Partial<Usage>,
): void {
  appendStateLine(store, `usage/${localDate(new Date())}.log`, [calls, backgroundCalls, tokens, costUsd].join(" "));
}

export function usageToday(store: Store): Usage {
  const rows = readStateLines(store, `usage/${localDate(new Date())}.log`).map((line) => line.split(" "));
  const total = (column: number): number => rows.reduce((sum, row) => sum + (Number(row[column]) || 0), 0);
  return { calls: total(0), backgroundCalls: total(1), tokens: total(2), costUsd: Math.round(total(3) * 1e6) / 1e6 };
}
