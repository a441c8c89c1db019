// One file a day, one line an event. A call is written down before it is made, so a crash cannot hide it from the cap.
import fs from "node:fs";
import path from "node:path";
import { ifExists } from "../base/files.ts";
import { localDate } from "../base/time.ts";
import { ensureState, type Store, statePath } from "./store.ts";

export type Usage = { calls: number; backgroundCalls: number; tokens: number; costUsd: number };

export function appendStateLine(store: Store, name: string, line: string): void {
  ensureState(store);
  fs.mkdirSync(path.dirname(statePath(store, name)), { recursive: true });
  fs.appendFileSync(statePath(store, name), `${line}\n`);
}

export function readStateLines(store: Store, name: string): string[] {
  const file = statePath(store, name);
  const text = fs.existsSync(file) ? ifExists(() => fs.readFileSync(file, "utf8")) : "";
  return text?.split("\n").filter(Boolean) ?? [];
}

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
