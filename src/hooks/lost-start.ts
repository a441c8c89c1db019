// For an agent that loses its start text without a word: the text comes with a prompt, and again after each loss.
// A session has a record while it is thought to hold the text. The record is how much of its transcript was checked.
import fs from "node:fs";
import path from "node:path";
import type { HookCall } from "../agents/host.ts";
import { ifExists, makeFolder, removeFile } from "../base/files.ts";
import { hash } from "../base/hash.ts";
import { ensureState, type Store, statePath } from "../project/state.ts";

/** A longer stretch is not read, and counts as a loss: the text twice is better than not at all. */
const MAX_CHECKED_BYTES = 16 * 1024 * 1024;

const recordOf = (store: Store, { session }: HookCall): string => statePath(store, "started", hash(session));

export function markLost(store: Store, call: HookCall): void {
  removeFile(recordOf(store, call));
}

/** Why the agent needs the start text now, if it does. From here on it counts as having it. */
export function takeLoss(store: Store, call: HookCall, signs: string[]): "startup" | "compact" | undefined {
  const record = recordOf(store, call);
  const checked = ifExists(() => fs.readFileSync(record, "utf8"));
  const size = ifExists(() => fs.statSync(call.transcript).size) ?? 0;
  ensureState(store);
  makeFolder(path.dirname(record));
  fs.writeFileSync(record, String(size));
  if (!checked) return "startup";
  return holdsSign(call.transcript, Number(checked), size, signs) ? "compact" : undefined;
}

function holdsSign(transcript: string, from: number, to: number, signs: string[]): boolean {
  if (from === to) return false;
  if (!(from < to && to - from < MAX_CHECKED_BYTES)) return true;
  const added = Buffer.alloc(to - from);
  const file = fs.openSync(transcript, "r");
  fs.readSync(file, added, 0, added.length, from);
  fs.closeSync(file);
  return signs.some((sign) => added.includes(sign));
}
