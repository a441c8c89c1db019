import { clip, oneLine } from "../base/text.ts";
import { localDate, localTime } from "../base/time.ts";
import { appendStateLine, readStateLines, type Store } from "./state.ts";

export type Outcome =
  | "SAVED"
  | "FLUSH_OK"
  | "RAW"
  | "DUPLICATE"
  | "DELAYED"
  | "PARKED"
  | "MISSED"
  | "EMPTY"
  | "PRIVATE"
  | "COMPILED"
  | "ERROR";
export type FlushRecord = {
  session: string;
  outcome: Outcome;
  turns?: number;
  notes?: number;
  dropped?: number;
  tokens?: number;
  costUsd?: number;
  detail?: string;
};

const MAX_DETAIL_CHARS = 400;

export function logFlush(store: Store, record: FlushRecord): void {
  const now = new Date();
  const { session, outcome, turns = 0, notes = 0, dropped = 0, tokens = 0, costUsd = 0, detail = "" } = record;
  const figures = `turns=${turns} notes=${notes} dropped=${dropped} tokens=${tokens} cost=$${costUsd.toFixed(4)}`;
  const line = `${localDate(now)} ${localTime(now)} ${session} ${outcome} ${figures} ${clip(detail, MAX_DETAIL_CHARS)}`;
  appendStateLine(store, "flush.log", oneLine(line));
}

export function recentFlushes(store: Store, limit: number): string[] {
  return readStateLines(store, "flush.log").slice(-limit);
}

/** Something that the user should hear once, at the next start. */
export function addNotice(store: Store, notice: string): void {
  appendStateLine(store, "notices.log", oneLine(notice));
}
